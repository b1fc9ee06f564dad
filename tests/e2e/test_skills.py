"""Skill guards and detectors, on both of a skill's paths."""

import json

import pytest
from commands import run as command
from commands import write

from plugsmith.prove.model import Call


def skills(*names):
    return [{"name": name, "description": f"The skill {name}.", "body": f"BODY-OF-{name}"} for name in names]


def uses(log):
    return [(line["skill"], line["via"]) for line in log if line["event"] == "skill"]


def test_a_guard_holds_on_both_paths_under_every_spelling(host, make_plugin):
    guards = [{"name": "freeze", "skill": "deploy"}, {"name": "careful", "skill": "release", "action": "ask"}]
    plugin = make_plugin({"skills": skills("deploy", "release", "deploy-notes"), "guards": guards})
    spellings = ["acme:deploy", "deploy", "/acme:deploy", " /deploy ", "acme:release"]
    prompts = ["Go.", "/acme:deploy", "/deploy now", "/acme:release", "/acme:deploy-notes"]
    run = host.run(prompts, [Call("Skill", {"skill": name}) for name in spellings], plugins=[plugin])
    assert [result.is_error for result in run.results] == [True] * 5
    assert all("blocked by the guard freeze" in result.text for result in run.results[:4])
    assert [hook["exit_code"] for hook in run.hooks("UserPromptExpansion")] == [2, 2, 2, 0]
    assert "needs confirmation" in run.shown
    assert run.seen_by_model.count("BODY-OF-") == run.seen_by_model.count("BODY-OF-deploy-notes") > 0


def test_each_use_is_logged_once_and_reported(host, make_plugin, log_of):
    detectors = [{"name": "usage"}]
    guards = [{"name": "freeze", "skill": "deploy"}]
    plugin = make_plugin({"skills": skills("notes", "deploy", "idle"), "guards": guards, "detectors": detectors})
    beside = make_plugin({"name": "beside", "detectors": detectors})
    write(plugin / "skills/by-hand/SKILL.md", "---\nname: by-hand\ndescription: Added without a sync.\n---\nGo.\n")
    script = [Call("Skill", {"skill": name, "args": "private"}) for name in ("notes", "by-hand", "acme:deploy")]
    host.run(["Go.", "/notes private"], script, plugins=[plugin, beside])
    assert uses(log_of()) == [("acme:notes", "model"), ("acme:by-hand", "model"), ("acme:notes", "slash")]
    assert "private" not in str(log_of())
    report = json.loads(command("log", "--json", cwd=plugin, env={"CLAUDE_CONFIG_DIR": str(host.home / ".claude")}).out)
    assert report["skills"][0] == {"skill": "acme:notes", "slash": 1, "model": 1, "total": 2}
    assert report["unused"] == ["acme:deploy", "acme:idle"]
    assert [(row["guard"], row["block"]) for row in report["verdicts"]] == [("freeze", 1)]


def test_a_broken_runtime_stops_guarded_skills_but_not_watched_ones(host, make_plugin):
    wirings = {"guards": [{"name": "freeze", "skill": "notes"}], "detectors": [{"name": "usage"}]}
    for kind, entries in wirings.items():
        plugin = make_plugin({"skills": skills("notes"), kind: entries})
        (plugin / "hooks/plugsmith/boot.py").write_text("")
        run = host.run(["Go.", "/acme:notes"], [Call("Skill", {"skill": "acme:notes"})], plugins=[plugin])
        assert run.results[0].is_error == (kind == "guards")
        assert json.dumps(run.requests[-1]).count("BODY-OF-notes") == (0 if kind == "guards" else 2)


def test_a_skills_own_commands_are_guarded_where_the_host_tells(host, make_plugin):
    plugin = make_plugin({"guards": [{"name": "no-touch", "command": "touch"}]})
    for name in "touch", "mkdir":
        write(
            plugin / f"skills/{name}/SKILL.md", f"---\ndescription: A.\nallowed-tools: Bash\n---\n!`{name} by-{name}`\n"
        )
    run = host.run(["Go.", "/acme:touch", "/acme:mkdir"], [Call("Bash", {"command": "touch called"})], plugins=[plugin])
    assert "no-touch" in run.results[0].text
    assert (host.project / "by-mkdir").exists()
    assert (host.project / "by-touch").exists() != host.since("2.1.345")


@pytest.mark.parametrize("details", ["1", ""])
def test_the_hosts_own_telemetry_tells_the_two_paths_apart(host, make_plugin, endpoint, details):
    env = {
        "CLAUDE_CODE_ENABLE_TELEMETRY": "1",
        "OTEL_LOGS_EXPORTER": "otlp",
        "OTEL_EXPORTER_OTLP_PROTOCOL": "http/json",
        "OTEL_EXPORTER_OTLP_ENDPOINT": endpoint.url,
        "OTEL_LOG_TOOL_DETAILS": details,
    }
    plugin = make_plugin({"skills": skills("notes")})
    host.run(["Go.", "/acme:notes"], [Call("Skill", {"skill": "acme:notes"})], plugins=[plugin], env=env)
    events = [
        {each["key"]: each["value"].get("stringValue") for each in record["attributes"]}
        for request in endpoint.requests
        for resource in request["body"]["resourceLogs"]
        for scope in resource["scopeLogs"]
        for record in scope["logRecords"]
        if record["body"]["stringValue"] == "claude_code.skill_activated"
    ]
    name = "acme:notes" if details else "custom_skill"
    assert [(event["skill.name"], event["invocation_trigger"]) for event in events] == [
        (name, "claude-proactive"),
        (name, "user-slash"),
    ]
