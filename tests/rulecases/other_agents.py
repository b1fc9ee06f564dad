"""Cases about the files that a plugin has for other agents."""

import json

GUARD = {"PreToolUse": [{"matcher": "Bash", "hooks": [{"type": "command", "command": "true"}]}]}
STOP = {"Stop": [{"hooks": [{"type": "command", "command": "true"}]}]}
HTTP = {"Stop": [{"hooks": [{"type": "http", "url": "https://example.com/"}]}]}
STANDARD = {"$schema": "https://agent-plugins.org/schemas/1.0.0/plugin.schema.json", "name": "acme"}


def file(path, **data):
    return {path: json.dumps(data)}


def codex(**keys):
    return file(".codex-plugin/plugin.json", name="acme", **keys)


DEFAULT = file("hooks/hooks.json", hooks=GUARD)
SECOND = file("hooks/more.json", hooks=STOP) | file(
    ".claude-plugin/plugin.json", name="acme", hooks="./hooks/more.json"
)

CASES = {
    "codex-loses-hooks": (
        [
            DEFAULT | codex(hooks={}),
            DEFAULT | codex(hooks="./hooks/gone.json"),
            DEFAULT | SECOND | codex(hooks=["./hooks/more.json"]),
            DEFAULT | SECOND | codex(),
            DEFAULT | codex(hooks={"hooks": STOP}),
            file(".claude-plugin/plugin.json", name="acme", hooks=GUARD) | codex(),
            file("hooks/hooks.json", hooks=GUARD, **{"$schema": "x"}) | codex(),
            file("hooks/hooks.json", hooks=GUARD | HTTP) | codex(),
            DEFAULT | file("plugin.json", **STANDARD) | codex(),
            DEFAULT | file("plugin.json", **STANDARD) | codex(hooks="./hooks/hooks.json"),
        ],
        [
            DEFAULT,
            DEFAULT | SECOND,
            codex(hooks={}),
            DEFAULT | codex(),
            DEFAULT | codex(hooks=[]),
            DEFAULT | SECOND | codex(hooks=["./hooks/hooks.json", "./hooks/more.json"]),
            DEFAULT | SECOND | file("hooks/own.json", hooks=GUARD) | codex(hooks="./hooks/own.json"),
            DEFAULT | file("plugin.json", **STANDARD, extensions={"com.openai": {"hooks": "./hooks/hooks.json"}}),
        ],
    )
}
