"""Which files of `.claude/` go into the plugin, and how the paths in them change."""

import codecs
import os
import re
from collections.abc import Iterator
from pathlib import Path

from plugsmith.convert.conversion import Conversion
from plugsmith.errors import UserError, shown
from plugsmith.git import git
from plugsmith.host.plugin import HOOKS_FILE, SKILL_FILE
from plugsmith.host.tools import mcp_prefix
from plugsmith.layout import RUNTIME
from plugsmith.runtime.judge.secrets.names import kind_of
from plugsmith.runtime.judge.secrets.tokens import token_spans
from plugsmith.runtime.judge.secrets.values import secrets_in_environment
from plugsmith.runtime.run.masking import covered
from plugsmith.sync.files import File

FOLDERS = ("skills", "commands", "agents", "output-styles", "hooks", "scripts")
PROJECT_DIR = r"\$(?:CLAUDE_PROJECT_DIR\b|\{CLAUDE_PROJECT_DIR(?::-[^}]*)?\})"
MAX_FILES, MAX_BYTES = 5000, 100 * 10**6

_PLUGIN_ROOT = "${CLAUDE_PLUGIN_ROOT}"
_SHELL_SUFFIXES = (".sh", ".bash")
_MADE_BY_TOOLS = ("node_modules", "__pycache__", ".venv", "venv", ".git", ".DS_Store")
_REMOVED = "TOKEN-REMOVED"
_UTF_16 = {codecs.BOM_UTF16_LE: "utf-16-le", codecs.BOM_UTF16_BE: "utf-16-be"}
_BELOW_CLAUDE = r"\.claude/(?P<path>[\w./-]*\w)"
_FROM_VARIABLE = re.compile(rf'{PROJECT_DIR}(?P<quote>"?)/{_BELOW_CLAUDE}')
_RELATIVE = re.compile(rf"(?<![\w/~.}}-])(?:\./)?{_BELOW_CLAUDE}")
# The ways in which a script in .claude/hooks/ reaches the project's folder, two levels above its own.
_CLIMBS = re.compile(
    r"""
      \.\. ["'/,\ ]+ \.\.         # ../.. or join("..", "..")
    | \.parent \.parent \.parent
    | parents\[ [2-9]
    | dirname .* dirname .* dirname
    """,
    re.VERBOSE,
)
_ASSIGNMENT = re.compile(
    r"""
    \b (?P<name> \w{1,100} )
    (?: ["']? \ * [=:] \ * ["'] (?P<quoted> [^\s"'${}]{1,500} ) ["']
      | (?<= [A-Z] ) = (?P<bare> [^\s"'$`;(){}]{1,500} ) (?= [\s;] | $ )    # in a shell
    )
    """,
    re.VERBOSE,
)
_NAMES_A_FOLDER = re.compile(rf"""\.claude["'/, ]+({"|".join(FOLDERS)})\b""")
_IGNORED_IN_AGENTS = re.compile(r"^(hooks|mcpServers|permissionMode):", re.MULTILINE)


def take_folder(conversion: Conversion, name: str) -> None:
    """Take in one folder or file at the top of `.claude/`."""
    top = conversion.project / ".claude"
    paths = list(_walk(top / name, conversion))
    ignored = _ignored_by_git(conversion.project, paths)
    for path in paths:
        relative = path.relative_to(top).as_posix()
        if why := "git ignores it" if path in ignored else _why_not(path, relative):
            conversion.left.append(f".claude/{relative}: {why}.")
        else:
            take_file(conversion, path, relative)


