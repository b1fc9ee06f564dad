"""The model base class and field types that forgive how people type, and errors that say where."""

import re
import shlex
from collections.abc import Callable
from typing import Annotated, Any, ClassVar, TypeVar

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, ValidationError, model_validator
from pydantic.fields import FieldInfo

from plugsmith.errors import DanglingError, UserError, suggest
from plugsmith.spec.yamlfile import Document, Place, key_form

T = TypeVar("T")


class Problem(ValueError):
    """A refusal raised inside a validator; `at` leads from the value being validated to the culprit."""

    error: ClassVar[type[UserError]] = UserError

    def __init__(self, what: str, fix: str, *at: str | int) -> None:
        super().__init__(what)
        self.what, self.fix, self.at = what, fix, at

    def located(self, document: Document, place: Place = ()) -> UserError:
        return self.error(self.what, fix=self.fix, where=document.where((*place, *self.at)))


class DanglingName(Problem):
    """The wiring names a skill or a file that the plugin does not have."""

    error = DanglingError


class Model(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, use_attribute_docstrings=True, defer_build=True)

    refused: ClassVar[dict[str, tuple[str, str]]] = {}  # keys that people try: why not, and what instead
    retired: ClassVar[tuple[str, ...]] = ()  # keys of earlier releases that no longer decide anything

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
    def _tidy_keys(cls, data: Any) -> Any:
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
                raise Problem(*cls.refused.get(str(key)) or unknown_key(written, value, known), key)
            tidy[key] = value
        return {key: value for key, value in tidy.items() if value is not None}

    def written(self) -> dict[str, Any]:
        """As a user would write it: plain data without the defaults."""
        return self.model_dump(mode="json", by_alias=True, exclude_defaults=True)


def unknown_key(key: str, value: Any, known: list[str]) -> tuple[str, str]:
    if "\xa0" in key:
        return "there is a no-break space here, as in text copied from a web page.", "Type a plain space."
    if value is None and " " in key:
        return f"inside braces a comma ends the value, so `{key}` is read as a key.", "Put the value in quotes."
    return f"unknown key {key}.", suggest(key, known)


class Part(Model):
    """One entry of a list in the spec."""

    name: str

    @property
    def id(self) -> str:
        return self.name

    @classmethod
    def one_needed(cls, values: dict[str, Any]) -> tuple[str, ...]:
        """The keys of which an entry with these values needs one."""
        return ()


M = TypeVar("M", bound=BaseModel)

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
    """The document as a model, or an error for the first thing that is wrong with it."""
    try:
        return model.model_validate({} if document.data is None else document.data)
    except ValidationError as invalid:
        error = invalid.errors()[0]
    place = error["loc"]
    key = next((part for part in reversed(place) if isinstance(part, str)), "the file")
    if isinstance(cause := error.get("ctx", {}).get("error"), Problem):
        problem = cause
    elif error["type"] == "missing":
        problem = Problem(f"{key} is missing.", f"Add {document.spell(key)}.")
    elif error["type"] in _EXPECTED:
        expected, fix = _EXPECTED[error["type"]]
        subject = f"each entry of {key}" if place and isinstance(place[-1], int) else key
        problem = Problem(f"{subject} must be {expected}, not {describe(error['input'])}.", fix)
    else:
        problem = Problem(f"{key} cannot be {describe(error['input'])}.", f"{error['msg']}.")
    raise problem.located(document, place)


def describe(value: Any) -> str:
    if isinstance(value, list):
        return "a list"
    if isinstance(value, dict):
        return "keys with values"
    return f"{value!s:.60}"


def checked_by(read: Callable[[str], object]) -> AfterValidator:
    """Refuses what `read` cannot read. The model keeps the text as it was written; compiling reads it again."""

    def check(text: str) -> str:
        read(text)
        return text

    return AfterValidator(check)


def _listed(value: Any) -> Any:
    return value if isinstance(value, list | tuple) else [value]


def _text(value: str) -> str:
    if not value.strip():
        raise Problem("the value is empty.", "Give a value, or leave it out.")
    if re.search(r"[\0\ud800-\udfff]", value):
        raise Problem("the value holds bytes that are not text.", "Type it again in a UTF-8 terminal or editor.")
    return value


def _name(value: str) -> str:
    if not re.fullmatch(r"[a-z0-9][a-z0-9_-]{0,63}", value):
        raise Problem(
            f"{value!r:.80} cannot be a name.",
            f"Use up to 64 lower-case letters, digits and hyphens, such as {slug(value) or 'my-name'}.",
        )
    return value


def slug(text: str) -> str:
    return "-".join(re.findall(r"[a-z0-9]+", text.lower()))[:64].strip("-")


def _unquoted(value: str) -> str:
    if value.startswith(("\u201c", "\u2018", "\u201e")):
        raise Problem(f"the curly quotes of {value:.60} would be a part of it.", "Type straight quotes.")
    return value


def _inside(value: str) -> str:
    if not is_inside_path(value):
        raise Problem(f"{value} is not a path inside the plugin.", "Give a path relative to the plugin's folder.")
    return "/".join(_path_names(value))


def is_inside_path(value: str) -> bool:
    names = _path_names(value)
    leads_out = re.match(r"[/\\~]|\w:", value) or any(name.lower() in ("..", ".git") for name in names)
    return bool(names) and not leads_out


def _path_names(value: str) -> list[str]:
    return [name for name in value.replace("\\", "/").split("/") if name not in ("", ".")]


def split_words(text: str) -> list[str]:
    try:
        return shlex.split(text)
    except ValueError as error:
        raise Problem(f"{text:.80} cannot be split into words: {str(error).lower()}.", "Close the quote.") from None


Many = Annotated[list[T], BeforeValidator(_listed)]
Text = Annotated[str, AfterValidator(_text)]
Name = Annotated[str, AfterValidator(_name)]
Pattern = Annotated[Text, AfterValidator(_unquoted)]  # text that calls are matched against
InsidePath = Annotated[Text, AfterValidator(_inside)]
