"""Rules on scripts that their interpreter cannot load, or that plugin-check cannot read."""

import os
import re
import sys
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from plugsmith.check.command_line import HOME, CommandLine
from plugsmith.check.flow import always_runs, handles_error
from plugsmith.check.handler import Handler
from plugsmith.check.languages import language_run_by
from plugsmith.check.rule import Violation, error_if, quote, rule
from plugsmith.check.rules.scope import handlers_of_type
from plugsmith.check.script import ScriptCode
from plugsmith.check.subject import Subject
from plugsmith.host.source import Span
from plugsmith.jsontext import object_in

TOPIC = "Scripts that do not load"

_RECENT_PYTHON_SYNTAX = (
    r"""\b[ft]r?["']"""  # f-strings and t-strings
    r"|^\s*(?:type \w|(?:def|class) \w+\[|except \w+,)"  # aliases, generics, `except A, B`
)
_COMMONJS_SYNTAX = r"(?<![\w$.])(require(?=\()|__dirname|__filename|module\.exports)\b"
_PROVIDES_COMMONJS = (
    r"createRequire"
    r"|\b(?:require|__dirname|__filename) ?="  # defines the name itself
    r"|(?:typeof|function) (?:require|module|__dir)"  # tests for it, or defines it
)
_MODULE_SYNTAX = r"(?m)^(import(?= [\w{*\"'])|export(?= ))|\b(import\.meta)\b"
_UNINDENTED_AWAIT = r"(?m)^(?:(?:const|let|var) [^=\n]{1,200}= )?await "
_RELATIVE_IMPORT = r"""^import [^"';]{0,400}["'](\.[\w./-]{1,200})["']"""
_REQUIRES_A_COMPUTED_PATH = r"\bnode (?:-e|--eval) (?s:.{0,4000})require\([^'\"]"


@rule(
    "script-broken",
    "error",
    title="A hook's command or script has a syntax error, or the script is empty.",
    effect="The hook does nothing, so a guard without `onFailure` lets every call through.",
    fix="Correct or restore the script.",
)
def script_broken(subject: Subject) -> Iterator[Violation]:
    for handler in handlers_of_type(subject, "command"):
        yield from _binary_scripts(handler.command_line)
        for script in handler.scripts:
            is_an_argument = script.inline and handler.args is not None  # no shell parses those
            if not is_an_argument and not script.embedded_in:
                yield from _load_errors(script, is_program=script in handler.programs)


def _binary_scripts(command_line: CommandLine) -> Iterator[Violation]:
    for file in command_line.started_files:
        if not file.plugin_path or not language_run_by(file.interpreter):
            continue
        source = command_line.source(file.plugin_path)
        # bash accepts a NUL byte below the first line, and PowerShell reads UTF-16.
        if source and "\0" in source.text.partition("\n")[0] and source.path.suffix != ".ps1":
            what = "The script is not text, or is saved as UTF-16."
            yield Violation(Span(source), what, "Save it as UTF-8.")


def _load_errors(script: ScriptCode, *, is_program: bool) -> Iterator[Violation]:
    if not script.code.strip():
        if is_program and not script.inline:
            yield Violation(Span(script.source), "The script is empty.", severity="warning")
        return
    nul = script.source.find("\0")
    if nul and script.language == "python":
        yield Violation(nul, "Python does not run a file with a NUL byte.")
        return
    error = script.outline.syntax_error
    has_crlf = script.shell and "\r\n" in script.text[:200]  # script-crlf reports that
    if error and not has_crlf:
        is_certain = is_program and not _may_run_anyway(script, error.offset)
        span = script.span(error.offset, error.offset + 1)
        yield Violation(span, error.what, severity=error_if(is_certain))


def _may_run_anyway(script: ScriptCode, error_offset: int) -> bool:
    """A shell may exit above a syntax error, and a newer Python than ours may know the syntax."""
    for end in script.exits:
        if end.start < error_offset and script.outline.block_at(end.start).kind == "script":
            return True
    if script.language != "python" or sys.version_info >= (3, 14):
        return False
    line = script.text[error_offset : error_offset + 400].partition("\n")[0]
    return re.search(_RECENT_PYTHON_SYNTAX, line) is not None


@rule(
    "module-kind-wrong",
    "error",
    title="A Node script mixes CommonJS and ES modules.",
    effect="Node stops with an error, so a guard without `onFailure` lets every call through.",
    fix="Use `.cjs` with `require`, and `.mjs` with `import`. An `import` needs the file's extension.",
)
def module_kind_wrong(subject: Subject) -> Iterator[Violation]:
    for handler in subject.handlers:
        if handler.has(r"\b(?:bun|deno|tsx)\b"):
            continue  # these accept both kinds
        for script in handler.scripts:
            if script.language == "js" and not script.embedded_in:
                yield from islice(_module_mistakes(subject, handler, script), 1)


class _ModuleKind(NamedTuple):
    is_es_module: bool
    reason: str  # the start of a sentence


def _module_mistakes(subject: Subject, handler: Handler, script: ScriptCode) -> Iterator[Violation]:
    kind = _module_kind(subject, script)
    if not kind or not script.javascript:
        return
    code = script.javascript.bare
    is_program = script in handler.programs
    if kind.is_es_module:
        yield from _commonjs_in_es_module(script, code, kind.reason, is_program)
        yield from _imports_without_extension(script, kind.reason)
    else:
        yield from _es_syntax_in_commonjs(script, code, kind.reason, is_program)