def take_file(conversion: Conversion, path: Path, relative: str) -> None:
    conversion.size += path.stat().st_size
    if conversion.size > MAX_BYTES or len(conversion.files) >= MAX_FILES:
        what = f"would make a plugin of more than {MAX_FILES:,} files or {MAX_BYTES // 10**6} MB."
        raise UserError(what, where=shown(path), fix="Move what is no part of the set-up out of .claude/.")
    content = path.read_bytes()
    is_script = content.removeprefix(codecs.BOM_UTF8).startswith(b"#!")
    if is_script or relative.endswith(_SHELL_SUFFIXES):  # with a BOM or CRLF it cannot run
        content = content.removeprefix(codecs.BOM_UTF8).replace(b"\r\n", b"\n")
    conversion.files[relative] = File(content, is_script or os.access(path, os.X_OK))


def _walk(start: Path, conversion: Conversion) -> Iterator[Path]:
    """Links are followed as long as they stay in the project."""
    pending = [(start, frozenset[Path]())]
    while pending:
        path, above = pending.pop()
        real = path.resolve() if path.exists() else None
        if real is None or path.name in _MADE_BY_TOOLS or real in above:
            continue
        if not real.is_relative_to(conversion.project):
            conversion.left.append(f"{path.relative_to(conversion.project)}: it is a link out of the project.")
        elif real.is_dir():
            pending += [(child, above | {real}) for child in sorted(path.iterdir(), reverse=True)]
        elif real.is_file():
            yield path


def _ignored_by_git(project: Path, paths: list[Path]) -> set[Path]:
    """Many projects ignore all of .claude/. That says nothing about a single file."""
    in_project = ("-C", project, "-c", "core.fsmonitor=")
    if not git(*in_project, "ls-files", "--cached", "--others", "--exclude-standard", ".claude").stdout:
        return set()
    real = {path.resolve(): path for path in paths}
    names = b"\0".join(os.fsencode(path) for path in real)
    listed = git(*in_project, "check-ignore", "-z", "--stdin", stdin=names).stdout
    return {real[Path(os.fsdecode(name))] for name in listed.split(b"\0") if name}


def _why_not(path: Path, relative: str) -> str:
    if kind_of(path.as_posix(), ""):
        return "it holds secrets"
    if relative == HOOKS_FILE or relative.startswith(RUNTIME):
        return "the plugin needs that path for itself"
    if relative.startswith(("agents/", "commands/")) and path.name.lower() == "readme.md":
        return f"it would load as one of the {relative.partition('/')[0]}"
    return ""


def take_data_files(conversion: Conversion) -> None:
    """Take the files at the top of `.claude/` that a script names, such as a list of rules."""
    code = b"\n".join(file.content for path, file in conversion.files.items() if not path.endswith(".md"))
    for path in sorted((conversion.project / ".claude").glob("[!.]*")):
        is_hosts = path.name.startswith(("settings", "CLAUDE", "plugin.", "README"))
        if path.is_file() and not is_hosts and os.fsencode(path.name) in code:
            take_folder(conversion, path.name)


def is_moved(conversion: Conversion, path: str) -> bool:
    return any(each == path or each.startswith(f"{path}/") for each in conversion.files)


def rewrite_files(conversion: Conversion) -> None:
    """Point paths and the names of MCP tools at the plugin, and take tokens out."""
    for relative, file in list(conversion.files.items()):
        codec = _codec_of(file.content)
        if codec is None:
            continue
        text = file.content.decode(*codec)
        if spans := [*token_spans(text), *_password_spans(relative, text)]:
            text = covered(text, spans, _REMOVED)
            conversion.to_check.append(
                f"{relative}: a token, key or password is replaced by {_REMOVED}. Declare a secret for it."
            )
        for server in conversion.parts.get("mcp", []):
            prefix = mcp_prefix(conversion.plugin, server["name"]).removesuffix("__")
            text = re.sub(rf"\bmcp__{re.escape(server['name'])}(?=__|(?![\w-]))", prefix, text)
        text = _with_paths_moved(conversion, relative, text)
        if relative.startswith("agents/") and (keys := _IGNORED_IN_AGENTS.findall(text.partition("\n---")[0])):
            conversion.left.append(f"{', '.join(keys)} of .claude/{relative}: a plugin's agent cannot have that.")
        conversion.files[relative] = File(text.encode(*codec), file.executable)


