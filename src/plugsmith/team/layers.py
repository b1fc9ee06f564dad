"""The sources of templates: ours, a recipe's and a team's, each laid over the one before."""

import functools
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from pathlib import Path

from plugsmith.errors import UserError, suggest
from plugsmith.spec import yamlfile
from plugsmith.spec.base import build
from plugsmith.spec.policy import Recipe
from plugsmith.sync.files import File

BUILT_IN = "plugsmith"

_PACKAGE = Path(__file__).parents[1]
# A wheel holds the templates inside the package; a checkout holds them at its top.
TEMPLATES = _PACKAGE / "templates" if (_PACKAGE / "templates").is_dir() else _PACKAGE.parents[1] / "templates"


@dataclass(frozen=True)
class Layer:
    origin: str  # for messages
    files: dict[str, File]
    manage: list[str] = field(default_factory=list)
    includes: dict[str, File] = field(default_factory=dict)  # not emitted, but there for other templates to use

    @property
    def paths(self) -> set[str]:
        return {output_path(name) for name in self.files}

    def manages(self, path: str) -> bool:
        forms = (form for glob in self.manage for form in (glob, f"{glob}/*", glob.replace("**/", "")))
        return any(fnmatchcase(path, form) for form in forms)


def output_path(template: str) -> str:
    return template.removesuffix(".jinja")


def read_tree(folder: Path, prefix: str = "") -> dict[str, File]:
    return {
        prefix + path.relative_to(folder).as_posix(): File(path.read_bytes(), bool(path.stat().st_mode & 0o100))
        for path in sorted(folder.rglob("*"))
        if path.is_file() and "__pycache__" not in path.parts  # pip compiles bundled scripts
    }


def built_in(kind: str) -> Layer:
    """Our templates. Under `plugsmith/` they stay within reach of a template that replaces and extends them."""
    files = read_tree(TEMPLATES / kind)
    originals = {f"plugsmith/{name}": file for name, file in files.items()}
    includes = originals | read_tree(TEMPLATES / "seeds", "plugsmith/seeds/") | read_tree(TEMPLATES / "seeds", "seeds/")
    return Layer(BUILT_IN, files, includes=includes)


def _recipe_folder(name: str) -> Path:
    folders = {path.parent.name: path.parent for path in sorted(TEMPLATES.glob("recipes/*/recipe.yaml"))}
    if name.lower() not in folders:
        raise UserError(f"there is no recipe {name}.", where="--recipe", fix=suggest(name, folders))
    return folders[name.lower()]


@functools.cache
def read_recipe(name: str) -> tuple[Recipe, Layer]:
    folder = _recipe_folder(name)
    recipe = build(Recipe, yamlfile.read(folder / "recipe.yaml"))
    bodies = read_tree(folder / "bodies", "bodies/")
    return recipe, Layer(f"the recipe {folder.name}", read_tree(folder / "files"), recipe.manage, bodies)
