"""Rules on secrets: the options marked `sensitive`, and tokens written into files."""

import re
from collections.abc import Iterator

from plugsmith.check.flow import reaches_stdout
from plugsmith.check.references import option_references
from plugsmith.check.rule import Violation, quote, rule
from plugsmith.check.rules.scope import shell_commands
from plugsmith.check.script import ScriptCode
from plugsmith.check.subject import Subject
from plugsmith.host.source import Span
from plugsmith.host.variables import OPTION_TIERS, SECRET_TIERS, TIER_NAMES, option_variable
from plugsmith.runtime.judge.secrets.tokens import token_spans

TOPIC = "Secrets"

_USE_IT_IN_A_HOOK = "Use the secret in one of the plugin's hooks, and give Claude only the result."
# The runtime's is_secret_name would also take an option such as project_key.
_NAMED_LIKE_A_SECRET = r"(?i)(?:token|secret|password|passwd|api_?key|private_?key)$"
_TOKEN_EVEN_IF_SHORT = r"\b(?:gh[pos]_|github_pat_|glpat-|sk-ant-|sk_live_|xox[bp]-)[\w-]{16,200}"
_READS_CREDENTIAL_STORE = r"\b(?:cat|jq|grep|open|Get-Content)\b.{0,200}\.claude/\.credentials\.json"

_LISTS_ENVIRONMENT = r"(?:/usr/bin/)?(?:printenv|env)|export -p|declare -[px]|set|cat /proc/[^/]{1,9}/environ"
_WHOLE_ENVIRONMENT = (
    r"(?:os\.environ(?:\.copy\(\)|\.items\(\))?|process\.env)(?![.\[\w])"
    r"|(?i:ChildItem env:(?![\w*]))"  # PowerShell
)
_WRITES_OUT = (
    r"(?:dumps?|stringify|inspect|str|repr"  # makes a text of it
    r"|print|(?:write|append)\w*|debug|info|log|warn\w*|error)\("
    r"|Get-$"  # PowerShell prints what Get-ChildItem returns
)
_STARTS_A_PROGRAM = r"\b(?:spawn|exec|run|Popen|check_output)\w*\("
_TURNS_TRACING_ON = r"^[ \t]{0,40}set -\w*x|\A#!.* -\w*x"

# These are joined with the name of a variable.
_BEFORE_ENVIRONMENT_READ = r"""(?:"?\$\{?|(?:os|process)\.[\w.]{1,20}[(\["']{0,2})"""
_BEFORE_USE_AS_VALUE = (
    r"(?:[({:,+] ?(?<!bool\()(?<!len\()"  # an argument, a dict's value or part of a text
    r"""|env\.|environ(?:\[|\.get\()["']|getenv\(["'])"""
)
_NOT_ONLY_TESTED = r"(?! ?[?:]| if | is |\.length)"
_NOT_ONLY_TESTED_BY_SHELL = r"(?!:?\+)"  # ${NAME:+set}


@rule(
    "secret-in-prompt",
    "error",
    title="A skill or an agent uses a sensitive option.",
    effect="Claude Code masks it there, so whatever needs it gets a placeholder.",
    fix=_USE_IT_IN_A_HOOK,
)
def secret_in_prompt(subject: Subject) -> Iterator[Violation]:
    for use in option_references(subject):
        if use.key in subject.plugin.secrets and use.tier in OPTION_TIERS - SECRET_TIERS:
            what = f"The secret {quote(use.key)} is used in {TIER_NAMES[use.tier]}."
            yield Violation(use.span, what)


@rule(
    "secret-not-sensitive",
    "warning",
    title="A skill or an agent uses a token option that is not marked `sensitive`.",
    effect="Its value goes to the model and into the transcript.",
    fix=f"Mark the option `sensitive`. {_USE_IT_IN_A_HOOK}",
)
def secret_not_sensitive(subject: Subject) -> Iterator[Violation]:
    plugin = subject.plugin
    for use in option_references(subject):
        option = plugin.options.get(use.key)
        if option is None or use.key in plugin.secrets or use.tier not in ("skill", "agent"):
            continue
        if option["type"].text == "string" and re.search(_NAMED_LIKE_A_SECRET, use.key):
            what = f"{quote(use.key)} is named like a secret, and is not sensitive."
            yield Violation(use.span, what)


