"""plugin-add: a subcommand for each kind of part. Its flags are made from the keys of the kind's models."""

import inspect
import typing
from typing import Annotated, Any

import typer
from pydantic.fields import FieldInfo

from plugsmith.cli.boundary import Version, entry_point, new_app
from plugsmith.cli.flags import DryRun, Force, listed, pairs
from plugsmith.cli.host_words import KindGroup
from plugsmith.spec.annotations import Flag, OneOf, annotation
from plugsmith.spec.kinds import KINDS, Kind

app = new_app()

_HELP = """Add a part to the nearest plugin, generated or hand-written.

On a terminal it asks for what is missing. A flag for a list can be repeated, or hold values with commas.

\b
Examples:
  plugin-add
  plugin-add skill deploy --description "Deploy a service."
  plugin-add guard --preset git
"""


@app.callback(cls=KindGroup, invoke_without_command=True, subcommand_metavar="[KIND] [NAME]", help=_HELP)
def menu(context: typer.Context, force: Force = False, dry_run: DryRun = False, version: Version = False) -> None:
    if context.invoked_subcommand is None:
        _add(context, None, {})


def _add(context: typer.Context, word: str | None, values: dict[str, Any]) -> None:
    from plugsmith.cli.adding import add_part

    before_kind = context.find_root().params
    mode = {flag: bool(context.params[flag] or before_kind[flag]) for flag in ("dry_run", "force")}
    add_part(word, values, **mode)


def _add_subcommand(kind: Kind) -> None:
    fields = {key: infos for key, infos in kind.fields().items() if key not in kind.hidden}

    def subcommand(context: typer.Context, **given: Any) -> None:
        values = {key: _value(key, infos[0], given[f"{key}_"]) for key, infos in fields.items()}
        word = "secret" if kind.key == "options" and values.get("secret") else kind.word
        _add(context, word, {key: value for key, value in values.items() if value is not None})

    # Typer reads the flags from the signature. The underscore lets a key such as `except` be a parameter.
    types: dict[str, Any] = {f"{key}_": _parameter_type(key, infos) for key, infos in fields.items()}
    types |= {"force": Force, "dry_run": DryRun}
    keyword = inspect.Parameter.KEYWORD_ONLY
    parameters = [inspect.Parameter("context", keyword, annotation=typer.Context)]
    parameters += [inspect.Parameter(name, keyword, default=None, annotation=each) for name, each in types.items()]
    subcommand.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    subcommand.__annotations__ = {"context": typer.Context, **types}
    examples = "".join(f"\n  plugin-add {kind.word} {example}" for example in kind.examples)
    app.command(kind.word, help=f"{kind.summary[0].upper()}{kind.summary[1:]}.\n\n\b\nExamples:{examples}")(subcommand)


def _parameter_type(key: str, infos: list[FieldInfo]) -> Any:
    field = infos[0]
    help = " ".join(dict.fromkeys(info.description or "" for info in infos))
    if key == "name":
        return Annotated[str | None, typer.Argument(metavar="[NAME]", help=help)]
    flag = annotation(field, Flag) or Flag()
    names = [f"--{name.replace('_', '-')}" for name in (key, flag.also) if name]
    if field.annotation is bool:
        return Annotated[bool, typer.Option(*names, help=help)]
    if one_of := annotation(field, OneOf):
        # The spec judges the word, in any letter case and with "did you mean". The shell completes it.
        words = list(one_of.choices)
        help = f"{help} One of: {', '.join(words)}."
        return Annotated[str | None, typer.Option(*names, help=help, metavar="WORD", autocompletion=lambda: words)]
    container = typing.get_origin(field.annotation)
    metavar = "NAME=VALUE" if container is dict else flag.metavar
    option = typer.Option(*names, help=help, metavar=metavar)
    return Annotated[list[str] | None, option] if container in (list, dict) else Annotated[str | None, option]


def _value(key: str, field: FieldInfo, given: Any) -> Any:
    """What a flag gave, as the spec would hold it. None if it was not given."""
    if not isinstance(given, list):
        return None if given is False else given
    if typing.get_origin(field.annotation) is dict:
        has_commas = key == "languages"  # in a variable or a header, a comma is text
        return pairs(listed(given) if has_commas else given, f"--{key}")
    if (annotation(field, Flag) or Flag()).commas:
        return listed(given)
    return given[0] if len(given) == 1 else given


for _kind in KINDS.values():
    _add_subcommand(_kind)

main = entry_point(app)
