"""Defines `Project`: a plugin's folder with its plugin.yaml, its lock and its team template.

The "wiring" is what plugin.yaml lists: guards, hooks, actions, detectors, options and servers. A
team template may require more of these parts. In a marketplace one plugin, the "carrier", may run
the required parts for all others. So a project has several views of its wiring:

    own       what its plugin.yaml says
    in_force  that, and all that the team requires
    declared  that, less what the carrier runs for it
    wiring    that, and the manifest's hand-written options that it uses; this one is compiled

A project is immutable. A command derives the project as it is to be, and then plans its files.
"""

import json
import os
import re
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from plugsmith.compile.references import files_named
from plugsmith.compile.rules import compile_rules, resolve_part_run
from plugsmith.errors import shown
from plugsmith.generate.member import options_named, team_layer, without_unused_options
from plugsmith.host.plugin import MANIFEST, OVERRIDE_FILE, SKILL_FILE, Component, Plugin
from plugsmith.host.source import Source, Value, read_source
from plugsmith.layout import SCHEMA, WIRING
from plugsmith.runtime.plugin import OVERRIDE_COMMAND
from plugsmith.runtime.rules import Rules
from plugsmith.spec import edit, yamlfile
from plugsmith.spec.base import Problem, build
from plugsmith.spec.delegation import KnownParts
from plugsmith.spec.scope import PluginScope
from plugsmith.spec.wiring import FORMAT, Option, Wiring
from plugsmith.spec.yamlfile import Document
from plugsmith.sync.conflicts import conflict_sides
from plugsmith.sync.files import File, json_text, read
from plugsmith.sync.lock import Lock, Pin
from plugsmith.team.carrier import (
    Carrier,
    with_carried_masks,
    without_carried,
    without_hooks_on_missing_skills,
)
from plugsmith.team.layers import Layer, read_recipe
from plugsmith.team.marketplace import workspace_of
from plugsmith.team.template import Team, under_policy

EMPTY_WIRING = f"""\
# yaml-language-server: $schema={SCHEMA}
# The plugin's guards, options and hooks. Add to it with plugin-add, or edit it and run plugin-sync.
format: {FORMAT}
""".encode()


