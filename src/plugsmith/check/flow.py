"""Which way a script goes, as far as its indentation tells. That reads alike in every language."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from itertools import islice, takewhile

from plugsmith.check.output import Print
from plugsmith.check.script import ScriptCode

_WINDOW = 4000
_OTHERWISE = re.compile(
    r"\belse\b(?! if)|(?:^|\s)\*\)|\bdefault:|\|\|\s*(?:\{\s*)?\w|\? ?\S+ ?: ?$|\bif \(?(?:not |!|\S+ !=)"
)
_CONDITION = re.compile(r"\b(?:if|elif|then|case)\b|&&|^\s*[^\s(][^(]*\)")
_FUNCTION = re.compile(r"^\s*(?:(?:async )?(?:def|function) (\w+)|(\w+) ?\(\) ?\{|const (\w+) = .*=>)")
_CATCHES = r"\bexcept(?: [^:\n]{0,80}?(?:Exception|DecodeError|ValueError)\b[^:\n]{0,80})?:|(?<![.\w])catch\b"
_GIVES_UP = r"(?i)exit|raise|throw|den[yi]|block|refuse|\b(?:fail|die)\w*\(|return [1-9A-Z](?!one|ull)"
_NO_INPUT = r"(?m)\{\}|\breturn[ \t;]*(?:$|\})"
_ENDS = re.compile(r"(?:\w+\.)?exit\b|return\b")


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())


def _enclosing(script: ScriptCode, offset: int) -> Iterator[str]:
    """The line up to `offset`, and then each line above that opens a block around it."""
    above = script.code[max(0, offset - _WINDOW) : offset]
    for heredoc in re.finditer(r"<<-? ?['\"]?(\w+)", above):  # its text is not indented
        if f"\n{heredoc[1]}" not in above[heredoc.end() :]:
            above = above[: heredoc.start()]
            break
    depth = _WINDOW
    for line in reversed(above.split("\n")):
        if (line.strip() or depth == _WINDOW) and _indent(line) < depth:
            depth = _indent(line)
            yield line


def handles_error(script: ScriptCode, offset: int) -> bool:
    """Whether this stands directly in an `except` or a `catch`."""
    return any(re.search(r"\b(?:except|catch)\b", line) for line in islice(_enclosing(script, offset), 2))


def _block(script: ScriptCode, offset: int) -> str:
    """The rest of the line, and the lines that are indented below it."""
    depth = _indent(script.before(offset, 0) + "x")
    rest, *below = script.code[offset : offset + _WINDOW].split("\n")
    return "\n".join([rest, *takewhile(lambda line: not line.strip() or _indent(line) > depth, below)])


def swallowed_errors(script: ScriptCode) -> Iterator[re.Match[str]]:
    """Each `except` or `catch` that goes on after the verdict broke down, or takes unreadable input for none."""
    refusals = [each.start for each in script.exits if each.status == 2]
    refusals += [key.start for key in script.keys if key.refuses]
    for found in script.matches(_CATCHES) if script.language in ("python", "js") else ():
        handling = _block(script, found.end())
        if re.search(_GIVES_UP, handling):
            continue
        tried = _tried(script, found.start())
        judges = re.search(r"\b(?:main|check\w*|run)\(", tried) and not any(at > found.end() for at in refusals)
        judges = judges or any(found.start() - len(tried) <= at < found.start() for at in refusals)
        if judges or (re.search(r"stdin|readFileSync\(0", tried) and re.search(_NO_INPUT, handling)):
            yield found


def _tried(script: ScriptCode, offset: int) -> str:
    """The text of the `try` whose `except` or `catch` begins here."""
    above, pad = script.code[max(0, offset - 5 * _WINDOW) : offset], _indent(script.before(offset, 0) + "x")
    start = max(above.rfind(f"\n{space * pad}try") for space in " \t")
    return above[start:] if start >= 0 else ""


def is_default(script: ScriptCode, offset: int, *, follow_calls: bool = True) -> bool:
    """Whether the script gets here when none of its tests has picked the call out."""
    for line in _enclosing(script, offset):
        if function := _FUNCTION.match(line):
            name = function[function.lastindex or 0]
            calls = [
                found.start()
                for found in script.matches(rf"(?<![\w\"'.])(?<!def )(?<!function ){name}\b(?! ?\(\) ?\{{)")
            ]
            return (
                not follow_calls
                or name == "main"
                or any(is_default(script, at, follow_calls=False) for at in calls[:20])
            )
        if _OTHERWISE.search(line):
            return True
        if _CONDITION.search(line) and "__name__" not in line:
            return False
    return True


def in_one_function(script: ScriptCode, first: int, second: int) -> bool:
    """Whether what stands at `first` is outside every function, or in the one that holds `second`."""
    heads = [next(filter(_FUNCTION.match, _enclosing(script, offset)), None) for offset in (first, second)]
    return heads[0] == heads[1] or not heads[0]


def runs_into(script: ScriptCode, statement: Print, offset: int) -> bool:
    """Whether the script goes on from the statement to `offset`, rather than ending or leaving by another branch."""
    depth = _indent(script.before(statement.start, 0) + "x")
    ahead = offset - statement.end  # what stands above is in a function, which any later branch may call
    rest, *below = script.code[statement.end : statement.end + min(ahead if ahead > 0 else _WINDOW, _WINDOW)].split(
        "\n"
    )
    if _ENDS.search(rest) or ";;" in rest:
        return False
    branches = False
    for line in filter(str.strip, below):
        if _indent(line) < depth:
            return not re.match(r"\s*(?:\} )?(?:else|elif|except|catch|;;)", line)
        if _indent(line) == depth and _ENDS.match(line.lstrip()):
            return ahead < 0 and branches
        branches = branches or _indent(line) > depth
    return True


def prints_before(script: ScriptCode, offset: int) -> list[Print]:
    """The statements that print in a row right up to `offset`, the nearest first."""
    row: list[Print] = []
    end = bisect_right(script.prints, offset, key=lambda each: each.end)
    for each in reversed(script.prints[max(0, end - 10) : end]):
        if offset - each.end > _WINDOW or re.sub(r"[\s;&)]|sys\.|process\.|raise", "", script.code[each.end : offset]):
            break
        row.append(each)
        offset = each.start
    return row
