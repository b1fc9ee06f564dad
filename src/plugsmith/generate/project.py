"""A plugin on disk, as the generator sees it: its wiring, its lock and its team's policy."""

import json
import os
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from plugsmith.compile.references import files_named
from plugsmith.compile.rules import compile_rules, resolve_part_run, resolve_runs
from plugsmith.errors import UserError, shown
from plugsmith.host.plugin import HOOKS_FILE, MANIFEST, OVERRIDE_FILE, SKILL_FILE, Plugin
from plugsmith.host.source import Source, Value, read_source
from plugsmith.layout import SCHEMA, WIRING
from plugsmith.runtime.plugin import OVERRIDE_COMMAND
from plugsmith.runtime.rules import Rules
from plugsmith.spec import edit, yamlfile
from plugsmith.spec.base import Problem, build
from plugsmith.spec.consistency import check_preloads, check_wiring
from plugsmith.spec.delegation import KnownParts
from plugsmith.spec.scope import PluginScope
from plugsmith.spec.wiring import FORMAT, Option, Wiring
from plugsmith.spec.yamlfile import Document
from plugsmith.sync.conflicts import conflict_sides
from plugsmith.sync.files import File
from plugsmith.sync.lock import Lock, Pin
from plugsmith.team.carrier import (
    Carrier,
    with_carried_masks,
    without_carried,
    without_hooks_on_user_only_skills,
)
from plugsmith.team.layers import Layer, output_path, read_recipe
from plugsmith.team.marketplace import carrier_folder, inherited_template, workspace_of
from plugsmith.team.source import TemplateSource, parse_source, without_credentials
from plugsmith.team.template import Team, under_policy

EMPTY_WIRING = f"""\
# yaml-language-server: $schema={SCHEMA}
# The plugin's guards, options and hooks. Add to it with plugin-add, or edit it and run plugin-sync.
format: {FORMAT}
""".encode()

_SKILLS = f"skills/*/{SKILL_FILE}"


