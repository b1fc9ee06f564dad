"""plugin-add: a subcommand for each kind, whose flags mirror the spec's keys."""

from typing import Annotated, Any

import typer

from plugsmith.cli.boundary import Version, entry_point, new_app
from plugsmith.cli.flags import DryRun, Force, given, listed, pairs
from plugsmith.runtime.judge import presets

app = new_app()


def _text(help: str, *flags: str, metavar: str = "TEXT") -> Any:
    return typer.Option(*flags, help=help, metavar=metavar)


def _choice(help: str, *words: str, flag: tuple[str, ...] = ()) -> Any:
    """The spec judges the word, in any letter case and with "did you mean"; the shell completes it."""
    return typer.Option(*flag, help=f"{help}: {', '.join(words)}.", metavar="WORD", autocompletion=lambda: list(words))


Name = Annotated[str | None, typer.Argument(metavar="[NAME]", help="Lower-case letters, digits and hyphens.")]
Key = Annotated[str | None, typer.Argument(metavar="[NAME]", help="Letters, digits and underscores.")]
Run = Annotated[list[str] | None, _text("A program with its arguments; no shell.", "--run", metavar="COMMAND")]
Secrets = Annotated[list[str] | None, _text("A secret that it gets.", "--secret", "--secrets", metavar="NAME")]
Body = Annotated[str | None, _text("Its instructions. Default: an outline.")]
Timeout = Annotated[str | None, _text("When the program is stopped.", metavar="SECONDS")]
Explained = Annotated[str | None, _text("Shown when Claude Code asks for the value.")]
Title = Annotated[str | None, _text("The label in Claude Code's dialog.")]
Required = Annotated[bool, typer.Option("--required", help="Have Claude Code ask for it at once.")]


def _add(context: typer.Context, kind: str | None, /, **values: Any) -> None:
    from plugsmith.cli.adding import add_part

    before_kind = context.find_root().params
    mode = {flag: bool(context.params[flag] or before_kind[flag]) for flag in ("dry_run", "force")}
    if (run := values.get("run")) and len(run) == 1:
        values["run"] = run[0]
    add_part(kind, given(**values), **mode)


@app.callback(invoke_without_command=True, subcommand_metavar="[KIND] [NAME]")
def menu(context: typer.Context, force: Force = False, dry_run: DryRun = False, version: Version = False) -> None:
    """Add a part to the nearest plugin, generated or hand-written.

    On a terminal it asks for what is missing. A flag for a list can be repeated, or hold values with commas.

    \b
    Examples:
      plugin-add
      plugin-add skill deploy --description "Deploy a service."
      plugin-add guard --preset git
    """
    if context.invoked_subcommand is None:
        _add(context, None)


@app.command()
def skill(
    context: typer.Context,
    name: Name = None,
    description: Annotated[str | None, _text("What it does and when to use it.")] = None,
    invocation: Annotated[str | None, _choice("Who may start it", "both", "user", "model")] = None,
    argument_hint: Annotated[str | None, _text("Shown while typing, such as [service].")] = None,
    actions: Annotated[list[str] | None, _text("An action to use.", "--action", "--actions", metavar="NAME")] = None,
    approve: Annotated[list[str] | None, _text("A permission rule that needs no prompt.", metavar="RULE")] = None,
    body: Body = None,
    force: Force = False,
    dry_run: DryRun = False,
) -> None:
    """Instructions, typed with a slash or picked by the model.

    \b
    Example:
      plugin-add skill deploy --description "Deploy a service." --action ship
    """
    values = given(description=description, invocation=invocation, argument_hint=argument_hint, body=body)
    _add(context, "skill", name=name, actions=listed(actions), approve=approve, **values)


@app.command()
def guard(
    context: typer.Context,
    name: Name = None,
    preset: Annotated[str | None, _choice("A set of rules", *presets.NAMES)] = None,
    command: Annotated[str | None, _text("A program and its subcommands.")] = None,
    flags: Annotated[list[str] | None, _text("With --command: only with this flag.", "--flags", "--flag")] = None,
    paths: Annotated[list[str] | None, _text("Files of the project.", "--paths", "--path", metavar="GLOB")] = None,
    access: Annotated[str | None, _choice("With --paths, what is guarded", "write", "any")] = None,
    content: Annotated[str | None, _text("Text that is about to be written.", metavar="REGEX")] = None,
    tool: Annotated[str | None, _text("A tool's whole name.", metavar="REGEX")] = None,
    skill: Annotated[str | None, _text("A skill, typed or picked by the model.", metavar="NAME")] = None,
    python: Annotated[str | None, _text("Your own check; the file is started for you.", metavar="FILE")] = None,
    tools: Annotated[list[str] | None, _text("With --python: the tools that it judges.", "--tools")] = None,
    branches: Annotated[list[str] | None, _text("With protected-branch.", "--branches", "--branch")] = None,
    action: Annotated[str | None, _choice("What a match does", "block", "ask", "warn")] = None,
    message: Annotated[str | None, _text("What to do instead; the model reads it.")] = None,
    except_: Annotated[list[str] | None, _text("A rule or path to leave alone.", "--except")] = None,
    example: Annotated[str | None, _text("Something to stop, for its first scenario.")] = None,
    force: Force = False,
    dry_run: DryRun = False,
) -> None:
    """A rule that stops a call, and blocks when it breaks.

    \b
    Examples:
      plugin-add guard --preset git
      plugin-add guard no-destroy --command "terraform destroy"
      plugin-add guard frozen --paths "migrations/**" --action ask
    """
    subjects = given(preset=preset, command=command, content=content, tool=tool, skill=skill, python=python)
    lists = given(flags=flags, paths=paths, tools=tools, branches=branches, except_=except_)
    values = given(access=access, action=action, message=message, example=example)
    _add(context, "guard", name=name, **subjects, **values, **{key: listed(each) for key, each in lists.items()})


