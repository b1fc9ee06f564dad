"""Asks one question on the terminal. Each says why it is asked, and Esc goes back from it."""

import shutil
from collections.abc import Callable, Collection, Mapping
from typing import Any

import questionary
from prompt_toolkit import Application, PromptSession
from prompt_toolkit.key_binding import KeyBindings, merge_key_bindings

from plugsmith.cli.dialogue import GoBack, answer
from plugsmith.cli.output import paint, plain, say, wrap
from plugsmith.words import cut

_STYLE = questionary.Style(
    [
        ("selected", "noreverse"),
        ("highlighted", "bold"),
        ("instruction", "fg:ansibrightblack"),
        ("error", "fg:ansired"),
    ]
)
# questionary would echo a choice together with its help. So we erase that, and `_echo` prints it.
_LOOK: dict[str, Any] = {"style": _STYLE, "erase_when_done": True}
_ESCAPE_SECONDS = 0.1  # Esc also begins the code of an arrow key


def select(question: str, why: str, choices: Mapping[str, str]) -> str:
    """Ask for one key of `choices`, each shown with its meaning. The first is the default."""

    def ask(earlier: str | None) -> str:
        _explain(why)
        default = earlier if earlier in choices else None
        menu = questionary.select(question, _choices(choices), default, instruction=" ", **_LOOK)
        chosen = str(_run(menu.application))
        _echo(question, chosen)
        return chosen

    return answer(question, ask)


def several(question: str, why: str, choices: Mapping[str, str], ticked: Collection[str] = ()) -> list[str]:
    """Ask for any number of the keys of `choices`."""

    def ask(earlier: list[str] | None) -> list[str]:
        _explain(why)
        proposed = ticked if earlier is None else earlier
        boxes = _choices(choices, proposed)
        menu = questionary.checkbox(question, boxes, instruction="(space ticks, enter goes on)", **_LOOK)
        chosen = list(_run(menu.application))
        _echo(question, ", ".join(chosen))
        return chosen

    return list(answer(question, ask))


def confirm(question: str, why: str, *, default: bool = True) -> bool:
    def ask(earlier: bool | None) -> bool:
        _explain(why)
        proposed = default if earlier is None else earlier
        prompt = questionary.confirm(question, default=proposed, auto_enter=False, **_LOOK)
        agreed = bool(_run(prompt.application))
        _echo(question, "yes" if agreed else "no")
        return agreed

    return answer(question, ask)


def line(question: str, why: str, default: str, problem_with: Callable[[str], str], *, optional: bool) -> str:
    """Ask for a line of text until `problem_with` returns "" for it."""
    # The default is a hint, not text in the field, so that typing replaces it.
    hint = ""
    if default:
        hint = f"({plain(default)}) "
    elif optional:
        hint = "(optional) "

    def check(text: str) -> str:
        if text:
            return problem_with(text)
        return "" if optional else "This needs an answer."

    def ask(earlier: str | None) -> str:
        _explain(why)
        typed, problem = earlier or "", ""
        while True:
            typed = _read_line(question, hint, typed, problem)
            problem = check(typed or default)
            if not problem:
                _echo(question, typed or default)
                return typed

    return answer(question, ask) or default


def _read_line(question: str, hint: str, text: str, problem: str) -> str:
    """Let the person edit `text`, with what is wrong with it right above the question."""
    message = [("", "? "), ("bold", f"{question} "), ("class:instruction", hint)]
    if problem:
        message.insert(0, ("class:error", wrap(problem, "  ", first="! ") + "\n"))
    session = PromptSession[str](list(message), **_LOOK)
    return str(_run(session.app, text, is_menu=False)).strip()


def _choices(choices: Mapping[str, str], ticked: Collection[str] = ()) -> list[questionary.Choice]:
    key_width = max(map(len, choices))
    room = shutil.get_terminal_size().columns - 6  # the pointer and the tick box stand before it
    menu = []
    for key, meaning in choices.items():
        title = plain(f"{key:<{key_width}}  {meaning}".rstrip())
        menu.append(questionary.Choice(cut(title, room), key, checked=key in ticked))
    return menu


def _explain(why: str) -> None:
    say("\n" + paint(wrap(why), dim=True))


def _echo(question: str, given: str) -> None:
    say(f"? {paint(question, bold=True)} {paint(given or 'none', 'cyan')}")


def _run(application: Application[Any], text: str = "", *, is_menu: bool = True) -> Any:
    keys = KeyBindings()
    # In a menu, Esc must act before the menu swallows it. In a text, it may begin Alt-Backspace.
    keys.add("escape", eager=is_menu)(lambda event: event.app.exit(exception=GoBack()))
    application.key_bindings = merge_key_bindings([application.key_bindings or KeyBindings(), keys])
    application.ttimeoutlen = application.timeoutlen = _ESCAPE_SECONDS

    def fill_in() -> None:
        if text:
            application.current_buffer.insert_text(text)

    try:
        return application.run(pre_run=fill_in)
    except GoBack:
        say(paint("« back", dim=True))
        raise
    except EOFError:  # Ctrl-D
        raise KeyboardInterrupt from None
