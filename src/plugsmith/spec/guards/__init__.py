"""The models of guards. A guard's "subject" is what it watches, and each subject has its own class.

To add one, write its class in this package, list it in `_CLASSES`, and write its module in
runtime/judge/subjects.
"""

import functools
import operator
from typing import Annotated, Any

from pydantic import BeforeValidator, SerializeAsAny

from plugsmith.spec.base import Problem
from plugsmith.spec.guards.base import Guard
from plugsmith.spec.guards.command import CommandGuard
from plugsmith.spec.guards.content import ContentGuard
from plugsmith.spec.guards.paths import PathsGuard
from plugsmith.spec.guards.preset import PresetGuard
from plugsmith.spec.guards.python import PythonGuard
from plugsmith.spec.guards.run import RunGuard
from plugsmith.spec.guards.skill import SkillGuard
from plugsmith.spec.guards.tool import ToolGuard
from plugsmith.spec.guards.url import UrlGuard
from plugsmith.spec.yamlfile import key_form

# In the order of the wizard's menu.
_CLASSES = (
    CommandGuard,
    PathsGuard,
    PresetGuard,
    ContentGuard,
    ToolGuard,
    SkillGuard,
    PythonGuard,
    RunGuard,
    UrlGuard,
)
SUBJECTS: dict[str, type[Guard]] = {each.subject: each for each in _CLASSES}


def read_guard(data: Any) -> Any:
    """The guard, as the class of the one subject among its keys. A lone word is a preset."""
    if isinstance(data, str):
        data = {PresetGuard.subject: data}
    if not isinstance(data, dict):
        return data
    _refuse_unknown_keys(data)
    data = {key: value for key, value in data.items() if value not in (None, [])}
    keys = [str(key_form(key)) for key in data]
    model = _class_for(keys)
    for key in keys:
        if key not in model.keys_and_fields():
            fix = f"Use it with {' or '.join(subjects_with(key))}."
            raise Problem(f"{key} does nothing beside {model.subject}.", fix, key)
    return model.model_validate(data)


def subjects_with(key: str) -> list[str]:
    return [subject for subject, model in SUBJECTS.items() if key in model.keys_and_fields()]


def _refuse_unknown_keys(data: dict[str, Any]) -> None:
    known = [key for model in SUBJECTS.values() for key in model.keys_and_fields()]
    for written, value in data.items():
        if key_form(written) not in known:
            raise Guard.unknown_key(written, value, known)


def _class_for(keys: list[str]) -> type[Guard]:
    subjects = list(dict.fromkeys(key for key in keys if key in SUBJECTS))
    if not subjects:
        raise Problem("the guard has nothing to guard.", f"Give it one of: {', '.join(SUBJECTS)}.")
    if len(subjects) > 1:
        what = f"a guard has one subject, and this has {' and '.join(subjects)}."
        raise Problem(what, "Make one guard of each.", subjects[1])
    return SUBJECTS[subjects[0]]


def with_every_key(guard: Guard) -> dict[str, Any]:
    """The guard as plain data with the keys of all subjects, so that a template can test any."""
    blank: dict[str, Any] = {PathsGuard.subject: []}
    for model in SUBJECTS.values():
        for key, field in model.keys_and_fields().items():
            blank.setdefault(key, None if field.is_required() else field.default)
    return blank | guard.model_dump(by_alias=True)


_ANY_SUBJECT = functools.reduce(operator.or_, SUBJECTS.values())
AnyGuard = Annotated[
    SerializeAsAny[Guard],
    BeforeValidator(read_guard, json_schema_input_type=_ANY_SUBJECT),
]
