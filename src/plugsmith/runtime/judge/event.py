"""One hook call, as guards see it. Everything beyond the payload is worked out on first use."""

from __future__ import annotations

from ..disk.paths import absolute, environment, join
from ..disk.places import Places
from ..hosts import tools
from ..shell.limits import MAX_FILES, TooLarge

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator, Mapping
    from typing import Any

    from ..disk.globs import Disk
    from ..shell.access import Access
    from ..shell.command import Command
    from ..shell.walk import Script
    from .skills import Skills

_PATH_FIELDS = ("file_path", "notebook_path")
_WRITE_THEIR_ARGUMENTS = ("sed", "gsed", "perl", "awk", "jq", "yq", "printf", "python", "node")
_CONTENT_FIELDS = ("content", "new_string", "new_source")


class Event:
    """What Claude Code is about to do.

    name      the hook event, such as PreToolUse
    tool      the tool's name, or "" for a prompt
    input     the tool's input, as the host sent it
    cwd       the folder in which the call runs; `project` is the project's root
    prompt    what the person typed, or ""
    commands  for a shell call, each program that it may start
    paths     the absolute paths of the files that it reads or writes
    content   the text that it is about to write
    skill     the skill in use, as `plugin:name`, or ""
    """

    def __init__(
        self,
        payload: dict[str, Any],
        project: str,
        plugin: str,
        skills: Iterable[str] = (),
        environ: Mapping[str, str] | None = None,
    ) -> None:
        self.payload = payload
        self.plugin = plugin
        self.name = _text(payload, "hook_event_name")
        self.tool = _text(payload, "tool_name")
        self.input: dict[str, Any] = payload.get("tool_input") or {}
        self.prompt = _text(payload, "prompt")
        self.project = project or _text(payload, "cwd")
        self.cwd = _text(payload, "cwd") or self.project
        self.places = Places(self.project, environment() if environ is None else dict(environ))
        self._own_skills = list(skills)
        self._script: Script | None = None
        self._programs: dict[str, list[Command]] | None = None
        self._accesses: list[Access] | None = None
        self._disk: Disk | None = None
        self._content: str | None = None
        self._skill_names: list[str] | None = None

    @property
    def script(self) -> Script | None:
        if self._script is None and self.tool in tools.SHELL:
            from ..shell.walk import Script

            text = _text(self.input, "command", required=self.tool != "Monitor")
            self._script = Script(text, absolute("/", self.cwd), self.places, powershell=self.tool == "PowerShell")
        return self._script

    @property
    def commands(self) -> list[Command]:
        return self.script.commands if self.script else []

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
        if self._accesses is None:
            self._accesses = list(self._find_accesses())
        if len(self._accesses) > MAX_FILES:  # each costs a look at the disk
            raise TooLarge(f"names more than {MAX_FILES:,} files")
        return self._accesses

    @property
    def paths(self) -> list[str]:
        return list(dict.fromkeys(absolute("/", access.path) for access in self.accesses if access.rooted))

    @property
    def disk(self) -> Disk:
        if self._disk is None:
            from ..disk.globs import Disk

            self._disk = Disk()
        return self._disk

    def spellings(self, access: Access) -> list[str]:
        return access.spellings(self.disk)

    def matches_path(self, patterns: list[str]) -> bool:
        """Whether glob patterns, relative to the project, take in any of its files."""
        from ..disk.globs import covers

        return any(covers(patterns, path, self.places) for access in self.accesses for path in self.spellings(access))

    @property
    def content(self) -> str:
        if self._content is None:
            self._content = "\n".join(filter(None, self.writes()))
        return self._content

    def writes(self) -> Iterator[str]:
        """Each piece of text that it writes to a file."""
        if self.tool in tools.WRITE:
            yield from (_text(self.input, field) for field in _CONTENT_FIELDS)
        elif self.script:
            yield from (text for path, text in self.script.files.items() if not path.startswith("/dev/"))
            writers = {id(access.command): access.command for access in self.accesses if access.mode == "write"}
            for command in filter(None, writers.values()):
                yield command.stdin or ""
                if command.program.startswith(_WRITE_THEIR_ARGUMENTS):
                    yield from (_replacement(command.program, word) for word in command.args)

    @property
    def skills(self) -> Skills:
        from .skills import Skills

        return Skills(self.plugin, self._own_skills, self.places)

    @property
    def skill_names(self) -> list[str]:
        if self._skill_names is None:
            if self.name == "UserPromptExpansion":
                skill = _text(self.payload, "command_name", required=True)
            elif self.tool == "Skill":
                skill = self.skills.normalise(_text(self.input, "skill", required=True))
            else:
                skill = ""
            self._skill_names = self.skills.names(skill) if skill else []
        return self._skill_names

    @property
    def skill(self) -> str:
        return "".join(self.skill_names[:1])

    def is_skill(self, pattern: str) -> bool:
        """Whether it uses a skill that fits `deploy`, `plugin:deploy` or a pattern with `*`."""
        if not self.skill_names:
            return False
        from .skills import fits

        return fits(pattern, self.skill_names)

    def _find_accesses(self) -> Iterator[Access]:
        from ..shell.access import READ, WRITE, Access

        def located(path: str) -> str:
            return join(absolute("/", self.cwd), self.places.expand_home(path.strip()))

        if self.tool in tools.SHELL:
            from ..shell.files import accesses

            for command in self.commands:
                yield from accesses(command)
        elif self.tool == "Grep":
            folder = located(_text(self.input, "path") or ".")
            yield Access(folder, READ, tree=True)
            # The host splits its glob at spaces, and at commas where there are no braces.
            for patterns in _text(self.input, "glob").split():
                from ..shell.files import searched

                for pattern in [patterns] if "{" in patterns else patterns.split(","):
                    yield from searched([folder], pattern)
        elif self.tool in tools.READ or self.tool in tools.WRITE:
            field = next((field for field in _PATH_FIELDS if field in self.input), _PATH_FIELDS[0])
            path = located(_text(self.input, field, required=True))
            yield Access(path, WRITE if self.tool in tools.WRITE else READ)
        elif self.name == "UserPromptSubmit":
            for mention in dict.fromkeys(_mentions(self.prompt)):
                access = Access(mention, READ, guessed=True)
                access.path = located(mention)
                yield access


