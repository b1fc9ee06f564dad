"""Answers questions about a script's control flow from its outline, such as whether a statement always runs.

An `offset` is the place of a statement in the script's text. A refusal is an `exit 2` or a key that `refuses`.
"""

from collections.abc import Iterator
from itertools import islice

from plugsmith.check.outline import Block, Key, Print
from plugsmith.check.script import ScriptCode

# The words with which a message turns a call down.
REFUSAL = r"(?i:\b(?:blocked|denied|refus(?:ed|ing)|forbid|prohibit|not (?:allowed|permitted)))"

_MAX_CALLS = 20  # of one function
_MAX_DEPTH = 3  # of calls within calls
_MAX_REFUSALS = 50
_UNCONDITIONAL = ("script", "function", "try", "finally")


def handles_error(script: ScriptCode, offset: int) -> bool:
    """Whether the statement stands in a `catch` or an `except`."""
    return any(block.kind == "catch" for block in script.outline.blocks_around(offset))


def is_unconditional(script: ScriptCode, offset: int) -> bool:
    """Whether the statement stands in no branch or loop of its function."""
    return all(block.kind in _UNCONDITIONAL for block in script.outline.blocks_around(offset))


def always_runs(script: ScriptCode, offset: int) -> bool:
    """Whether the statement stands outside every block, and nothing before it can have ended the script."""
    outline = script.outline
    if outline.block_at(offset).kind != "script":
        return False
    if any(each.start < offset for each in script.exits):
        return False
    return not any(jump < offset and outline.function_at(jump).kind == "script" for jump in outline.jumps)


def code_leading_to(script: ScriptCode, offset: int) -> str:
    """Return the test of the statement's branch and the code before it there. With no branch, start one line up."""
    block = script.outline.block_at(offset)
    if block.kind in _UNCONDITIONAL:
        return script.before(offset, 1)
    start = max(block.start, offset - 400)
    return f"{block.head}\n{script.code[start:offset]}"


def call_sites(script: ScriptCode, offset: int, depth: int = _MAX_DEPTH) -> Iterator[int]:
    """Yield the offset, and then those of the calls that lead to it without capturing its output."""
    yield offset
    if depth == 0:
        return
    function = script.outline.function_at(offset)
    for call in script.outline.calls_of(function)[:_MAX_CALLS]:
        if call.reaches_stdout and not function.contains(call.start):
            yield from islice(call_sites(script, call.start, depth - 1), _MAX_CALLS)


def reaches_stdout(script: ScriptCode, statement: Print) -> bool:
    """Whether at least one chain of calls leaves the text uncaptured. A shell function may print only for `$(...)`."""
    if not script.shell:
        return True
    sites = call_sites(script, statement.start)
    return any(script.outline.function_at(site).kind == "script" for site in sites)


def is_printed_to_host(script: ScriptCode, key: Key) -> bool:
    """Whether the script is seen to print the key's object to the host, and not to a log or a caller."""
    printer = script.outline.printer_of(key)
    return printer is not None and printer.stream == "stdout" and reaches_stdout(script, printer)


def refuses_in(script: ScriptCode, start: int, end: int) -> bool:
    """Whether a refusal, or a call that leads to one, stands between the two offsets."""
    for refusal in script.refusals[:_MAX_REFUSALS]:
        if any(start <= site < end for site in call_sites(script, refusal, depth=2)):
            return True
    return False


def is_default_path(script: ScriptCode, offset: int, depth: int = _MAX_DEPTH) -> bool:
    """Whether every input that the script does not refuse gets here, rather than only those that a test picks out."""
    *blocks, function = script.outline.blocks_around(offset)
    for block in blocks:
        if block.kind not in _UNCONDITIONAL and not _is_else_of_a_refusal(script, block):
            return False
    if _follows_an_early_pass(script, offset):
        return False
    if function.kind == "script" or function.head in ("", "main"):
        return True
    if depth == 0:
        return False
    calls = script.outline.calls_of(function)[:_MAX_CALLS]
    return any(is_default_path(script, call.start, depth - 1) for call in calls)


def runs_with(script: ScriptCode, first: int, second: int) -> bool:
    """Whether the statement at `first` runs whenever the one at `second` does, before or after it."""
    outline = script.outline
    around_second = list(outline.blocks_around(second))
    if outline.block_at(first) not in around_second:
        return False
    ends_between = [end for end in _exits_and_jumps(script) if second < end < first]
    return not any(outline.block_at(end) in around_second for end in ends_between)


def exit_status_after(script: ScriptCode, offset: int) -> int | None:
    """Return the status of the next exit in the statement's own block, if there is one."""
    block = script.outline.block_at(offset)
    for each in script.exits:
        if each.start > offset and script.outline.block_at(each.start) is block:
            return each.status
    return None


def prints_before(script: ScriptCode, offset: int) -> list[Print]:
    """Return the statements that print before this one in its own branch, the nearest first."""
    block = script.outline.block_at(offset)
    start = block.start
    if block.kind in _UNCONDITIONAL:
        start = max(start, offset - 200)
    return [each for each in reversed(script.prints) if start <= each.start < offset]


def try_block_of(script: ScriptCode, catch: Block) -> Block | None:
    for block in _siblings(script, catch):
        if block.kind == "try":
            return block
    return None


def _siblings(script: ScriptCode, block: Block) -> list[Block]:
    return [each for each in script.outline.blocks if each.statement == block.statement and each is not block]


def _is_else_of_a_refusal(script: ScriptCode, block: Block) -> bool:
    return block.kind == "otherwise" and any(_block_refuses(script, each) for each in _siblings(script, block))


def _follows_an_early_pass(script: ScriptCode, offset: int) -> bool:
    """Whether the last way out of the function before this statement is a branch that leaves without refusing."""
    outline = script.outline
    function = outline.function_at(offset)
    earlier = [end for end in _exits_and_jumps(script) if end < offset and outline.function_at(end) is function]
    if not earlier:
        return False
    block = outline.block_at(max(earlier))
    return not block.contains(offset) and block.kind != "catch" and not _block_refuses(script, block)


def _block_refuses(script: ScriptCode, block: Block) -> bool:
    return refuses_in(script, block.start, block.end) or "deny" in script.code[block.start : block.end]


def _exits_and_jumps(script: ScriptCode) -> list[int]:
    return script.outline.jumps + [each.start for each in script.exits]
