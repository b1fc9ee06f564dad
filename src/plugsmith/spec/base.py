"""The base class of our models, the common field types, and the errors that validators raise.

The models forgive how people type: keys may have any letter case, and one value counts as a list.
"""

import re
import shlex
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Annotated, Any, ClassVar, TypeVar

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, ValidationError, model_validator
from pydantic.fields import FieldInfo
from pydantic_core import ErrorDetails

from plugsmith.errors import DanglingError, UserError, suggest
from plugsmith.spec.yamlfile import Document, Place, key_form

T = TypeVar("T")


class Problem(ValueError):
    """What a validator raises: what is wrong, and how to fix it.

    `at` is the path from the value that is being validated to the wrong one, such as `"hooks", 2`.
    """

    error: ClassVar[type[UserError]] = UserError

    def __init__(self, what: str, fix: str, *at: str | int) -> None:
        super().__init__(what)
        self.what = what
        self.fix = fix
        self.at = at

    def located(self, document: Document, place: Place = ()) -> UserError:
        """The error for the user, with the file and the line."""
        return self.error(self.what, fix=self.fix, where=document.where((*place, *self.at)))


class DanglingName(Problem):
    """The wiring names a skill or a file that the plugin does not have."""

    error = DanglingError


@contextmanager
def problems_at(*place: str | int) -> Iterator[None]:
    """Report any `Problem` of the block at this place."""
    try:
        yield
    except Problem as problem:
        problem.at = place
        raise


class Model(BaseModel):
    # A model's validator is built on first use, so that a command pays only for those that it needs.
    model_config = ConfigDict(
        extra="forbid",
        frozen=True,
        use_attribute_docstrings=True,
        defer_build=True,
    )

    # Keys that people try, each with why it is wrong and what to write instead.
    refused: ClassVar[dict[str, tuple[str, str]]] = {}
    # Keys of earlier releases, which are accepted and ignored.
    retired: ClassVar[tuple[str, ...]] = ()

    @classmethod
    def from_text(cls, text: str) -> Any:
        """The keys that a lone value stands for, where the model has such a short form."""
        return text

    @classmethod
    def keys_and_fields(cls) -> dict[str, FieldInfo]:
        """The fields by the keys that users write."""
        return {field.alias or name: field for name, field in cls.model_fields.items()}

    @model_validator(mode="before")
    @classmethod
    def _normalize_keys(cls, data: Any) -> Any:
        """Spell each key in our way, refuse unknown keys, and drop those that were left empty."""
        if isinstance(data, str):
            return cls.from_text(data)
        if not isinstance(data, dict):
            return data
        known = list(cls.keys_and_fields())
        tidy: dict[str | int, Any] = {}
        for written, value in data.items():
            key = key_form(written)
            if key in cls.retired:
                continue
            if key in tidy:
                raise Problem(f"the key {key} is given twice.", "Join the two, or remove one.", key)
            if key not in known:
                raise cls.unknown_key(written, value, known)
            tidy[key] = value
        return {key: value for key, value in tidy.items() if value is not None}

    @classmethod
    def unknown_key(cls, written: str, value: Any, known: list[str]) -> Problem:
        """The most helpful complaint about a key that is not among the known ones."""
        key = str(key_form(written))
        if key in cls.refused:
            what, fix = cls.refused[key]
        elif "\xa0" in written:
            return no_break_space(key)
        elif value is None and " " in written:
            what = f"inside braces a comma ends the value, so `{written}` is read as a key."
            fix = "Put the value in quotes."
        else:
            what, fix = f"unknown key {written}.", suggest(written, known)
        return Problem(what, fix, key)

    def values_of(self, key: str, lists: Iterable[str]) -> Iterator[tuple[Place, Any]]:
        """Each value that a part in one of the model's `lists` has for `key`, as (place, value)."""
        for name in lists:
            for index, part in enumerate(getattr(self, name)):
                value = getattr(part, key, None)
                if value:
                    yield (name, index, key), value

    def written(self) -> dict[str, Any]:
        """The model as a user would write it: plain data, without the values that are defaults."""
        return self.model_dump(mode="json", by_alias=True, exclude_defaults=True)


class Part(Model):
    """One entry of a list in the spec."""

    name: str

    @property
    def id(self) -> str:
        return self.name

    @classmethod
    def one_needed(cls, values: dict[str, Any]) -> tuple[str, ...]:
        """The keys of which such a part needs at least one, such as a server's `run` and `url`."""
        return ()


M = TypeVar("M", bound=BaseModel)

# For each of pydantic's errors about a type: what was expected, and the fix.
_EXPECTED = {
    "string_type": ("text", "Put the value in quotes."),
    "list_type": ("a list", "Write it as [first, second]."),
    "dict_type": ("keys with values", "Write it as `key: value` lines."),
    "model_type": ("keys with values", "Write it as `key: value` lines."),
    "bool_parsing": ("true or false", "Write true or false."),
    "bool_type": ("true or false", "Write true or false."),
    "int_parsing": ("a whole number", "Write digits only."),
    "int_type": ("a whole number", "Write digits only."),
}


