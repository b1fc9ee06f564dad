"""Guesses which files a program uses when no table describes its arguments.

It is assumed to read every argument that looks like a path, and to write the value of an option
such as `--output`.
"""

from __future__ import annotations

from ..disk.paths import name_of, on_windows
from .access import READ, WRITE, Access
from .command import Command
from .flags import Arguments
from .values import first_word, keep_glob

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

# The options whose value is a file or folder that the program writes.
_OUTPUTS = {
    **dict.fromkeys(("curl", "sort", "pandoc"), "-o --output --output-dir"),
    "wget": "-O -P --output-document --directory-prefix",
    "unzip": "-d",
    "pg_dump": "-f --file",
}
_USUAL_OUTPUTS = "--output --out-file --outfile -out -keyout"
# These rewrite the files that they name.
_REWRITERS = frozenset(("patch", "gzip", "gunzip", "sd", "rename"))
# These do so only with the given option.
_REWRITE_WITH = {**dict.fromkeys(("gofmt", "goimports", "shfmt", "prettier"), "-w"), "clang-format": "-i"}
# The values of these options are text, or files that the program uses without showing them.
_NOT_SHOWN = (
    "-m --message --body --title --description --name --query --filter --exclude --ignore "
    "--ignore-pattern --env-file --envFile --identity --key --private-key --key-file --keyfile "
    "--kubeconfig --cert --cacert"
)
_ALSO_NOT_SHOWN = {"gh": "-t -b -q", "tar": "-C", "curl": "-H -u -E"}
_ARCHIVERS = frozenset(("tar", "zip", "7z"))  # these read all that a folder holds


def guess_accesses(command: Command) -> Iterator[Access]:
    program = command.program
    output_options = _OUTPUTS.get(program, _USUAL_OUTPUTS)
    unread_options = f"{_NOT_SHOWN} {output_options} {_ALSO_NOT_SHOWN.get(program, '')}"
    valued = unread_options
    if program == "curl":
        valued += " -d -F -T"  # their values may name a file to upload
    arguments = Arguments(command.args, valued)
    for file in arguments.values(output_options) + _implied_outputs(command, arguments):
        yield Access(file, WRITE)
    mode = WRITE if _rewrites_files(program, arguments) else READ
    for word in _possible_inputs(command, arguments, unread_options.split()):
        file = _file_named_in(word)
        if _looks_like_path(file):
            yield Access(keep_glob(word, file), mode, tree=program in _ARCHIVERS, guessed=True)


def _implied_outputs(command: Command, arguments: Arguments) -> list[str]:
    """Return what `curl -O` and `tar -x` write, though no output option names it."""
    if command.program == "curl" and arguments.has("-O --remote-name"):
        return [name_of(url) for url in arguments.operands if "://" in url]
    if command.program == "tar":
        bundled_letters = first_word(command.args)[:6]  # as in `tar xzf`
        if "x" in bundled_letters or arguments.has("-x --extract"):
            return arguments.values("-C --directory")
    return []


def _rewrites_files(program: str, arguments: Arguments) -> bool:
    own_option = _REWRITE_WITH.get(program, "")
    return program in _REWRITERS or arguments.has(f"--write --fix --in-place {own_option}")


def _possible_inputs(command: Command, arguments: Arguments, unread_options: list[str]) -> list[str]:
    args = command.args
    if command.program == "zip" and "-x" in args:  # what follows `-x` is left out
        return [word for word in args[: args.index("-x")] if not word.startswith("-")]
    values = [value for name, value in arguments.options if value and name not in unread_options]
    return arguments.operands + values


def _file_named_in(word: str) -> str:
    """Return the file in `key=@file`, `key=<file`, `@file` or `file://file`, or else the word."""
    for marker in ("=@", "=<"):
        file = word.partition(marker)[2]
        if file:
            return file
    return word.removeprefix("@").removeprefix("file://")


def _looks_like_path(word: str) -> bool:
    """Whether the word is not a setting, a URL or several lines of text.

    A drive letter's colon is allowed.
    """
    if on_windows():
        word = word.replace("\\", "/").removeprefix("//?/").removeprefix("//./").partition("::$")[0]
    return "=" not in word and ":" not in word[2:] and "\n" not in word
