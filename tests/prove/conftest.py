import pytest
from commands import run

from plugsmith.host.plugin import read_plugin
from plugsmith.prove.leaks import Canaries
from plugsmith.prove.workspace import Target


@pytest.fixture
def target_of():
    return lambda host, root: Target(read_plugin(root), host.program, host.release, Canaries(()))


@pytest.fixture
def plugin_test():
    return lambda host, root, *args, status=0: run("test", "--claude", host.program, *args, cwd=root, status=status)
