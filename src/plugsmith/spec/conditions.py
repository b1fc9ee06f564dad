"""A guard's `only` and `unless`, which say for which target, repository or branch it applies.

A target is what a command acts on, such as a Kubernetes context. A "setting" is the one target,
repository and branch in which a scenario is tried.
"""

import re
import shlex
from collections.abc import Callable, Iterator
from typing import Annotated, Any, ClassVar, Self

from pydantic import BeforeValidator, PlainSerializer, model_validator

from plugsmith.runtime.disk.remotes import repository_name
from plugsmith.runtime.judge.conditions.tools import TOOLS
from plugsmith.spec.base import Many, Model, Pattern, Problem, as_list, checked_by
from plugsmith.spec.spellings.branches import Branches, read_branches
from plugsmith.spec.spellings.glob_samples import example_word, fill_wildcards
from plugsmith.spec.spellings.text import alternatives, as_typed, split_at

Setting = dict[str, str]  # a value for some of KEYS

KEYS = ("target", "repository", "branch")
_BEFORE_A_KEY = re.compile(rf"[,; ]+(?=(?:{'|'.join(KEYS)})=)")
_CODE_HOSTS = ("github.com", "gitlab.com", "bitbucket.org")
# Values that no condition is likely to name.
_OTHER_VALUES = {
    "target": "elsewhere",
    "repository": "example.org/someone/else",
    "branch": "other-work",
}


def _read_globs(entry: str, separators: str) -> list[str]:
    pieces = split_at(separators, as_typed(entry))
    globs = [glob.strip("\"'") for piece in pieces for glob in alternatives(piece)]
    if not globs or not all(globs):
        raise Problem("the value names nothing.", "Give a name or a glob, or leave the key out.")
    for glob in globs:
        if re.search(r"://.*@|:[^/]*@", glob) and not glob.startswith("ssh://git@"):
            raise Problem(
                "the value holds a user or a password.",
                "Leave out all before the host's name.",
            )
        if glob.startswith("!"):
            raise Problem(
                f"{glob:.80} cannot be negated.",
                "Move it between `only` and `unless`, without the `!`.",
            )
        if re.search(r"^\^|\$$|\\|\.\+|\(.*\|", glob):
            raise Problem(
                f"{glob:.80} looks like a regular expression.",
                "Write a glob, as in [prod*, live].",
            )
    return globs


def read_targets(entry: str) -> list[str]:
    """Globs for targets. A space separates nothing, since an Azure subscription's name may hold one."""
    globs = _read_globs(entry, ",|\n")
    if any("://" in glob for glob in globs):
        raise Problem(
            "a target is a name, and this is a URL.",
            "Write the host alone, as in db.example.com.",
        )
    return globs


def read_repositories(entry: str) -> list[str]:
    """Globs for host/owner/name. A URL stands for its repository, and owner/name for that on any host."""
    return [_read_repository(glob) for glob in _read_globs(entry, ",| \n")]


def _read_repository(written: str) -> str:
    is_url = ":" in written
    glob = repository_name(written) if is_url else written.lower()
    glob = glob.removesuffix(".git").strip("/")
    if not glob or written.startswith(("/", ".", "~")):
        fix = "Write host/owner/name, as in github.com/acme/app."
        raise Problem(f"{written:.80} is no remote's name.", fix)
    first, *rest = glob.split("/")
    names_after_first = 2 if first in _CODE_HOSTS else 1
    if "*" not in glob and len(rest) < names_after_first:
        what = f"{written:.80} would match no repository, which is named as host/owner/name."
        if "." in first:
            raise Problem(what, f"Write {glob}/* for all below it.")
        raise Problem(what, f"Write */{glob}, or */{glob}/* for an owner.")
    has_host = is_url or "." in first or first.startswith("*")
    return glob if has_host else f"*/{glob}"


_READERS: dict[str, Callable[[str], list[str]]] = {
    "target": read_targets,
    "repository": read_repositories,
    "branch": read_branches,
}


