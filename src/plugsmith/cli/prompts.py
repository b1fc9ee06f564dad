"""One question on the terminal. Each says why it is asked, and Esc goes back from it."""

import shutil
from collections.abc import Callable, Collection, Mapping
from typing import Any

import questionary
from prompt_toolkit import Application, PromptSession
from prompt_toolkit.key_binding import KeyBindings, merge_key_bindings

from plugsmith.cli.dialogue import GoBack, answer
from plugsmith.cli.output import paint, plain, say, wrap

_STYLE = questionary.Style(
    [("selected", "noreverse"), ("highlighted", "bold"), ("instruction", "fg:ansibrightblack"), ("error", "fg:ansired")]
)
# The question is erased and `_echo` writes the answer that counts, where questionary would repeat the menu's help.
_LOOK: dict[str, Any] = {"style": _STYLE, "erase_when_done": True}
_ESCAPE_SECONDS = 0.1  # Esc also begins the code of an arrow key


def select(question: str, why: str, choices: Mapping[str, str]) -> str:
    """One key of `choices`, each shown with its meaning. The first is the default."""

    def ask(earlier: str | None) -> str:
        _explain(why)
        default = earlier if earlier in choices else None
        menu = questionary.select(question, _choices(choices), default, instruction=" ", **_LOOK)
        chosen = str(_run(menu.application))
        _echo(question, chosen)
        return chosen

    return answer(question, ask)


def several(question: str, why: str, choices: Mapping[str, str], ticked: Collection[str] = ()) -> list[str]:
    def ask(earlier: list[str] | None) -> list[str]:
        _explain(why)
        boxes = _choices(choices, ticked if earlier is None else earlier)
        menu = questionary.checkbox(question, boxes, instruction="(space ticks, enter goes on)", **_LOOK)
        chosen = list(_run(menu.application))
        _echo(question, ", ".join(chosen))
        return chosen

    return list(answer(question, ask))


def confirm(question: str, why: str) -> bool:
    def ask(earlier: bool | None) -> bool:
        _explain(why)
        prompt = questionary.confirm(question, default=earlier is not False, auto_enter=False, **_LOOK)
        agreed = bool(_run(prompt.application))
        _echo(question, "yes" if agreed else "no")
        return agreed

    return answer(question, ask)


def line(question: str, why: str, default: str, problem_with: Callable[[str], str], *, optional: bool) -> str:
    """A line of text. An error stands right above the question, and the answer stays to be mended."""
    # The default is a hint, not text in the field, so that typing replaces it.
    hint = f"({plain(default)}) " if default else "(optional) " * optional

    def ask(earlier: str | None) -> str:
        _explain(why)
        typed, problem = earlier or "", ""
        while True:
            error = [("class:error", wrap(problem, "  ", first="! ") + "\n")] if problem else []
            message = [*error, ("", "? "), ("bold", f"{question} "), ("class:instruction", hint)]
            session = PromptSession[str](list(message), **_LOOK)
            typed = str(_run(session.app, typed, is_menu=False)).strip()
            if typed or default:
                problem = problem_with(typed or default)
            else:
                problem = "" if optional else "This needs an answer."
            if not problem:
                _echo(question, typed or default)
                return typed

    return answer(question, ask) or default


def _choices(choices: Mapping[str, str], ticked: Collection[str] = ()) -> list[questionary.Choice]:
    width, room = max(map(len, choices)), shutil.get_terminal_size().columns - 6
    menu = []
    for key, meaning in choices.items():
        title = plain(f"{key:<{width}}  {meaning}".rstrip())
        menu.append(
            questionary.Choice(title if len(title) <= room else title[: room - 1] + "…", key, checked=key in ticked)
        )
    return menu


def _explain(why: str) -> None:
    say("\n" + paint(wrap(why), dim=True))


def _echo(question: str, given: str) -> None:
    say(f"? {paint(question, bold=True)} {paint(given or 'none', 'cyan')}")


def _run(application: Application[Any], text: str = "", *, is_menu: bool = True) -> Any:
    keys = KeyBindings()
    # A menu swallows any key at once. In a text, Esc may begin Alt-Backspace.
    keys.add("escape", eager=is_menu)(lambda event: event.app.exit(exception=GoBack()))
    application.key_bindings = merge_key_bindings([application.key_bindings or KeyBindings(), keys])
    application.ttimeoutlen = application.timeoutlen = _ESCAPE_SECONDS
    try:
        return application.run(pre_run=lambda: application.current_buffer.insert_text(text) if text else None)
    except GoBack:
        say(paint("« back", dim=True))
        raise
    except EOFError:  # Ctrl-D
        raise KeyboardInterrupt from None
