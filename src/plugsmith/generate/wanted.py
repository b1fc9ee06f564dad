"""From a project to the files that it should hold, each in its class."""

import json
import os
import re
from collections.abc import Iterator, Sequence
from typing import Any

from plugsmith import jsontext
from plugsmith.errors import UserError
from plugsmith.generate import frontmatter
from plugsmith.generate.apply import STAGE
from plugsmith.generate.declarations import mcp_server, user_config
from plugsmith.generate.examples import scenario_files
from plugsmith.generate.files import LOCK, RUNTIME, SCHEMA, WIRING, Entry, File, Shared, Wanted
from plugsmith.generate.hooks import action_instructions, hook_entries, runtime_files
from plugsmith.generate.hooks_rules import script_of
from plugsmith.generate.layers import TEMPLATES, Layer, built_in, read_recipe
from plugsmith.generate.marketplace import marketplace_name
from plugsmith.generate.plan import json_text
from plugsmith.generate.project import Project
from plugsmith.generate.render import render
from plugsmith.generate.settings import plugsmith_source
from plugsmith.host.marketplace import CATALOG
from plugsmith.host.plugin import HOOKS_FILE, MANIFEST, MCP_FILE
from plugsmith.host.versions import REFERENCE
from plugsmith.spec.starting import Agent, Skill

_SHARED = (MANIFEST, HOOKS_FILE, MCP_FILE)
_WORKFLOW = ".github/workflows/plugins.yml"


def wanted_files(
    project: Project, manifest: dict[str, Any], skills: Sequence[Skill], agents: Sequence[Agent], *, new: bool
) -> Wanted:
    """`skills` and `agents` are those being added; `new` is true for a plugin that plugin-new is making."""
    ours = built_in("plugin")
    overlays = [read_recipe(project.lock.recipe)[1]] if project.lock.recipe else []
    overlays += [project.team.layer] if project.team else []
    shipped = {path for layer in overlays for path in layer.paths}
    hooks = hook_entries(project.name, project.wiring)
    parts = _parts(project, skills, agents, shipped)
    unwanted = _unwanted(project, shipped, new=new)
    unwanted |= set() if hooks else {"hooks/.gitattributes"}

    def managed(path: str) -> bool:
        is_part = any(path in each for each in parts.values())
        return not is_part and path != CATALOG and any(layer.manages(path) for layer in overlays)

    def needed(path: str) -> bool:
        if path in ours.paths and (loop := re.search(r"from (\w+) %\}", path)):
            return bool(parts[loop[1]])
        if path in _SHARED:
            return path in shipped or not (project.root / path).exists()
        return path not in unwanted and (managed(path) or path not in project.lock.seeded)

    data = {key: list(values.values()) for key, values in parts.items()} | _facts(project, manifest, new=new)
    rendered = render([ours, *overlays], data | {"hooks": hooks.get(HOOKS_FILE, {})}, needed)
    _refuse_reserved(rendered, overlays)
    shared = _shared(project, hooks, rendered)
    scenarios = scenario_files(project.name, project.wiring, project.skills, needed)
    runtime = runtime_files(project.name, project.wiring, project.skills)
    files = {path: file for path, file in rendered.items() if path not in shared}
    return Wanted(
        managed={path: File(content) for path, content in runtime.items()}
        | {SCHEMA: File((TEMPLATES / SCHEMA).read_bytes())}
        | {path: file for path, file in files.items() if managed(path)},
        seeded={path: File(text.encode()) for path, text in scenarios.items() if path not in files}
        | {path: file for path, file in files.items() if not managed(path)},
        shared=shared,
    )


def _parts(
    project: Project, skills: Sequence[Skill], agents: Sequence[Agent], shipped: set[str]
) -> dict[str, dict[str, Any]]:
    """For each loop in our templates, the data of each file that it is to seed, by path."""
    wiring = project.wiring
    actions = {action.name: action for action in wiring.actions}
    parts: dict[str, dict[Any, Any]] = {
        "skills": {
            f"skills/{skill.name}/SKILL.md": skill.model_dump()
            | {
                "title": re.sub(r"[-_]+", " ", skill.name).capitalize(),
                "frontmatter": frontmatter.for_skill(skill),
                "action_instructions": [action_instructions(actions[name], wiring.shell) for name in skill.actions],
            }
            for skill in skills
        },
        "agents": {
            f"agents/{agent.name}.md": agent.model_dump()
            | {"frontmatter": frontmatter.for_agent(agent, project.name, wiring)}
            for agent in agents
        },
        "custom_guards": {guard.python: guard.written() for guard in wiring.guards},
        "action_scripts": {
            script_of(each.run): each.written() | {"script": script_of(each.run)} for each in wiring.actions
        },
        "context_files": {hook.context_file: hook.written() for hook in wiring.hooks},
    }
    taken = {None, *shipped, *project.lock.seeded}
    return {key: {path: data for path, data in found.items() if path not in taken} for key, found in parts.items()}


