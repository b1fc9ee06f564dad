"""Fixtures that run real builds of Claude Code, Codex and Copilot CLI, installed from npm. Never one from PATH."""

import os
import sys
from pathlib import Path

import pytest

from plugsmith.prove import builds
from plugsmith.prove.other_agents.codex import Codex
from plugsmith.prove.other_agents.copilot import Copilot
from plugsmith.prove.runner import Host

REFERENCE = "2.1.358"
SUPPORTED = (REFERENCE, "2.1.295", "2.1.150")
PATH = os.pathsep.join([str(Path(sys.executable).resolve().parent), "/usr/bin", "/bin"])


class Build(Host):
    """A host in a test's own folder, which knows its release."""

    def __init__(self, release, root, **keywords):
        super().__init__(builds.install(release), root, **{"path": PATH} | keywords)
        self.release = release

    def since(self, release):
        """Whether this build is that release or a later one."""
        return [*map(int, self.release.split("."))] >= [*map(int, release.split("."))]


def pytest_addoption(parser):
    parser.addoption(
        "--host",
        action="append",
        metavar="VERSION",
        help="run the host tests on this Claude Code build (or `latest`) instead of the supported ones; repeatable",
    )


def pytest_configure(config):
    config.releases = [builds.resolve(version) for version in config.getoption("--host", None) or SUPPORTED]


def pytest_generate_tests(metafunc):
    if "release" in metafunc.fixturenames:
        metafunc.parametrize("release", metafunc.config.releases)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if {"release", "reference_host", "codex", "copilot"} & set(getattr(item, "fixturenames", ())):
            item.add_marker("host")


@pytest.fixture
def host(release, tmp_path):
    """Each supported build in turn."""
    return Build(release, tmp_path / "host")


@pytest.fixture
def reference_host(request, tmp_path):
    """The reference build alone, or the first one that --host names."""
    return Build(request.config.releases[0], tmp_path / "host")


@pytest.fixture
def codex(tmp_path):
    return Codex(builds.install(builds.CODEX.reference, builds.CODEX), tmp_path / "codex", path=PATH)


@pytest.fixture
def copilot(tmp_path):
    return Copilot(builds.install(builds.COPILOT.reference, builds.COPILOT), tmp_path / "copilot", path=PATH)
