"""The preset `secret-files`."""

# ruff: noqa: SIM905  (tables of names read best as plain words)
from __future__ import annotations

from ...disk.globs import shell_overlap
from ...disk.paths import absolute, name_of
from ...hosts import tools
from ...shell.access import READ, TOUCH, WRITE
from ..secrets import MASK
from ..secrets.names import DOTENV_NAMES, KEY_ENDINGS, KEY_NAMES, kind_of
from ..verdict import Hit
from . import About, PresetRule, credential_store, is_excepted

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from ...shell.access import Access
    from ...shell.command import Command
    from ..event import Event
    from . import PresetGuardRule

ABOUT = About(
    "dotenv files, private keys, credential stores",
    "Reading or writing dotenv files, private keys and credential stores, and printing or committing their values.",
    tools.SHELL + tools.WRITE + tools.READ + tools.SEND,
    is_default=True,
    takes_paths=True,
    masks_output=True,
    examples=({"read": ".env"}, {"read": ".env.example"}, {"prompt": "Explain @.env"}),
    # Permission rules have no exceptions, so these name the usual dotenv files and leave out .env.example.
    deny_paths=(
        *("**/.env", "**/.env.local", "**/.env.*.local", "**/.env.production"),
        *("~/.ssh/**", "~/.aws/credentials", "~/.claude/.credentials.json"),
    ),
)
RULES: tuple[PresetRule, ...] = (
    PresetRule(
        "dotenv",
        "a dotenv file holds secrets.",
        instead="Use the template, such as .env.example, and ask the person to set the real values.",
        stops="cat .env",
        passes="cat .env.example",
    ),
    PresetRule(
        "private-key",
        "this is, or holds, a private key.",
        instead="Use the public key, or pass the path to the program that needs it, as in `ssh -i`.",
        stops="cat ~/.ssh/id_ed25519",
        passes="cat ~/.ssh/id_ed25519.pub",
    ),
    PresetRule(
        "credentials",
        "this is, or holds, a store of passwords and tokens.",
        instead="Let the tool that owns the file use it, or ask the person.",
        stops="cat ~/.aws/credentials",
        passes="cat ~/.aws/config",
    ),
    PresetRule(
        "environment",
        "this would print a secret from the environment.",
        instead='Pass it to the program that needs it, or test it with `[ -n "$NAME" ] && echo set`.',
        stops="echo $DEPLOY_TOKEN",
        passes="printenv PATH",
    ),
    PresetRule(
        "masking",
        f"{MASK} stands for a value that was hidden from you, and writing it would destroy that value.",
        instead="Edit only the lines around it, or ask the person.",
        stops=f"echo 'token: {MASK}' > config.yml",
        passes="echo 'token: $TOKEN' > config.yml",
    ),
    PresetRule(
        "tracked-secret",
        "this would put a secret, a token or a private key into a file that git takes.",
        instead="Read it from the environment or from an ignored file. In a test, use a value with EXAMPLE in it.",
        stops='echo "$DEPLOY_TOKEN" > config.yml',
        passes="echo 'token: ${DEPLOY_TOKEN}' > config.yml",
        depends_on_files=True,
    ),
)

# Only a call with one of these programs needs the module that judges them.
_SEARCHERS = frozenset("grep egrep fgrep zgrep ggrep ugrep rg ag ack".split())
_LISTERS = frozenset(("find", "fd", "fdfind", "ls"))
_ENVIRONMENT_PRINTERS = frozenset("printenv env set export declare typeset get-childitem gci dir".split())


def check(event: Event, guard: PresetGuardRule) -> Iterator[Hit]:
    yield from _named_files(event, guard)
    for hit in credential_store.check(event, guard):
        if not is_excepted(event.places.expand_home(hit.subject), event, guard):
            yield Hit("credentials", hit.subject, hit.sure)
    if event.call.search or any(_sweeps_files(command, event) for command in event.commands):
        from ..secrets import searches

        yield from searches.check(event, guard)
    if any(map(_may_print_variables, event.commands)):
        from ..secrets import environment

        yield from environment.check(event, guard)
    if MASK in (event.call.command or event.call.new_text):
        from ..secrets.writes import carried_masks

        yield from carried_masks(event)
    if any(access.mode == WRITE for access in event.accesses):
        from ..secrets.writes import tracked_secrets

        yield from tracked_secrets(event, guard)


def _named_files(event: Event, guard: PresetGuardRule) -> Iterator[Hit]:
    for access in event.accesses:
        if access.mode == TOUCH:
            continue
        for path in event.spellings(access):
            rule = kind_of(path, event.places.home, tree=access.tree, may_be_word=_may_be_word(access))
            if rule and not is_excepted(path, event, guard):
                from ..secrets.harmless import is_harmless

                if not is_harmless(access, path, rule, event):
                    yield Hit(rule, event.places.shown(path), instead=_advice(access, rule))
        if access.partly_seen and not is_excepted(absolute("/", access.path), event, guard):
            yield from _unseen_hits(access, event)


def _may_be_word(access: Access) -> bool:
    """To a program that no table describes, `process.env` and `user.key` are more often words than files."""
    return access.guessed and not access.tree and ("/" not in access.word or " " in access.word)


def _advice(access: Access, rule: str) -> str:
    if rule == "dotenv" and access.mode == WRITE and access.command and access.command.program == "cp":
        return "To make it from its template where it is missing, use `cp -n`. The person sets the real values."
    return ""


def _unseen_hits(access: Access, event: Event) -> Iterator[Hit]:
    """A wildcard stands for too many files to look at. Could its last name be that of a secret file?"""
    names = {
        "dotenv": (*DOTENV_NAMES, "*.env"),
        "private-key": (*KEY_NAMES, *(f"*.{ending}" for ending in KEY_ENDINGS)),
    }
    for rule, patterns in names.items():
        if any(shell_overlap(name_of(access.path.lower()), pattern) for pattern in patterns):
            yield Hit(rule, event.places.shown(access.path), sure=False)
            return


def _sweeps_files(command: Command, event: Event) -> bool:
    """Whether it may search a folder, or list one for another command to read."""
    program = command.program
    if program in _SEARCHERS:
        return "grep" not in program or command.has_flag("-r", "-R", "-d") or "recurs" in "".join(command.args)
    if program == "diff" or (program == "git" and ("grep" in command.args or "--no-index" in command.args)):
        return True
    is_lister = program in _LISTERS or (program == "git" and "ls-files" in command.args)
    return is_lister and any(access.mode == READ for access in event.accesses)


def _may_print_variables(command: Command) -> bool:
    if command.program in ("echo", "printf"):
        return not command.is_known
    if command.program in ("set", "export"):
        return command.lists_variables
    return (command.program in _ENVIRONMENT_PRINTERS and not command.wraps) or "config" in command.args
