"""Rewrites a command line of cmd.exe as PowerShell, which the runtime can read."""

from __future__ import annotations

import re

_TOKEN = re.compile(
    r"""
    (?P<operator> && | \|\| | \d?>&\d | \d?>>? | [&|<\n()] )
    | (?: "[^"\n]*"? | \^. | [^\s&|<>()",;^] | (?<=\w)\([\w-]*\) )+
    """,
    re.VERBOSE | re.DOTALL,
)
_QUOTED_OR_ESCAPED = re.compile(r'"([^"]*)"?|\^(.)', re.DOTALL)
_VARIABLE = re.compile(r"%([A-Za-z_]\w*)%|%%?(?:~[dfnpx]*)?([A-Za-z])\b")  # `%NAME%`, or a loop's `%i`
_SEPARATORS = {"&": ";", "\n": ";", "(": ";", ")": ";", "&&": "&&", "||": "||", "|": "|"}
_ONE_OPERAND_TESTS = ("exist", "defined", "errorlevel")


def code_of(args: list[str]) -> str | None:
    """What cmd is told to run, from the arguments after its `/c` or `/k`. Git Bash needs the slash doubled."""
    for at, arg in enumerate(args[:20]):
        option = arg.lstrip("/")
        if option == arg or option[:1].lower() not in ("c", "k", "r"):
            continue
        words = list(filter(None, [option[1:].strip()])) + args[at + 1 :]
        if len(words) == 1:
            return words[0][1:-1] if words[0].startswith('""') else words[0]
        return " ".join(f'"{word}"' if " " in word or not word else word for word in words)
    return None


def as_powershell(code: str) -> str:
    tokens = [found[0] for found in _TOKEN.finditer(code)][::-1]  # the next one is last
    pieces, open_loops, starts_command = [], 0, True
    while tokens:
        token = tokens.pop()
        keyword = token.lower().lstrip("@") if starts_command else ""
        if token in _SEPARATORS:
            pieces.append(_SEPARATORS[token])
            starts_command = True
        elif token.lstrip("0123456789").startswith((">", "<")):
            pieces.append(_redirection(token, tokens))
        elif not starts_command:
            pieces.append(_word(token))
        elif keyword == "if":
            _skip_condition(tokens)
        elif keyword == "for":
            pieces.append(_loop_start(tokens))
            open_loops += 1
        elif keyword == "rem":
            _take_until("\n", tokens)
        elif keyword == "set" and tokens and "=" in tokens[-1]:
            name, _, value = _unquoted(tokens.pop()).partition("=")
            pieces.append(f"$env:{name} = {_with_variables(value)}" if name.isidentifier() else "")
        elif keyword not in ("call", "else", ""):
            pieces.append("& " + " ".join(map(_word, _program_and_switches(token.lstrip("@")))))
            starts_command = False
    return " ".join(pieces) + " }" * open_loops


def _program_and_switches(token: str) -> list[str]:
    """cmd's own commands need no space before a switch, as in `rd/s/q`."""
    name, slash, switches = token.partition("/")
    return [name, slash + switches] if slash and name.lower() in ("rd", "rmdir", "del", "erase") else [token]


def _redirection(operator: str, tokens: list[str]) -> str:
    if "&" in operator or not tokens:
        return ""
    file = tokens.pop()
    if operator == "<":  # PowerShell has no such operator, and an argument is taken to be read as well
        return _word(file)
    return f"{operator} {'$null' if file.lower() == 'nul' else _word(file)}"


def _skip_condition(tokens: list[str]) -> None:
    """The command after `if` is taken to run."""
    while tokens and tokens[-1].lower() in ("/i", "not"):
        tokens.pop()
    first = tokens.pop().lower() if tokens else ""
    if first in _ONE_OPERAND_TESTS:
        del tokens[-1:]
    elif "==" not in first:
        del tokens[-2:]


def _loop_start(tokens: list[str]) -> str:
    """`for /d /r src %i in (bin obj) do`, whose body is the rest of the line."""
    head, items = _take_until("(", tokens), _take_until(")", tokens)
    del tokens[-1:]
    name = head[-2][-1] if len(head) > 1 else "i"
    options = [word.lower() for word in head[:-2]]
    if "/f" in options:  # the items are lines of a file, or of a command's output
        text = " ".join(items)
        source = as_powershell(text[1:-1]) if text.startswith("'") else f"Get-Content {_word(text)}"
    else:
        folders = [word for word in head[:-2] if word.lower() not in ("/d", "/r", "/l")]
        source = ", ".join(_word("/".join([*folders, item])) for item in items)
    return f"foreach (${name} in {source}) {{"


def _take_until(end: str, tokens: list[str]) -> list[str]:
    taken = []
    while tokens and tokens[-1] != end:
        taken.append(tokens.pop())
    del tokens[-1:]
    return taken


def _word(token: str) -> str:
    return _with_variables(_unquoted(token))


def _unquoted(token: str) -> str:
    return _QUOTED_OR_ESCAPED.sub(lambda found: found[1] or found[2] or "", token)


def _with_variables(text: str) -> str:
    """A string in double quotes, in which only cmd's variables are expanded."""

    def variable(found: re.Match[str]) -> str:
        name = (found[1] or found[2]).upper()
        return "${PWD}" if name == "CD" else f"${{{name}}}"

    escaped = text.replace("`", "``").replace("$", "`$")
    return '"' + _VARIABLE.sub(variable, escaped) + '"'