def _module_kind(subject: Subject, script: ScriptCode) -> _ModuleKind | None:
    """None where Node decides by the script's own syntax."""
    path = script.source.path
    if path.suffix in (".mjs", ".cjs"):
        return _ModuleKind(path.suffix == ".mjs", f"This is a {path.suffix} file")
    if path.suffix != ".js":
        return None
    declared = _package_type(subject, script)
    if declared not in ("module", "commonjs"):
        return None
    return _ModuleKind(declared == "module", f'The nearest package.json has "type": "{declared}"')


def _package_type(subject: Subject, script: ScriptCode) -> object:
    """The `type` in the nearest package.json above the script, within the plugin."""
    for folder in script.source.path.parents:
        if not folder.is_relative_to(subject.plugin.root):
            break
        content = subject.read_bytes(str(folder / "package.json"))
        if content:
            return object_in(content).get("type")
    return None


def _commonjs_in_es_module(
    script: ScriptCode,
    code: str,
    reason: str,
    is_program: bool,
) -> Iterator[Violation]:
    if script.has(_PROVIDES_COMMONJS):
        return
    for found in re.finditer(_COMMONJS_SYNTAX, code):
        if not handles_error(script, found.start()):
            # The script loads, and fails only when it gets to this line.
            is_certain = is_program and _is_sure_to_run(script, found.start())
            what = f"{reason}, so it cannot use `{found[0]}`."
            yield Violation(script.span(*found.span()), what, severity=error_if(is_certain))


def _is_sure_to_run(script: ScriptCode, offset: int) -> bool:
    """Whether this always runs, at the top level or at the start of a function called from there."""
    if always_runs(script, offset):
        return True
    outline = script.outline
    function = outline.function_at(offset)
    may_return_before = any(function.contains(jump) and jump < offset for jump in outline.jumps)
    if may_return_before or outline.block_at(offset) is not function:
        return False
    return any(always_runs(script, call.start) for call in outline.calls_of(function)[:20])


def _imports_without_extension(script: ScriptCode, reason: str) -> Iterator[Violation]:
    for found in script.matches(_RELATIVE_IMPORT):
        path = f"{script.source.path.parent}/{found[1]}"
        with_extension = (f"{path}.js", f"{path}.mjs", f"{path}/index.js")
        if not os.path.isfile(path) and any(map(os.path.isfile, with_extension)):
            what = f"{reason}, so {quote(found[1])} needs its extension."
            yield Violation(script.span(*found.span(1)), what)


def _es_syntax_in_commonjs(
    script: ScriptCode,
    code: str,
    reason: str,
    is_program: bool,
) -> Iterator[Violation]:
    for found in re.finditer(_MODULE_SYNTAX, code):
        if not handles_error(script, found.start()):
            what = f"{reason}, so it cannot use `{found[0]}`."
            yield Violation(script.span(*found.span()), what, severity=error_if(is_program))
    awaited = re.search(_UNINDENTED_AWAIT, code)
    if awaited and script.outline.function_at(awaited.start()).kind == "script":
        what = f"{reason}, so it cannot use `await` outside a function."
        yield Violation(script.span(*awaited.span()), what)


@rule(
    "script-not-read",
    "note",
    title="plugin-check could not read a hook's script.",
    effect="Most rules were skipped for it, so it may have mistakes that are not reported.",
    fix="Try the hook with plugin-test, which runs it.",
)
def script_not_read(subject: Subject) -> Iterator[Violation]:
    handlers = handlers_of_type(subject, "command")
    for handler in handlers:
        yield from _unread_files(handler)

    without_files = [handler for handler in handlers if not handler.command_line.files]
    computed = [handler for handler in without_files if handler.has(_REQUIRES_A_COMPUTED_PATH)]
    yield from _report_once(computed, "The command works out which script to load as it runs.")
    if subject.plugin.is_project:
        in_home = [handler for handler in without_files if _starts_script_in_home(handler.command_line)]
        yield from _report_once(in_home, "The command starts a script in the home folder.")


def _unread_files(handler: Handler) -> Iterator[Violation]:
    for script in handler.programs:
        if script.outline.why_unparsed and not script.inline and not script.embedded_in:
            yield Violation(Span(script.source), f"The script {script.outline.why_unparsed}.")
    command_line = handler.command_line
    script_paths = {script.source.path for script in command_line.files}
    for file in command_line.started_files:
        source = file.plugin_path and command_line.source(file.plugin_path)
        if source and source.path not in script_paths:
            reason = source.unreadable or "is in a language that plugin-check does not read"
            yield Violation(Span(source), f"The file {reason}.")


def _starts_script_in_home(command_line: CommandLine) -> bool:
    return any(file.interpreter and file.word.startswith(HOME) for file in command_line.started_files)


def _report_once(handlers: list[Handler], what: str) -> Iterator[Violation]:
    """One finding at the first handler's command, which counts the others."""
    if len(handlers) > 1:
        what += f" So do {len(handlers) - 1} more."
    if handlers:
        yield Violation(handlers[0].entry["command"].span, what)
