"""Questions that fill in a model. Each says why it is asked, and the model judges the answer as it is typed."""

import shutil
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from typing import Any

import questionary
from pydantic import ValidationError

from plugsmith.cli.output import paint, plain, say, wrap
from plugsmith.spec.base import Model, Problem

_STYLE = questionary.Style([("selected", "noreverse"), ("highlighted", "bold"), ("instruction", "fg:ansibrightblack")])
# The question is erased and `_echo` writes the answer that counts, where questionary would repeat the menu's help.
_LOOK: dict[str, Any] = {"style": _STYLE, "erase_when_done": True}


def select(question: str, why: str, choices: Mapping[str, str]) -> str:
    """One key of `choices`, each shown with its meaning. The first is the default."""
    answer = str(_ask(why, questionary.select(question, _choices(choices), instruction=" ", **_LOOK)))
    _echo(question, answer)
    return answer


def several(question: str, why: str, choices: Mapping[str, str], ticked: Collection[str] = ()) -> list[str]:
    hint = "(space ticks, enter goes on)"
    answers = list(_ask(why, questionary.checkbox(question, _choices(choices, ticked), instruction=hint, **_LOOK)))
    _echo(question, ", ".join(answers))
    return answers


def confirm(question: str, why: str) -> bool:
    return bool(_ask(why, questionary.confirm(question, auto_enter=False, style=_STYLE)))


@dataclass
class Form:
    """`values` starts with what flags gave, and those are not asked for again."""

    model: type[Model]
    values: dict[str, Any]

    def text(
        self,
        key: str,
        question: str,
        why: str,
        *,
        default: str = "",
        optional: bool = False,
        convert: Callable[[str], Any] = str,
        refuse: Callable[[str], str] = lambda _: "",
    ) -> None:
        def validate(typed: str) -> bool | str:
            if answer := typed.strip() or default:
                return plain(self._problem(key, convert(answer)) or refuse(answer)) or True
            return optional or "This needs an answer."

        if key not in self.values:
            # The default is a hint, not text in the field, so that typing replaces it.
            hint = f"({plain(default)})" if default else "(optional)" if optional else None
            asked = questionary.text(question, validate=validate, instruction=hint, **_LOOK)
            if answer := _ask(why, asked).strip() or default:
                self.values[key] = convert(answer)
            _echo(question, answer)

    def select(self, key: str, question: str, why: str, choices: Mapping[str, str]) -> None:
        if key not in self.values:
            self.values[key] = select(question, why, choices)

    def several(self, key: str, question: str, why: str, choices: Collection[str], ticked: Collection[str]) -> None:
        if key not in self.values and choices:
            self.values[key] = several(question, why, dict.fromkeys(choices, ""), ticked)

    def _problem(self, key: str, value: Any) -> str:
        try:
            self.model.model_validate(self.values | {key: value})
        except ValidationError as invalid:
            for error in invalid.errors():
                cause = error.get("ctx", {}).get("error")
                place = (*error["loc"], *(cause.at if isinstance(cause, Problem) else ()))
                if place[:1] == (key,):
                    if not isinstance(cause, Problem):
                        return error["msg"]
                    both = f"{cause.what} {cause.fix}"  # there is one line for it, and the way out matters most
                    return both if len(both) <= shutil.get_terminal_size().columns else cause.fix
        return ""


def _choices(choices: Mapping[str, str], ticked: Collection[str] = ()) -> list[questionary.Choice]:
    width = max(map(len, choices))
    titles = {key: plain(f"{key:<{width}}  {meaning}".rstrip()) for key, meaning in choices.items()}
    return [questionary.Choice(title, key, checked=key in ticked) for key, title in titles.items()]


def _echo(question: str, answer: str) -> None:
    say(f"? {paint(question, bold=True)} {paint(answer or 'none', 'cyan')}")


def _ask(why: str, question: questionary.Question) -> Any:
    say("\n" + paint(wrap(why), dim=True))
    try:
        return question.unsafe_ask()
    except EOFError:  # Ctrl-D
        raise KeyboardInterrupt from None