@rule(
    "secret-on-command-line",
    "warning",
    title="A sensitive option is passed as an argument.",
    effect="Every program on the machine can read it in the list of processes.",
    fix="In a hook, read `CLAUDE_PLUGIN_OPTION_KEY`. For an MCP server, use `env` or a header.",
)
def secret_on_command_line(subject: Subject) -> Iterator[Violation]:
    for use in option_references(subject):
        if use.key in subject.plugin.secrets and use.tier in SECRET_TIERS and use.on_command_line:
            yield Violation(use.span, f"The secret {quote(use.key)} is an argument.")


@rule(
    "environment-dumped",
    "warning",
    title="A hook prints or logs its whole environment.",
    effect="That environment holds all of the plugin's secrets, and the user's API keys.",
    fix="Write out only the variables that you need, by name.",
)
def environment_dumped(subject: Subject) -> Iterator[Violation]:
    what = "The hook writes out its whole environment."
    for script in subject.hook_scripts:
        for command in shell_commands(script):
            lists_all = re.fullmatch(_LISTS_ENVIRONMENT, " ".join(command.words))
            if lists_all and not _is_filtered(script, command.end):
                yield Violation(script.span(command.start, command.end), what)
        for found in script.matches(_WHOLE_ENVIRONMENT):
            if _is_written_out(script, found):
                yield Violation(script.span(*found.span()), what)


def _is_filtered(script: ScriptCode, offset: int) -> bool:
    """Whether the rest of a pipeline drops the values, or picks variables other than the plugin's."""
    rest = script.code[offset : offset + 200].lstrip(" ")
    if re.search(r"grep(?: -[A-Za-uw-z]+)* ['\"]?\^?(?i:claude|plugin)", rest):  # any flag but -v
        return False
    return re.match(r"\|.*\b(?:grep|cut|sed|awk|wc)\b", rest) is not None


def _is_written_out(script: ScriptCode, environment: re.Match[str]) -> bool:
    """Whether `os.environ` is printed: right there, in a loop over it, or through a variable."""
    before = script.before(environment.start(), 0)
    after = script.code[environment.end() : environment.end() + 600]
    if re.match(r"\s*for\b", before):
        # The loop prints on its first or second line, and has no `if` there.
        return re.match(rf"(?:.*\n)??(?!.*\bif\b).*(?:{_WRITES_OUT})", after) is not None
    tests_for_a_name = re.search(r"[\"'] (?:not )?in $", before)
    if tests_for_a_name or re.search(_STARTS_A_PROGRAM, before):
        return False
    if re.search(_WRITES_OUT, before):
        return not after.startswith(" if ")
    assignment = re.search(r"\b(\w+) = [^=]*\Z", script.before(environment.start(), 4))
    return bool(assignment and re.search(rf"(?:{_WRITES_OUT}){assignment[1]}[,)]", after))


@rule(
    "secret-printed",
    "warning",
    title="A hook prints, logs or traces a secret.",
    effect="A hook's output reaches the model or the transcript, and a log outlives the session.",
    fix="Print only whether it is set.",
)
def secret_printed(subject: Subject) -> Iterator[Violation]:
    secret_variables = {option_variable(key) for key in subject.plugin.secrets}
    for script in subject.hook_scripts:
        variables = [read.name for read in script.reads if read.name in secret_variables]
        if not variables:
            continue
        secret = _pattern_for_value(script, variables)
        yield from _prints_of(script, secret)
        if script.language == "js":
            yield from _node_file_writes_of(script, secret)
        elif script.language == "sh":
            for found in script.matches(_TURNS_TRACING_ON):
                what = "Tracing prints the secret with each command that uses it."
                yield Violation(script.span(*found.span()), what)


