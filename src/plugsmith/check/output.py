"""What a script says to the host: the keys of the JSON that it builds, and its statements that print."""

import re
from dataclasses import dataclass, field
from functools import lru_cache
from itertools import islice

from plugsmith.check.exits import MAX_MATCHES

ENVELOPE = "hookSpecificOutput"
TO_STDERR = (
    r">&2|(?i:stderr)|console\.(?:error|warn)|Write-Error|Console\]::Error|\blog(?:ging|ger)\.|writeSync\(2"
    r"|\bwarn [\"']"
)

_KEYS = (
    *(ENVELOPE, "hookEventName", "permissionDecision", "permissionDecisionReason", "additionalContext"),
    *("updatedInput", "updatedToolOutput", "decision", "behavior", "reason", "systemMessage"),
)
# A key of an object in JSON, jq, Python, JavaScript or PowerShell, with its value if that is a plain word.
_TOKEN = re.compile(
    rf"""[{{}}]|(?<![\w$-])(?<!const )(?<!let )(?P<key>{"|".join(_KEYS)})"""
    rf"""(?:\\*["']\]?)?[ \t]{{0,9}}(?::|=(?!=))\s{{0,80}}"""
    r"""(?:(?P<opens>@?\{)|\\*["'](?P<word>\w{1,40})\\*["'])?"""
)
_PRINT = re.compile(
    r"""(?:echo|printf|Write-Output|Write-Host)[ \t]"""
    r"""(?:"(?:[^"\\]|\\.){0,2000}+"|'[^']{0,2000}+'|>&|[^;&\n"']){0,400}+"""
    r"""|(?:print|console\.\w+|(?:sys|process)\.std(?:out|err)\.write)\("""
    r"""(?:[^()]|\((?:[^()]|\([^()]{0,400}+\)){0,800}+\)){0,1200}+"""
)
_STATEMENT_POSITION = re.compile(r"""(?:^|[\n;&|)'"{:]|\bthen|\belse|\bdo)[ \t]*\Z""")
_WORDS = r"(?:\[?[^\W\d]|[^\x00-\x7f]|[-=*#>]{2})"
_QUOTED = re.compile(r""""(?:[^"\\]|\\.)*+"|'[^']*+'""")


@dataclass(eq=False)
class Object:
    """The text between a pair of braces. `name` is the key whose value it is."""

    name: str
    keys: dict[str, "Key"] = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class Key:
    name: str
    word: str  # the value, where it is written out as one word
    opens: bool  # the value is an object written in place
    within: Object
    start: int
    end: int

    @property
    def refuses(self) -> bool:
        """Whether it means to stop something, in the right words or not. A computed decision may."""
        if self.name == "permissionDecision":
            return self.word not in ("allow", "defer")
        return self.name in ("decision", "behavior") and self.word in ("block", "deny")


@dataclass(frozen=True)
class Print:
    text: str
    to_stderr: bool
    start: int
    end: int

    @property
    def is_prose(self) -> bool:
        """It begins with literal words, so it cannot be JSON."""
        return bool(re.match(rf"""(?:[\w.]+\(\s*f?["'`]|[\w-]+ (?:-e )?["']?){_WORDS}""", self.text))


@lru_cache(maxsize=64)
def keys_in(code: str) -> list[Key]:
    keys, stack = [], [Object("")]
    for found in _TOKEN.finditer(code if any(key in code for key in _KEYS) else ""):
        if found["key"]:
            word = found["word"] or ""
            keys.append(Key(found["key"], word, bool(found["opens"]), stack[-1], found.start(), found.end()))
            stack[-1].keys[found["key"]] = keys[-1]
        if found["opens"] or found[0] == "{":
            stack.append(Object(found["key"] or ""))
        elif found[0] == "}" and len(stack) > 1:
            stack.pop()
    return keys[:MAX_MATCHES]


@lru_cache(maxsize=64)
def prints_in(code: str) -> list[Print]:
    """Statements that write to the hook's own streams, and so not those that feed a pipe or a file."""
    prints = []
    for found in islice(_PRINT.finditer(code), MAX_MATCHES):
        if not _STATEMENT_POSITION.search(code[max(0, found.start() - 60) : found.start()]):
            continue
        text = found[0]
        bare = _QUOTED.sub('""', text)
        to_stderr = re.search(TO_STDERR, bare) is not None
        diverted = r"\bfile=" if re.match(r"[\w.]+\(", text) else r"[>)]|(?<!\|)\|(?!\|)"
        if to_stderr or not re.search(diverted, bare):
            prints.append(Print(text, to_stderr, *found.span()))
    return prints
