"""The rules of plugin-check on scripts that no interpreter takes."""

import json
import os
import re
import sys
from collections.abc import Iterator
from itertools import islice

from plugsmith.check.command_line import HOME
from plugsmith.check.flow import always_runs, handles_error
from plugsmith.check.handler import Handler
from plugsmith.check.rule import Severity, Violation, quote, rule
from plugsmith.check.script import ScriptCode, language_run_by
from plugsmith.check.subject import Subject
from plugsmith.host.source import Span

TOPIC = "Scripts that no interpreter takes"

_COMMONJS = r"(?<![\w$.])(require(?=\()|__dirname|__filename|module\.exports)\b"
_MODULE_SYNTAX = r"(?m)^(import(?= [\w{*\"'])|export(?= ))|\b(import\.meta)\b"
_TOP_LEVEL_AWAIT = r"(?m)^(?:(?:const|let|var) [^=\n]{1,200}= )?await "
_DEFINES_COMMONJS = r"createRequire|\b(?:require|__dirname|__filename) ?=|(?:typeof|function) (?:require|module|__dir)"
_RELATIVE_IMPORT = r"""^import [^"';]{0,400}["'](\.[\w./-]{1,200})["']"""


@rule(
    "script-broken",
    "error",
    title="A hook's script is empty or has a syntax error, or its command has.",
    effect="The hook does nothing, and a guard without `onFailure` passes every call.",
    fix="Correct or restore the script.",
)
def script_broken(subject: Subject) -> Iterator[Violation]:
    for handler in (each for each in subject.handlers if each.command):
        launch = handler.command_line
        for start in (each for each in launch.started_files if each.plugin_path and language_run_by(each.interpreter)):
            source = launch.source(start.plugin_path or "")
            # bash takes a NUL byte below the first line, and PowerShell reads UTF-16.
            if source and "\0" in source.text.partition("\n")[0] and source.path.suffix != ".ps1":
                yield Violation(Span(source), "The script is not text, or is saved as UTF-16.", "Save it as UTF-8.")
        for script in handler.scripts:
            is_shell_text = not script.inline or launch.args is None
            if is_shell_text and not script.embedded_in:
                yield from _faults(script, is_started=script in handler.programs)


def _faults(script: ScriptCode, *, is_started: bool) -> Iterator[Violation]:
    flaw = script.outline.syntax_error
    if not script.code.strip():
        if is_started and not script.inline:
            yield Violation(Span(script.source), "The script is empty.", severity="warning")
    elif script.language == "python" and (span := script.source.find("\0")):
        yield Violation(span, "Python does not run a file with a NUL byte.")
    elif flaw and "\r\n" not in script.text[: 200 if script.shell else 0]:  # CRLF has a rule of its own
        # A shell runs the lines above a mistake, and a newer Python than ours may know the syntax.
        may_end_before = any(
            script.outline.block_at(each.start).kind == "script" for each in script.exits if each.start < flaw.offset
        )
        may_be_newer = script.language == "python" and sys.version_info < (3, 14) and _looks_new(script, flaw.offset)
        level: Severity = "error" if is_started and not may_end_before and not may_be_newer else "warning"
        yield Violation(script.span(flaw.offset, flaw.offset + 1), flaw.what, severity=level)


def _looks_new(script: ScriptCode, offset: int) -> bool:
    line = script.text[offset : offset + 400].partition("\n")[0]
    return re.search(r"""\b[ft]r?["']|^\s*(?:type \w|(?:def|class) \w+\[|except \w+,)""", line) is not None


@rule(
    "module-kind-wrong",
    "error",
    title="A Node script mixes up CommonJS and ES modules.",
    effect="Node stops with an error, and a guard without `onFailure` passes every call.",
    fix="Name a script with `require` .cjs, and one with `import` .mjs. An `import` needs the file's whole name.",
)
def module_kind_wrong(subject: Subject) -> Iterator[Violation]:
    for handler in subject.handlers:
        if handler.has(r"\b(?:bun|deno|tsx)\b"):
            continue  # these take both forms
        for script in (each for each in handler.scripts if each.language == "js" and not each.embedded_in):
            yield from islice(_mixed_forms(subject, handler, script), 1)


