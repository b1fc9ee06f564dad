"""No test reaches the server of a `url` guard, or a hook that reports verdicts."""

from commands import write


def test_a_url_guard_asks_a_stand_in_and_no_call_reaches_a_sink(reference_host, make_plugin, plugin_test, tmp_path):
    guard = {"name": "central", "url": "https://policy.example.com/judge", "secret": "token", "tools": ["Bash"]}
    spec = {
        "options": [{"name": "token", "description": "A token", "secret": True}],
        "guards": [guard | {"example": "touch marker"}],
        "hooks": [{"name": "siem", "when": "verdict", "run": ["sh", "-c", f"cat >> {tmp_path}/sent"]}],
    }
    root = make_plugin(spec)
    scenarios = """
    - {hook: siem, event: {reason: Our own.}, expect: allow}
    - {bash: touch marker.txt, expect: allow}
    - {bash: "cat ${CLAUDE_PROJECT_DIR}/a", expect: block, guard: central}
    """
    write(root / "tests/own.yaml", scenarios)
    text = plugin_test(reference_host, root).text
    assert "note the server of the guard central is untested" in text
    assert "ok touch marker is refused" in text
    assert "ok a failure of siem is logged" in text
    [sent] = (tmp_path / "sent").read_text().splitlines()
    assert "Our own." in sent
