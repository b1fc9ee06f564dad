"""Reads the name of a skill, or a pattern for several."""

import re
from typing import Annotated

from pydantic import AfterValidator

from plugsmith.spec.base import Problem
from plugsmith.spec.spellings.text import alternatives, as_typed, split_at


def read_skill(text: str) -> str:
    name = as_typed(text).removeprefix("/").replace(".*", "*")
    if not re.fullmatch(r"[\w*.-]+(:[\w*.-]+)*", name):
        raise Problem(
            f"{text:.80} is not a skill's name.",
            "Write deploy, other-plugin:deploy or a pattern with *.",
        )
    return name


def read_skills(text: str) -> list[str]:
    pieces = split_at(",| \n", as_typed(text))
    return [read_skill(name) for piece in pieces for name in alternatives(piece)]


SkillPattern = Annotated[str, AfterValidator(read_skill)]
