"""Guards written in Python."""

import fcntl
from functools import partial

import pytest
from commands import write
from hooked import Hooked, bash, patch_runtime, shorten_python_guards_limit, tool, typed
from loopback import eventually

CANARY = "canary-5f2d9c71"


@pytest.fixture(params=["fork", "new interpreter", "subprocess"])
def guarded(tmp_path, request):
    """Makes a plugin with this guard. The system, and whether a secret is set, decide how its process starts."""
    return partial(plugin_with_guard, tmp_path, start=request.param)


def plugin_with_guard(tmp_path, source, *, start, **keys):
    options = [
        {"name": "token", "description": "A token", "secret": True},
        {"name": "region", "description": "Where", "default": "eu"},
    ]
    plugin = Hooked(
        tmp_path,
        {"guards/own.py": source},
        guards=[{"name": "own", "python": "guards/own.py", "override": False, **keys}],
        options=options,
    )
    if start == "subprocess":  # as on Windows
        patch_runtime(plugin.root, b'hasattr(os, "fork")', b"False")
    if start != "fork":
        plugin.env |= {"CLAUDE_PLUGIN_OPTION_TOKEN": CANARY, "ELSEWHERE": f"Bearer {CANARY}"}
    return plugin


@pytest.mark.parametrize(("action", "verdict"), [("block", "block"), ("ask", "ask"), ("warn", "warn")])
def test_a_string_is_the_reason(guarded, action, verdict):
    source = (
        "def check(event):\n    return next((f'No {c.args[0]}.' for c in event.commands if c.program == 'zap'), None)"
    )
    plugin = guarded(source, action=action, message="Open a ticket.")
    assert plugin.send(bash("echo zap")).verdict == "pass"
    reply = plugin.send(tool("PowerShell", command="zap it"))
    assert reply.verdict == verdict
    assert "the guard own: No it. Open a ticket." in reply.stdout


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("raise KeyError('gone')", "raised KeyError in line 3: 'gone'"),
        ("print('hello')", "printed something, where it should return its reason: hello"),
        ("print()", "printed"),
        ("os.write(1, b'{}')", "printed"),
        ("print('hello', file=sys.stderr)", "printed"),
        ("sys.exit(0)", "exited"),
        ("os._exit(0)", "exited with status 0"),
        ("os._exit(70)", "exited with status 70"),
        ("os.kill(os.getpid(), 9)", "exited with status -9"),
        ("while True: print('again')", "timed out"),
        ("signal.signal(signal.SIGALRM, signal.SIG_IGN); time.sleep(60)", "timed out"),
    ],
)
def test_anything_but_a_clean_answer_blocks_even_for_a_warning(guarded, body, cause):
    assert_fails(guarded, body, cause)


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("raise KeyboardInterrupt", "raised KeyboardInterrupt"),
        ("return True", "returned a bool"),
        ("return False", "returned a bool"),
        ("return 'allow', 'Fine.'", "returned a tuple that is not"),
        ("return 'warn', None", "returned a tuple that is not"),
        ("return ()", "returned a tuple that is not"),
        ("return (", "raised SyntaxError in line 3"),
        ("pass\ndel check", "has no function check"),
    ],
)
def test_a_wrong_result_or_a_broken_file_blocks_even_for_a_warning(tmp_path, body, cause):
    """The guard's process reports these as it reports an exception, however it was started. So one way is enough."""
    assert_fails(partial(plugin_with_guard, tmp_path, start="fork"), body, cause)


def assert_fails(guarded, body, cause):
    plugin = guarded(f"import os, signal, sys, time\ndef check(event):\n    {body}\n", action="warn")
    if cause == "timed out":
        shorten_python_guards_limit(plugin.root)
    reply = plugin.send(bash("ls"))
    assert reply.status == 2
    assert f"the guard own (guards/own.py) {cause}" in reply.stderr
    assert "claude plugin disable acme" in reply.stderr


def test_a_missing_file_blocks_only_the_tools_that_it_guards(guarded):
    plugin = guarded("", tools=["Write"])
    (plugin.root / "guards/own.py").unlink()
    assert "is missing" in plugin.send(tool("Edit", file_path="a", new_string="b")).stderr
    assert plugin.send(bash("ls")).verdict == "pass"


def test_it_gets_options_and_no_secret(guarded):
    source = f"""
import os
def check(event):
    seen = [str(os.environ), str(vars(event))]
    seen += [open(f'/proc/self/{{name}}').read() for name in ('environ', 'cmdline') if os.path.isdir('/proc')]
    return f"{{{CANARY!r} in ''.join(seen)}} {{os.environ['CLAUDE_PLUGIN_OPTION_REGION']}}"
"""
    assert guarded(source).send(bash("ls")).stderr.endswith("own: False eu\n")


def test_it_imports_its_neighbours_but_they_shadow_nothing(guarded):
    source = "\ufeffimport dataclasses, secrets, words\r\n@dataclasses.dataclass\r\nclass A: a: 'int'\r\n"
    plugin = guarded(source + "def check(event): return words.NO + secrets.token_hex(0)\r\n")
    write(plugin.root / "guards/words.py", "NO = 'Not today.'")
    write(plugin.root / "guards/secrets.py", "raise SystemExit")
    assert plugin.send(bash("ls")).stderr.endswith("own: Not today.\n")
    assert not list(plugin.root.rglob("__pycache__"))


