"""Skill names. The typed path reports `plugin:folder`; the Skill tool reports whatever the model wrote."""

from __future__ import annotations

from ..disk.globs import matches
from ..disk.paths import exists, names_in, start_of
from ..disk.places import Places


class Skills:
    """The skills of one plugin. The disk is asked too, because people add skills without a sync."""

    def __init__(self, plugin: str, listed: list[str], places: Places) -> None:
        self.plugin = plugin
        self.listed = listed
        self.places = places

    def normalise(self, written: str) -> str:
        """`plugin:folder` for any spelling of one of this plugin's skills, and any other name as it is."""
        name = written.strip().lstrip("/").strip()
        own = name.removeprefix(f"{self.plugin}:")
        if own in self.listed or self._is_in(self.places.plugin, own):
            return f"{self.plugin}:{own}"
        if ":" not in own and self.places.plugin:
            for folder in names_in(f"{self.places.plugin}/skills"):
                if own and self._alias(folder) == own:
                    return f"{self.plugin}:{folder}"
        return name

    def names(self, skill: str) -> list[str]:
        """What a guard may call a skill. A bare name means this plugin's skill, or one with no namespace."""
        if not skill.startswith(f"{self.plugin}:"):
            return [skill]
        folder = skill.removeprefix(f"{self.plugin}:")
        alias = self._alias(folder) or folder
        return [skill, folder, alias, f"{self.plugin}:{alias}"]

    def may_be_foreign(self, skill: str, pattern: str) -> bool:
        """Whether a bare name from the model could stand for the skill of another plugin that `pattern` names."""
        namespace, _, name = pattern.partition(":")
        if ":" in skill or not name or namespace == self.plugin or not matches(name, skill):
            return False
        folders = (f"{self.places.project}/.claude", *self.places.configs)
        return "*" not in name or not any(self._is_in(folder, skill) for folder in folders)

    def _is_in(self, root: str, name: str) -> bool:
        plain = root and name and "/" not in name and not name.startswith(".")
        return bool(plain) and (exists(f"{root}/skills/{name}/SKILL.md") or exists(f"{root}/commands/{name}.md"))

    def _alias(self, folder: str) -> str:
        """The `name` in a skill's frontmatter."""
        text = start_of(f"{self.places.plugin}/skills/{folder}/SKILL.md") if self.places.plugin else ""
        for line in "".join(text.split("---", 2)[1:2]).splitlines():
            if line.startswith("name:"):
                return line[5:].partition(" #")[0].strip().strip("'\"")
        return ""


def fits(pattern: str, names: list[str]) -> bool:
    """A pattern without a namespace takes in another plugin's skill only if it starts with `*`."""
    pattern = pattern.strip().lstrip("/").lower()
    alike = [name for name in names if pattern.startswith("*") or (":" in name) == (":" in pattern)]
    return any(matches(pattern, name.lower()) for name in alike)
