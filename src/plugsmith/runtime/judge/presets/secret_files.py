"""The preset `secret-files`, which stops a call that would show, overwrite or commit a secret.

This module judges the files that a call names. The rarer cases are in `secrets/`.
"""

from __future__ import annotations

from ...disk.globs import shell_overlap
from ...disk.paths import absolute, name_of
from ...hosts import tools
from ...shell.access import READ, TOUCH, WRITE
from ..secrets import MASK, programs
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
    # Permission rules have no exceptions, so `.env.*` would take in .env.example.
    deny_paths=(
        "**/.env",
        "**/.env.local",
        "**/.env.*.local",
        "**/.env.production",
        "~/.ssh/**",
        "~/.aws/credentials",
        "~/.claude/.credentials.json",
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


def check(event: Event, guard: PresetGuardRule) -> Iterator[Hit]:
    yield from _check_named_files(event, guard)
    for hit in credential_store.check_named_store(event):
        if not is_excepted(event.places.expand_home(hit.subject), event, guard):
            yield Hit("credentials", hit.subject, hit.sure)
    if _may_print_unnamed_files(event):
        from ..secrets import indirect

        yield from indirect.check(event, guard)
    for command in event.commands:
        yield from _check_variables(command, event, guard)
    if MASK in (event.call.command or event.call.new_text):
        from ..secrets.writes import check_masks

        yield from check_masks(event)
    if any(access.mode == WRITE for access in event.accesses):
        from ..secrets.writes import check_tracked_files

        yield from check_tracked_files(event, guard)


def _check_named_files(event: Event, guard: PresetGuardRule) -> Iterator[Hit]:
    places = event.places
    for access in event.accesses:
        if access.mode == TOUCH:
            continue
        for path in event.spellings(access):
            kind = kind_of(path, places.home, tree=access.tree, may_be_word=_may_be_word(access))
            if kind and not is_excepted(path, event, guard):
                from ..secrets.harmless import is_harmless

                if not is_harmless(access, path, kind, event):
                    yield Hit(kind, places.shown(path), instead=_advice(access, kind))
        if access.partly_seen and not is_excepted(absolute("/", access.path), event, guard):
            yield from _check_large_wildcard(access, event)


def _may_be_word(access: Access) -> bool:
    """To an unfamiliar program, `process.env` and `user.key` are more often words than files."""
    return access.guessed and not access.tree and ("/" not in access.word or " " in access.word)


def _advice(access: Access, kind: str) -> str:
    is_copy = access.mode == WRITE and access.command and access.command.program == "cp"
    if kind == "dotenv" and is_copy:
        return "To make it from its template where it is missing, use `cp -n`. The person sets the real values."
    return ""


def _check_large_wildcard(access: Access, event: Event) -> Iterator[Hit]:
    """Judge a wildcard that has too many files to look at by whether it could name a secret one."""
    patterns_by_kind = {
        "dotenv": (*DOTENV_NAMES, "*.env"),
        "private-key": (*KEY_NAMES, *(f"*.{ending}" for ending in KEY_ENDINGS)),
    }
    for kind, patterns in patterns_by_kind.items():
        if any(shell_overlap(name_of(access.path.lower()), pattern) for pattern in patterns):
            yield Hit(kind, event.places.shown(access.path), sure=False)
            return


def _may_print_unnamed_files(event: Event) -> bool:
    if event.call.search:
        return True
    reads_files = any(access.mode == READ for access in event.accesses)
    for command in event.commands:
        if programs.may_search_folders(command) or programs.compares_files(command):
            return True
        if reads_files and programs.lists_files(command):
            return True
    return False


def _check_variables(command: Command, event: Event, guard: PresetGuardRule) -> Iterator[Hit]:
    if programs.may_print_variables(command):
        from ..secrets import environment

        yield from environment.check(command, event)
    elif programs.may_print_compose_files(command):
        from ..secrets import compose

        yield from compose.check(command, event, guard)