def test_a_guard_of_the_skill_tool_sees_both_paths(guarded):
    plugin = guarded("def check(event): return event.skill", tools=["Skill"])
    for payload in typed("acme:deploy"), tool("Skill", skill="acme:deploy"):
        assert plugin.send(payload).stderr.endswith("own: acme:deploy\n")


@pytest.mark.parametrize(
    ("limit", "verdicts"), [("block", "block ask warn"), ("ask", "ask ask warn"), ("warn", "warn warn warn")]
)
def test_it_chooses_an_action_for_each_call_up_to_its_own(guarded, limit, verdicts):
    plugin = guarded("def check(event): return event.commands[0].program, 'Because.'", action=limit)
    replies = [plugin.send(bash(choice)) for choice in ("block", "ask", "warn")]
    assert [reply.verdict for reply in replies] == verdicts.split()
    assert all("the guard own: Because." in reply.stdout for reply in replies)


@pytest.mark.parametrize(
    ("call", "seen"),
    [
        (bash("zap"), "{} None"),
        (bash("A=1 B='x y' zap"), "{'A': '1', 'B': 'x y'} None"),
        (bash("export A=1; cd /tmp; pushd /usr; sudo env B=$C zap"), "{'A': '1', 'B': '⟦C⟧'} None"),
        (bash("A=1 ls; zap"), "{} None"),
        (bash("HOME=/srv sh -c 'zap <<< hello' name one"), "{'HOME': '/srv'} 'hello\\n'"),
        (bash("echo drop | zap"), "{} 'drop\\n'"),
        (bash("zap <<EOF\ndrop\nEOF"), "{} 'drop\\n'"),
        (tool("PowerShell", command="$env:STAGE = 'prod'; zap"), "{'STAGE': 'prod'} None"),
    ],
)
def test_it_sees_assignments_and_standard_input(guarded, call, seen):
    source = (
        "def check(event): return next(f'{c.assignments} {c.stdin!r}' for c in event.commands if c.program == 'zap')"
    )
    assert guarded(source).send(call).stderr.endswith(f"own: {seen}\n")


def test_it_runs_in_the_project_and_a_warning_is_no_output(guarded):
    source = "import os, warnings\nDIGIT = '\\d'\ndef check(event):\n    warnings.warn('old')\n    return os.getcwd()"
    plugin = guarded(source)
    assert plugin.send(bash("ls")).stderr.endswith(f"own: {plugin.project}\n")


def test_what_it_changes_reaches_no_other_guard(tmp_path):
    meddler = "import os\ndef check(event):\n    event.input.clear(); event.commands.clear(); os.environ['A'] = 'b'"
    witness = "import os\ndef check(event): return f\"{event.input} {len(event.commands)} {os.getenv('A')}\""
    guards = [{"name": name, "python": f"{name}.py", "override": False} for name in ("meddler", "witness")]
    plugin = Hooked(tmp_path, {"meddler.py": meddler, "witness.py": witness}, guards=guards)
    assert plugin.send(bash("ls")).stderr.endswith("witness: {'command': 'ls'} 1 None\n")


def test_a_program_that_it_leaves_running_does_not_hold_the_call(guarded):
    plugin = guarded("import subprocess\ndef check(event): subprocess.Popen(['sleep', '20'])")
    assert plugin.send(bash("ls")).verdict == "pass"


def test_when_it_times_out_its_programs_end_too(guarded):
    source = """
import fcntl, subprocess
def check(event):
    with open('lock', 'w') as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        subprocess.run(['sleep', '90'], stdin=lock)
"""
    plugin = guarded(source)
    shorten_python_guards_limit(plugin.root)
    assert "timed out after 1 s" in plugin.send(bash("ls")).stderr
    eventually(lambda: is_unlocked(plugin.project / "lock"))  # `sleep` holds the lock as long as it lives


def is_unlocked(path):
    with path.open("a") as file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return False
    return True


def test_it_gets_a_large_call_whole(guarded):
    plugin = guarded("def check(event): return f'{len(event.content)} {event.content[-1]}'", tools=["Write"])
    assert plugin.send(tool("Write", file_path="a", content="한" * 500_000)).stderr.endswith("own: 500000 한\n")


@pytest.mark.parametrize("statement", ["return text", "raise ValueError(text)", "print(text)"])
def test_a_guard_that_quotes_a_secret_of_the_project_has_it_masked(tmp_path, statement):
    code = f"def check(event):\n    text = open('.env').read()\n    {statement}\n"
    plugin = Hooked(tmp_path, {"own.py": code}, guards=["secret-files", {"name": "own", "python": "own.py"}])
    (plugin.project / ".env").write_text("API_KEY=canary-5f2d9c71\n")
    reply = plugin.send(bash("ls"))
    assert reply.verdict == "block" and "API_KEY=[masked-secret]" in reply.stderr
    assert "canary" not in reply.stdout + reply.stderr


def test_its_annotations_are_evaluated_as_in_any_script(guarded):
    source = "def check(event: int): return repr(check.__annotations__)"
    assert guarded(source).send(bash("ls")).stderr.endswith("own: {'event': <class 'int'>}\n")
