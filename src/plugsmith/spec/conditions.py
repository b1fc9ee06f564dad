"""Where a guard applies: its `only` and `unless`."""

import re
import shlex
from collections.abc import Callable, Iterator
from typing import Annotated, Any, ClassVar, Self

from pydantic import BeforeValidator, PlainSerializer, model_validator

from plugsmith.runtime.disk.remotes import repository_name
from plugsmith.runtime.judge.conditions.tools import TOOLS
from plugsmith.spec.base import Many, Model, Pattern, Problem, checked_by
from plugsmith.spec.spellings.branches import Branches, read_branches
from plugsmith.spec.spellings.text import alternatives, as_typed, split_at

Setting = dict[str, str]  # one value for some of the keys, as a scenario has them

KEYS = ("target", "repository", "branch")
_CODE_HOSTS = ("github.com", "gitlab.com", "bitbucket.org")
_OTHERS = {"target": "elsewhere", "repository": "example.org/someone/else", "branch": "other-work"}


def _globs(entry: str, separators: str) -> list[str]:
    pieces = split_at(separators, as_typed(entry))
    globs = [glob.strip("\"'") for piece in pieces for glob in alternatives(piece)]
    if not globs or not all(globs):
        raise Problem("the value names nothing.", "Give a name or a glob, or leave the key out.")
    for glob in globs:
        if re.search(r"://.*@|:[^/]*@", glob) and not glob.startswith("ssh://git@"):
            raise Problem("the value holds a user or a password.", "Leave out all before the host's name.")
        if glob.startswith("!"):
            raise Problem(f"{glob:.80} cannot be negated.", "Move it between `only` and `unless`, without the `!`.")
        if re.search(r"^\^|\$$|\\|\.\+|\(.*\|", glob):
            raise Problem(f"{glob:.80} looks like a regular expression.", "Write a glob, as in [prod*, live].")
    return globs


def read_targets(entry: str) -> list[str]:
    """Globs for targets. A space separates nothing, since an Azure subscription's name may hold one."""
    globs = _globs(entry, ",|\n")
    if any("://" in glob for glob in globs):
        raise Problem("a target is a name, and this is a URL.", "Write the host alone, as in db.example.com.")
    return globs


def read_repositories(entry: str) -> list[str]:
    """Globs for host/owner/name. A URL stands for its repository, and owner/name for that on any host."""
    return [_read_repository(glob) for glob in _globs(entry, ",| \n")]


def _read_repository(written: str) -> str:
    glob = (repository_name(written) if ":" in written else written.lower()).removesuffix(".git").strip("/")
    first, *rest = glob.split("/")
    if not glob or written.startswith(("/", ".", "~")):
        raise Problem(f"{written:.80} is no remote's name.", "Write host/owner/name, as in github.com/acme/app.")
    if "*" not in glob and len(rest) < (2 if first in _CODE_HOSTS else 1):
        fix = f"Write {glob}/* for all below it." if "." in first else f"Write */{glob}, or */{glob}/* for an owner."
        raise Problem(f"{written:.80} would match no repository, which is named as host/owner/name.", fix)
    has_host = "." in first or first.startswith("*") or ":" in written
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
            ("context", "cluster", "profile", "project", "workspace", "stack", "host", "env", "environment"),
            ("every kind of environment is a target here.", "Write `target:`."),
        ),
        "repo": ("unknown key repo.", "Write `repository:`."),
    }

    @model_validator(mode="after")
    def _says_something(self) -> Self:
        if not self.globs:
            raise Problem("the condition is empty.", f"Give it one of: {', '.join(_READERS)}.")
        return self

    @property
    def globs(self) -> dict[str, list[str]]:
        """As the runtime reads it."""
        read = {key: [glob for entry in getattr(self, key) for glob in _READERS[key](entry)] for key in _READERS}
        return {key: globs for key, globs in read.items() if globs}


def _from_flags(value: Any) -> Any:
    """Texts such as `target=prod*` make one condition together."""
    entries = value if isinstance(value, list) else [value]
    if not entries or not all(isinstance(entry, str) for entry in entries):
        return entries
    condition: dict[str, list[str]] = {}
    for entry in entries:
        for pair in re.split(rf"[,; ]+(?=(?:{'|'.join(_READERS)})=)", entry):
            found = re.fullmatch(r"\s*(\w+)(?:=|: )(.*)", pair, re.DOTALL)
            if not found:
                fix = f"Name one of {', '.join(_READERS)}: `{{target: prod*}}` in a file, or `target=prod*` in a flag."
                raise Problem("the condition does not say what it is about.", fix)
            condition.setdefault(found[1], []).extend(split_at(",", found[2]) or [""])
    return [condition]


def _as_written(conditions: list[Condition]) -> Any:
    """Without brackets around a lone condition or pattern."""
    written = [{key: _lone(patterns) for key, patterns in each.written().items()} for each in conditions]
    return _lone(written)


def _lone(values: list[Any]) -> Any:
    return values[0] if len(values) == 1 else values


Conditions = Annotated[list[Condition], BeforeValidator(_from_flags), PlainSerializer(_as_written)]


def one_value(text: str) -> str:
    if re.search(r'[*\n"\\]', text):
        raise Problem("a scenario sets one value, and no pattern.", "Write a plain name, such as prod-eu.")
    return text


def one_repository(text: str) -> str:
    names = read_repositories(one_value(text))
    return names[0].replace("*", "example.com")


def in_setting(call: dict[str, Any], setting: Setting) -> dict[str, Any]:
    """The scenario with these values. A client that keeps no current host is given the target as an option."""
    lead, operator, last = call.get("bash", "").rpartition(" && ")
    program, _, args = last.partition(" ")
    tool = TOOLS.get(program)
    if tool and "target" in setting and not tool.variables and tool.store in ("", "local"):
        option = shlex.join([tool.options.split()[0], setting["target"]])
        call = call | {"bash": f"{lead}{operator}{program} {option} {args}".strip()}
    return call | setting


def example_settings(only: list[Condition], unless: list[Condition]) -> Iterator[Setting]:
    """Settings on both sides of the conditions. The runtime's verdict tells which is which."""
    keys = [key for key in _READERS if any(key in each.globs for each in only + unless)]
    other = {key: _OTHERS[key] for key in keys}
    inside = other | (_example(only[0]) if only else {})
    yield inside
    for condition in unless:
        yield inside | _example(condition)
    for key in only[0].globs if only else ():
        yield inside | {key: _OTHERS[key]}


def _example(condition: Condition) -> Setting:
    setting = {}
    for key, globs in condition.globs.items():
        glob = re.sub(r"\[(.)[^\]]*\]", r"\1", globs[0]).replace("?", "x")
        if key == "repository":
            glob = re.sub(r"^\*+/?", "example.com/", glob)
        else:
            glob = re.sub(r"(?<=[^\W_])\*+$|^\*+(?=[^\W_])", "", glob)  # `prod` for `prod*`
        setting[key] = re.sub(r"\*+", "example", glob)
    return setting