@dataclass(frozen=True)
class Project:
    root: Path
    name: str
    text: bytes  # plugin.yaml, with the edits of the running command
    lock: Lock
    team: Team | None = None
    new_skills: tuple[str, ...] = ()  # the names of those that the running command adds
    removed: tuple[str, ...] = ()  # the files of the parts that the running command takes out
    brought: Mapping[str, File] = field(default_factory=dict)  # the files of a converted project

    @cached_property
    def plugin(self) -> Plugin:
        return read_despite_conflicts(self.root)

    @cached_property
    def workspace(self) -> Path:
        """The top of the marketplace around the plugin, or else the plugin's own folder."""
        return workspace_of(self.root)

    @cached_property
    def document(self) -> Document:
        return yamlfile.parse(self.text, shown(self.root / WIRING))

    @cached_property
    def own(self) -> Wiring:
        document = self.document
        if self.lock.managed:  # An emptied file would silently remove every guard.
            document = yamlfile.refuse_empty(document)
        return build(Wiring, document)

    @property
    def carrier(self) -> Carrier | None:
        """The plugin that holds the policy in this one's place."""
        return self.team.carrier if self.team else None

    @cached_property
    def declared(self) -> Wiring:
        with located(self.document):
            wiring = under_policy(self.own, self.team)
        if not self.team or not (self.carrier or self.team.is_carrier):
            return wiring
        team_files = map(Path, self.team.layer.paths)
        team_skills = [path.parent.name for path in team_files if path.match(f"skills/*/{SKILL_FILE}")]
        scope = wiring.scope(self.name, [*self.skills, *team_skills])
        wiring = without_hooks_on_missing_skills(wiring, scope)
        if not self.carrier:
            return wiring
        wiring = without_carried(wiring, self.carrier, scope)
        return without_unused_options(wiring, self.team, keep=self.own.options)

    @cached_property
    def in_force(self) -> Wiring:
        with located(self.document):
            return self.with_all_options(under_policy(self.own, self.team))

    @cached_property
    def wiring(self) -> Wiring:
        wiring = self.declared
        undeclared = options_named(wiring) - {option.name for option in wiring.options}
        used = [option for option in self.hand_written_options if option.name in undeclared]
        return wiring.model_copy(update={"options": wiring.options + used})

    @cached_property
    def hand_written_options(self) -> list[Option]:
        """The options that the user wrote into the manifest. The wiring may use them."""
        ours = {entry.place[-1] for entry in self.lock.shared.get(MANIFEST, ())}
        ours |= {option.name for option in self.own.options}
        entries = self.plugin.options
        return [_read_option(name, entries[name]) for name in entries if name not in ours]

    def with_all_options(self, wiring: Wiring) -> Wiring:
        """Give the wiring every option that the plugin has, wherever it is declared."""
        options = self.own.options + self.hand_written_options
        taken = {option.name for option in options}
        options += [option for option in self.declared.options if option.name not in taken]
        return wiring.model_copy(update={"options": options})

    @property
    def skill_files(self) -> list[Component]:
        """The skills on the disk, with those that are written as commands."""
        return [*self.plugin.skills, *self.plugin.commands]

    @cached_property
    def skills(self) -> list[str]:
        """The names of the skills that the plugin has once the running command is done."""
        removed = [self.root / path for path in self.removed]
        leaving = {each.name for each in self.skill_files if each.path in removed}
        return sorted({*self.plugin.skill_names, *self.new_skills} - leaving)

    @cached_property
    def known_parts(self) -> KnownParts:
        user_only = [each.name for each in self.skill_files if each.is_user_only]
        has_shell = {}
        for agent in self.plugin.agents:
            has_shell[agent.fields["name"].text or agent.name] = _has_bash(agent)
        return KnownParts(user_only, has_shell)

    @property
    def scope(self) -> PluginScope:
        return self.wiring.scope(self.name, self.skills)

    @cached_property
    def overlays(self) -> list[Layer]:
        """The recipe's and the team's templates, which are laid over ours in this order."""
        layers = []
        if self.lock.recipe:
            _, layer = read_recipe(self.lock.recipe)
            layers.append(layer)
        if self.team:
            layers.append(team_layer(self.team, self.declared))
        return layers

    @cached_property
    def overlay_paths(self) -> set[str]:
        """The files that come from a recipe, the team template or a converted project."""
        return {*self.brought, *(path for layer in self.overlays for path in layer.paths)}

    def has_file(self, path: str) -> bool:
        """Say whether the plugin has this file or is about to get it. A final slash means a folder."""
        if path.endswith("/"):
            is_coming = any(each.startswith(path) for each in self.overlay_paths)
            return is_coming or os.path.isdir(self.root / path)
        if path == MANIFEST or path in self.overlay_paths:
            return True
        # A file that goes missing stays the plugin's, or `run` would silently mean the project's.
        return path in self.lock.own_files or os.path.isfile(self.root / path)

    @cached_property
    def rules(self) -> Rules:
        """The wiring, compiled for the runtime."""
        required = []
        if self.team:
            required = [guard.id for guard in self.team.policy.require.guards]
        skills = self.skills
        coming = self.overlay_paths - self.lock.seeded.keys()
        if coming & {OVERRIDE_FILE, f"skills/{OVERRIDE_COMMAND}/{SKILL_FILE}"}:
            # A template brings a skill with the name of our command for lifting a guard.
            skills = [*skills, OVERRIDE_COMMAND]
        rules = compile_rules(self.name, self.wiring, skills, self.has_file, required)
        if self.carrier:
            return with_carried_masks(rules, self.carrier)
        return rules

    @cached_property
    def own_files(self) -> list[str]:
        """The files of the plugin that the wiring names."""
        named = set(files_named(self.rules))
        for servers in (self.wiring.mcp, self.wiring.lsp):
            for server in servers:
                named.update(resolve_part_run(server, self.has_file).files)
        return sorted(named)

    @property
    def is_in_marketplace(self) -> bool:
        return self.workspace != self.root

    def relative(self, path: Path) -> str:
        return path.relative_to(self.root).as_posix()

    def manifest_text(self) -> str:
        """Read the manifest. For a plugin without one, make one that keeps its present name."""
        content = read(self.root / MANIFEST)
        if content is None:
            return json.dumps({"name": self.name}, indent=2, ensure_ascii=False) + "\n"
        return json_text(content, self.root / MANIFEST)

    def without_seeded(self, paths: Collection[str]) -> "Project":
        """Return the project as if these files had never been written, so that they are due again."""
        if not paths:
            return self  # A copy would have to compile its rules anew.
        return replace(self, lock=self.lock.without_seeded(paths))

    def with_team(self, team: Team | None) -> "Project":
        """Return the project with this team template named in plugin.yaml and pinned in the lock."""
        source = pin = None
        if team:
            source = team.source.written(self.root, self.workspace)
            pin = Pin(source=source, commit=team.commit, required=team.required_digests())
        text = self.text
        if self.own.template != source:
            text = edit.assign(self.text, self.document.name, "template", source)
        lock = self.lock.model_copy(update={"template": pin})
        return replace(self, text=text, team=team, lock=lock)


@contextmanager
def located(document: Document) -> Iterator[None]:
    """Turn a `Problem` into an error for the user that names its line in the document."""
    try:
        yield
    except Problem as problem:
        raise problem.located(document) from None


def read_despite_conflicts(root: Path) -> Plugin:
    """Read the plugin, taking our side of each JSON file that a git merge has left in conflict."""
    return Plugin(root, read=_read_our_side)


def _read_our_side(path: Path) -> Source:
    source = read_source(path)
    if path.suffix != ".json":
        return source
    sides = conflict_sides(source.text.encode(errors="surrogateescape"))
    if not sides:
        return source
    return Source(path, sides[0].decode(errors="surrogateescape"))


def _read_option(name: str, entry: Value) -> Option:
    default = entry["default"].value
    if not isinstance(default, str | None):
        default = json.dumps(default)
    is_secret = entry["sensitive"].value is True
    return Option.model_construct(name=name, description=name, secret=is_secret, default=default)


def _has_bash(agent: Component) -> bool:
    """An agent has Bash if its `tools` hold that tool or `*`, or if that key has no value."""
    tools = agent.fields["tools"].value
    return tools is None or bool(re.search(r"\bBash\b|(?<![\w.])\*", str(tools)))
