"""What the host accepts under each key of a manifest, an option, a hook, an MCP server and a marketplace."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Shape:
    expected: str
    fits: Callable[[Any], object]
    required: bool = False


def _needed(shape: Shape) -> Shape:
    return Shape(shape.expected, shape.fits, required=True)


def _text(expected: str, pattern: str) -> Shape:
    return Shape(expected, lambda value: isinstance(value, str) and re.fullmatch(pattern, value, re.DOTALL))


def _one_of(*words: str) -> Shape:
    return Shape(" or ".join(f'"{word}"' for word in words), lambda value: value in words)


def _list_of(shape: Shape, expected: str) -> Shape:
    return Shape(expected, lambda value: isinstance(value, list) and all(map(shape.fits, value)))


def _either(*shapes: Shape) -> Shape:
    expected = ", or ".join(shape.expected for shape in shapes)
    return Shape(expected, lambda value: any(shape.fits(value) for shape in shapes))


def _some(shape: Shape) -> Shape:
    return _either(shape, _list_of(shape, "a list of such"))


ANY = Shape("anything", lambda value: True)
TEXT = _text("a string", ".*")
TEXTS = _list_of(TEXT, "a list of strings")
FLAG = Shape("true or false", lambda value: isinstance(value, bool))
NUMBER = Shape("a number", lambda value: type(value) in (int, float))
SECONDS = Shape("a number of seconds above 0", lambda value: NUMBER.fits(value) and value > 0)
TABLE = Shape("an object", lambda value: isinstance(value, dict))
TEXT_TABLE = Shape("an object of strings", lambda value: TABLE.fits(value) and TEXTS.fits(list(value.values())))
LIST = Shape("a list", lambda value: isinstance(value, list))
URL = _text("a URL", r"\s*[A-Za-z][A-Za-z0-9+.-]*:.+")
NAME = _text("a name without spaces", r"[^ ]+")
PERSON = Shape('an object with a "name"', lambda value: TEXT_TABLE.fits(_only(value, "name", "email", "url")))
PATH = _text('a path that starts with "./"', r"\./.*")
JSON_PATH = _text('the path of a .json file that starts with "./"', r"\./.*\.json")


def _only(person: Any, *keys: str) -> dict[str, Any] | None:
    return {key: person[key] for key in keys if key in person} if TABLE.fits(person) and person.get("name") else None


def _maps_extensions(value: Any) -> bool:
    return bool(TEXT_TABLE.fits(value) and value and all(key.startswith(".") for key in value))


# One misfit unloads the plugin.
MANIFEST_KEYS = {
    "name": _needed(NAME),
    "version": TEXT,
    "agents": _some(_text('the path of a .md file that starts with "./"', r"\./.*\.md")),
    "commands": _either(_some(PATH), TABLE),
    "skills": _some(_text(PATH.expected, r"\./.*|\.")),
    "hooks": _some(_either(JSON_PATH, TABLE)),
    "mcpServers": _some(_either(JSON_PATH, TABLE, _text("an .mcpb bundle", r".*\.(mcpb|dxt)"))),
    "outputStyles": _some(PATH),
    "dependencies": LIST,
    "userConfig": TABLE,
}
# The reference build passes over a misfit; older ones unload the plugin.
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
    *("$schema", "binaries", "channels", "classification", "defaultEnabled", "documentationUrl", "engines"),
    *("experimental", "icon", "lspServers", "metadata", "monitors", "privacyPolicyUrl", "screenshots", "settings"),
    *("supportUrl", "termsOfServiceUrl", "themes", "types", "workflows"),
)
MARKETPLACE_ONLY_KEYS = ("category", "source", "strict", "tags")

# Any other key unloads the plugin, as a misfit does.
OPTION_KEYS = {
    "type": _needed(_one_of("string", "number", "boolean", "directory", "file")),
    "title": _needed(TEXT),
    "description": _needed(TEXT),
    "required": FLAG,
    "default": _either(TEXT, NUMBER, FLAG, TEXTS),
    "multiple": FLAG,
    "sensitive": FLAG,
    "min": NUMBER,
    "max": NUMBER,
    "options": TEXTS,
}

HOOKS_FILE_KEYS = ("$schema", "description", "hooks", "modules")
GROUP_KEYS = {"matcher": TEXT, "hooks": _needed(LIST)}
_ANY_HOOK = {"type": ANY, "if": TEXT, "timeout": SECONDS, "statusMessage": TEXT, "once": FLAG}
_FALLIBLE = {**_ANY_HOOK, "onFailure": _one_of("block", "continue"), "cloud": ANY}
HOOK_KEYS = {
    "command": {
        **_FALLIBLE,
        "command": _needed(TEXT),
        "args": TEXTS,
        "shell": _one_of("bash", "powershell"),
        "async": FLAG,
        "asyncRewake": FLAG,
        "rewakeMessage": TEXT,
        "rewakeSummary": TEXT,
    },
    "http": {**_FALLIBLE, "url": _needed(URL), "headers": TEXT_TABLE, "allowedEnvVars": TEXTS},
    "prompt": {**_ANY_HOOK, "prompt": _needed(TEXT), "model": TEXT, "continueOnBlock": FLAG},
    "agent": {**_ANY_HOOK, "prompt": _needed(TEXT), "model": TEXT},
    "mcp_tool": {**_ANY_HOOK, "server": _needed(TEXT), "tool": _needed(TEXT), "input": TABLE},
}
HOOK_TYPE = {"type": _needed(_one_of(*HOOK_KEYS))}

PROGRAM_SERVER_KEYS = {"command": _needed(TEXT), "args": TEXTS, "env": TEXT_TABLE}
REMOTE_SERVER_KEYS = {"type": _needed(TEXT), "url": _needed(TEXT), "headers": TEXT_TABLE}

# Any other key, like a misfit, loses every language server of the file.
LSP_SERVER_KEYS = {
    "command": _needed(_text('a program alone, with its arguments in "args"', r"/.*|[^ ]+")),
    "extensionToLanguage": _needed(Shape('an object such as {".go": "go"}', _maps_extensions)),
    "args": TEXTS,
    "transport": _one_of("stdio", "socket"),
    "env": TEXT_TABLE,
    "initializationOptions": ANY,
    "settings": ANY,
    "workspaceFolder": TEXT,
    **dict.fromkeys(("startupTimeout", "shutdownTimeout", "requestTimeout", "maxRestarts"), NUMBER),
    **dict.fromkeys(("restartOnCrash", "diagnostics"), FLAG),
}

# With `"strict": false`, an entry that has one of these keys is refused if the plugin has a manifest too.
ENTRY_PART_KEYS = ("skills", "commands", "agents", "hooks", "outputStyles")
CATALOG_KEYS = {"name": _needed(NAME), "owner": _needed(PERSON), "plugins": _needed(LIST)}
CATALOG_ENTRY_KEYS = {"name": _needed(NAME), "source": _needed(_either(TEXT, TABLE))}

# Frontmatter keys that restrict or wire something. Authors add keys of their own freely.
SKILL_KEYS = ("allowed-tools", "argument-hint", "description", "disable-model-invocation", "hooks", "user-invocable")
AGENT_KEYS = ("description", "disallowedTools", "maxTurns", "skills", "tools")
IGNORED_AGENT_KEYS = ("hooks", "permissionMode")