@app.command()
def detector(
    context: typer.Context,
    name: Name = None,
    skills: Annotated[list[str] | None, _text("Default: all.", "--skills", "--skill", metavar="NAME")] = None,
    run: Run = None,
    force: Force = False,
    dry_run: DryRun = False,
) -> None:
    """A log of skill use, for plugin-log.

    \b
    Example:
      plugin-add detector usage
    """
    _add(context, "detector", name=name, skills=listed(skills), run=run)


@app.command()
def option(
    context: typer.Context,
    name: Key = None,
    description: Explained = None,
    default: Annotated[str | None, _text("Used while no value is set.")] = None,
    type_: Annotated[
        str | None, _choice("Its kind", "string", "number", "boolean", "directory", "file", flag=("--type",))
    ] = None,
    title: Title = None,
    secret: Annotated[bool, typer.Option("--secret", help="The same as plugin-add secret.")] = False,
    required: Required = False,
    force: Force = False,
    dry_run: DryRun = False,
) -> None:
    """A setting for those who install the plugin.

    \b
    Example:
      plugin-add option region --description "Target region" --default eu
    """
    values = given(description=description, default=default, type_=type_, title=title, required=required or None)
    _add(context, "secret" if secret else "option", name=name, **values)


@app.command()
def secret(
    context: typer.Context,
    name: Key = None,
    description: Explained = None,
    title: Title = None,
    required: Required = False,
    force: Force = False,
    dry_run: DryRun = False,
) -> None:
    """A token that the model never sees. Users set its value.

    \b
    Example:
      plugin-add secret api_token --description "Deploy token"
    """
    _add(context, "secret", name=name, description=description, title=title, required=required or None)


@app.command()
def action(
    context: typer.Context,
    name: Name = None,
    run: Annotated[list[str] | None, _text("Default: a new scripts/NAME.py.", "--run", metavar="COMMAND")] = None,
    secrets: Secrets = None,
    description: Annotated[str | None, _text("What it does and takes; skills quote it.")] = None,
    timeout: Timeout = None,
    force: Force = False,
    dry_run: DryRun = False,
) -> None:
    """A program that uses secrets on a skill's request.

    \b
    Example:
      plugin-add action ship --secret api_token
    """
    _add(context, "action", name=name, run=run, secrets=listed(secrets), description=description, timeout=timeout)


@app.command()
def hook(
    context: typer.Context,
    name: Name = None,
    when: Annotated[
        str | None, _choice("Its moment", "session-start", "prompt", "before-tool", "after-edit", "stop")
    ] = None,
    match: Annotated[str | None, _text("With prompt: keywords.", metavar="REGEX")] = None,
    tools: Annotated[list[str] | None, _text("With before-tool: the tools.", "--tools", "--tool")] = None,
    paths: Annotated[list[str] | None, _text("With after-edit.", "--paths", "--path", metavar="GLOB")] = None,
    text: Annotated[str | None, _text("Text for the model.", "--context")] = None,
    context_file: Annotated[str | None, _text("A file of the plugin, for the model.", metavar="FILE")] = None,
    skill: Annotated[str | None, _text("With prompt: a skill to point to.", metavar="NAME")] = None,
    run: Run = None,
    timeout: Timeout = None,
    force: Force = False,
    dry_run: DryRun = False,
) -> None:
    """A helper that adds context or runs a check.

    \b
    Example:
      plugin-add hook green --when stop --run "pnpm test"
    """
    values = given(when=when, match=match, context=text, context_file=context_file, skill=skill, timeout=timeout)
    _add(context, "hook", name=name, tools=listed(tools), paths=listed(paths), run=run, **values)


@app.command()
def agent(
    context: typer.Context,
    name: Name = None,
    description: Annotated[str | None, _text("When to delegate to it.")] = None,
    tools: Annotated[list[str] | None, _text("All that it may use. Default: read-only.", "--tools", "--tool")] = None,
    model: Annotated[str | None, _text("Default: the conversation's.")] = None,
    skills: Annotated[list[str] | None, _text("A skill to preload.", "--skills", "--skill", metavar="NAME")] = None,
    body: Body = None,
    force: Force = False,
    dry_run: DryRun = False,
) -> None:
    """A subagent with an allowlist of tools.

    \b
    Example:
      plugin-add agent reviewer --description "Reviews a diff."
    """
    values = given(description=description, model=model, body=body)
    _add(context, "agent", name=name, tools=listed(tools), skills=listed(skills), **values)


@app.command()
def mcp(
    context: typer.Context,
    name: Name = None,
    run: Run = None,
    url: Annotated[str | None, _text("The address of an HTTP server.", "--url", metavar="URL")] = None,
    secrets: Secrets = None,
    env: Annotated[list[str] | None, _text("With --run.", "--env", metavar="NAME=VALUE")] = None,
    headers: Annotated[list[str] | None, _text("With --url.", "--header", "--headers", metavar="NAME=VALUE")] = None,
    force: Force = False,
    dry_run: DryRun = False,
) -> None:
    """An MCP server, with secrets passed safely.

    \b
    Example:
      plugin-add mcp tracker --run "npx tracker-mcp" --secret api_token
    """
    tables = given(env=pairs(env, "--env"), headers=pairs(headers, "--header"))
    _add(context, "mcp", name=name, run=run, url=url, secrets=listed(secrets), **tables)


main = entry_point(app)
