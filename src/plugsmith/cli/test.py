"""The flags of plugin-test. `proving.py` does the work, and is loaded late to keep --help quick."""

from pathlib import Path
from typing import Annotated

import typer

from plugsmith.cli.boundary import Version, entry_point, new_app

app = new_app()

Claudes = Annotated[
    list[str] | None,
    typer.Option("--claude", metavar="PATH", help="A claude program to test on; repeatable. Default: the one on PATH."),
]
Hosts = Annotated[
    list[str] | None,
    typer.Option(
        "--host",
        metavar="VERSION",
        help="A release or latest, or codex@VERSION or copilot@VERSION, to fetch from npm and test on; repeatable.",
    ),
]


@app.command()
def test(
    context: typer.Context,
    path: Annotated[
        Path | None, typer.Argument(help="A plugin, marketplace or template. Default: the nearest.")
    ] = None,
    claude: Claudes = None,
    host: Hosts = None,
    keyword: Annotated[
        str, typer.Option("-k", metavar="TEXT", help="Only tests with this in their name or file.")
    ] = "",
    junit: Annotated[Path | None, typer.Option(metavar="FILE", help="Also write the results as JUnit XML.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON.")] = False,
    verbose: Annotated[bool, typer.Option("--verbose", "-v", help="Show what the hooks said in every test.")] = False,
    version: Version = False,
) -> None:
    """Prove a plugin on real Claude Code, with no API key.

    A scripted model tries the scenarios in tests/*.yaml, which are never carried out. It also shows that the plugin
    loads, fails closed, treats a skill's two paths alike and leaks no secret. The plugin's hooks do run, as you.

    \b
    Examples:
      plugin-test
      plugin-test --host 2.1.358 --junit results.xml
      plugin-test --host codex@0.177.4 --host copilot@1.0.102
      plugin-test -k "git push" --verbose
    """
    from plugsmith.cli.proving import prove_all
    from plugsmith.cli.results import Results
    from plugsmith.generate.sample import sample_plugin
    from plugsmith.team.locate import template_around

    path = path or Path()
    template = template_around(path)
    sample = None
    if template:  # a team template is tested through a plugin that follows it
        sample = context.with_resource(sample_plugin(template))
        path = sample.root
    status = prove_all(
        path,
        Results(verbose, as_json=as_json),
        programs=claude or [],
        releases=host or [],
        keyword=keyword,
        junit_file=junit,
        sample=sample,
    )
    raise typer.Exit(status)


main = entry_point(app)
