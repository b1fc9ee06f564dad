"""Reads JSON that is written as text, such as an argument of `echo` or jq, and languages that have no reader."""

import re

from plugsmith.check.outline import Exit, JsonObject, Key, Outline

_TOKEN = re.compile(
    r"""
      \$\{ \w{1,80} \}                      # a variable, whose braces open no object
    | [{}]
    | (?<![\w$-]) (?P<key> [A-Za-z_]\w{0,40} )
      (?: \\*["'] \]? )?                    # the key's closing quote, which may be escaped
      [ \t]{0,9}
      (?: :(?![-=+?/]) | =(?!=) )           # but not as in ${name:-default}, https:// or a == b
      \s{0,80}
      (?: (?P<object> @?\{ )                # PowerShell writes @{
        | \\*["'] (?P<word> \w{1,40} ) \\*["']
      )?
    """,
    re.VERBOSE,
)
_EXIT = re.compile(
    r"""
    (?: ^ | [;{(&|] | \bthen ) [ \t]{0,40}  # the start of a statement
    (?P<statement> (?:process\.)? exit [ (] (?P<status> \d{1,3} ) ) \b
    """,
    re.VERBOSE | re.MULTILINE,
)


def read_objects(outline: Outline, text: str, start: int, end: int, statement_start: int) -> list[JsonObject]:
    """Add the keys between `start` and `end` to the outline, and return the outermost objects."""
    owner_of_loose_keys = JsonObject(statement_start, is_partial=True)
    outermost = []
    current: JsonObject | None = None
    for token in _TOKEN.finditer(text, start, end):
        is_quoted = text.endswith(('"', "'"), 0, token.start())
        if token["key"] and (current or is_quoted):
            owner = current or owner_of_loose_keys
            word = token["word"] or ""
            outline.add_key(Key(token["key"], word, bool(token["object"]), owner, *token.span()))
        if token["object"] or token[0] == "{":
            current = JsonObject(statement_start, token["key"] or "", parent=current)
            if not current.parent:
                outermost.append(current)
        elif token[0] == "}" and current:
            current = current.parent
    return outermost


def read_roughly(code: str, why_unparsed: str) -> Outline:
    """Find only what tells a guard from another hook: the exit statuses, and the keys of its answers."""
    outline = Outline(why_unparsed=why_unparsed)
    for found in _EXIT.finditer(code):
        outline.exits.append(Exit(int(found["status"]), *found.span("statement")))
    read_objects(outline, code, 0, len(code), statement_start=0)
    for key in outline.keys:
        key.owner.is_partial = True
    return outline
