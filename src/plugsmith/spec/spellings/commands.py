"""Reads a pattern for a command into its words: `Bash(git push:*)` gives `["git", "push"]`.

runtime/shell/command_patterns.py gives the words their meaning.
"""

import re
import shlex

from plugsmith.spec.base import Problem, split_words
from plugsmith.spec.spellings.glob_samples import example_word
from plugsmith.spec.spellings.programs import one_command
from plugsmith.spec.spellings.text import alternatives, as_typed, groups_as_braces

_FIX = "Give a program and its subcommands, such as `terraform destroy`. For several commands, write a list."
_QUOTED = r"""'[^']*'|"(?:[^"\\]|\\.)*\""""
_PERMISSION_RULE = re.compile(r"(?P<tool>\w+)\((?P<command>.*?)\)(?:[,\s]+(?=\w+\()|$)")
# Quotes and braces are passed over whole, so that a separator inside them separates nothing.
_TOKEN = re.compile(rf"{_QUOTED}|\{{[^{{}}]*\}}|(?P<separator>, +|\n)|.", re.DOTALL)
_PROMPT_OR_BULLET = re.compile(r"^\s*(?:[$%>]|PS>|-) +")
_LONG_DASH = re.compile(
    r"""
    (?<!\S)
    (?: \u2014 (?=\S\S)           # an em dash before a word
      | [\u2013\u2212] (?=\S{4})  # an en dash or a minus before a word, and not before `rf`
      | [\u2013\u2212-]{2}
    )
    """,
    re.VERBOSE,
)
_SHORT_DASH = re.compile(r"(?<!\S)[\u2013\u2014\u2212]")
_PLACEHOLDER = re.compile(
    r"""
    \$ (?!\{?HOME\b) [{\w]+ \}?                                       # $NAME
    | (?<!\S) \[ [\w\ -]{3,} \] (?!\S)                                # [options]
    | (?<![^\s=]) \{+ \ ? [A-Za-z_.][\w-]* (?:\.\w+)* \ ? \}+ (?!\S)  # {name} or {{ name }}
    """,
    re.VERBOSE,
)
_SEVERAL_COMMANDS = re.compile(
    r"""
    \ (?:or|and|OR)\ \w+\   # terraform destroy or tofu destroy
    | ^\S*\w,\w             # terraform,tofu destroy
    | [^\s=-],\w+\ \w       # terraform destroy,tofu destroy
    """,
    re.VERBOSE,
)
_COMMENT_OR_FULL_STOP = re.compile(r"(?<!\S)#.*|(?<=[a-z])\.$")
_REGEX_SIGNS = (
    r"^\^|\w\$$",  # anchors
    r"\\[sb]|\\[wdS]\b|\.\+",  # escapes, and `.+`
    r"\(.*\)",  # a group
    r"\w\.\*[\w-]+(?=\s|$)|\s\.\*[A-Za-z-]+(?=\s|$)",  # `terraform.*destroy`, but not `rm *.*.bak`
    r"\w\.?\*--|^[\w-]+\*+\w",  # a glob across words
)
_CURLY_QUOTES = str.maketrans("\u201c\u201d\u2018\u2019", "\"\"''")
_SQL = re.compile(r"(?i)(drop|truncate|delete|alter) (table|database|schema|from)\b")
# The names of their tasks hold colons, so for these programs `deploy:*` is a glob, not a permission rule.
_TASK_RUNNERS = (
    "npm",
    "pnpm",
    "yarn",
    "bun",
    "rake",
    "rails",
    "task",
    "mise",
    "composer",
    "php",
    "heroku",
    "nx",
)
# For these programs `.*` means the hidden files, and not "any words".
_TAKES_DOTFILES = ("rm", "chmod", "chown", "cp", "mv", "cat")


def split_commands(entry: str) -> list[list[str]]:
    """The words of each command that one value stands for."""
    commands = []
    for line in _split_lines(entry):
        _refuse_other_notations(line)
        for words in _with_braces_expanded(line):
            commands += _with_prefix_rule_read(_with_wildcards_read(words))
    if not commands:
        raise Problem("no program is named.", _FIX)
    return commands


def _split_lines(entry: str) -> list[str]:
    """The text of each command, without what a permission rule or a pasted example puts around it."""
    text = as_typed(entry).translate(_CURLY_QUOTES).replace("\\\n", " ")
    if _PERMISSION_RULE.match(text):
        return [_in_permission_rule(rule) for rule in _PERMISSION_RULE.finditer(text)]
    lines = [""]
    for token in _TOKEN.finditer(text):
        if token["separator"]:
            lines.append("")
        else:
            lines[-1] += token[0]
    lines = [as_typed(_PROMPT_OR_BULLET.sub("", line)) for line in lines]
    return [with_plain_dashes(line) for line in lines if line]


