import pytest
from commands import run

from plugsmith.host.plugin import read_plugin
from plugsmith.prove.leaks import Canaries
from plugsmith.prove.workspace import Target


@pytest.fixture
def target_of():
    """`target_of(host, root)` is what plugin-test would work on: the plugin at `root` and the host's build."""
    return lambda host, root: Target(read_plugin(root), host.program, host.release, Canaries(()))


@pytest.fixture
def plugin_test():
    """`plugin_test(host, root, *args)` runs plugin-test on the host's build. It must end with `status`."""
    return lambda host, root, *args, status=0: run("test", "--claude", host.program, *args, cwd=root, status=status)
