"""Which way a script goes, as its outline tells."""

from collections.abc import Iterator
from itertools import islice

from plugsmith.check.outline import Block, Key, Print
from plugsmith.check.script import ScriptCode

# The words with which a message turns a call down.
REFUSAL = r"(?i:\b(?:blocked|denied|refus(?:ed|ing)|forbid|prohibit|not (?:allowed|permitted)))"

_MAX_CALLS = 20  # of one function
_MAX_DEPTH = 3  # of calls within calls
_UNCONDITIONAL = ("script", "function", "try", "finally")


def handles_error(script: ScriptCode, offset: int) -> bool:
    return any(block.kind == "catch" for block in script.outline.blocks_around(offset))


def is_unconditional(script: ScriptCode, offset: int) -> bool:
    """Whether this stands in no branch or loop of its function."""
    return all(block.kind in _UNCONDITIONAL for block in script.outline.blocks_around(offset))


def always_runs(script: ScriptCode, offset: int) -> bool:
    """Whether this stands at the top of the script, where nothing before it can have ended the script."""
    outline = script.outline
    ends = [at for at in outline.jumps if outline.function_at(at).kind == "script"] + [
        each.start for each in script.exits
    ]
    return outline.block_at(offset).kind == "script" and all(at >= offset for at in ends)


def code_leading_to(script: ScriptCode, offset: int) -> str:
    """The test and the statements by which the script comes to this place."""
    block = script.outline.block_at(offset)
    if block.kind in _UNCONDITIONAL:
        return script.before(offset, 1)
    return f"{block.head}\n{script.code[max(block.start, offset - 400) : offset]}"


def call_sites(script: ScriptCode, offset: int, depth: int = _MAX_DEPTH) -> Iterator[int]:
    """The place itself, and then the calls that lead to it and leave its output alone."""
    yield offset
    function = script.outline.function_at(offset)
    for call in script.outline.calls_of(function)[:_MAX_CALLS] if depth else ():
        if call.reaches_stdout and not function.contains(call.start):
            yield from islice(call_sites(script, call.start, depth - 1), _MAX_CALLS)


def reaches_stdout(script: ScriptCode, statement: Print) -> bool:
    """A shell function often prints its result for a caller that keeps it."""
    sites = call_sites(script, statement.start)
    return not script.shell or any(script.outline.function_at(at).kind == "script" for at in sites)


def is_printed_to_host(script: ScriptCode, key: Key) -> bool:
    """Whether the script is seen to print the key's object to the host, and not to a log or a caller."""
    printer = script.outline.printer_of(key)
    return printer is not None and printer.stream == "stdout" and reaches_stdout(script, printer)


def refuses_in(script: ScriptCode, start: int, end: int) -> bool:
    """Whether a refusal, or a call that leads to one, stands between these places."""
    return any(start <= at < end for refusal in script.refusals[:50] for at in call_sites(script, refusal, 2))


def is_default_path(script: ScriptCode, offset: int, depth: int = _MAX_DEPTH) -> bool:
    """Whether the script gets here with whatever it has not refused, rather than with what a test picked out."""
    outline = script.outline
    *blocks, function = outline.blocks_around(offset)
    for block in (each for each in blocks if each.kind not in _UNCONDITIONAL):
        siblings = [each for each in outline.blocks if each.statement == block.statement and each is not block]
        if block.kind != "otherwise" or not any(_turns_down(script, each) for each in siblings):
            return False
    if earlier := [at for at in _ends(script) if at < offset and outline.function_at(at) is function]:
        last = outline.block_at(max(earlier))
        if not last.contains(offset) and last.kind != "catch" and not _turns_down(script, last):
            return False
    if function.kind == "script" or function.head in ("", "main"):
        return True
    return depth > 0 and any(
        is_default_path(script, call.start, depth - 1) for call in outline.calls_of(function)[:_MAX_CALLS]
    )


def _turns_down(script: ScriptCode, block: Block) -> bool:
    return refuses_in(script, block.start, block.end) or "deny" in script.code[block.start : block.end]


def _ends(script: ScriptCode) -> list[int]:
    return [*script.outline.jumps, *(each.start for each in script.exits)]


def runs_with(script: ScriptCode, first: int, second: int) -> bool:
    """Whether the statement at `first` runs whenever the one at `second` does, before or after it."""
    outline = script.outline
    around = list(outline.blocks_around(second))
    if outline.block_at(first) not in around:
        return False
    if first < second:
        return True
    return not any(second < at < first and outline.block_at(at) in around for at in _ends(script))


def exit_status_after(script: ScriptCode, offset: int) -> int | None:
    """The status with which the script is sure to exit, in the block of this place."""
    block = script.outline.block_at(offset)
    later = (each for each in script.exits if each.start > offset and script.outline.block_at(each.start) is block)
    return next((each.status for each in later), None)


def prints_before(script: ScriptCode, offset: int) -> list[Print]:
    """The statements that print before this place in its own branch, the nearest first."""
    block = script.outline.block_at(offset)
    start = offset - 200 if block.kind in _UNCONDITIONAL else block.start
    return [each for each in reversed(script.prints) if start <= each.start < offset and block.contains(each.start)]


def try_block_of(script: ScriptCode, catch: Block) -> Block | None:
    blocks = script.outline.blocks
    return next((each for each in blocks if each.kind == "try" and each.statement == catch.statement), None)
