"""How host/project.py reads a project's .claude/, against what the real host loads."""

import json
import shutil

from commands import write_tree
from samples import markdown, matcher_group

from plugsmith.host.links import PartNames
from plugsmith.host.models import HOST_AGENTS
from plugsmith.host.project import PROJECT_FOLDER, SETTINGS_FILES, ProjectSetup
from plugsmith.prove.model import Call


def test_we_find_what_the_host_finds(reference_host):
    host, folder = reference_host, reference_host.project / PROJECT_FOLDER
    logs = '{} >> "$CLAUDE_PROJECT_DIR/log"'.format
    files = {
        name: json.dumps({"hooks": {"PostToolUse": [matcher_group(logs(f"pwd # {name}\npwd"))]}})
        for name in SETTINGS_FILES
    }
    files |= {
        "agents/README.md": "Notes.",
        "agents/team/file.md": markdown(name="named"),
        "agents/nameless.md": markdown(),
    }
    files |= {"skills/plan/SKILL.md": markdown("Skill words."), "commands/plan.md": markdown("Command words.")}
    files |= {"hooks/hooks.json": json.dumps({"hooks": {"SessionStart": [matcher_group(logs("echo never"))]}})}
    write_tree(folder, files | {"../.mcp.json": json.dumps({"bare": {"command": "true"}})})
    run = host.run(script=[Call("Bash", {"command": "mkdir d; cd d"}), Call("Skill", {"skill": "plan"})])
    ours = ProjectSetup(host.project)
    assert set(run.init["agents"]) - {*HOST_AGENTS} == PartNames(ours).agents.keys() - {""} == {"named"}
    assert "Skill words." in run.seen_by_model and "Command words." not in run.seen_by_model
    assert run.init["mcp_servers"] == []
    assert (host.project / "log").read_text().split() == [str(host.project / "d")] * 2 * len(ours.hooks)


def test_what_turns_a_settings_file_off(reference_host):
    def fires(command="touch fired", start="", **others):
        shutil.rmtree(reference_host.project)
        text = start + json.dumps({"hooks": {"SessionStart": [matcher_group(command)]}} | others)
        write_tree(reference_host.project / PROJECT_FOLDER, {SETTINGS_FILES[0]: text})
        reference_host.run()
        return (reference_host.project / "fired").exists()

    assert fires(start="\ufeff")
    assert not fires(permissions={"allow": "Bash"})
    assert not fires(PreToolUse=[matcher_group("true")])
    assert not fires("touch fired ${CLAUDE_PLUGIN_ROOT}")