def _mixed_forms(subject: Subject, handler: Handler, script: ScriptCode) -> Iterator[Violation]:
    kind, why = _module_kind(subject, script)
    if not kind or not script.javascript:
        return
    is_module = kind == "module"
    if not is_module or not script.has(_DEFINES_COMMONJS):
        for found in re.finditer(_COMMONJS if is_module else _MODULE_SYNTAX, script.javascript.bare):
            is_certain = script in handler.programs and (not is_module or _is_sure_to_run(script, found.start()))
            if not handles_error(script, found.start()):
                what = f"{why}, so it cannot use `{found[0]}`."
                yield Violation(script.span(*found.span()), what, severity="error" if is_certain else "warning")
    for found in islice(re.finditer(_TOP_LEVEL_AWAIT, script.javascript.bare), 1) if not is_module else ():
        if script.outline.function_at(found.start()).kind == "script":
            yield Violation(script.span(*found.span()), f"{why}, so it cannot use `await` outside a function.")
    for found in script.matches(_RELATIVE_IMPORT) if is_module else ():
        path = f"{script.source.path.parent}/{found[1]}"
        if not os.path.isfile(path) and any(map(os.path.isfile, (f"{path}.js", f"{path}.mjs", f"{path}/index.js"))):
            yield Violation(script.span(*found.span(1)), f"{why}, so {quote(found[1])} needs its ending.")


def _is_sure_to_run(script: ScriptCode, offset: int) -> bool:
    function = script.outline.function_at(offset)
    calls = script.outline.calls_of(function) if script.outline.block_at(offset) is function else []
    is_first = not any(function.contains(at) and at < offset for at in script.outline.jumps)
    return always_runs(script, offset) or (is_first and any(always_runs(script, call.start) for call in calls[:20]))


def _module_kind(subject: Subject, script: ScriptCode) -> tuple[str, str]:
    """`module` or `commonjs`, and why. It is empty where Node goes by the script's own syntax."""
    path, root = script.source.path, subject.plugin.root
    if path.suffix != ".js":
        return {".mjs": "module", ".cjs": "commonjs"}.get(path.suffix, ""), f"This is a {path.suffix} file"
    for folder in (each for each in path.parents if each.is_relative_to(root)):
        if content := subject.read_bytes(str(folder / "package.json")):
            try:
                kind = json.loads(content)["type"]
            except (ValueError, LookupError, TypeError, RecursionError):
                break
            return kind if kind in ("module", "commonjs") else "", f'The nearest package.json has "type": "{kind}"'
    return "", ""


@rule(
    "script-not-read",
    "note",
    title="A hook's script could not be read as a program.",
    effect="The rules on what a script does were not applied to it, so having no finding says little.",
    fix="Try the hook with plugin-test, which runs it.",
)
def script_not_read(subject: Subject) -> Iterator[Violation]:
    computed, elsewhere = [], []
    for handler in (each for each in subject.handlers if each.command):
        for script in handler.programs:
            if script.outline.why_unparsed and not script.inline and not script.embedded_in:
                yield Violation(Span(script.source), f"The script {script.outline.why_unparsed}.")
        read = {script.source.path for script in handler.command_line.files}
        for start in (each for each in handler.command_line.started_files if each.plugin_path):
            source = handler.command_line.source(start.plugin_path or "")
            if source and source.path not in read:
                yield Violation(Span(source), f"The file {source.unreadable or 'is in no language that we read'}.")
        if handler.has(r"\bnode (?:-e|--eval) (?s:.{0,4000})require\([^'\"]") and not read:
            computed.append(handler.entry["command"].span)
        in_home = any(start.interpreter and start.word.startswith(HOME) for start in handler.command_line.started_files)
        if in_home and subject.plugin.is_project and not read:
            elsewhere.append(handler.entry["command"].span)
    yield from _first_of(computed, "The command works out which script to load as it runs.")
    yield from _first_of(elsewhere, "The command starts a script in the home folder.")


def _first_of(spans: list[Span], what: str) -> Iterator[Violation]:
    if spans:
        yield Violation(spans[0], f"{what} So do {len(spans) - 1} more." if spans[1:] else what)
