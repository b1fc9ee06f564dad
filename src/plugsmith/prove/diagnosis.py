"""Finds which difference between an installed plugin and its author's folder causes a failure."""

from collections.abc import Callable
from dataclasses import replace

from plugsmith.prove.install import Difference, Install
from plugsmith.prove.workspace import Target

_MOST_NAMES = 5


def diagnose(target: Target, fails_on: Callable[[Target], bool]) -> str:
    """Return advice that names the difference, or nothing if the test fails without them too."""
    advice = _advice_by_difference(target.install)
    if fails_on(replace(target, waived=frozenset(advice))):
        return ""
    for difference, text in advice.items():
        if not fails_on(replace(target, waived=frozenset([difference]))):
            return text
    differences = " and ".join(difference.value for difference in advice)
    return f"It works in your folder, but not as installed, with {differences}."


def _advice_by_difference(install: Install) -> dict[Difference, str]:
    """Return advice for each difference that this install has."""
    advice = {}
    unshipped = install.unshipped
    if unshipped:
        names = ", ".join(unshipped[:_MOST_NAMES])
        if len(unshipped) > _MOST_NAMES:
            names += ", ..."
        advice[Difference.SHIPPED] = f"It works only with what git does not ship: {names}. Commit what it needs."
    if install.python and install.python.program:
        advice[Difference.PYTHON] = (
            f"It works on your python3, but not on Python 3.{install.python.used} without your packages. "
            "Mend that, or state the oldest version as requires-python in pyproject.toml."
        )
    advice[Difference.SPACE] = "It works only where its path has no space. Quote paths, and do not build URLs by hand."
    advice[Difference.FOLDER] = "It needs its folder's name. Once installed, that is the plugin's version."
    return advice
