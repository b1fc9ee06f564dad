import json
import shutil
import subprocess
import sysconfig

import pytest
from commands import run, tree
from samples import HOOKS, MANIFEST, REFUSE, ROOT, agent, catalog, events, hook, hooks, manifest, sh, skill

from plugsmith.check.rules import RULES
from plugsmith.check.run import check_all
from plugsmith.check.targets import targets_for

STOP = '{"hooks": {"Stop": [{"hooks": [{"type": "command", %s"command": "true"}]}]}}'
SKILL = "---\r\nname: s  # 한글\r\n%s: true\r\n---\r\nBody\xa0\r\n"
EMPTY_GROUP = '"Stop": [{"hooks": []}]'

# A rule, the file to mend, the other files, and the file's text before and after.
REPAIRS = [
    ("invalid-json", MANIFEST, {}, '{"name": "p", "keywords": ["a,]",],}', '{"name": "p", "keywords": ["a,]"]}'),
    ("hooks-file-bom", HOOKS, {}, '\ufeff{"hooks":   {}}\r\n', '{"hooks":   {}}\r\n'),
    ("manifest-bom", MANIFEST, {}, '\ufeff{"name": "p"}', '{"name": "p"}'),
    ("hooks-wrapper", HOOKS, {}, f"{{{EMPTY_GROUP}}}", f'{{"hooks": {{{EMPTY_GROUP}}}}}'),
    ("hooks-wrapper", HOOKS, {}, '{\r\n\t"Stop": []\r\n}\r\n', '{\r\n\t"hooks": {\r\n\t\t"Stop": []\r\n\t}\r\n}\r\n'),
    ("lsp-invalid", ".lsp.json", {}, '{"a": 1,}', '{"a": 1}'),
    ("mcp-invalid", ".mcp.json", {}, "\ufeff{}", "{}"),
    ("manifest-metadata", MANIFEST, {}, '{"name":"p","author":"김 Ann"}', '{"name":"p","author":{"name": "김 Ann"}}'),
    ("manifest-metadata", MANIFEST, {}, '{"name":"p","repository":{"url":"u"}}', '{"name":"p","repository":"u"}'),
    ("manifest-metadata", MANIFEST, {}, r'{"name":"p","author":"\ud800"}', r'{"name":"p","author":{"name": "\ud800"}}'),
    ("hooks-file-named-twice", MANIFEST, hook(), '{"name": "p",\n "hooks": "./hooks/hooks.json"}', '{"name": "p"}'),
    ("event-misspelt", HOOKS, {}, '{"hooks": {"stop": []}}', '{"hooks": {"Stop": []}}'),
    ("on-failure-no-effect", HOOKS, {}, STOP % '"onFailure": "block", ', STOP % ""),
    ("frontmatter-not-found", "agents/a.md", {}, "\n\n---\ntools: Read\n---\n", "---\ntools: Read\n---\n"),
    ("frontmatter-bom", "agents/a.md", {}, "\ufeff---\ntools: Read\n---\n", "---\ntools: Read\n---\n"),
    ("frontmatter-key-misspelt", "skills/s/SKILL.md", {}, SKILL % "userInvocable", SKILL % "user-invocable"),
    ("script-crlf", "run.sh", sh(""), "# \udce9\r\nexit 0\r\n", "# \udce9\nexit 0\n"),
    ("marketplace-invalid", ".claude-plugin/marketplace.json", catalog(), '{"plugins": [],}', '{"plugins": []}'),
    *(
        (rule, HOOKS, {"g.sh": REFUSE}, json.dumps(before[HOOKS], indent=3), json.dumps(after[HOOKS], indent=3))
        for rule, before, after in [
            ("on-failure-misspelt", hook(onFailure=None, on_failure="block"), hook()),
            ("matcher-dead", hook(matcher="bash|powershell|Monitor"), hook()),
            ("matcher-separator", hook(matcher="Bash, PowerShell, Monitor"), hook()),
            ("variable-unquoted", hook(f"sh {ROOT}/g.sh -v"), hook(f'sh "{ROOT}/g.sh" -v')),
        ]
    ),
]


def raw(text):
    return text.encode("utf-8", "surrogateescape")


@pytest.mark.parametrize(("rule", "name", "others", "before", "after"), REPAIRS, ids=[each[0] for each in REPAIRS])
def test_a_repair_changes_nothing_else_and_holds(plugin, rule, name, others, before, after):
    root = plugin(others | {name: raw(before)})
    expected = tree(root) | {name: raw(after)}
    assert rule in run("check", "--fix", cwd=root, status=None).out
    assert tree(root) == expected
    assert "fixed" not in run("check", "--fix", cwd=root, status=None).out
    assert tree(root) == expected


