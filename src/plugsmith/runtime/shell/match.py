"""Matches commands against a guard's `command` and `flags`."""

from __future__ import annotations

from ..disk.globs import matches
from .command import Command, family, program_name
from .flags import Arguments
from .values import OPEN, is_known, may_be_flag, with_unknowns_as

_KUBERNETES = "-n --namespace --context --kube-context --kubeconfig --cluster -l --selector -o --output -f"
# Options known to take a value, which is then neither a subcommand nor a flag.
_VALUED = {
    **dict.fromkeys(("kubectl", "oc", "helm"), _KUBERNETES),
    "docker": "-H --host --context --config --name",
    "aws": "--profile --region --output --query --endpoint-url",
    "gcloud": "--project --account --format --configuration",
    "gh": "-R --repo -t --title -b --body",
}
_SWITCHES = ("--", "-q", "--quiet", "--silent", "--global")  # they take no value, in any program that we know
_ABBREVIATES = frozenset(("git", "rm", "cp", "mv", "chmod", "chown", "tar", "sed"))


class CommandPattern:
    """A program, the words that must follow it, flags that must all be there, and `flags` of which one must be."""

    def __init__(self, text: str, flags: list[str]) -> None:
        if "'" in text or '"' in text or "\\" in text:
            import shlex

            self.words = shlex.split(text)
        else:
            self.words = text.split()
        self.program = program_name(self.words[0])
        self.operands = [word for word in self.words[1:] if not word.startswith("-")]
        self.required = [[word] for word in self.words[1:] if word.startswith("-")] + [flags] * bool(flags)
        self.flags = flags

    def __str__(self) -> str:
        return " ".join(self.words) + (f"` with `{'` or `'.join(self.flags)}" if self.flags else "")

    def exception(self, text: str) -> CommandPattern:
        """An entry of `except`: a whole command, or only the words or flags that it adds to this one."""
        if program_name(text.split()[0]) != self.program:
            text = f"{' '.join(self.words)} {text}"
        return CommandPattern(text, [])

    def fit(self, command: Command) -> bool | None:
        """True if the command matches, False if only running it would tell, and None if it does not."""
        sure = is_known(command.program)
        if family(command.program) != family(self.program) and (sure or command.wraps or not self.operands):
            return None
        args, valued = command.args, _VALUED.get(self.program, "").split()
        if self.program == "git":
            from .git import Git

            git = Git(command)
            args = [git.subcommand, *(name for name, _ in git.arguments.options), *git.arguments.operands]
            args = args if self.operands and all("=" not in flags[0] for flags in self.required) else command.args
        words = self._words_fit(args, valued)
        if words is None or not (sure or words):
            return None
        for flags in self.required:
            if not self._has(command, args, valued, flags):
                if not any(map(may_be_flag, args)):
                    return None
                sure = False
        return sure and words and command.is_certain

    def _has(self, command: Command, args: list[str], valued: list[str], flags: list[str]) -> bool:
        if self.program in _ABBREVIATES:
            given = [name for name, _ in Arguments(args).options if len(name) > 3]
            if any(flag.startswith(name) for flag in flags for name in given):
                return True
        # `-nAPP` is `-n APP`, and no bundle.
        args = [arg[:2] if arg[:2] in valued and arg not in flags else arg for arg in args]
        return Command([self.program, *args], command.scope).has_flag(*flags)

    def _words_fit(self, args: list[str], valued: list[str]) -> bool | None:
        """The words must come in order. Only flags, and words that may be their values, can stand between."""
        wanted, sure, hidden, previous = self.operands[::-1], True, False, ""
        for arg in args:
            if not wanted:
                break
            follows_flag = previous.startswith("-") and "=" not in previous and previous not in _SWITCHES
            is_value = previous in valued and previous not in self.words
            previous = arg
            if is_value or arg.startswith("-"):
                continue
            if matches(wanted[-1], arg) or arg == wanted[-1]:
                wanted.pop()
            elif follows_flag or arg.startswith("+"):
                continue
            elif may_be_flag(arg):
                hidden = True  # as in `terraform "$@"`, unless another word follows
            elif OPEN in arg and matches(with_unknowns_as(arg[:200], "*"), wanted[-1]):
                wanted.pop()
                sure = False
            else:
                return None
        return sure if not wanted else False if hidden else None
