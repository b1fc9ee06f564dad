"""One call of a hook, as guards and helpers see it.

Everything beyond the host's input is worked out on first use, since most calls need little of it.
"""

from __future__ import annotations

from ..disk.paths import absolute, exists, join, native
from ..disk.places import Places
from ..patterns import fullmatch
from ..plugin import OVERRIDE_COMMAND
from ..shell.limits import MAX_FILES, TooLarge

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import TypeVar

    from ..disk.wildcards import WildcardExpander
    from ..hosts.neutral import HookInput
    from ..plugin import InstalledPlugin
    from ..rules import CompiledRule
    from ..shell.access import Access
    from ..shell.command import Command
    from ..shell.walk import Script
    from .skills import Skills

    AnyRule = TypeVar("AnyRule", bound=CompiledRule)


class Event:
    """What the agent is about to do. Guards in Python are promised these:

    tool      the tool's name, or "" for a prompt
    input     the tool's input, as the host sent it
    cwd       the folder in which the call runs
    project   the top of the checkout in which it works; outside git, the session's first folder
    commands  for a shell call, each program that it may start
    paths     the absolute paths of the files that it reads or writes
    content   the text that it is about to write
    skill     the skill in use, as `plugin:name`, or ""
    """

    def __init__(self, call: HookInput, plugin: InstalledPlugin) -> None:
        session = plugin.environ.get("CLAUDE_PROJECT_DIR") or call.cwd or "."
        self.call = call
        self.plugin = plugin
        self.name = call.name
        self.tool = call.tool
        self.input = call.input
        self.prompt = call.prompt
        self.cwd = call.cwd or session
        self.places = Places(session, plugin.environ, self.cwd)
        self.context: list[str] = []  # what guards' scripts have to tell the model
        self._script: Script | None = None
        self._commands: list[Command] | None = None
        self._programs: dict[str, list[Command]] | None = None
        self._accesses: list[Access] | None = None
        self._lifted: set[str] | None = None
        self._wildcards: WildcardExpander | None = None
        self._content: str | None = None
        self._skill_names: list[str] | None = None

    def applicable(self, rules: list[AnyRule]) -> list[AnyRule]:
        """Return the rules that were compiled for this event and tool."""
        for_event = [rule for rule in rules if self.name in rule["events"]]
        tool = self.call.acts_as
        if not tool:
            return for_event
        patterns = {rule["tools"] for rule in for_event}
        fitting = {pattern for pattern in patterns if not pattern or fullmatch(pattern, tool)}
        return [rule for rule in for_event if rule["tools"] in fitting]

    def narrow(
        self,
        script: Script | None,
        commands: list[Command],
        accesses: list[Access],
    ) -> None:
        """Show guards only these parts of a call."""
        self._script = script
        self._commands = commands
        self._accesses = accesses
        if all(access.mode == "read" for access in accesses):
            self._content = ""

    @property
    def is_override(self) -> bool:
        """Whether it is the typed command that lifts a guard."""
        is_named = self.call.typed and self.call.skill == f"{self.plugin.name}:{OVERRIDE_COMMAND}"
        return is_named and bool(self.plugin.rules["overrides"])

    @property
    def lifted_guards(self) -> set[str]:
        """The names of the guards that the person has lifted for now."""
        if self._lifted is None:
            self._lifted = set()
            if exists(self.session_file("overrides")):
                from ..run.grants import lifted_guards

                self._lifted = lifted_guards(self.plugin, self.session_file("overrides"))
        return self._lifted

    def session_file(self, folder: str) -> str:
        """Return this session's file in a folder of the plugin's data, or "" if none."""
        session = self.call.session
        is_plain_name = session.replace("-", "").replace("_", "").isalnum()
        if not self.plugin.data or not is_plain_name:
            return ""
        return f"{self.plugin.data}/{folder}/{session}"

    @property
    def location(self) -> str:
        """Where the call works: at the file of a file tool, or else in its folder."""
        path = self.call.writes or next(iter(self.call.reads), ".")
        return absolute("/", self._locate(path))

    @property
    def project(self) -> str:
        places = self.places
        checkouts = places.checkouts_of(self.location) or places.checkouts_of(places.project)
        if checkouts:
            return native(checkouts[-1].top)
        return native(places.project)

    @property
    def script(self) -> Script | None:
        """The parsed text of a shell call, or None for any other call."""
        if self._script is None and self.call.command is not None:
            from ..shell.walk import Script

            cwd = absolute("/", self.cwd)
            self._script = Script(self.call.command, cwd, self.places, powershell=self.call.powershell)
        return self._script

    @property
    def commands(self) -> list[Command]:
        if self._commands is None:
            self._commands = self.script.commands if self.script else []
        return self._commands

    @property
    def programs(self) -> dict[str, list[Command]]:
        """The commands by program."""
        if self._programs is None:
            self._programs = {}
            for command in self.commands:
                self._programs.setdefault(command.program, []).append(command)
        return self._programs

    @property
    def accesses(self) -> list[Access]:
        """What the call does to each file that it names."""
        if self._accesses is None:
            self._accesses = list(self._find_accesses())
        if len(self._accesses) > MAX_FILES:  # each costs a look at the disk
            raise TooLarge(f"names more than {MAX_FILES:,} files")
        return self._accesses

    @property
    def local_accesses(self) -> list[Access]:
        """The accesses without those in a container or on another machine."""
        return [each for each in self.accesses if not (each.command and each.command.remote)]

    @property
    def paths(self) -> list[str]:
        paths = (absolute("/", access.path) for access in self.local_accesses if access.rooted)
        return list(dict.fromkeys(map(native, paths)))

    @property
    def wildcards(self) -> WildcardExpander:
        if self._wildcards is None:
            from ..disk.wildcards import WildcardExpander

            self._wildcards = WildcardExpander()
        return self._wildcards

    def spellings(self, access: Access) -> list[str]:
        """Return every path that the access reaches, through wildcards and links too."""
        return access.spellings(self.wildcards)

    @property
    def content(self) -> str:
        if self._content is None and self.script:
            from .written import written_by_shell

            texts = written_by_shell(self.script, self.local_accesses)
            self._content = "\n".join(filter(None, texts))
        return self._content or self.call.new_text

    @property
    def skills(self) -> Skills:
        from .skills import Skills

        return Skills(self.plugin.name, self.plugin.rules["skills"], self.places)

    @property
    def skill_names(self) -> list[str]:
        """Every name of the skill in use, the full one first."""
        if not self.call.skill:
            return []
        if self._skill_names is None:
            skill = self.call.skill
            if not self.call.typed:
                skill = self.skills.normalise(skill)
            self._skill_names = self.skills.names(skill)
        return self._skill_names

    @property
    def skill(self) -> str:
        return self.skill_names[0] if self.skill_names else ""

    def is_skill(self, pattern: str) -> bool:
        """Whether it uses a skill that fits `deploy`, `plugin:deploy` or a pattern with `*`."""
        from .skills import fits

        return fits(pattern, self.skill_names)

    def _locate(self, path: str) -> str:
        return join(absolute("/", self.cwd), self.places.expand_home(path.strip()))

    def _find_accesses(self) -> Iterator[Access]:
        from ..shell.access import READ, WRITE, Access

        call = self.call
        if call.command:
            from ..shell.files import accesses

            for command in self.commands:
                yield from accesses(command)
        for file in call.reads:
            yield Access(self._locate(file), READ)
        if call.writes:
            yield Access(self._locate(call.writes), WRITE)
        if call.searches:
            yield Access(self._locate(call.searches), READ, tree=True)
        for glob in call.globs:
            from ..shell.files import files_picked_by_glob

            yield from files_picked_by_glob([self._locate(call.searches)], glob)
        for mention in call.attaches:
            access = Access(mention, READ, guessed=True)
            access.path = self._locate(mention)
            yield access
