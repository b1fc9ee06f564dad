"""The values that the host accepts under each key of a manifest, hook, server or marketplace."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Shape:
    """What one key may hold. `fits` tests a value, and `expected` says the same for a message."""

    expected: str
    fits: Callable[[Any], object]
    required: bool = False


def _required(shape: Shape) -> Shape:
    return Shape(shape.expected, shape.fits, required=True)


def _text(expected: str, pattern: str) -> Shape:
    def fits(value: Any) -> object:
        return isinstance(value, str) and re.fullmatch(pattern, value, re.DOTALL)

    return Shape(expected, fits)


def _one_of(*words: str) -> Shape:
    return Shape(" or ".join(f'"{word}"' for word in words), lambda value: value in words)


def _list_of(shape: Shape, expected: str) -> Shape:
    return Shape(expected, lambda value: isinstance(value, list) and all(map(shape.fits, value)))


def _either(*shapes: Shape) -> Shape:
    expected = ", or ".join(shape.expected for shape in shapes)
    return Shape(expected, lambda value: any(shape.fits(value) for shape in shapes))


def _one_or_many(shape: Shape) -> Shape:
    return _either(shape, _list_of(shape, "a list of such"))


def _is_text_table(value: Any) -> bool:
    return isinstance(value, dict) and all(isinstance(item, str) for item in value.values())


def _is_person(value: Any) -> bool:
    if not isinstance(value, dict) or not value.get("name"):
        return False
    return all(isinstance(value.get(key, ""), str) for key in ("name", "email", "url"))


def _maps_extensions(value: Any) -> bool:
    return _is_text_table(value) and bool(value) and all(key.startswith(".") for key in value)


ANY = Shape("anything", lambda value: True)
TEXT = _text("a string", ".*")
TEXTS = _list_of(TEXT, "a list of strings")
FLAG = Shape("true or false", lambda value: isinstance(value, bool))
NUMBER = Shape("a number", lambda value: type(value) in (int, float))
SECONDS = Shape("a number of seconds above 0", lambda value: NUMBER.fits(value) and value > 0)
TABLE = Shape("an object", lambda value: isinstance(value, dict))
TEXT_TABLE = Shape("an object of strings", _is_text_table)
LIST = Shape("a list", lambda value: isinstance(value, list))
URL = _text("a URL", r"\s*[A-Za-z][A-Za-z0-9+.-]*:.+")
NAME = _text("a name without spaces", r"[^ ]+")
PERSON = Shape('an object with a "name"', _is_person)
PATH = _text('a path that starts with "./"', r"\./.*")
JSON_PATH = _text('the path of a .json file that starts with "./"', r"\./.*\.json")


# One wrong value keeps the whole plugin from loading.
MANIFEST_KEYS = {
    "name": _required(NAME),
    "version": TEXT,
    "agents": _one_or_many(_text('the path of a .md file that starts with "./"', r"\./.*\.md")),
    "commands": _either(_one_or_many(PATH), TABLE),
    "skills": _one_or_many(_text(PATH.expected, r"\./.*|\.")),
    "hooks": _one_or_many(_either(JSON_PATH, TABLE)),
    "mcpServers": _one_or_many(_either(JSON_PATH, TABLE, _text("an .mcpb bundle", r".*\.(mcpb|dxt)"))),
    "outputStyles": _one_or_many(PATH),
    "dependencies": LIST,
    "userConfig": TABLE,
}
# The reference build ignores a wrong value here. Older builds do not load the plugin.
METADATA_KEYS = {
    "author": PERSON,
    "description": TEXT,
    "displayName": TEXT,
    "homepage": URL,
    "keywords": TEXTS,
    "license": TEXT,
    "repository": TEXT,
}
OTHER_MANIFEST_KEYS = (
    "$schema",
    "binaries",
    "channels",
    "classification",
    "defaultEnabled",
    "documentationUrl",
    "engines",
    "experimental",
    "icon",
    "lspServers",
    "metadata",
    "monitors",
    "privacyPolicyUrl",
    "screenshots",
    "settings",
    "supportUrl",
    "termsOfServiceUrl",
    "themes",
    "types",
    "workflows",
)
MARKETPLACE_ONLY_KEYS = ("category", "source", "strict", "tags")

# A wrong value, or any other key, keeps the plugin from loading.
OPTION_KEYS = {
    "type": _required(_one_of("string", "number", "boolean", "directory", "file")),
    "title": _required(TEXT),
    "description": _required(TEXT),
    "required": FLAG,
    "default": _either(TEXT, NUMBER, FLAG, TEXTS),
    "multiple": FLAG,
    "sensitive": FLAG,
    "min": NUMBER,
    "max": NUMBER,
    "options": TEXTS,
}

HOOKS_FILE_KEYS = ("$schema", "description", "hooks", "modules")
GROUP_KEYS = {"matcher": TEXT, "hooks": _required(LIST)}
_ANY_HOOK = {"type": ANY, "if": TEXT, "timeout": SECONDS, "statusMessage": TEXT, "once": FLAG}
_FALLIBLE = {**_ANY_HOOK, "onFailure": _one_of("block", "continue"), "cloud": ANY}
HOOK_KEYS = {
    "command": {
        **_FALLIBLE,
        "command": _required(TEXT),
        "args": TEXTS,
        "shell": _one_of("bash", "powershell"),
        "async": FLAG,
        "asyncRewake": FLAG,
        "rewakeMessage": TEXT,
        "rewakeSummary": TEXT,
    },
    "http": {**_FALLIBLE, "url": _required(URL), "headers": TEXT_TABLE, "allowedEnvVars": TEXTS},
    "prompt": {**_ANY_HOOK, "prompt": _required(TEXT), "model": TEXT, "continueOnBlock": FLAG},
    "agent": {**_ANY_HOOK, "prompt": _required(TEXT), "model": TEXT},
    "mcp_tool": {**_ANY_HOOK, "server": _required(TEXT), "tool": _required(TEXT), "input": TABLE},
}
HOOK_TYPE = {"type": _required(_one_of(*HOOK_KEYS))}

# A server with a wrong value is dropped without a word.
PROGRAM_SERVER_KEYS = {
    "type": _one_of("stdio"),
    "command": _required(TEXT),
    "args": TEXTS,
    "env": TEXT_TABLE,
}
REMOTE_SERVER_KEYS = {
    "type": _required(_one_of("http", "sse", "ws", "streamable-http")),
    "url": _required(TEXT),
    "headers": TEXT_TABLE,
}

# With a wrong value, or any other key, no language server of that file starts.
LSP_SERVER_KEYS = {
    "command": _required(_text('a program alone, with its arguments in "args"', r"/.*|[^ ]+")),
    "extensionToLanguage": _required(Shape('an object such as {".go": "go"}', _maps_extensions)),
    "args": TEXTS,
    "transport": _one_of("stdio", "socket"),
    "env": TEXT_TABLE,
    "initializationOptions": ANY,
    "settings": ANY,
    "workspaceFolder": TEXT,
    **dict.fromkeys(("startupTimeout", "shutdownTimeout", "requestTimeout", "maxRestarts"), NUMBER),
    **dict.fromkeys(("restartOnCrash", "diagnostics"), FLAG),
}

# With `"strict": false`, an entry with one of these keys is refused if the plugin has a manifest.
ENTRY_PART_KEYS = ("skills", "commands", "agents", "hooks", "outputStyles")
CATALOG_KEYS = {"name": _required(NAME), "owner": _required(PERSON), "plugins": _required(LIST)}
CATALOG_ENTRY_KEYS = {"name": _required(NAME), "source": _required(_either(TEXT, TABLE))}

# Frontmatter keys that restrict or wire something. Authors add keys of their own freely.
SKILL_KEYS = (
    "allowed-tools",
    "argument-hint",
    "description",
    "disable-model-invocation",
    "hooks",
    "user-invocable",
)
AGENT_KEYS = ("description", "disallowedTools", "maxTurns", "skills", "tools")
IGNORED_AGENT_KEYS = ("hooks", "permissionMode")
