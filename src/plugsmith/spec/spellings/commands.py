"""Patterns for commands, as words. The runtime's `command_patterns` gives the words their meaning."""

import re
import shlex

from plugsmith.spec.base import Problem, split_words
from plugsmith.spec.spellings.programs import one_command
from plugsmith.spec.spellings.text import alternatives, as_typed

_FIX = "Give a program and its subcommands, such as `terraform destroy`. For several commands, write a list."
_QUOTED = r"""'[^']*'|"(?:[^"\\]|\\.)*\""""
_PERMISSION_RULE = re.compile(r"(\w+)\((.*?)\)(?:[,\s]+(?=\w+\()|$)")
_REGEX_SIGNS = (
    r"^\^|\w\$$",  # anchors
    r"\\[sb]|\\[wdS]\b|\.\+",
    r"\(.*\)",
    r"\w\.\*[\w-]+(?=\s|$)|\s\.\*[A-Za-z-]+(?=\s|$)",  # `terraform.*destroy`, but not `rm *.*.bak`
    r"\w\.?\*--|^[\w-]+\*+\w",  # a glob across words
)
_CURLY_QUOTES = str.maketrans("\u201c\u201d\u2018\u2019", "\"\"''")
_SQL = re.compile(r"(?i)(drop|truncate|delete|alter) (table|database|schema|from)\b")
# The names of their tasks hold colons, so to them `deploy:*` is a glob and no permission rule.
_TASK_RUNNERS = ("npm", "pnpm", "yarn", "bun", "rake", "rails", "task", "mise", "composer", "php", "heroku", "nx")
_TAKES_DOTFILES = ("rm", "chmod", "chown", "cp", "mv", "cat")


def split_commands(entry: str) -> list[list[str]]:
    """The words of each command that one value stands for."""
    commands = []
    for line in _lines(entry):
        _refuse_other_notations(line)
        for words in _with_braces_expanded(line):
            commands += _with_prefix_rule_read(_with_wildcards_read(words))
    if not commands:
        raise Problem("no program is named.", _FIX)
    return commands


def _lines(entry: str) -> list[str]:
    text = as_typed(entry).translate(_CURLY_QUOTES).replace("\\\n", " ")
    if _PERMISSION_RULE.match(text):
        return [_in_permission_rule(found) for found in _PERMISSION_RULE.finditer(text)]
    lines = [""]
    for token in re.findall(rf"{_QUOTED}|\{{[^{{}}]*\}}|, +|.", text, re.DOTALL):
        if token.strip(" ") in (",", "\n") and token != ",":
            lines.append("")
        else:
            lines[-1] += token
    lines = [as_typed(re.sub(r"^\s*(?:[$%>]|PS>|- ) *(?<= )", "", line)) for line in lines]
    return [with_plain_dashes(line) for line in lines if line]


def _in_permission_rule(rule: re.Match[str]) -> str:
    if rule[1].lower() not in ("bash", "powershell"):
        what = f"{rule[0]:.80} is not a command."
        raise Problem(what, f"{_FIX} For files, use a `paths` guard.")
    return with_plain_dashes(re.sub(r":\*$", "", rule[2].strip()))


def with_plain_dashes(text: str) -> str:
    """Word processors turn `--` into a long dash, and `-` into a shorter one."""
    text = re.sub(r"(?<!\S)(?:\u2014(?=\S\S)|[\u2013\u2212](?=\S{4})|[\u2013\u2212-][\u2013\u2212-])", "--", text)
    return re.sub(r"(?<!\S)[\u2013\u2014\u2212]", "-", text)


