"""The only importer of copier. All layers go into one temporary source, which is rendered once, with plain data."""

import contextlib
import json
import os
import tempfile
import traceback
from collections.abc import Callable, Iterator, Sequence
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
    """The files that the layers give, of those templates whose path is `needed`."""
    top = {output_path(name): (name, file) for layer in layers for name, file in layer.files.items()}
    templates = {f"files/{name}": file for path, (name, file) in top.items() if needed(path)}
    if not templates:
        return {}
    from copier import Settings, run_copy  # a third of a second, which many commands never need

    includes = {name: file for layer in layers for name, file in layer.includes.items()}
    with tempfile.TemporaryDirectory() as scratch:
        source, target = Path(scratch, "source"), Path(scratch, "target")
        for name, file in (includes | templates | {"copier.yml": File(json.dumps(_CONFIG).encode())}).items():
            (source / name).parent.mkdir(parents=True, exist_ok=True)
            (source / name).write_bytes(_as_template(file.content) if name.endswith(".jinja") else file.content)
            (source / name).chmod(0o755 if file.executable else 0o644)
        try:
            with _bare_environment():
                run_copy(str(source), target, json.loads(json.dumps(data)), settings=Settings(), quiet=True)
        except Exception as error:
            if layers[-1].origin == BUILT_IN or (isinstance(error, OSError) and error.errno):
                raise
            raise _template_error(error, source, layers[-1].origin) from None
        return read_tree(target)


def _as_template(content: bytes) -> bytes:
    return content.removeprefix(b"\xef\xbb\xbf")  # before `extends`, a BOM would be emitted as text


@contextlib.contextmanager
def _bare_environment() -> Iterator[None]:
    """Copier's filters can read the environment, and a token in it must not end up in a generated file."""
    saved = dict(os.environ)
    for name in saved.keys() - {"PATH", "SYSTEMROOT"}:
        del os.environ[name]
    try:
        yield
    finally:
        os.environ.update(saved)


def _template_error(error: Exception, source: Path, origin: str) -> UserError:
    frames = [frame for frame in traceback.extract_tb(error.__traceback__) if frame.filename.startswith(str(source))]
    where = f"{Path(frames[-1].filename).relative_to(source).as_posix()}:{frames[-1].lineno}" if frames else "files"
    return UserError(
        f"cannot be rendered: {str(error).replace(str(source), '') or type(error).__name__}",
        where=f"{where} in {origin}",
        fix="Mend the template. Text with {{ or {% that is meant literally goes between {% raw %} and {% endraw %}.",
    )
