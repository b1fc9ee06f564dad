"""A plugin on disk, as the generator sees it: its wiring, its lock and its team's policy."""

import json
import os
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from plugsmith.compile.references import files_named
from plugsmith.compile.rules import compile_rules, run_of, runs_in
from plugsmith.errors import UserError, shown
from plugsmith.host.plugin import MANIFEST, Plugin
from plugsmith.host.source import Source, Value, read_source
from plugsmith.layout import LOCK, SCHEMA, WIRING
from plugsmith.runtime.rules import Rules
from plugsmith.spec import edit, yamlfile
from plugsmith.spec.base import Problem, build
from plugsmith.spec.consistency import check_preloads, check_wiring
from plugsmith.spec.delegation import Cast
from plugsmith.spec.scope import PluginScope
from plugsmith.spec.wiring import FORMAT, Option, Wiring
from plugsmith.spec.yamlfile import Document
from plugsmith.sync.conflicts import conflict_sides
from plugsmith.sync.files import File
from plugsmith.sync.history import last_committed_lock
from plugsmith.sync.lock import Lock, Pin, read_lock
from plugsmith.team.layers import Layer, read_recipe
from plugsmith.team.marketplace import inherited_template, workspace_of
from plugsmith.team.source import TemplateSource, parse_source, without_credentials
from plugsmith.team.template import Team, load_team, under_policy

EMPTY_WIRING = f"""\
# yaml-language-server: $schema={SCHEMA}
# The plugin's guards, options and hooks. Add to it with plugin-add, or edit it and run plugin-sync.
format: {FORMAT}
""".encode()

Loader = Callable[[TemplateSource, str | None], Team]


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
        return _read_despite_conflicts(self.root)

    @cached_property
    def workspace(self) -> Path:
        return workspace_of(self.root)

    @cached_property
    def document(self) -> Document:
        return yamlfile.parse(self.text, shown(self.root / WIRING))

    @cached_property
    def own(self) -> Wiring:
        """What plugin.yaml says."""
        return build(Wiring, yamlfile.filled(self.document) if self.lock.managed else self.document)

    @cached_property
    def wiring(self) -> Wiring:
        """What applies: the plugin's own parts, those that its team requires, and the manifest's options they use."""
        with located(self.document):
            wiring = under_policy(self.own, self.team)
        named = wiring.handed_secrets | set(re.findall(r"\$\{user_config\.(\w+)\}", wiring.model_dump_json()))
        used = [option for option in self.hand_written_options if option.name in named]
        return wiring.model_copy(update={"options": wiring.options + used})

    @cached_property
    def hand_written_options(self) -> list[Option]:
        """Those that the user declared in the manifest. The wiring may use them, and leaves them where they are."""
        ours = {entry.place[-1] for entry in self.lock.shared.get(MANIFEST, ())}
        ours |= {option.name for option in self.own.options}
        return [_option(name, entry) for name, entry in self.plugin.options.items() if name not in ours]

    def with_all_options(self, wiring: Wiring) -> Wiring:
        return wiring.model_copy(update={"options": self.own.options + self.hand_written_options})

    @cached_property
    def skills(self) -> list[str]:
        plugin, removed = self.plugin, [self.root / path for path in self.removed]
        leaving = {each.name for each in (*plugin.skills, *plugin.commands) if each.path in removed}
        return sorted({*plugin.skill_names, *self.new_skills} - leaving)

    @cached_property
    def cast(self) -> Cast:
        plugin = self.plugin
        user_only = [each.name for each in (*plugin.skills, *plugin.commands) if each.only_typed]
        has_shell = {}
        for agent in plugin.agents:
            tools = agent.fields["tools"].value
            name = agent.fields["name"].text or agent.name
            has_shell[name] = tools is None or bool(re.search(r"\bBash\b|(?<![\w.])\*", str(tools)))
        return Cast(user_only, has_shell)

    @property
    def scope(self) -> PluginScope:
        return self.wiring.scope(self.name, self.skills)

    @cached_property
    def overlays(self) -> list[Layer]:
        """The templates that are laid over ours."""
        layers = [read_recipe(self.lock.recipe)[1]] if self.lock.recipe else []
        return [*layers, self.team.layer] if self.team else layers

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
        return compile_rules(self.name, self.wiring, self.skills, self.has_file)

    @cached_property
    def own_files(self) -> list[str]:
        """The files of the plugin that the wiring names."""
        named = set(files_named(self.rules))
        for servers in (self.wiring.mcp, self.wiring.lsp):
            named |= {path for server in servers for path in run_of(server, self.has_file).files}
        return sorted(named)

    def check(self) -> None:
        """Raise a `Problem` with its place in the wiring, if that does not fit together."""
        check_wiring(self.with_all_options(self.own), self.name, self.skills)
        self._check_against_files(self.own)
        required = under_policy(self.own, self.team)
        try:
            self._check_against_files(required)
        except Problem as problem:
            raise Problem(problem.what, problem.fix, "template") from None

    def _check_against_files(self, wiring: Wiring) -> None:
        runs_in(wiring, self.has_file)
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
        """The template that plugin.yaml names, or else the marketplace's."""
        if not self.own.template:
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


def read_project(root: Path) -> Project:
    """The project without its team template. A hand-written plugin gets an empty wiring."""
    root = root.resolve()
    lock = read_lock(root)
    if (root / WIRING).exists():
        lock = lock or last_committed_lock(root)
        text = yamlfile.read_bytes(root / WIRING, shown(root / WIRING))
    elif lock:
        fix = f"Restore it from git. To start over, delete {LOCK} too."
        raise UserError("is missing, and with it every guard.", where=shown(root / WIRING), fix=fix, status=1)
    else:
        text = EMPTY_WIRING
    return Project(root, _read_despite_conflicts(root).name, text, lock or Lock())


def open_project(root: Path, load: Loader = load_team) -> Project:
    """The project with its team template at the pinned commit."""
    project = read_project(root)
    source, pin = project.named_template(), project.lock.template
    if pin and source != parse_source(pin.source, project.root):
        raise UserError(
            f"the plugin is pinned to the team template {pin.source}, and this no longer says so.",
            where=project.document.where(("template",)),
            fix=f"Put it back, or run plugin-sync {'--upgrade' if source else '--no-template'}.",
            status=1,
        )
    return project.following(load(source, pin.commit if pin else None)) if source else project


def _read_despite_conflicts(root: Path) -> Plugin:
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
