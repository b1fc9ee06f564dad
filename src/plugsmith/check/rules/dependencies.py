"""Scripts that break once they run."""

import ast
import os
import re
import warnings
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path

from plugsmith.check.rule import Hit, quote, rule
from plugsmith.check.script import Script
from plugsmith.check.subject import TEACHES_HOOKS, Subject
from plugsmith.host.source import BOM, Spot

_IMPORT = r"""(?:^[ \t]{0,40}(?:from|import) |(?:import_module|__import__)\(["'])([\w-]+)(?:\.| import )(\w+)"""
_ABOVE_THE_ROOT = r"sys\.path.{0,80}(?:parents\[[2-9]|(?:\.parent){3}|dirname\(.{0,20}(?i:plugin_root))"
_SOURCED = (
    r"^(?:\.|source) \"?(?:(?P<root>\$\{?CLAUDE_PLUGIN_ROOT\}?)|(?P<beside>\$\(dirname [^()]{1,40}\)|\$\{0%/\*\})|\.)"
    r"\"?/(?P<path>[\w./-]{1,200})\"?[ \t\r]*$"
)
_REQUIRED = r"""^(?:(?:const|let|var) [^=\n]{1,200}= )?(?:require\(|import [^"'\n]{0,200})["'](\.[\w./-]{1,200})["']"""
_JS_ENDINGS = ("", ".js", ".cjs", ".mjs", ".json", ".ts", ".node")
_IN_PROMPT = r"\$\{CLAUDE_(PLUGIN_ROOT|SKILL_DIR)\}\"?/([\w./-]{1,200}\.(?:sh|py|[cm]?js))\b"


@rule(
    "dependency-missing",
    "warning",
    effect="The script or the skill fails when it gets there.",
    fix="Correct the path, or add the file. Name it from the script's own folder or from the plugin's root.",
)
def dependency_missing(subject: Subject) -> Iterator[Hit]:
    """A script or a skill needs a file that is not where it looks."""
    root = subject.plugin.root
    for script in (script for launch in subject.launches for script in launch.files):
        folder = script.source.path.parent
        yield from _sourced(subject, script) if script.language == "sh" else ()
        for found in script.matches(_REQUIRED) if script.source.path.suffix.endswith("js") else ():
            if not any(os.path.exists(f"{folder}/{found[1]}{ending}") for ending in _JS_ENDINGS):
                yield Hit(script.spot(*found.span(1)), f"There is no {quote(found[1])} beside the script.")
    for _, body in subject.prompts:
        for found in body.matches(_IN_PROMPT):
            folder = root if found[1] == "PLUGIN_ROOT" else body.source.path.parent
            if not os.path.exists(f"{folder}/{found[2]}") and not body.has(TEACHES_HOOKS):
                yield Hit(body.spot(*found.span()), f"There is no {quote(found[2])} there.")


def _sourced(subject: Subject, script: Script) -> Iterator[Hit]:
    plugin = subject.plugin
    for found in script.matches(_SOURCED):
        spot, name = script.spot(*found.span("path")), quote(found["path"])
        path = plugin.locate(f"{plugin.root if found['root'] else script.source.path.parent}/{found['path']}")
        exists = path is not None and os.path.exists(path)
        if not found["root"] and not found["beside"]:
            if exists and not script.has(r"\bcd "):
                yield Hit(spot, f"{name} is looked for in the user's project.")
        elif not exists:
            yield Hit(spot, f"The plugin has no {name} there.")
        elif path and "\r\n" in plugin.read(path).text:
            yield Hit(spot, f"{name} has CRLF line ends.", "Save it with LF line ends.")


@rule(
    "script-broken",
    "warning",
    effect="The hook does nothing, and a guard without `onFailure` passes every call.",
    fix="Correct or restore the script.",
)
def script_broken(subject: Subject) -> Iterator[Hit]:
    """A hook's script is empty, or is Python that does not compile."""
    for script in (each.launch.files[0] for each in subject.handlers if each.launch.files):
        source = script.source
        if not script.code.strip():
            yield Hit(Spot(source), "The script is empty.")
        elif script.language == "python" and (line := _syntax_error(source.text)):
            start = sum(len(row) + 1 for row in source.text.split("\n")[: line - 1])
            yield Hit(Spot(source, min(start, len(source.text)), len(source.text)), "Python cannot compile this.")


@lru_cache(maxsize=64)
def _syntax_error(text: str) -> int | None:
    """The line of the first one."""
    try:
        with warnings.catch_warnings(action="ignore"):
            ast.parse(text.removeprefix(BOM))
    except SyntaxError as error:
        return None if "f-string" in error.msg else error.lineno  # a newer Python takes more of them
    except (ValueError, RecursionError, MemoryError):
        pass
    return None


@rule(
    "state-in-plugin-root",
    "warning",
    effect="That folder may be read-only, and the next version of the plugin gets another.",
    fix="Write to ${CLAUDE_PLUGIN_DATA}.",
)
def state_in_plugin_root(subject: Subject) -> Iterator[Hit]:
    """A hook writes into the plugin's own folder."""
    for script in subject.hook_scripts:
        for found in script.matches(r"> ?\"?\$\{?CLAUDE_PLUGIN_ROOT\b"):
            yield Hit(script.spot(*found.span()), "The hook writes below the plugin's root.")


@rule(
    "import-by-folder-name",
    "warning",
    effect="An installed plugin's folder is named after its version, so the import fails there.",
    fix="Import from beside the script, or put the plugin's root itself on the path.",
)
def import_by_folder_name(subject: Subject) -> Iterator[Hit]:
    """A script reaches its own files through the name of the plugin's folder."""
    plugin = subject.plugin
    names = {each for name in (plugin.name, plugin.root.name) for each in (name, name.replace("-", "_"))}
    for launch in subject.launches:
        for script in launch.files:
            folders = (script.source.path.parent, plugin.root, plugin.root / "src", plugin.root / "lib")
            for found in script.matches(_IMPORT) if script.language == "python" else ():
                in_root = any(os.path.exists(plugin.root / f"{found[2]}{end}") for end in ("", ".py"))
                exists = any(os.path.exists(Path(folder, found[1] + end)) for folder in folders for end in ("", ".py"))
                if in_root and not exists and (found[1] in names or script.has(_ABOVE_THE_ROOT)):
                    yield Hit(
                        script.spot(*found.span()), f"The import takes the plugin's folder for {quote(found[1])}."
                    )
            for found in script.matches(rf"\.\./(?:{'|'.join(map(re.escape, names))})/"):
                yield Hit(script.spot(*found.span()), "The path leads through the name of the plugin's folder.")