def build(model: type[M], document: Document) -> M:
    """The document as a model. Raises a `UserError` for the first thing that is wrong with it."""
    try:
        return model.model_validate({} if document.data is None else document.data)
    except ValidationError as invalid:
        error = invalid.errors()[0]
    raise _as_problem(error, document).located(document, error["loc"])


def _as_problem(error: ErrorDetails, document: Document) -> Problem:
    """One of pydantic's errors in our words."""
    cause = error.get("ctx", {}).get("error")
    if isinstance(cause, Problem):
        return cause
    place = error["loc"]
    key = next((step for step in reversed(place) if isinstance(step, str)), "the file")
    if error["type"] == "missing":
        return Problem(f"{key} is missing.", f"Add {document.spell(key)}.")
    found = describe(error["input"])
    if error["type"] not in _EXPECTED:
        return Problem(f"{key} cannot be {found}.", f"{error['msg']}.")
    expected, fix = _EXPECTED[error["type"]]
    if place and isinstance(place[-1], int):
        key = f"each entry of {key}"
    return Problem(f"{key} must be {expected}, not {found}.", fix)


def describe(value: Any) -> str:
    """A short form of a value, for a message."""
    if isinstance(value, list):
        return "a list"
    if isinstance(value, dict):
        return "keys with values"
    return f"{value!s:.60}"


def checked_by(read: Callable[[str], object]) -> AfterValidator:
    """A validator that only tries `read` on the text.

    The model keeps the text as it was written, so that it can be shown and written back that way.
    """

    def check(text: str) -> str:
        if not read(text):  # such as a lone comma
            raise Problem(f"{text!r:.80} names nothing.", "Give a value, or leave the key out.")
        return text

    return AfterValidator(check)


def as_list(value: Any) -> Any:
    """Users may write one value in place of a list."""
    return value if isinstance(value, list | tuple) else [value]


def _check_text(value: str) -> str:
    if not value.strip():
        raise Problem("the value is empty.", "Give a value, or leave it out.")
    if re.search(r"[\0\ud800-\udfff]", value):
        raise Problem(
            "the value holds bytes that are not text.",
            "Type it again in a UTF-8 terminal or editor.",
        )
    return value


def _check_name(value: str) -> str:
    if not re.fullmatch(r"[a-z0-9][a-z0-9_-]{0,63}", value):
        raise Problem(
            f"{value!r:.80} cannot be a name.",
            f"Use up to 64 lower-case letters, digits and hyphens, such as {slug(value) or 'my-name'}.",
        )
    return value


def slug(text: str) -> str:
    """`My Plugin!` gives `my-plugin`."""
    return "-".join(re.findall(r"[a-z0-9]+", text.lower()))[:64].strip("-")


def _refuse_curly_quotes(value: str) -> str:
    if value.startswith(("\u201c", "\u2018", "\u201e")):
        raise Problem(
            f"the curly quotes of {value:.60} would be a part of it.",
            "Type straight quotes.",
        )
    return value


def _read_inside_path(value: str) -> str:
    if not is_inside_path(value):
        raise Problem(
            f"{value} is not a path inside the plugin.",
            "Give a path relative to the plugin's folder.",
        )
    return "/".join(_path_names(value))


def is_inside_path(value: str) -> bool:
    """Whether it is a relative path that stays inside its folder, and out of `.git`."""
    if re.match(r"[/\\~]|\w:", value):
        return False
    names = _path_names(value)
    return bool(names) and not any(name.lower() in ("..", ".git") for name in names)


def _path_names(value: str) -> list[str]:
    return [name for name in value.replace("\\", "/").split("/") if name not in ("", ".")]


def split_words(text: str) -> list[str]:
    try:
        return shlex.split(text)
    except ValueError as error:
        what = f"{text:.80} cannot be split into words: {str(error).lower()}."
        raise Problem(what, "Close the quote.") from None


def no_break_space(*at: str) -> Problem:
    what = "there is a no-break space here, as in text copied from a web page."
    return Problem(what, "Type a plain space.", *at)


def everything_excepted() -> Problem:
    what = "the exceptions take in all that is guarded."
    return Problem(what, "Narrow them, or remove the guard.", "except")


Many = Annotated[list[T], BeforeValidator(as_list)]
Text = Annotated[str, AfterValidator(_check_text)]
Name = Annotated[str, AfterValidator(_check_name)]
Pattern = Annotated[Text, AfterValidator(_refuse_curly_quotes)]  # text that calls are matched against
InsidePath = Annotated[Text, AfterValidator(_read_inside_path)]
