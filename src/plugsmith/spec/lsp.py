"""The model of an entry under `lsp`: a language server."""

import json
import re
from typing import Annotated, Any, ClassVar

from pydantic import AfterValidator, BeforeValidator

from plugsmith.errors import UserError
from plugsmith.runtime.judge.secrets.tokens import token_spans
from plugsmith.spec import yamlfile
from plugsmith.spec.annotations import Flag
from plugsmith.spec.base import Name, Part, Problem, Text
from plugsmith.spec.hook import Seconds
from plugsmith.spec.spellings.programs import Program

_EXAMPLE = "Give each suffix with its language, such as .py: python"
_USE_RUN = "Write the program and its arguments under `run`."


def _read_languages(languages: dict[str, str]) -> dict[str, str]:
    """`py` and `*.py` are read as `.py`."""
    if not languages:
        raise Problem("the server is for no file.", _EXAMPLE)
    by_suffix: dict[str, str] = {}
    for written, language in languages.items():
        suffix = "." + written.strip().removeprefix("*").removeprefix(".")
        if not re.fullmatch(r"\.[\w+-]+", suffix):
            raise Problem(
                f"Claude Code picks a server by a file's last suffix, and {written} is not one.",
                _EXAMPLE,
            )
        if not re.fullmatch(r"\w[\w+#.-]*", language):
            raise Problem(f"{language} is not the identifier of a language.", _EXAMPLE)
        if by_suffix.setdefault(suffix, language) != language:
            raise Problem(f"{suffix} is given two languages.", "Remove one.")
    return by_suffix


def _require_program(run: list[str]) -> list[str]:
    if not run:
        raise Problem("the server has no program.", _USE_RUN)
    return run


def _read_json_table(value: Any) -> Any:
    """A flag gives the table as one text, in JSON or in YAML's braces."""
    if isinstance(value, str):
        try:
            value = yamlfile.parse(str(value), "").data
        except UserError:
            value = None
    if not isinstance(value, dict):
        raise Problem("the value is no table of keys.", 'Write it as {"python": {"strict": true}}.')
    table = yamlfile.typed(value)
    text = json.dumps(table)
    if "${user_config." in text:
        raise Problem(
            "an option cannot be used here.",
            "Give it to the server under `env`, or write the value out.",
        )
    if any(token_spans(text)):
        raise Problem(
            "a token is written out here, and would be published.",
            "Have the server read it from a file.",
        )
    return table


JsonTable = Annotated[dict[str, Any] | None, BeforeValidator(_read_json_table), Flag("JSON")]


class LanguageServer(Part):
    """A language server, which gives the model diagnostics and code navigation."""

    refused: ClassVar = {
        "command": ("command is the host's word.", _USE_RUN),
        "args": ("args is the host's word.", _USE_RUN),
        "extensiontolanguage": ("extensionToLanguage is the host's word.", "Write `languages`."),
        "initializationoptions": ("initializationOptions is the host's word.", "Write `initialization_options`."),
        "startuptimeout": ("startupTimeout is the host's word.", "Write `timeout`, in seconds."),
    }

    name: Name
    """The server's name."""
    run: Annotated[Program, AfterValidator(_require_program)]
    """The program and its arguments. Users install the program; a script is a file of the plugin."""
    languages: Annotated[dict[str, Text], AfterValidator(_read_languages), Flag(also="language")]
    """Each file suffix with its language's identifier, such as .py=python."""
    env: dict[str, str] = {}
    """More environment variables. `${user_config.KEY}` is an option."""
    initialization_options: JsonTable = None
    """What the server is told as it starts."""
    settings: JsonTable = None
    """The server's configuration, which it is sent and may ask for."""
    timeout: Annotated[Seconds | None, Flag("SECONDS")] = None
    """Seconds that it may take to start."""