def test_each_rule_that_promises_a_repair_has_a_case():
    promised = {rule.id for rule in RULES.values() if rule.repairs}
    assert promised == {each[0] for each in REPAIRS} | {"script-not-executable"}


def test_a_script_is_made_executable_for_those_who_may_read_it(plugin):
    root = plugin(hook(f'"{ROOT}/g.sh"') | {"g.sh": f"#!/bin/sh\r\n{REFUSE}"})
    (root / "g.sh").chmod(0o640)
    run("check", "--fix", cwd=root)
    assert (root / "g.sh").stat().st_mode & 0o777 == 0o750
    assert (root / "g.sh").read_bytes() == f"#!/bin/sh\n{REFUSE}".encode()


def test_a_frontmatter_hook_is_mended_in_its_yaml(plugin):
    fields = "hooks:\n  PostToolUse:\n    - matcher: %s # 셸\n      hooks: [{type: command, command: 'true'}]"
    root = plugin(skill(fields % "bash"))
    run("check", "--fix", cwd=root)
    assert (root / "skills/s/SKILL.md").read_text() == skill(fields % '"Bash"')["skills/s/SKILL.md"]


@pytest.mark.parametrize(
    "files",
    [
        sh('grep -q x && { echo "warning: x" >&2; exit 1; }\nexit 0', onFailure=None),
        sh(f'grep -q x && {{ echo "warning: x" >&2; exit 1; }}\n{REFUSE}', onFailure=None, onfailure="block"),
        hook(onFailure=None),
        hook(timeout=5000),
        hook(f"cat {ROOT}/*.txt | sh"),
        hooks(events(), events(event="pretooluse")),
        manifest(author="Ann <ann@example.com>", repository={"url": "u", "directory": "d"}),
        agent("allowed-tools: Read"),
        skill("allowedTools: Bash"),
    ],
)
def test_what_is_not_certain_is_left_alone(plugin, files):
    root = plugin(files)
    before = tree(root)
    assert check_all(targets_for([root]))
    run("check", "--fix", cwd=root, status=None)
    assert tree(root) == before


def test_one_repair_brings_the_next_to_light_and_the_diff_shows_them_all(plugin):
    broken = "\ufeff" + json.dumps(events(matcher="bash|PowerShell|Monitor"), indent=2)[:-2] + ",\n}"
    mended, patched = (plugin({HOOKS: broken.replace("\n", "\r\n")}, name) for name in ("mended", "patched"))
    before = tree(patched)
    check = [shutil.which("plugin-check", path=sysconfig.get_path("scripts")), "--diff"]
    diff = subprocess.run(check, cwd=patched, capture_output=True)
    assert (diff.returncode, tree(patched)) == (1, before)
    subprocess.run(["git", "apply"], input=diff.stdout, cwd=patched, check=True)
    assert "no findings" in run("check", "--fix", cwd=mended).out
    assert tree(patched) == tree(mended)
    assert json.loads((mended / HOOKS).read_text()) == hook()[HOOKS]


def test_a_linked_file_is_mended_once_and_the_patch_names_the_real_one(plugin):
    files = hook(f'"{ROOT}/a.sh"; "{ROOT}/b.sh"') | {"real.sh": "#!/bin/sh\r\nexit 0\r\n"}
    mended, patched = (plugin(files, name) for name in ("mended", "patched"))
    for link in (root / name for root in (mended, patched) for name in ("a.sh", "b.sh")):
        link.symlink_to("real.sh")
    check = [shutil.which("plugin-check", path=sysconfig.get_path("scripts")), "--diff"]
    diff = subprocess.run(check, cwd=patched, capture_output=True)
    subprocess.run(["git", "apply"], input=diff.stdout, cwd=patched, check=True)
    run("check", "--fix", cwd=mended)
    for root in (mended, patched):
        assert (root / "a.sh").is_symlink()
        assert (root / "real.sh").read_bytes() == b"#!/bin/sh\nexit 0\n"
        assert (root / "real.sh").stat().st_mode & 0o100


def test_a_link_out_of_the_plugin_is_not_followed(plugin, tmp_path):
    root = plugin(sh("") | {"run.sh": None})
    (tmp_path / "elsewhere.sh").write_bytes(b"exit 0\r\n")
    (root / "run.sh").symlink_to(tmp_path / "elsewhere.sh")
    run("check", "--fix", cwd=root, status=1)
    assert (tmp_path / "elsewhere.sh").read_bytes() == b"exit 0\r\n"


def test_a_rule_that_is_off_repairs_nothing(plugin):
    root = plugin(manifest(author="Ann"))
    before = tree(root)
    run("check", "--fix", "--ignore", "manifest-metadata", cwd=root)
    assert tree(root) == before