def _unwanted(project: Project, shipped: set[str], *, new: bool) -> set[str]:
    """A marketplace has the repository's files. A plugin that exists has made its own choice of them."""
    in_marketplace = {CATALOG, _WORKFLOW} if project.workspace != project.root else set()
    if new:
        return in_marketplace | {"hooks/.gitattributes"}
    has_attributes = {"hooks/.gitattributes"} if ".gitattributes" in project.lock.seeded else set()
    return in_marketplace | has_attributes | {CATALOG, "README.md"} | ({_WORKFLOW, ".gitattributes"} - shipped)


def _facts(project: Project, manifest: dict[str, Any], *, new: bool) -> dict[str, Any]:
    plugin = {"description": "", "version": "", "author": {"name": ""}} | manifest
    policy = project.team.policy if project.team else None
    return {
        "plugin": plugin,
        "manifest": manifest,
        "summary": as_markdown(str(plugin["description"])),
        "wiring": project.wiring.model_dump(by_alias=True),
        "marketplace": marketplace_name(project.root, project.name),
        # After the first run only the policy counts, or a managed file would differ from machine to machine.
        "plugsmith_source": plugsmith_source(policy) if new else (policy and policy.plugsmith) or "",
        "host_version": REFERENCE,
    }


def as_markdown(text: str) -> str:
    """One paragraph that renders as the text itself."""
    escaped = re.sub(r"[\\`*_\[\]<>&~|]|^[#+=-]", r"\\\g<0>", " ".join(text.split()))
    return re.sub(r"^(\d+)([.)] )", r"\1\\\2", escaped)


def _refuse_reserved(rendered: dict[str, File], overlays: Sequence[Layer]) -> None:
    for path in rendered:
        lower = path.lower()
        if lower in (WIRING, LOCK, SCHEMA) or lower.startswith((RUNTIME, STAGE)) or ".git" in lower.split("/"):
            where = overlays[-1].origin if overlays else WIRING
            raise UserError(f"{path} is not for a template to write.", where=where, fix="Remove it, or rename it.")


def _shared(project: Project, hooks: dict[str, Any], rendered: dict[str, File]) -> dict[str, Shared]:
    """Our entries are computed, so a template that replaces a shared file can add to them but drops none."""

    def in_plugin(word: str) -> bool:
        path = project.plugin.locate(word)
        return word in rendered or bool(path and not os.path.isabs(word) and os.path.isfile(path))

    servers = {server.name: mcp_server(server, in_plugin) for server in project.wiring.mcp}
    computed: dict[str, Any] = {path: {"hooks": events} for path, events in hooks.items()} | {
        MANIFEST: {"userConfig": {option.name: user_config(option) for option in project.wiring.options}},
        MCP_FILE: {"mcpServers": servers},
    }
    # A file of servers without the wrapper stays without it.
    existing = next((file.top.value for file in project.plugin.mcp_files if file.source.path.name == MCP_FILE), None)
    bare = bool(isinstance(existing, dict) and existing and "mcpServers" not in existing)
    shared = {}
    for path in dict.fromkeys([*_SHARED, *computed]):
        start = json_text(rendered[path].content, project.root / path) if path in rendered else "{}\n"
        start = start.removeprefix("\ufeff")
        tables = (jsontext.parse(start).value, computed.get(path, {}))
        entries = {_identity(entry): entry for table in tables for entry in _entries(path, table, bare=bare)}
        shared[path] = Shared(start, list(entries.values()))
    shared[MANIFEST].entries.extend(Entry(("hooks",), f"./{path}", listed=True) for path in hooks if path != HOOKS_FILE)
    return shared


def _identity(entry: Entry) -> str:
    return json.dumps([entry.place, entry.listed and entry.value], sort_keys=True)


def _entries(path: str, data: dict[str, Any], *, bare: bool) -> Iterator[Entry]:
    key = {MANIFEST: "userConfig", MCP_FILE: "mcpServers"}.get(path, "hooks")
    table = data.get(key)
    for name, value in table.items() if isinstance(table, dict) else ():
        if key == "hooks" and not isinstance(value, list):
            raise UserError(f"hooks.{name} must be a list.", where=f"files/{path}", fix="Mend the team template.")
        if key == "hooks":
            yield from (Entry((key, name), group, listed=True) for group in value)
        else:
            yield Entry((name,) if bare and path == MCP_FILE else (key, name), value)
