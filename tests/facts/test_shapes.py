"""host/shapes.py against the real host: each key is given values of every kind, one plugin a value."""

import re

from samples import HOOKS, MANIFEST, matcher_group, option, plugin

from plugsmith.host import names, shapes

ABSENT = object()
VALUES = ["word", 5, True, ["word"], {"name": "word"}, ABSENT]
LEAST_HOOKS = {
    "command": {"command": "true"},
    "http": {"url": "http://127.0.0.1/"},
    "prompt": {"prompt": "Fine?"},
    "agent": {"prompt": "Fine?"},
    "mcp_tool": {"server": "s", "tool": "t"},
}


def variants(table, least):
    """`least` with one key changed, and whether the table says that this fits."""
    for key, shape in table.items():
        for value in VALUES if shape is not shapes.ANY else ():
            changed = {name: each for name, each in (least | {key: value}).items() if each is not ABSENT}
            yield changed, not shape.required if value is ABSENT else bool(shape.fits(value))


def disagreements(host, tmp_path, cases):
    """Each case is a plugin's files and whether it should load. All are loaded in one session."""
    roots = [plugin(tmp_path / f"p{at}", files) for at, (files, _) in enumerate(cases)]
    init = host.run(plugins=roots).init
    troubled = {error["plugin"].partition("@")[0] for error in init.get("plugin_errors", ())}
    loaded = {each["path"] for each in init["plugins"] if each["name"] not in troubled}
    return [files for root, (files, fits) in zip(roots, cases, strict=True) if (str(root) in loaded) != fits]


def manifests(cases):
    return [({MANIFEST: {"name": f"p{at}"} | manifest}, fits) for at, (manifest, fits) in enumerate(cases)]


def test_a_misfit_in_the_manifest_unloads_the_plugin(host, tmp_path):
    table = {key: shape for key, shape in shapes.MANIFEST_KEYS.items() if key != "name"}
    misfits = [(manifest, False) for manifest, fits in variants(table, {}) if not fits]
    fitting = {"version": "1", "agents": [], "commands": [], "skills": [], "hooks": {}, "userConfig": {}}
    assert all(table[key].fits(value) for key, value in fitting.items())
    assert disagreements(host, tmp_path, manifests([*misfits, (fitting, True), ({"name": "two words"}, False)])) == []


def test_only_older_hosts_mind_a_misfit_in_the_metadata(host, tmp_path):
    cases = [(manifest, fits or host.since("2.1.358")) for manifest, fits in variants(shapes.METADATA_KEYS, {})]
    assert disagreements(host, tmp_path, manifests(cases)) == []


def test_the_other_keys_of_a_manifest(reference_host, tmp_path):
    keys = [*shapes.OTHER_MANIFEST_KEYS, *shapes.MARKETPLACE_ONLY_KEYS, "bogus"]
    said = reference_host.cli("plugin", "validate", plugin(tmp_path / "p", **{key: {} for key in keys})).stdout
    questioned = {key for key in keys if re.search(rf" {re.escape(key)}: .*(Unknown field|marketplace)", said)}
    assert questioned == {*shapes.MARKETPLACE_ONLY_KEYS, "bogus"}


def test_options(reference_host, tmp_path):
    table = {key: shape for key, shape in shapes.OPTION_KEYS.items() if key != "options"}
    cases = [({"userConfig": {"key": each}}, fits) for each, fits in variants(table, option())]
    cases += [({"userConfig": {"key": option(options=each, default="a")}}, each != 5) for each in (["a", "b"], 5)]
    cases += [({"userConfig": {"key": option(bogus=1)}}, False)]
    for key in "camelKey", "_a1", "a-b", "1a", "é":
        cases.append(({"userConfig": {key: option()}}, bool(re.fullmatch(names.OPTION_KEY, key))))
    assert disagreements(reference_host, tmp_path, manifests(cases)) == []


def test_hooks(reference_host, tmp_path):
    assert LEAST_HOOKS.keys() == shapes.HOOK_KEYS.keys()
    entries = [*variants(shapes.HOOK_TYPE, {"command": "true"})]
    for kind, table in shapes.HOOK_KEYS.items():
        entries += variants(table, {"type": kind} | LEAST_HOOKS[kind])
    groups = [({"hooks": [entry]}, fits) for entry, fits in entries]
    groups += [case for case in variants(shapes.GROUP_KEYS, matcher_group("true")) if case[0].get("hooks") != ["word"]]
    cases = [({HOOKS: {"hooks": {"PreToolUse": [group]}}}, fits) for group, fits in groups]
    assert disagreements(reference_host, tmp_path, cases) == []


def test_the_keys_of_a_hooks_file(reference_host, tmp_path):
    top = {"$schema": "https://example.com/s.json", "description": "d", "hooks": {}, "modules": ["./m.js"]}
    assert top.keys() == set(shapes.HOOKS_FILE_KEYS)
    files = {HOOKS: top, "hooks/m.js": "export function register(on) {}"}
    root = plugin(tmp_path / "p", files, version="1.0.0", description="d", author={"name": "a"})
    assert reference_host.cli("plugin", "validate", "--strict", root).returncode == 0


def test_mcp_servers(reference_host, tmp_path):
    cases = [*variants(shapes.PROGRAM_SERVER_KEYS, {"command": "true"})]
    cases += variants(shapes.REMOTE_SERVER_KEYS, {"type": "http", "url": "http://127.0.0.1:9/"})
    for kind in ("sse", "ws", "streamable-http", "streamableHttp", "HTTP", "url"):
        fits = bool(shapes.REMOTE_SERVER_KEYS["type"].fits(kind))
        cases.append(({"type": kind, "url": "http://127.0.0.1:9/"}, fits))
    roots = [
        plugin(tmp_path / f"p{at}", {".mcp.json": {"mcpServers": {"s": server | unique(server, at)}}})
        for at, (server, _) in enumerate(cases)
    ]
    listed = {server["name"] for server in reference_host.run(plugins=roots).init["mcp_servers"]}
    assert [server for at, (server, fits) in enumerate(cases) if (f"plugin:p{at}:s" in listed) != fits] == []


def unique(server, number):
    """The host drops a server that is the same as another."""
    return {key: f"{server[key]}{number}" for key in ("command", "url") if isinstance(server.get(key), str)}
