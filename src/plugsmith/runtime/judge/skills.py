"""Works out which skill a call uses, and whether a guard's pattern names it.

When a person types a skill, the host reports it as `plugin:folder`. When the model calls the Skill
tool, the host reports whatever the model wrote, which may be the bare folder or the skill's alias.
"""

from __future__ import annotations

from ..disk.globs import matches
from ..disk.paths import exists, names_in, read_start
from ..disk.places import Places


class Skills:
    """The skills of one plugin: those listed at the last sync, and those on disk now."""

    def __init__(self, plugin: str, listed: list[str], places: Places) -> None:
        self.plugin = plugin
        self.listed = listed
        self.places = places

    def normalise(self, written: str) -> str:
        """Return `plugin:folder` for a skill of this plugin, and any other name as it is."""
        name = written.strip().lstrip("/").strip()
        own = name.removeprefix(f"{self.plugin}:")
        if own in self.listed or _has_skill(self.places.plugin, own):
            return f"{self.plugin}:{own}"
        if own and ":" not in own and self.places.plugin:
            for folder in names_in(f"{self.places.plugin}/skills"):
                if self._alias(folder) == own:
                    return f"{self.plugin}:{folder}"
        return name

    def names(self, skill: str) -> list[str]:
        """Return every name by which a guard may call a skill, the full one first."""
        if not skill.startswith(f"{self.plugin}:"):
            return [skill]
        folder = skill.removeprefix(f"{self.plugin}:")
        alias = self._alias(folder) or folder
        return [skill, folder, alias, f"{self.plugin}:{alias}"]

    def may_be_foreign(self, skill: str, pattern: str) -> bool:
        """Whether the model's `deploy` could stand for `other:deploy`, which the pattern names."""
        namespace, _, name = pattern.partition(":")
        if ":" in skill or not name or namespace == self.plugin or not matches(name, skill):
            return False
        if "*" not in name:
            return True
        # `other:*` is not meant for the project's or the person's own skills.
        folders = (f"{self.places.project}/.claude", *self.places.configs)
        return not any(_has_skill(folder, skill) for folder in folders)

    def _alias(self, folder: str) -> str:
        """Read the `name` in a skill's frontmatter."""
        if not self.places.plugin:
            return ""
        sections = read_start(f"{self.places.plugin}/skills/{folder}/SKILL.md").split("---", 2)
        if len(sections) < 2:
            return ""
        for line in sections[1].splitlines():
            if line.startswith("name:"):
                value = line.removeprefix("name:").partition(" #")[0]
                return value.strip().strip("'\"")
        return ""


def _has_skill(root: str, name: str) -> bool:
    if not root or not name or "/" in name or name.startswith("."):
        return False
    return exists(f"{root}/skills/{name}/SKILL.md") or exists(f"{root}/commands/{name}.md")


def fits(pattern: str, names: list[str]) -> bool:
    """Whether a guard's pattern matches one of a skill's names.

    `deploy*` does not match `other:deploy`, but `*deploy` and `other:*` do.
    """
    pattern = pattern.strip().lstrip("/").lower()
    if not pattern.startswith("*"):
        names = [name for name in names if (":" in name) == (":" in pattern)]
    return any(matches(pattern, name.lower()) for name in names)
