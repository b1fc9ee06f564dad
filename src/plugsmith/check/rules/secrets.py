"""The rules of plugin-check on secrets."""

import re
from collections.abc import Iterator

from plugsmith.check.flow import reaches_stdout
from plugsmith.check.references import option_references
from plugsmith.check.rule import Violation, quote, rule
from plugsmith.check.script import ScriptCode
from plugsmith.check.subject import Subject
from plugsmith.host.source import Span
from plugsmith.host.variables import OPTION_TIERS, SECRET_TIERS, TIER_NAMES, option_variable

TOPIC = "Secrets"

_FROM_A_HOOK = "Use the secret in one of the plugin's own hooks, and give the model only the result."
_CREDENTIAL = r"(?i)(?:token|secret|password|passwd|api_?key|private_?key)$"
_TOKEN = re.compile(r"\b(?:gh[pos]_|github_pat_|glpat-|sk-ant-|sk_live_|xox[bp]-)[\w-]{16,200}")
_LISTS_ALL = r"(?:/usr/bin/)?(?:printenv|env)|export -p|declare -[px]|set|cat /proc/[^/]{1,9}/environ"
_WHOLE_ENVIRONMENT = r"(?:os\.environ(?:\.copy\(\)|\.items\(\))?|process\.env)(?![.\[\w])|(?i:ChildItem env:(?![\w*]))"
_WRITES_OUT = r"(?:dumps?|print|str|repr|(?:write|append)\w*|debug|info|log|warn\w*|error|stringify|inspect)\(|Get-$"


@rule(
    "secret-in-prompt",
    "error",
    title="A skill or an agent uses a sensitive option.",
    effect="The host masks it there, so whatever needs it gets a placeholder.",
    fix=_FROM_A_HOOK,
)
def secret_in_prompt(subject: Subject) -> Iterator[Violation]:
    for each in option_references(subject):
        if each.key in subject.plugin.secrets and each.tier in OPTION_TIERS - SECRET_TIERS:
            yield Violation(each.span, f"The secret {quote(each.key)} is used in {TIER_NAMES[each.tier]}.")


@rule(
    "secret-not-sensitive",
    "warning",
    title="A skill or an agent uses a token that is not marked as sensitive.",
    effect="Its value goes to the model and into the transcript.",
    fix=f'Mark the option "sensitive". {_FROM_A_HOOK}',
)
def secret_not_sensitive(subject: Subject) -> Iterator[Violation]:
    plain = subject.plugin.options.keys() - subject.plugin.secrets
    for each in option_references(subject):
        if each.tier in ("skill", "agent") and each.key in plain and re.search(_CREDENTIAL, each.key):
            yield Violation(each.span, f"{quote(each.key)} is named like a secret, and is not sensitive.")


@rule(
    "secret-on-command-line",
    "warning",
    title="A sensitive option is passed as an argument.",
    effect="Every program on the machine can read it in the list of processes.",
    fix='Read CLAUDE_PLUGIN_OPTION_KEY in a hook. For an MCP server, pass it in "env" or a header.',
)
def secret_on_command_line(subject: Subject) -> Iterator[Violation]:
    for each in option_references(subject):
        if each.key in subject.plugin.secrets and each.tier in SECRET_TIERS and each.on_command_line:
            yield Violation(each.span, f"The secret {quote(each.key)} is an argument.")


@rule(
    "environment-dumped",
    "warning",
    title="A hook prints or logs its whole environment.",
    effect="The environment of a plugin's hook holds all of its secrets, and the user's API keys.",
    fix="Write out only the variables that you need, by name.",
)
def environment_dumped(subject: Subject) -> Iterator[Violation]:
    for script in subject.hook_scripts:
        for command in script.shell.commands if script.shell else ():
            if re.fullmatch(_LISTS_ALL, " ".join(command.words)) and not _is_filtered(script, command.end):
                yield Violation(script.span(command.start, command.end), "The hook writes out its whole environment.")
        for found in script.matches(_WHOLE_ENVIRONMENT):
            if _is_written_out(script, found):
                yield Violation(script.span(*found.span()), "The hook writes out its whole environment.")


def _is_written_out(script: ScriptCode, found: re.Match[str]) -> bool:
    """In the statement itself, in the loop that it heads, or under the name that it is given."""
    head, below = script.before(found.start(), 0), script.code[found.end() : found.end() + 600]
    if re.match(r"\s*for\b", head):
        return re.match(rf"(?:.*\n)??(?!.*\bif\b).*(?:{_WRITES_OUT})", below) is not None
    if re.search(r"\b(?:spawn|exec|run|Popen|check_output)\w*\(", head) or re.search(r"[\"'] (?:not )?in $", head):
        return False
    if re.search(_WRITES_OUT, head):
        return not below.startswith(" if ")
    named = re.findall(r"\b(\w+) = [^=]*\Z", script.before(found.start(), 4))
    return bool(named and re.search(rf"(?:{_WRITES_OUT}){named[0]}[,)]", below))


