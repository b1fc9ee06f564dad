"""Renders templates with copier, which no other module imports.

A "layer" is one set of templates: ours, a recipe's or a team's. The layers are copied into one
temporary folder, where a later one replaces the files of an earlier, and that is rendered once.
"""

import codecs
import contextlib
import json
import os
import tempfile
import traceback
from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from plugsmith.errors import UserError
from plugsmith.sync.files import File
from plugsmith.team.layers import BUILT_IN, Layer, output_path, read_tree

# The configuration is ours alone, so no template can bring tasks, extensions or questions.
_CONFIG = {
    "_subdirectory": "files",
    "_exclude": [".DS_Store"],
    "_envops": {
        "keep_trailing_newline": True,
        "trim_blocks": True,
        "lstrip_blocks": True,
        "undefined": "jinja2.StrictUndefined",
    },
}


def render(
    layers: Sequence[Layer], data: dict[str, Any], needed: Callable[[str], bool] = lambda _: True
) -> dict[str, File]:
    """Render the templates whose output path is `needed`, and return the files by those paths."""
    templates = _topmost_templates(layers, needed)
    if not templates:
        return {}
    # This import takes a third of a second, which many commands can save.
    from copier import Settings, run_copy

    plain_data = json.loads(json.dumps(data))  # Templates must not reach our objects.
    with tempfile.TemporaryDirectory() as scratch:
        source, target = Path(scratch, "source"), Path(scratch, "target")
        for layer in layers:
            _write_files(source, layer.includes)
        _write_files(source / "files", templates)
        (source / "copier.yml").write_text(json.dumps(_CONFIG))
        try:
            with _empty_environment():
                run_copy(str(source), target, plain_data, settings=Settings(), quiet=True)
        except Exception as error:
            is_disk_error = isinstance(error, OSError) and error.errno
            if layers[-1].origin == BUILT_IN or is_disk_error:
                raise
            raise _template_error(error, source, layers[-1].origin) from None
        return read_tree(target)


def _topmost_templates(layers: Sequence[Layer], needed: Callable[[str], bool]) -> dict[str, File]:
    """`README.md` and `README.md.jinja` give the same file, so only the later one is kept."""
    by_output = {}
    for layer in layers:
        for name, file in layer.files.items():
            by_output[output_path(name)] = (name, file)
    return {name: file for path, (name, file) in by_output.items() if needed(path)}


def _write_files(folder: Path, files: Mapping[str, File]) -> None:
    for name, file in files.items():
        content = file.content
        if name.endswith(".jinja"):  # Jinja would emit a BOM before `extends` as text.
            content = content.removeprefix(codecs.BOM_UTF8)
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
        path.chmod(0o755 if file.executable else 0o644)


@contextlib.contextmanager
def _empty_environment() -> Iterator[None]:
    """Hide the environment from copier's filters, so that no token ends up in a generated file."""
    saved = dict(os.environ)
    for name in saved.keys() - {"PATH", "SYSTEMROOT"}:
        del os.environ[name]
    try:
        yield
    finally:
        os.environ.update(saved)


def _template_error(error: Exception, source: Path, origin: str) -> UserError:
    where = "files"
    for frame in traceback.extract_tb(error.__traceback__):
        if frame.filename.startswith(str(source)):
            where = f"{Path(frame.filename).relative_to(source).as_posix()}:{frame.lineno}"
    reason = str(error).replace(str(source), "") or type(error).__name__
    return UserError(
        f"cannot be rendered: {reason}",
        where=f"{where} in {origin}",
        fix="Mend the template. Text with {{ or {% that is meant literally goes between {% raw %} and {% endraw %}.",
    )