def _refuse_other_notations(line: str) -> None:
    bare = re.sub(_QUOTED, "x", line)
    if any(re.search(sign, bare) for sign in _REGEX_SIGNS):
        words = re.sub(r"\\s[+*]?|\.[*+]|(?<=\w)\*+(?=[\w-])", " ", line.strip("^$")).replace("\\b", "")
        words = " ".join(words.replace("(?:", "(").translate(str.maketrans("(|)", "{,}")).split())
        fix = f"Write the words as they are typed, such as `{words:.80}`. Options may stand between them."
        raise Problem(f"{line:.80} looks like a regular expression, and would match no command.", fix)
    if bare.startswith("!"):
        raise Problem(f"{line:.80} would be taken for a program.", "Leave the ! out, or list it under `except`.")
    if re.fullmatch(r"/[\w:-]+( .*)?", bare):
        raise Problem(f"{line:.80} looks like a slash command.", f"Guard it with `skill: {line.split()[0][1:]}`.")
    if _SQL.match(bare):
        raise Problem(
            f"{line:.80} is SQL, and names no program.", f"Write `command: psql` and `statement: {line:.80}`."
        )
    if found := re.search(r"\$(?!\{?HOME\b)[{\w]+\}?|(?<!\S)\[[\w -]{3,}\](?!\S)", bare):
        raise Problem(f"{found[0]} would have to be typed just so.", "Write * for any word, or leave it out.")
    if found := re.search(r"(?<![^\s=])\{+ ?[A-Za-z_.][\w-]*(?:\.\w+)* ?\}+(?!\S)", bare):
        raise Problem(f"{found[0]} would have to be typed just so.", "Write * for any word, or leave it out.")
    if re.search(r" (?:or|and|OR) \w+ |^\S*\w,\w|[^\s=-],\w+ \w", re.sub(r"\{[^{}]*\}|-\S+ \S+", "x", bare)):
        raise Problem(
            f"{line:.80} looks like several commands.", "Write a list, as in [terraform destroy, tofu destroy]."
        )
    if found := re.search(r"(?<!\S)#.*|(?<=[a-z])\.$", bare):
        raise Problem(f"`{found[0]:.40}` would be a part of the command.", "Take it out.")


def _with_braces_expanded(line: str) -> list[list[str]]:
    line = re.sub(r"\$\{HOME\}|\$HOME\b", "~", line)
    one_command(line, _FIX)
    quoted = re.findall(_QUOTED, line)  # braces in quotes are text
    choices = alternatives(re.sub(_QUOTED, "\0", line))
    return list(filter(None, (split_words(_filled(choice, quoted)) for choice in choices)))


def _filled(text: str, quoted: list[str]) -> str:
    for each in quoted:
        text = text.replace("\0", each, 1)
    return text


def _with_wildcards_read(words: list[str]) -> list[str]:
    """A last `*` says "and any arguments", which every pattern allows."""
    any_words = ["...", "…", "**"]
    if words[0] not in _TAKES_DOTFILES:
        any_words.append(".*")
    words = ["*" if word in any_words else word for word in words]
    while len(words) > 1 and words[-1] == "*":
        words.pop()
    while len(words) > 2 and words[0] == "*":  # `* terraform destroy`: wrappers are seen through anyway
        del words[0]
    return words


def _with_prefix_rule_read(words: list[str]) -> list[list[str]]:
    """`helm delete:*` and `terraform destroy.*` also mean the command without that ending."""
    last = words[-1]
    is_task = words[0] in _TASK_RUNNERS and len(words) > 1 and last not in ("publish:*", "install:*", "add:*")
    if re.fullmatch(r"[\w-]+\.\*", last) or (last.endswith(":*") and last != ":*" and not is_task):
        return [[*words[:-1], last[:-2]], words]
    return [words]


def example_command(words: list[str]) -> str:
    """A command that someone could really type, and that the words match."""
    typed = []
    for word in words:
        word = re.sub(r"\[(.)[^\]]*\]", r"\1", word).replace("?", "x")
        word = re.sub(r"(?<=[A-Za-z0-9])\*+$|^\*+(?=[A-Za-z0-9])", "", word)
        word = re.sub(r"\*+", "example", word)
        typed.append(word if re.fullmatch(r"~[\w./-]*", word) else shlex.quote(word))
    return " ".join(typed)
