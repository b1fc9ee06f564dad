"""Finds which difference between an installed plugin and its author's folder a failure comes from."""

from collections.abc import Callable

from plugsmith.prove.install import Condition, Install
from plugsmith.prove.workspace import Target

_MOST_NAMES = 5


def blame(target: Target, still_fails: Callable[[Target], bool]) -> str:
    """Advice that names the difference. Empty if it fails in the author's conditions too."""
    advice = _advice(target.install)
    if still_fails(target.without(frozenset(advice))):
        return ""
    for condition, text in advice.items():
        if not still_fails(target.without(frozenset([condition]))):
            return text
    return f"It works in your folder, but not as installed, with {' and '.join(each.value for each in advice)}."


def _advice(install: Install) -> dict[Condition, str]:
    advice = {}
    if names := install.unshipped:
        listed = ", ".join(names[:_MOST_NAMES]) + (", ..." if len(names) > _MOST_NAMES else "")
        advice[Condition.SHIPPED] = f"It works only with what git does not ship: {listed}. Commit what it needs."
    if install.python and install.python.program:
        advice[Condition.PYTHON] = (
            f"It works on your python3, but not on Python 3.{install.python.used} without your packages. "
            "Mend that, or state the oldest version as requires-python in pyproject.toml."
        )
    advice[Condition.SPACE] = "It works only where its path has no space. Quote paths, and do not build URLs by hand."
    advice[Condition.FOLDER] = "It needs its folder's name. Once installed, that is the plugin's version."
    return advice
