"""Bundles what a command needs to work on one run: its folder, state, settings and conventions."""

from __future__ import annotations

from dataclasses import dataclass

from .conventions import Conventions
from .settings import Settings
from .state import State
from .trail import Trail


@dataclass(frozen=True)
class Run:
    trail: Trail
    state: State
    settings: Settings
    conventions: Conventions