def _in_permission_rule(rule: re.Match[str]) -> str:
    if rule["tool"].lower() not in ("bash", "powershell"):
        what = f"{rule[0]:.80} is not a command."
        raise Problem(what, f"{_FIX} For files, use a `paths` guard.")
    return with_plain_dashes(rule["command"].strip().removesuffix(":*"))


def with_plain_dashes(text: str) -> str:
    """Undo a word processor's work, which turns `--` into a long dash and `-` into a shorter one."""
    return _SHORT_DASH.sub("-", _LONG_DASH.sub("--", text))


def _refuse_other_notations(line: str) -> None:
    """Refuse text that is clearly no plain command, and would match none."""
    bare = re.sub(_QUOTED, "x", line)
    if any(re.search(sign, bare) for sign in _REGEX_SIGNS):
        raise Problem(
            f"{line:.80} looks like a regular expression, and would match no command.",
            f"Write the words as they are typed, such as `{_regex_as_words(line):.80}`. "
            "Options may stand between them.",
        )
    if bare.startswith("!"):
        fix = "Leave the ! out, or list it under `except`."
        raise Problem(f"{line:.80} would be taken for a program.", fix)
    if re.fullmatch(r"/[\w:-]+( .*)?", bare):
        skill = line.split()[0].removeprefix("/")
        raise Problem(f"{line:.80} looks like a slash command.", f"Guard it with `skill: {skill}`.")
    if _SQL.match(bare):
        fix = f"Write `command: psql` and `statement: {line:.80}`."
        raise Problem(f"{line:.80} is SQL, and names no program.", fix)
    placeholder = _PLACEHOLDER.search(bare)
    if placeholder:
        fix = "Write * for any word, or leave it out."
        raise Problem(f"{placeholder[0]} would have to be typed just so.", fix)
    # A comma in braces, or in an option's value, is meant.
    if _SEVERAL_COMMANDS.search(re.sub(r"\{[^{}]*\}|-\S+ \S+", "x", bare)):
        fix = "Write a list, as in [terraform destroy, tofu destroy]."
        raise Problem(f"{line:.80} looks like several commands.", fix)
    extra = _COMMENT_OR_FULL_STOP.search(bare)
    if extra:
        raise Problem(f"`{extra[0]:.40}` would be a part of the command.", "Take it out.")


def _regex_as_words(regex: str) -> str:
    """For a message: `^terraform.*(apply|destroy)` gives `terraform {apply,destroy}`."""
    text = re.sub(r"\\s[+*]?|\.[*+]|(?<=\w)\*+(?=[\w-])", " ", regex.strip("^$"))
    text = text.replace("\\b", "").replace("(?:", "(")
    return " ".join(groups_as_braces(text).split())


def _with_braces_expanded(line: str) -> list[list[str]]:
    line = re.sub(r"\$\{HOME\}|\$HOME\b", "~", line)
    one_command(line, _FIX)  # refuses pipes and other shell syntax
    # Braces in quotes are text, so each quoted part is hidden behind a NUL while the rest expand.
    quoted_parts = re.findall(_QUOTED, line)
    commands = []
    for choice in alternatives(re.sub(_QUOTED, "\0", line)):
        for part in quoted_parts:
            choice = choice.replace("\0", part, 1)
        commands.append(split_words(choice))
    return [words for words in commands if words]


def _with_wildcards_read(words: list[str]) -> list[str]:
    """Read `...` as `*`. A last `*` is dropped, since every pattern allows more arguments."""
    any_words = ["...", "…", "**"]
    if words[0] not in _TAKES_DOTFILES:
        any_words.append(".*")
    words = ["*" if word in any_words else word for word in words]
    while len(words) > 1 and words[-1] == "*":
        words.pop()
    # In `* terraform destroy` the star is meant for wrappers, which guards see through anyway.
    while len(words) > 2 and words[0] == "*":
        del words[0]
    return words


def _with_prefix_rule_read(words: list[str]) -> list[list[str]]:
    """`helm delete:*` and `terraform destroy.*` also mean the command without that ending."""
    last = words[-1]
    is_builtin = last in ("publish:*", "install:*", "add:*")
    is_task = words[0] in _TASK_RUNNERS and len(words) > 1 and not is_builtin
    is_prefix_rule = last.endswith(":*") and last != ":*" and not is_task
    if is_prefix_rule or re.fullmatch(r"[\w-]+\.\*", last):
        return [[*words[:-1], last[:-2]], words]
    return [words]


def example_command(words: list[str]) -> str:
    """A command that someone could really type, and that the words match."""
    typed = []
    for word in map(example_word, words):
        is_home_path = re.fullmatch(r"~[\w./-]*", word)  # quotes would keep the shell from expanding it
        typed.append(word if is_home_path else shlex.quote(word))
    return " ".join(typed)