def _text(fields: dict[str, Any], name: str, *, required: bool = False) -> str:
    """A field of the payload. One of the wrong kind is an error, since reading it as empty would pass the call."""
    value = fields.get(name)
    if value is None and not required:
        return ""
    if not isinstance(value, str):
        raise ValueError(f"the hook's input has no text in its field {name}")
    return value


def _replacement(program: str, word: str) -> str:
    """A script without what it searches for, as in `s/old/new/` and `/old/d`: taking a text out must stay possible."""
    if program not in ("sed", "gsed", "perl"):
        return word
    import re

    field = r"(?:\\.|(?!\1)[^\\\n]){0,1000}"
    return re.sub(rf"(?:^|(?<=[;\n])) ?(?:s([/|#,@]){field}\1({field})\1|/(?:\\.|[^/\\\n]){{1,1000}}/d)", r" \2 ", word)


def _mentions(prompt: str) -> Iterator[str]:
    """The files that `@path`, `@path#L1-5` and `@"a path"` attach."""
    before, *pieces = prompt.split("@")
    for piece in pieces:
        if not (before[-1:].isascii() and before[-1:].isalnum()) and piece[:1].strip():
            if piece.startswith('"'):
                yield piece[1:].partition('"')[0].partition("#")[0]
            else:
                path = piece.split(None, 1)[0].partition("#")[0]
                # The host ends a path at its last ASCII letter or digit, so `@.env를` and `@.env,` attach .env.
                last = max((at for at, char in enumerate(path) if char.isascii() and char.isalnum()), default=-1)
                yield from filter(None, (path, path[: last + 1]))
        before = piece
