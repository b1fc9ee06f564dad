"""plugin-add: a subcommand for each kind of part. Its flags are made from the keys of the kind's models."""

import inspect
import typing
from typing import Annotated, Any

import typer
from pydantic.fields import FieldInfo

from plugsmith.cli.boundary import Version, entry_point, new_app
from plugsmith.cli.flags import DryRun, Force, parse_pairs, split_commas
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

    # These two flags may stand before the kind or after it.
    before, after = context.find_root().params, context.params
    dry_run = bool(before["dry_run"] or after["dry_run"])
    force = bool(before["force"] or after["force"])
    add_part(word, values, dry_run=dry_run, force=force)


def _register_subcommand(kind: Kind) -> None:
    fields = {key: infos for key, infos in kind.fields().items() if key not in kind.hidden}

    def subcommand(context: typer.Context, **arguments: Any) -> None:
        values = {}
        for key, infos in fields.items():
            value = _spec_value(key, infos[0], arguments[f"{key}_"])
            if value is not None:
                values[key] = value
        is_secret = kind.key == "options" and values.get("secret")
        _add(context, "secret" if is_secret else kind.word, values)

    # The underscore lets a key such as `except` be a parameter.
    types = {f"{key}_": _parameter_type(key, infos) for key, infos in fields.items()}
    _set_signature(subcommand, types | {"force": Force, "dry_run": DryRun})
    summary = kind.summary[0].upper() + kind.summary[1:]
    examples = "".join(f"\n  plugin-add {kind.word} {example}" for example in kind.examples)
    app.command(kind.word, help=f"{summary}.\n\n\b\nExamples:{examples}")(subcommand)


def _set_signature(function: Any, types: dict[str, Any]) -> None:
    """Give the function these parameters, because Typer reads a command's flags from them."""
    keyword = inspect.Parameter.KEYWORD_ONLY
    parameters = [inspect.Parameter("context", keyword, annotation=typer.Context)]
    for name, annotated in types.items():
        parameters.append(inspect.Parameter(name, keyword, default=None, annotation=annotated))
    function.__signature__ = inspect.Signature(parameters)
    function.__annotations__ = {"context": typer.Context, **types}


def _parameter_type(key: str, infos: list[FieldInfo]) -> Any:
    """Declare the flag for a key. `infos` has the key's field in each model of the kind."""
    field = infos[0]
    help = " ".join(dict.fromkeys(info.description or "" for info in infos))
    if key == "name":
        return Annotated[str | None, typer.Argument(metavar="[NAME]", help=help)]
    flag = annotation(field, Flag) or Flag()
    names = [f"--{name.replace('_', '-')}" for name in (key, flag.also) if name]
    if field.annotation is bool:
        return Annotated[bool, typer.Option(*names, help=help)]
    one_of = annotation(field, OneOf)
    if one_of:
        # Typer only completes the word. The spec checks it, in any letter case.
        words = list(one_of.choices)
        help = f"{help} One of: {', '.join(words)}."
        option = typer.Option(*names, help=help, metavar="WORD", autocompletion=lambda: words)
        return Annotated[str | None, option]
    container = typing.get_origin(field.annotation)
    metavar = "NAME=VALUE" if container is dict else flag.metavar
    option = typer.Option(*names, help=help, metavar=metavar)
    if container in (list, dict):
        return Annotated[list[str] | None, option]
    return Annotated[str | None, option]


def _spec_value(key: str, field: FieldInfo, argument: Any) -> Any:
    """Convert a flag's value to what plugin.yaml would hold, or to None if it was not given."""
    if argument is False:
        return None
    if not isinstance(argument, list):
        return argument
    if typing.get_origin(field.annotation) is dict:
        if key == "languages":  # in a variable or a header, a comma is text
            argument = split_commas(argument)
        return parse_pairs(argument, f"--{key}")
    flag = annotation(field, Flag) or Flag()
    if flag.commas:
        return split_commas(argument)
    return argument[0] if len(argument) == 1 else argument


for _kind in KINDS.values():
    _register_subcommand(_kind)

main = entry_point(app)
