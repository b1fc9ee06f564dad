"""Rewrites a command line of cmd.exe as PowerShell, which the runtime can read."""

from __future__ import annotations

import re

_TOKEN = re.compile(
    r"""
    && | \|\| | [&|\n()]     # what separates commands
    | \d?>&\d | \d?>>? | <   # a redirection
    | (?:                    # a word, which is made of:
        "[^"\n]*"?           #   quoted text
        | \^.                #   an escaped character
        | [^\s&|<>()",;^]    #   a plain character
        | (?<=\w)\([\w-]*\)  #   brackets in a name, as in ProgramFiles(x86)
    )+
    """,
    re.VERBOSE | re.DOTALL,
)
_QUOTED_OR_ESCAPED = re.compile(r'"([^"]*)"?|\^(.)', re.DOTALL)
# Matches `%NAME%`, or a loop's `%i`.
_VARIABLE = re.compile(r"%([A-Za-z_]\w*)%|%%?(?:~[dfnpx]*)?([A-Za-z])\b")
_SEPARATORS = {"&": ";", "\n": ";", "(": ";", ")": ";", "&&": "&&", "||": "||", "|": "|"}
_ONE_OPERAND_TESTS = ("exist", "defined", "errorlevel")


def code_of(args: list[str]) -> str | None:
    """Return what cmd is told to run after its `/c` or `/k`. Git Bash needs the slash doubled."""
    for at, arg in enumerate(args[:20]):
        option = arg.lstrip("/")
        if option == arg or option[:1].lower() not in ("c", "k", "r"):
            continue
        words = args[at + 1 :]
        attached = option[1:].strip()  # as in `/cdir`
        if attached:
            words.insert(0, attached)
        return _command_line(words)
    return None


def _command_line(words: list[str]) -> str:
    if len(words) != 1:
        return " ".join(map(_quote_if_needed, words))
    if words[0].startswith('""'):  # cmd drops the outer quotes of `""my tool" a"`
        return words[0][1:-1]
    return words[0]


def _quote_if_needed(word: str) -> str:
    if " " in word or not word:
        return f'"{word}"'
    return word


def as_powershell(code: str) -> str:
    tokens = [found[0] for found in _TOKEN.finditer(code)][::-1]  # the next one is last
    pieces = []
    open_loops = 0
    starts_command = True
    while tokens:
        token = tokens.pop()
        keyword = token.lower().lstrip("@")
        if token in _SEPARATORS:
            pieces.append(_SEPARATORS[token])
            starts_command = True
        elif token.lstrip("0123456789").startswith((">", "<")):
            pieces.append(_redirection(token, tokens))
        elif not starts_command:
            pieces.append(_translate_word(token))
        elif keyword == "for":
            pieces.append(_loop_start(tokens))
            open_loops += 1
        elif keyword == "set" and tokens and "=" in tokens[-1]:
            pieces.append(_assignment(tokens.pop()))
        elif not _skip_keyword(keyword, tokens):
            words = _program_and_switches(token.lstrip("@"))
            pieces.append("& " + " ".join(map(_translate_word, words)))
            starts_command = False
    return " ".join(pieces) + " }" * open_loops


def _skip_keyword(keyword: str, tokens: list[str]) -> bool:
    """Step over a comment, or over what stands before a command.

    Return False if the word is a program.
    """
    if keyword == "if":
        _skip_condition(tokens)
    elif keyword == "rem":
        _take_until("\n", tokens)
    return keyword in ("if", "rem", "call", "else", "")


def _assignment(token: str) -> str:
    name, _, value = _unquote(token).partition("=")
    if not name.isidentifier():
        return ""
    return f"$env:{name} = {_with_variables(value)}"


def _program_and_switches(token: str) -> list[str]:
    """cmd's own commands need no space before a switch, as in `rd/s/q`."""
    name, slash, switches = token.partition("/")
    if slash and name.lower() in ("rd", "rmdir", "del", "erase"):
        return [name, slash + switches]
    return [token]


def _redirection(operator: str, tokens: list[str]) -> str:
    if "&" in operator or not tokens:
        return ""
    file = tokens.pop()
    if operator == "<":
        # PowerShell has no `<`. The file becomes an argument, which also counts as read.
        return _translate_word(file)
    if file.lower() == "nul":
        return f"{operator} $null"
    return f"{operator} {_translate_word(file)}"


def _skip_condition(tokens: list[str]) -> None:
    """Step over the condition of an `if`. The command after it is taken to run."""
    while tokens and tokens[-1].lower() in ("/i", "not"):
        tokens.pop()
    first = tokens.pop().lower() if tokens else ""
    if first in _ONE_OPERAND_TESTS:
        del tokens[-1:]
    elif "==" not in first:
        del tokens[-2:]


def _loop_start(tokens: list[str]) -> str:
    """Translate `for /d /r src %i in (bin obj) do`, whose body is the rest of the line."""
    head = _take_until("(", tokens)
    items = _take_until(")", tokens)
    del tokens[-1:]  # the `do`
    name = head[-2][-1] if len(head) > 1 else "i"
    options = [word.lower() for word in head[:-2]]
    if "/f" in options:  # the items are lines of a file, or of a command's output
        text = " ".join(items)
        source = f"Get-Content {_translate_word(text)}"
        if text.startswith("'"):
            source = as_powershell(text[1:-1])
    else:
        folders = [word for word in head[:-2] if word.lower() not in ("/d", "/r", "/l")]
        source = ", ".join(_translate_word("/".join([*folders, item])) for item in items)
    return f"foreach (${name} in {source}) {{"


def _take_until(end: str, tokens: list[str]) -> list[str]:
    taken = []
    while tokens and tokens[-1] != end:
        taken.append(tokens.pop())
    del tokens[-1:]
    return taken


def _translate_word(token: str) -> str:
    return _with_variables(_unquote(token))


def _unquote(token: str) -> str:
    return _QUOTED_OR_ESCAPED.sub(lambda found: found[1] or found[2] or "", token)


def _with_variables(text: str) -> str:
    """Return a PowerShell string in double quotes, in which only cmd's variables are expanded."""

    def variable(found: re.Match[str]) -> str:
        name = (found[1] or found[2]).upper()
        if name == "CD":
            name = "PWD"
        return "${" + name + "}"

    escaped = text.replace("`", "``").replace("$", "`$")
    return '"' + _VARIABLE.sub(variable, escaped) + '"'