def _is_filtered(script: ScriptCode, offset: int) -> bool:
    """Whether the rest of a pipeline drops the values, or keeps only variables other than the plugin's."""
    rest = script.code[offset : offset + 200].lstrip(" ")
    keeps_options = re.search(r"grep(?: -[A-Za-uw-z]+)* ['\"]?\^?(?i:claude|plugin)", rest)
    return not keeps_options and re.match(r"\|.*\b(?:grep|cut|sed|awk|wc)\b", rest) is not None


@rule(
    "secret-printed",
    "warning",
    title="A hook prints, logs or traces a secret.",
    effect="A hook's output reaches the model or the transcript, and a log outlives the session.",
    fix="Print only whether it is set.",
)
def secret_printed(subject: Subject) -> Iterator[Violation]:
    variables = {option_variable(key) for key in subject.plugin.secrets}
    for script in subject.hook_scripts:
        if not (names := [read.name for read in script.reads if read.name in variables]):
            continue
        for found in script.matches(r"^[ \t]{0,40}set -\w*x|\A#!.* -\w*x") if script.language == "sh" else ():
            yield Violation(script.span(*found.span()), "Tracing prints the secret with each command that uses it.")
        value = _value_of(script, names)
        for each in script.outline.prints:
            if not re.search(value, script.code[each.start : each.end]):
                continue
            if each.stream != "elsewhere" and reaches_stdout(script, each):
                yield Violation(script.span_of(each), "The hook prints a secret.")
            elif not script.shell or re.search(r">>|\| ?tee\b", script.code[each.start : each.end + 9]):
                yield Violation(script.span_of(each), "The hook writes a secret to a file.")
        for found in script.matches(r"(?:appendFile\w*|\.write)\(.{0,300}") if script.language == "js" else ():
            if re.search(value, found[0]) and not script.code.endswith(("stdout", "stderr"), 0, found.start()):
                yield Violation(script.span(*found.span()), "The hook writes a secret to a file.")


def _value_of(script: ScriptCode, variables: list[str]) -> str:
    """A pattern for the secret's value in an expression, also through a variable that it was copied to."""
    direct = "|".join(variables)
    copy = rf"""\b(\w{{1,40}}) ?= ?(?:"?\$\{{?|(?:os|process)\.[\w.]{{1,20}}[(\["']{{0,2}})(?:{direct})\b(?!:?\+)"""
    names = "|".join([direct, *(found[1] for found in script.matches(copy))])
    if script.language == "sh":
        return rf"\$\{{?(?:{names})\b(?!:?\+)"
    used = r"""[({:,+] ?(?<!bool\()(?<!len\()|env\.|environ(?:\[|\.get\()["']|getenv\(["']"""
    value = r"(?:{})(?:{})\b(?! ?[?:]| if | is |\.length)"
    texts = script.matches(rf"""\b(\w{{1,40}}) \+?= (?:f?["']|`).{{0,300}}?{value.format(used, names)}""")
    return value.format(used, "|".join([names, *(found[1] for found in texts)]))


@rule(
    "secret-in-file",
    "warning",
    title="A token is written into the manifest, a hooks file or an MCP server's entry.",
    effect="Everyone who installs the plugin or reads its repository gets it.",
    fix='Revoke it. Declare a "sensitive" option with no default, and let each user set it.',
)
def secret_in_file(subject: Subject) -> Iterator[Violation]:
    plugin = subject.plugin
    # The spots are empty, so that no report repeats the secret.
    for source in (file.source for file in (plugin.manifest_file, *plugin.hook_files, *plugin.mcp_files)):
        for found in _TOKEN.finditer(source.text):
            if len(set(found[0])) > 12:  # and so no row of placeholders
                yield Violation(Span(source, found.start(), found.start()), "This looks like a real token.")
    for key in plugin.secrets:
        if (default := plugin.options[key]["default"]).text:
            yield Violation(
                Span(default.source, default.node.start, default.node.start), f"{quote(key)} has a default."
            )


@rule(
    "credentials-read",
    "warning",
    title="A skill or an agent reads the host's credential store.",
    effect="That file holds every plugin's secrets in plain text, and its contents go to the model.",
    fix=_FROM_A_HOOK,
)
def credentials_read(subject: Subject) -> Iterator[Violation]:
    for _, body in subject.prompts:
        for found in body.matches(r"\b(?:cat|jq|grep|open|Get-Content)\b.{0,200}\.claude/\.credentials\.json"):
            yield Violation(body.span(*found.span()), "The model is told to read the host's credential store.")