@dataclass(frozen=True)
class Project:
    root: Path
    name: str
    text: bytes  # plugin.yaml, with the edits of the running command
    lock: Lock
    team: Team | None = None
    new_skills: tuple[str, ...] = ()
    removed: tuple[str, ...] = ()  # the files of the parts that the running command takes out
    brought: Mapping[str, File] = field(default_factory=dict)  # the user's files that a new plugin starts with

    @cached_property
    def plugin(self) -> Plugin:
        return read_despite_conflicts(self.root)

    @cached_property
    def workspace(self) -> Path:
        return workspace_of(self.root)

    @cached_property
    def document(self) -> Document:
        return yamlfile.parse(self.text, shown(self.root / WIRING))

    @cached_property
    def own(self) -> Wiring:
        """What plugin.yaml says."""
        return build(Wiring, yamlfile.refuse_empty(self.document) if self.lock.managed else self.document)

    @property
    def carrier(self) -> Carrier | None:
        """The plugin that holds the policy in this one's place."""
        return self.team.carrier if self.team else None

    @cached_property
    def declared(self) -> Wiring:
        """The plugin's own parts and those that its team requires, less those that a carrier runs for it."""
        with located(self.document):
            wiring = under_policy(self.own, self.team)
        if not self.team or not (self.carrier or self.team.is_carrier):
            return wiring
        shipped = [Path(path).parent.name for path in self.team.layer.paths if Path(path).match(_SKILLS)]
        scope = wiring.scope(self.name, [*self.skills, *shipped])
        wiring = without_hooks_on_user_only_skills(wiring, scope)
        if not self.carrier:
            return wiring
        wiring = without_carried(wiring, self.carrier, scope)
        # Nobody should be asked for the policy's secret once for each plugin.
        texts = [file.content.decode(errors="replace") for file in self._team_layer(wiring).files.values()]
        needed = _options_named(wiring, self.team.policy.defaults.model_dump_json(), *texts)
        needed |= {option.name for option in self.own.options}
        return wiring.model_copy(update={"options": [each for each in wiring.options if each.name in needed]})

    @cached_property
    def in_force(self) -> Wiring:
        """All that binds the plugin, whether it or its carrier runs it, with the options that the plugin has."""
        with located(self.document):
            return self.with_all_options(under_policy(self.own, self.team))

    @cached_property
    def wiring(self) -> Wiring:
        """What the plugin runs: its declared parts, and the manifest's options that they use."""
        wiring = self.declared
        named = _options_named(wiring) - {option.name for option in wiring.options}
        used = [option for option in self.hand_written_options if option.name in named]
        return wiring.model_copy(update={"options": wiring.options + used})

    @cached_property
    def hand_written_options(self) -> list[Option]:
        """Those that the user declared in the manifest. The wiring may use them, and leaves them where they are."""
        ours = {entry.place[-1] for entry in self.lock.shared.get(MANIFEST, ())}
        ours |= {option.name for option in self.own.options}
        return [_option(name, entry) for name, entry in self.plugin.options.items() if name not in ours]

    def with_all_options(self, wiring: Wiring) -> Wiring:
        options = self.own.options + self.hand_written_options
        taken = {option.name for option in options}
        options += [option for option in self.declared.options if option.name not in taken]
        return wiring.model_copy(update={"options": options})

    @cached_property
    def skills(self) -> list[str]:
        plugin, removed = self.plugin, [self.root / path for path in self.removed]
        leaving = {each.name for each in (*plugin.skills, *plugin.commands) if each.path in removed}
        return sorted({*plugin.skill_names, *self.new_skills} - leaving)

    @cached_property
    def known_parts(self) -> KnownParts:
        plugin = self.plugin
        user_only = [each.name for each in (*plugin.skills, *plugin.commands) if each.is_user_only]
        has_shell = {}
        for agent in plugin.agents:
            tools = agent.fields["tools"].value
            name = agent.fields["name"].text or agent.name
            has_shell[name] = tools is None or bool(re.search(r"\bBash\b|(?<![\w.])\*", str(tools)))
        return KnownParts(user_only, has_shell)

    @property
    def scope(self) -> PluginScope:
        return self.wiring.scope(self.name, self.skills)

    @cached_property
    def overlays(self) -> list[Layer]:
        """The templates that are laid over ours."""
        layers = [read_recipe(self.lock.recipe)[1]] if self.lock.recipe else []
        return [*layers, self._team_layer(self.declared)] if self.team else layers

    def _team_layer(self, wiring: Wiring) -> Layer:
        """A member leaves to the carrier the template's hook entries, and the files that only carried parts use."""
        assert self.team
        layer = self.team.layer
        if not self.carrier or self.carrier.source != self.team.source:
            return layer
        named = wiring.model_dump_json() + self.team.policy.defaults.model_dump_json()
        asked_for = replace(layer, manage=self.team.policy.manage).manages
        left = {path for path in self.team.used_files if path not in named and not asked_for(path)} | {HOOKS_FILE}
        return replace(layer, files={name: file for name, file in layer.files.items() if output_path(name) not in left})

    @cached_property
    def overlay_paths(self) -> set[str]:
        return {*self.brought, *(path for layer in self.overlays for path in layer.paths)}

    def has_file(self, path: str) -> bool:
        """Whether a word of `run` can mean this file. One that did stays the plugin's when it goes missing."""
        if path.endswith("/"):
            return os.path.isdir(self.root / path) or any(each.startswith(path) for each in self.overlay_paths)
        return (
            path in (MANIFEST, *self.lock.own_files) or path in self.overlay_paths or os.path.isfile(self.root / path)
        )

    @cached_property
    def rules(self) -> Rules:
        required = [guard.id for guard in self.team.policy.require.guards] if self.team else []
        skills = self.skills
        unwritten = self.overlay_paths - self.lock.seeded.keys()
        if unwritten & {OVERRIDE_FILE, f"skills/{OVERRIDE_COMMAND}/{SKILL_FILE}"}:  # that skill keeps its name
            skills = [*skills, OVERRIDE_COMMAND]
        rules = compile_rules(self.name, self.wiring, skills, self.has_file, required)
        return with_carried_masks(rules, self.carrier) if self.carrier else rules

    @cached_property
    def own_files(self) -> list[str]:
        """The files of the plugin that the wiring names."""
        named = set(files_named(self.rules))
        for servers in (self.wiring.mcp, self.wiring.lsp):
            named |= {path for server in servers for path in resolve_part_run(server, self.has_file).files}
        return sorted(named)

    def check(self) -> None:
        """Raise a `Problem` with its place in the wiring, if that does not fit together."""
        check_wiring(self.with_all_options(self.own), self.name, self.skills)
        self._check_against_files(self.own)
        required = self.in_force
        try:
            self._check_against_files(self.declared)
            self._check_preloads(required)
        except Problem as problem:
            raise Problem(problem.what, problem.fix, "template") from None

    def _check_against_files(self, wiring: Wiring) -> None:
        resolve_runs(wiring, self.has_file)
        self._check_preloads(wiring)

    def _check_preloads(self, wiring: Wiring) -> None:
        if any(guard.guarded_skills()[0] for guard in wiring.guards):
            preloads = {agent.name: _preloads(agent.fields["skills"].value) for agent in self.plugin.agents}
            check_preloads(preloads, wiring, self.name)

    def following(self, team: Team | None) -> "Project":
        """The project with this team template, recorded and pinned."""
        source = pin = None
        if team:
            source = team.source.written(self.root, self.workspace)
            pin = Pin(source=source, commit=team.commit, required=team.required_digests())
        text = self.text
        if self.own.template != source:
            text = edit.assign(self.text, self.document.name, "template", source)
        return replace(self, text=text, team=team, lock=self.lock.model_copy(update={"template": pin}))

    def named_template(self) -> TemplateSource | None:
        """The template that plugin.yaml names, or else the marketplace's. A carrier has no choice."""
        if not self.own.template or self.root == carrier_folder(self.workspace):
            return inherited_template(self.workspace)
        if without_credentials(self.own.template) != self.own.template:
            fix = "Remove them; git's credential helper or an SSH key can supply them."
            raise UserError("the template's URL holds credentials.", where=self.document.where(("template",)), fix=fix)
        return parse_source(self.own.template, self.root)


@contextmanager
def located(document: Document) -> Iterator[None]:
    try:
        yield
    except Problem as problem:
        raise problem.located(document) from None


def _options_named(wiring: Wiring, *texts: str) -> set[str]:
    named = re.findall(r"\$\{user_config\.(\w+)\}", " ".join([wiring.model_dump_json(), *texts]))
    return wiring.handed_secrets | set(named)


def read_despite_conflicts(root: Path) -> Plugin:
    """The plugin, with our side of a JSON file that a merge has left in conflict. The plan settles that file."""

    def read(path: Path) -> Source:
        source = read_source(path)
        sides = conflict_sides(source.text.encode(errors="surrogateescape")) if path.suffix == ".json" else None
        return Source(path, sides[0].decode(errors="surrogateescape")) if sides else source

    return Plugin(root, read=read)


def _option(name: str, entry: Value) -> Option:
    default = entry["default"].value
    text = default if isinstance(default, str | None) else json.dumps(default)
    return Option.model_construct(name=name, description=name, secret=entry["sensitive"].value is True, default=text)


def _preloads(value: object) -> list[str]:
    names = value.replace(",", " ").split() if isinstance(value, str) else value
    return [str(name) for name in names] if isinstance(names, list) else []
