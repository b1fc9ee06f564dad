"""Turns words into what a program receives: variables, `~`, braces, splitting and the removal of quotes."""

from __future__ import annotations

from ..disk.globs import has_wildcard, matches
from .limits import Budget
from .scope import Scope
from .syntax import Assignment, Substitution, Variable, WordPart
from .values import ITEM, Glob, is_known, like, unknown

# While a word is built, its quoted special characters are hidden as Unicode non-characters.
_SPECIAL = "{},*?[ \t\n"
_HIDDEN = "".join(chr(0xFDD0 + index) for index in range(len(_SPECIAL)))
_EMPTY = "\ufdef"  # keeps `""` from vanishing
_SHARED = ("TMPDIR", "CLAUDE_CONFIG_DIR")  # known to be unset when they are unknown
_BRACES_AND_BLANKS = "{}, \t\n"


def _hide(text: str, characters: str = _SPECIAL) -> str:
    for char in characters:
        if char in text:
            text = text.replace(char, _HIDDEN[_SPECIAL.index(char)])
    return text


def _reveal(text: str) -> str:
    wild = has_wildcard(text)
    if not text.isascii():
        for hidden, char in zip(_HIDDEN + _EMPTY, [*_SPECIAL, ""]):
            text = text.replace(hidden, char)
    return Glob(text) if wild else text


class Expander:
    budget: Budget
    met_default = False  # a `${NAME:-default}` was met whose NAME is unknown
    takes_defaults = False

    def substitute(self, part: Substitution, scope: Scope) -> str:
        """What stands in for a substitution, whose commands are noted on the way."""
        raise NotImplementedError

    def fields(self, words: list[list[WordPart]], scope: Scope) -> list[str]:
        fields: list[str] = []
        for word in words:
            if len(word) == 1 and type(word[0]) is WordPart and (word[0].quoted or word[0].text.isalnum()):
                self.budget.spend(1, len(word[0].text))
                fields.append(word[0].text)
                continue
            choices = [self._marked(word, scope)]
            if "{" in choices[0]:
                from .braces import expand_braces

                choices = expand_braces(choices[0])
            for choice in choices:
                choice = self._tilde(choice, scope)
                pieces = choice.replace("\t", " ").replace("\n", " ").replace(ITEM, " ").split(" ")
                self.budget.spend(len(pieces), len(choice))
                fields += [_reveal(piece) for piece in pieces if piece]
        return fields

    def single(self, word: list[WordPart], scope: Scope) -> str:
        """A word that is neither split nor brace-expanded, such as the value in an assignment."""
        self.budget.spend(1)
        return _reveal(self._tilde(self._marked(word, scope), scope))

    def assign(self, assignments: list[Assignment], scope: Scope) -> Scope:
        for item in assignments:
            values = self.fields(item.values, scope) if item.array else [self.single(item.values[0], scope)]
            if item.append:
                old = scope.variables.get(item.name, [] if item.array else [unknown(item.name)])
                values = old + values if item.array else ["".join(old[:1] + values)]
                self.budget.spend(0, len(values) + sum(map(len, values[:1])))
            scope = scope.assign(item.name, values)
        return scope

    def _tilde(self, text: str, scope: Scope) -> str:
        if not text.startswith("~"):
            return text
        user, slash, rest = text[1:].partition("/")
        if user in ("", "+", "-"):
            folder = " ".join(self._lookup({"": "HOME", "+": "PWD", "-": "OLDPWD"}[user], scope))
        elif user.replace("-", "").replace("_", "").replace(".", "").isalnum():
            folder = "/root" if user == "root" else f"/home/{user}"
        else:
            return text
        return _hide(folder) + slash + rest

    def _marked(self, word: list[WordPart], scope: Scope) -> str:
        pieces = []
        for part in word:
            if isinstance(part, Variable):
                values = self._variable(part, scope)
            elif isinstance(part, Substitution):
                values = [self.substitute(part, scope)]
            else:
                self.budget.spend(0, len(part.text))
                pieces.append(_EMPTY + _hide(part.text) if part.quoted else part.text)
                continue
            self.budget.step()
            self.budget.spend(0, sum(map(len, values)) + len(values))
            if part.quoted:  # a loop's variable stands for each file that its glob finds
                hidden = [_hide(value, _BRACES_AND_BLANKS if isinstance(value, Glob) else _SPECIAL) for value in values]
                pieces.append(" ".join(_EMPTY + value for value in hidden))
            else:
                pieces.append(" ".join((_EMPTY if value[:1] == "~" else "") + _hide(value, "{},") for value in values))
        return "".join(pieces)

    def _lookup(self, name: str, scope: Scope) -> list[str]:
        if name in ("PWD", "IFS"):
            return [scope.cwd if name == "PWD" else " "]
        if name.isdigit() and name != "0" and len(name) < 9:
            given = scope.variables.get("@", [unknown("@")])
            return [unknown(name)] if given == [unknown("@")] else given[int(name) - 1 : int(name)] or [""]
        if name in ("", "#", "?", "$", "!", "-"):
            return [unknown("number")]
        array = name.removesuffix("[@]").replace("*", "@")
        values = scope.variables.get(array, [unknown(array)])
        return values if name != array or array == "@" else values[:1] or [""]

    def _variable(self, part: Variable, scope: Scope) -> list[str]:
        values = self._lookup(part.text, scope)
        if not part.operand:
            return values
        operator, operand = part.operator.lstrip(":"), self.single(part.operand, scope)
        value = values[0] if len(values) == 1 else " ".join(values)
        if operator == "hidden":
            return []
        if operator in ("-", "="):
            is_open = value == unknown(part.text)
            if is_open and part.text not in _SHARED:
                self.met_default, is_open = True, self.takes_defaults
            return [operand] if is_open or not value else values
        if operator == "+":
            return [operand if value else ""]
        if operator in ("#", "##", "%", "%%") and len(value) * len(operand) < 10_000:
            self.budget.spend(0, len(value) * len(value))
            return [_trimmed(value, operator, operand) if is_known(value) else value]
        return values if operator in ("", "?") else [unknown(part.text.removesuffix("[@]") or "number")]


def _trimmed(value: str, operator: str, pattern: str) -> str:
    sizes = range(len(value) + 1)
    for size in sizes if len(operator) == 1 else reversed(sizes):
        cut = size if operator[0] == "#" else len(value) - size
        gone, kept = (value[:cut], value[cut:]) if operator[0] == "#" else (value[cut:], value[:cut])
        if matches(pattern, gone):
            return like(value, kept)
    return value
