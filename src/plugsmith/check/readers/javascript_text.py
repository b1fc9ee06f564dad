"""Blanks the comments, strings and regular expressions of JavaScript, so that patterns can search what is left.

Blanked text is replaced by as many spaces, so every offset stays the same.
"""

import re
from functools import lru_cache
from typing import NamedTuple

_TOKEN = re.compile(
    r"""
      (?P<string> " (?: [^"\\\n] | \\[\s\S] )*+ "
                | ' (?: [^'\\\n] | \\[\s\S] )*+ '
      )
    | (?P<comment> (?: // | \A\#! ) [^\r\n]* | /\* (?s:.*?) (?: \*/ | \Z ) )
    | [`/{}]
    """,
    re.VERBOSE,
)
# The text of a template string, up to its end or its next `${`.
_TEMPLATE_TEXT = re.compile(r"(?: [^`\\$] | \\[\s\S] | \$(?!\{) )*+", re.VERBOSE)
_REGEX_BODY = re.compile(
    r"""
    (?: [^/\\\[\n]
      | \\.
      | \[ (?: [^\]\\\n] | \\. ){0,100}+ \]     # a slash may stand in a character class
    ){1,1000}+
    (?=/)
    """,
    re.VERBOSE,
)
# After one of these, a slash starts a regular expression. Anywhere else it divides.
_BEFORE_A_VALUE = (*"(,=:[!&|?{};+-*%<>~^", "return", "case", "typeof", "of")
_LOOKBEHIND = 120


class BlankedText(NamedTuple):
    code: str  # without comments
    bare: str  # also without the insides of strings and regular expressions


@lru_cache(maxsize=64)
def blank(text: str) -> BlankedText:
    return _Blanker(text).run()


def text_before(text: str, offset: int) -> str:
    """Return the last few words before the offset, without the spaces after them."""
    return text[max(0, offset - _LOOKBEHIND) : offset].rstrip()


def end_of_text_before(text: str, offset: int) -> int:
    """Return the offset moved back over any spaces."""
    return max(0, offset - _LOOKBEHIND) + len(text_before(text, offset))


class _Blanker:
    def __init__(self, text: str) -> None:
        self.text = text
        self.position = 0
        self.code_pieces: list[str] = []
        self.bare_pieces: list[str] = []
        self.copied_until = 0
        self.open_braces: list[str] = []  # each is `{`, or the `${` of a template string
        self.comment_end = 0
        self.code_before_comment = ";"

    def run(self) -> BlankedText:
        token = _TOKEN.search(self.text)
        while token:
            self.position = token.end()
            self._read_token(token)
            token = _TOKEN.search(self.text, self.position)
        rest = self.text[self.copied_until :]
        return BlankedText("".join(self.code_pieces) + rest, "".join(self.bare_pieces) + rest)

    def _read_token(self, token: re.Match[str]) -> None:
        if token["comment"]:
            self._blank_comment(token)
        elif token["string"]:
            self._blank_literal(token.start() + 1, token.end() - 1)
        elif token[0] == "/":
            self._read_slash()
        elif token[0] == "`":
            self._read_template_text()
        elif token[0] == "{":
            self.open_braces.append("{")
        elif self.open_braces:
            opener = self.open_braces.pop()
            if opener == "${":
                self._read_template_text()

    def _read_slash(self) -> None:
        if not self._code_before(self.position - 1).endswith(_BEFORE_A_VALUE):
            return
        body = _REGEX_BODY.match(self.text, self.position)
        if body:
            self._blank_literal(*body.span())
            self.position = body.end() + len("/")

    def _read_template_text(self) -> None:
        part = _TEMPLATE_TEXT.match(self.text, self.position)
        assert part  # the pattern also matches empty text
        self._blank_literal(*part.span())
        if self.text.startswith("${", part.end()):
            self.open_braces.append("${")
            self.position = part.end() + len("${")
        else:
            self.position = part.end() + len("`")

    def _code_before(self, offset: int) -> str:
        is_near_comment = offset - self.comment_end < 200
        if is_near_comment and not self.text[self.comment_end : offset].strip():
            return self.code_before_comment
        return text_before(self.text, offset)

    def _blank_comment(self, comment: re.Match[str]) -> None:
        self.code_before_comment = self._code_before(comment.start())
        self.comment_end = comment.end()
        spaces = "\n".join(" " * len(line) for line in comment[0].split("\n"))
        self._replace(*comment.span(), in_code=spaces, in_bare=spaces)

    def _blank_literal(self, start: int, end: int) -> None:
        self._replace(start, end, in_code=self.text[start:end], in_bare=" " * (end - start))

    def _replace(self, start: int, end: int, *, in_code: str, in_bare: str) -> None:
        unchanged = self.text[self.copied_until : start]
        self.code_pieces += [unchanged, in_code]
        self.bare_pieces += [unchanged, in_bare]
        self.copied_until = end
