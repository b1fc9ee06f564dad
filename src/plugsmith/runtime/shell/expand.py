"""Expands a word's variables, `~`, braces and quotes into the arguments that a program gets.

Quoted characters such as `*` and the space must survive those steps. So while a word is being
expanded they are hidden, which means replaced by Unicode non-characters, and at the end they are
revealed again.
"""

from __future__ import annotations

from ..disk.globs import has_wildcard, matches
from .limits import Budget
from .scope import Scope
from .syntax import Assignment, Substitution, Variable, WordPart
from .values import ARRAY_ITEM_END, Glob, first_word, is_known, keep_glob, unknown

_SPECIAL = "{},*?[ \t\n"
_HIDDEN = "".join(chr(0xFDD0 + index) for index in range(len(_SPECIAL)))
_EMPTY = "\ufdef"  # keeps `""` from vanishing
# The shell has the hook's values, so these are unset if the hook lacks them.
_SAME_AS_IN_HOOK = ("TMPDIR", "CLAUDE_CONFIG_DIR")
_BRACES_AND_BLANKS = "{}, \t\n"
_TILDE_VARIABLES = {"": "HOME", "+": "PWD", "-": "OLDPWD"}


def _hide(text: str, characters: str = _SPECIAL) -> str:
    for char in characters:
        if char in text:
            text = text.replace(char, _HIDDEN[_SPECIAL.index(char)])
    return text


def _reveal(text: str) -> str:
    is_glob = has_wildcard(text)
    if not text.isascii():
        for hidden, char in zip(_HIDDEN + _EMPTY, [*_SPECIAL, ""]):
            text = text.replace(hidden, char)
    return Glob(text) if is_glob else text


def _needs_no_expansion(word: list[WordPart]) -> bool:
    if len(word) != 1 or type(word[0]) is not WordPart:
        return False
    return word[0].quoted or word[0].text.isalnum()


def _hide_literal(part: WordPart) -> str:
    if part.quoted:
        return _EMPTY + _hide(part.text)
    return part.text


def _hide_quoted_value(value: str) -> str:
    if isinstance(value, Glob):  # a loop's variable stands for each file that its glob finds
        return _EMPTY + _hide(value, _BRACES_AND_BLANKS)
    return _EMPTY + _hide(value)


def _hide_unquoted_value(value: str) -> str:
    """Hide only braces and a leading `~`, since the shell still splits and globs the value."""
    hidden = _hide(value, "{},")
    if value.startswith("~"):
        return _EMPTY + hidden
    return hidden