def _password_spans(relative: str, text: str) -> Iterator[tuple[int, int]]:
    """Values that code assigns to a name such as DB_PASSWORD. In Markdown such a value is mostly an example."""
    if relative.endswith(".md"):
        return
    for found in _ASSIGNMENT.finditer(text):
        group = "quoted" if found["quoted"] else "bare"
        for secret in secrets_in_environment({found["name"]: found[group]}):
            if secret.is_distinctive and any(map(str.isdigit, secret.value)):
                start = found.start(group) + found[group].find(secret.value)
                yield start, start + len(secret.value)


def _codec_of(content: bytes) -> tuple[str, str] | None:
    """An encoding and an error handler with which the text encodes back to the same bytes. None for a binary file."""
    if content[:2] in _UTF_16 and len(content) % 2 == 0:
        return _UTF_16[content[:2]], "surrogatepass"
    is_binary = b"\0" in content[:8000] or content.startswith(b"%PDF")
    return None if is_binary else ("utf-8", "surrogateescape")


def _with_paths_moved(conversion: Conversion, relative: str, text: str) -> str:
    """The host fills the plugin's folder into skills, commands and agents, and a shell does it for itself."""

    def from_variable(found: re.Match[str]) -> str:
        return f"{_PLUGIN_ROOT}{found['quote']}/{found['path']}" if is_moved(conversion, found["path"]) else found[0]

    def from_relative(found: re.Match[str]) -> str:
        is_one_of_ours = "/" in found["path"] and is_moved(
            conversion, found["path"]
        )  # `.claude/agents` is any project's
        return f"{_PLUGIN_ROOT}/{found['path']}" if is_one_of_ours else found[0]

    def in_script(found: re.Match[str]) -> str:
        """A folder's path may be what a guard protects."""
        is_used = found["path"] in conversion.files or found.string.endswith(("cd ", 'cd "'), 0, found.start())
        return from_variable(found) if is_used else found[0]

    is_loaded = relative.endswith(f"/{SKILL_FILE}") or (
        relative.startswith(("commands/", "agents/")) and ".md" in relative
    )
    if is_loaded:
        return _RELATIVE.sub(from_relative, _FROM_VARIABLE.sub(from_variable, text))
    if relative.endswith(".md"):
        return text
    if relative.endswith(_SHELL_SUFFIXES) or re.match(r"#!.*\b(?:ba|z)?sh\b", text):
        text = _FROM_VARIABLE.sub(in_script, text)
    _note_climbing(conversion, relative, text)
    _note_remaining_path(conversion, relative, text)
    return text


def _code_lines(text: str) -> Iterator[tuple[int, str]]:
    """Each line that is no comment, with its number."""
    for number, line in enumerate(text.split("\n"), 1):
        if not line.lstrip().startswith(("#", "//", "* ")):
            yield number, line


def _note_climbing(conversion: Conversion, relative: str, text: str) -> None:
    for number, line in _code_lines(text):
        if _CLIMBS.search(line):
            what = "finds a folder from its own place, which has changed. For the project's, use $CLAUDE_PROJECT_DIR"
            conversion.to_check.append(f"{relative}:{number} {what}.")
            return


def _note_remaining_path(conversion: Conversion, relative: str, text: str) -> None:
    """Code builds a path in too many ways to rewrite it. The pieces may be apart, as in join('.claude', 'skills')."""
    for number, line in _code_lines(text):
        found = _NAMES_A_FOLDER.search(line)
        if found and is_moved(conversion, found[1]):
            fix = f"The plugin's is $CLAUDE_PLUGIN_ROOT/{found[1]}."
            conversion.to_check.append(f"{relative}:{number} still names the project's .claude/{found[1]}. {fix}")
            return
