"""Searches the code of a project's hook for signs of what it does, to decide whether it becomes a guard."""

import re
from collections.abc import Iterable

from plugsmith.convert.conversion import Conversion
from plugsmith.convert.programs import is_project_file
from plugsmith.runtime.disk.paths import read_start

_MAX_BYTES = 10**6  # of one script
_REFUSAL = re.compile(
    r"""
      exit\w* \s* [(=\ ] \s* 2\b        # exit 2, exit(2) or exitCode = 2
    | return\ 2\b
    | SystemExit\(2
    | \b (?: deny | block ) \b
    | ["'] ask \\?["']
    """,
    re.VERBOSE | re.IGNORECASE,
)
_PRINTS_WORDS = re.compile(
    r"""
    \s*
    (?: echo\ (?:-e\ )? ["']?
      | (?: print | console\.log ) \( f? ["'`]
    )
    [^{$"'`-]                           # neither JSON nor a variable
    """,
    re.VERBOSE,
)
_REDIRECTED = re.compile(r"[>|] ?[&\w\"/$]|file=")


def read_code(conversion: Conversion, command: str, words: Iterable[str]) -> str:
    """Join the command and the scripts that it names. For a.sh, a.ts beside it is read too, as a.sh may start it."""
    texts = [command]
    for name in [*words, *re.findall(r"\.claude/[\w./-]+", command)]:
        looks_like_a_path = "/" in name or "." in name[1:]
        if not looks_like_a_path or not is_project_file(conversion, name):
            continue
        path = conversion.project / name
        for sibling in path.parent.iterdir():
            if sibling.stem == path.stem:
                # Without its NULs, ASCII in UTF-16 reads as ASCII.
                texts.append(read_start(sibling.as_posix(), _MAX_BYTES).replace("\0", ""))
    return "\n".join(texts)


def may_refuse(code: str) -> bool:
    return _REFUSAL.search(code) is not None


def rewrites_the_call(code: str) -> bool:
    return "updatedInput" in code


def logs_to_stdout(code: str) -> bool:
    return any(_PRINTS_WORDS.match(line) and not _REDIRECTED.search(line) for line in code.splitlines())