class Expander:
    """Expands words. A subclass says how the commands in a substitution are run."""

    budget: Budget
    met_default = False  # a `${NAME:-default}` was met whose NAME is unknown
    takes_defaults = False  # such a variable expands to its default

    def substitute(self, part: Substitution, scope: Scope) -> str:
        """Record the commands of a substitution, and return the text that replaces it."""
        raise NotImplementedError

    def expand_words(self, words: list[list[WordPart]], scope: Scope) -> list[str]:
        """Expand words into arguments. One word may become several, or none."""
        fields: list[str] = []
        for word in words:
            if _needs_no_expansion(word):
                self.budget.spend(1, len(word[0].text))
                fields.append(word[0].text)
                continue
            choices = [self._fill_in(word, scope)]
            if "{" in choices[0]:
                from .braces import expand_braces

                choices = expand_braces(choices[0])
            for choice in choices:
                choice = self._expand_tilde(choice, scope)
                spaced = choice.replace("\t", " ").replace("\n", " ").replace(ARRAY_ITEM_END, " ")
                pieces = spaced.split(" ")
                self.budget.spend(len(pieces), len(choice))
                fields += [_reveal(piece) for piece in pieces if piece]
        return fields

    def expand_unsplit(self, word: list[WordPart], scope: Scope) -> str:
        """Expand a word without splitting it or expanding braces, as in an assignment."""
        self.budget.spend(1)
        return _reveal(self._expand_tilde(self._fill_in(word, scope), scope))

    def assign(self, assignments: list[Assignment], scope: Scope) -> Scope:
        for item in assignments:
            values = self._assigned_values(item, scope)
            if item.append:
                values = _append_values(item, values, scope)
                self.budget.spend(0, len(values) + len(first_word(values)))
            scope = scope.assign(item.name, values)
        return scope

    def _assigned_values(self, assignment: Assignment, scope: Scope) -> list[str]:
        if assignment.array:
            return self.expand_words(assignment.values, scope)
        return [self.expand_unsplit(assignment.values[0], scope)]

    def _expand_tilde(self, text: str, scope: Scope) -> str:
        if not text.startswith("~"):
            return text
        user, slash, rest = text[1:].partition("/")
        if user in _TILDE_VARIABLES:
            folder = " ".join(self._lookup(_TILDE_VARIABLES[user], scope))
        elif user.replace("-", "").replace("_", "").replace(".", "").isalnum():
            folder = "/root" if user == "root" else f"/home/{user}"
        else:
            return text
        return _hide(folder) + slash + rest

    def _fill_in(self, word: list[WordPart], scope: Scope) -> str:
        """Fill in a word's variables and substitutions, and hide its quoted characters."""
        pieces = []
        for part in word:
            if isinstance(part, Variable):
                values = self._expand_variable(part, scope)
            elif isinstance(part, Substitution):
                values = [self.substitute(part, scope)]
            else:
                self.budget.spend(0, len(part.text))
                pieces.append(_hide_literal(part))
                continue
            self.budget.step()
            self.budget.spend(0, sum(map(len, values)) + len(values))
            hide = _hide_quoted_value if part.quoted else _hide_unquoted_value
            pieces.append(" ".join(map(hide, values)))
        return "".join(pieces)

    def _lookup(self, name: str, scope: Scope) -> list[str]:
        if name == "PWD":
            return [scope.cwd]
        if name == "IFS":
            return [" "]
        if name.isdigit() and name != "0" and len(name) < 9:
            return [_positional(name, scope)]
        if name in ("", "#", "?", "$", "!", "-"):
            return [unknown("number")]
        array = name.removesuffix("[@]").replace("*", "@")
        values = scope.lookup(array)
        wants_all = name != array or array == "@"
        return values if wants_all else [first_word(values)]

    def _expand_variable(self, part: Variable, scope: Scope) -> list[str]:
        values = self._lookup(part.text, scope)
        if not part.operand:
            return values
        operator = part.operator.lstrip(":")
        operand = self.expand_unsplit(part.operand, scope)  # this runs the substitutions in it
        if operator == "hidden":
            return []
        if operator in ("", "?"):
            return values
        if operator in ("-", "="):
            return [operand] if self._uses_default(part.text, " ".join(values)) else values
        return [self._apply_operator(part.text, values, operator, operand)]

    def _apply_operator(self, name: str, values: list[str], operator: str, operand: str) -> str:
        """Work out `${name+operand}`, `${name#operand}` and `${name%operand}`.

        Any other form is unknown.
        """
        value = values[0] if len(values) == 1 else " ".join(values)  # joining would lose a Glob
        if operator == "+":
            return operand if value else ""
        if operator in ("#", "##", "%", "%%") and len(value) * len(operand) < 10_000:
            self.budget.spend(0, len(value) * len(value))
            return _trim(value, operator, operand)
        return unknown(name.removesuffix("[@]") or "number")

    def _uses_default(self, name: str, value: str) -> bool:
        """Whether `${name:-default}` expands to its default.

        Sets `met_default` if it could go either way.
        """
        if value != unknown(name):
            return not value
        if name in _SAME_AS_IN_HOOK:
            return True
        self.met_default = True
        return self.takes_defaults


def _append_values(assignment: Assignment, values: list[str], scope: Scope) -> list[str]:
    """Return the variable's values after `name+=value` or `name+=(values)`."""
    if assignment.array:
        return scope.variables.get(assignment.name, []) + values
    old = scope.lookup(assignment.name)
    return ["".join(old[:1] + values)]


def _positional(name: str, scope: Scope) -> str:
    """Return the value of `$1`, `$2` and so on."""
    given = scope.lookup("@")
    if given == [unknown("@")]:
        return unknown(name)
    number = int(name)
    if 0 < number <= len(given):
        return given[number - 1]
    return ""


def _trim(value: str, operator: str, pattern: str) -> str:
    """Remove the shortest matching prefix (`#`) or suffix (`%`), or if doubled the longest."""
    if not is_known(value):
        return value
    sizes = range(len(value) + 1)
    if operator in ("##", "%%"):
        sizes = sizes[::-1]
    for size in sizes:
        if operator.startswith("#"):
            removed, kept = value[:size], value[size:]
        else:
            cut = len(value) - size
            kept, removed = value[:cut], value[cut:]
        if matches(pattern, removed):
            return keep_glob(value, kept)
    return value