class Condition(Model):
    """It holds when each of its keys has a pattern that fits."""

    target: Many[Annotated[Pattern, checked_by(read_targets)]] = []
    """The Kubernetes context, cloud profile or project, terraform workspace, pulumi stack or database host."""
    repository: Many[Annotated[Pattern, checked_by(read_repositories)]] = []
    """The git remote, as host/owner/name."""
    branch: Many[Branches] = []
    """The branch that is checked out, or that is pushed to."""

    refused: ClassVar = {
        **dict.fromkeys(
            (
                "context",
                "cluster",
                "profile",
                "project",
                "workspace",
                "stack",
                "host",
                "env",
                "environment",
            ),
            ("every kind of environment is a target here.", "Write `target:`."),
        ),
        "repo": ("unknown key repo.", "Write `repository:`."),
    }

    @model_validator(mode="after")
    def _refuse_empty(self) -> Self:
        if not self.globs:
            raise Problem("the condition is empty.", f"Give it one of: {', '.join(_READERS)}.")
        return self

    @property
    def globs(self) -> dict[str, list[str]]:
        """The globs of each key that has any, in the form that the runtime reads."""
        globs: dict[str, list[str]] = {}
        for key, read in _READERS.items():
            for entry in getattr(self, key):
                globs.setdefault(key, []).extend(read(entry))
        return {key: patterns for key, patterns in globs.items() if patterns}


def _from_flags(value: Any) -> Any:
    """Texts such as `target=prod*` and `branch=main`, as flags give them, make one condition."""
    entries = as_list(value)
    if not entries or not all(isinstance(entry, str) for entry in entries):
        return entries
    condition: dict[str, list[str]] = {}
    for entry in entries:
        for pair in _BEFORE_A_KEY.split(entry):
            key, globs = _split_pair(pair)
            condition.setdefault(key, []).extend(split_at(",", globs) or [""])
    return [condition]


def _split_pair(pair: str) -> tuple[str, str]:
    found = re.fullmatch(r"\s*(\w+)(?:=|: )(.*)", pair, re.DOTALL)
    if not found:
        raise Problem(
            "the condition does not say what it is about.",
            f"Name one of {', '.join(KEYS)}: `{{target: prod*}}` in a file, or `target=prod*` in a flag.",
        )
    return found[1], found[2]


def _as_written(conditions: list[Condition]) -> Any:
    """The conditions as plain data, with no brackets around a lone condition or pattern."""
    written = []
    for condition in conditions:
        written.append({key: _unwrap(globs) for key, globs in condition.written().items()})
    return _unwrap(written)


def _unwrap(values: list[Any]) -> Any:
    return values[0] if len(values) == 1 else values


Conditions = Annotated[list[Condition], BeforeValidator(_from_flags), PlainSerializer(_as_written)]


def one_value(text: str) -> str:
    if re.search(r'[*\n"\\]', text):
        raise Problem(
            "a scenario sets one value, and no pattern.",
            "Write a plain name, such as prod-eu.",
        )
    return text


def one_repository(text: str) -> str:
    names = read_repositories(one_value(text))
    return names[0].replace("*", "example.com")


def in_setting(call: dict[str, Any], setting: Setting) -> dict[str, Any]:
    """The keys of a scenario that makes this call in this setting."""
    scenario = call | setting
    earlier_commands, operator, last_command = call.get("bash", "").rpartition(" && ")
    program, _, args = last_command.partition(" ")
    tool = TOOLS.get(program)
    # A client such as redis-cli has no current host, so the target must be one of its options.
    if tool and "target" in setting and not tool.variables and tool.store in ("", "local"):
        option = shlex.join([tool.options.split()[0], setting["target"]])
        scenario["bash"] = f"{earlier_commands}{operator}{program} {option} {args}".strip()
    return scenario


def example_settings(only: list[Condition], unless: list[Condition]) -> Iterator[Setting]:
    """A setting in which the guard should apply, and then some in which it should not."""
    keys = [key for key in KEYS if any(key in condition.globs for condition in only + unless)]
    applies = {key: _OTHER_VALUES[key] for key in keys}
    if only:
        applies |= _example_setting(only[0])
    yield applies
    for condition in unless:
        yield applies | _example_setting(condition)
    if only:
        for key in only[0].globs:
            yield applies | {key: _OTHER_VALUES[key]}


def _example_setting(condition: Condition) -> Setting:
    setting = {}
    for key, globs in condition.globs.items():
        if key == "repository":
            setting[key] = fill_wildcards(re.sub(r"^\*+/?", "example.com/", globs[0]))
        else:
            setting[key] = example_word(globs[0])
    return setting