def _prints_of(script: ScriptCode, secret: str) -> Iterator[Violation]:
    for statement in script.outline.prints:
        if not re.search(secret, script.code[statement.start : statement.end]):
            continue
        # A shell also prints to hand a value to another program, which is no leak.
        is_logged = re.search(r">>|\| ?tee\b", script.code[statement.start : statement.end + 9])
        if statement.stream != "elsewhere" and reaches_stdout(script, statement):
            yield Violation(script.span_of(statement), "The hook prints a secret.")
        elif is_logged or not script.shell:
            yield Violation(script.span_of(statement), "The hook writes a secret to a file.")


def _node_file_writes_of(script: ScriptCode, secret: str) -> Iterator[Violation]:
    for found in script.matches(r"(?:appendFile\w*|\.write)\(.{0,300}"):
        is_a_print = script.code.endswith(("stdout", "stderr"), 0, found.start())
        if re.search(secret, found[0]) and not is_a_print:
            yield Violation(script.span(*found.span()), "The hook writes a secret to a file.")


def _pattern_for_value(script: ScriptCode, variables: list[str]) -> str:
    """Matches a use of these environment variables, of a copy of one, or of a text that holds one."""
    read = rf"{_BEFORE_ENVIRONMENT_READ}{_any_of(variables)}{_NOT_ONLY_TESTED_BY_SHELL}"
    copies = [found[1] for found in script.matches(rf"\b(\w{{1,40}}) ?= ?{read}")]
    names = variables + copies
    if script.language == "sh":
        return rf"\$\{{?{_any_of(names)}{_NOT_ONLY_TESTED_BY_SHELL}"
    assigns_a_text = r"""\b(\w{1,40}) \+?= (?:f?["']|`).{0,300}?"""
    texts = [found[1] for found in script.matches(assigns_a_text + _use_as_value(names))]
    return _use_as_value(names + texts)


def _use_as_value(names: list[str]) -> str:
    return _BEFORE_USE_AS_VALUE + _any_of(names) + _NOT_ONLY_TESTED


def _any_of(names: list[str]) -> str:
    return rf"(?:{'|'.join(names)})\b"


@rule(
    "secret-in-file",
    "warning",
    title="A token is written into plugin.json, a hooks file or an MCP server's entry.",
    effect="Everyone who installs the plugin or reads its repository gets it.",
    fix="Revoke it. Declare a `sensitive` option with no default, and let each user set it.",
)
def secret_in_file(subject: Subject) -> Iterator[Violation]:
    plugin = subject.plugin
    # The spans are empty, so that no report repeats the secret.
    for file in (plugin.manifest_file, *plugin.hook_files, *plugin.mcp_files):
        for start in _token_starts(file.source.text):
            yield Violation(Span(file.source, start, start), "This looks like a real token.")
    for key in plugin.secrets:
        default = plugin.options[key]["default"]
        if default.text:
            span = Span(default.source, default.node.start, default.node.start)
            yield Violation(span, f"{quote(key)} has a default.")


def _token_starts(text: str) -> set[int]:
    starts = {start for start, _ in token_spans(text)}
    # The runtime masks only tokens of full length. In a file that is shared, a shorter one counts too.
    for found in re.finditer(_TOKEN_EVEN_IF_SHORT, text):
        is_placeholder = len(set(found[0])) <= 12 or re.search("(?i)your|example", found[0])
        if not is_placeholder:
            starts.add(found.start())
    return starts


@rule(
    "credentials-read",
    "warning",
    title="A skill or an agent reads ~/.claude/.credentials.json.",
    effect="That file holds every plugin's secrets in plain text, and they go to the model.",
    fix=_USE_IT_IN_A_HOOK,
)
def credentials_read(subject: Subject) -> Iterator[Violation]:
    for _, body in subject.prompts:
        for found in body.matches(_READS_CREDENTIAL_STORE):
            what = "Claude is told to read Claude Code's credential store."
            yield Violation(body.span(*found.span()), what)
