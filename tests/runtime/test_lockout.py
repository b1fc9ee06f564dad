"""A broken machine can still talk to the model, and hears what is wrong."""

import json
import shutil

import pytest
from hooked import START, Hooked, Reply, needs_pwsh, prompt

from plugsmith.runtime.hosts.claude_code import read_input

SHELLS = ["sh", pytest.param("powershell", marks=needs_pwsh)]
HUNK_HEADER = "@@ -1,3 +1,4 @@"
# Prompts that attach no file, and prompts that do.
PLAIN = ["Hello", "Is curl -F file=@.env risky?", "Mail me@example.com", "Use npm i a@1 or (@b)", "안녕 $(mkdir x) %s"]
PLAIN += ["meet @ 5pm", HUNK_HEADER, "@@ -1 +1 @@\n-a", 'run "$@"', "${a[@]}", "한글@x.com", 'say "@a"', "at @"]
ATTACHING = ["@.env", "Read @.env", "Read\n@.env", "Read\t@.env", "보세요\u3000@.env", "見て。@.env", "a\u00a0@.env"]
DAMAGES = {
    "Install Python 3.9": lambda plugin: (plugin.bin / "python3").unlink(),
    "hooks/plugsmith/runtime is damaged": lambda plugin: append(plugin.runtime / "runtime", "# formatted\n"),
    "hooks/plugsmith/rules.json is missing": lambda plugin: (plugin.runtime / "rules.json").unlink(),
    "boot is missing or damaged": lambda plugin: (plugin.runtime / "boot").write_text("("),
    "hooks/plugsmith/launch": lambda plugin: shutil.rmtree(plugin.runtime),
}


def append(path, text):
    path.write_text(path.read_text() + text)


@pytest.mark.parametrize("shell", SHELLS)
@pytest.mark.parametrize("cause", DAMAGES)
def test_the_person_hears_of_damage_at_the_start_and_can_still_talk(tmp_path, shell, cause):
    folder = tmp_path / ('a "b"' if shell == "sh" else "a b")  # Windows allows no quote in a name
    plugin = Hooked(folder, guards=["secret-files"], shell=shell)
    if shell == "sh":  # the caches of a good start must not hide the damage; PowerShell uses the same or none
        assert plugin.send(START) == Reply()
    DAMAGES[cause](plugin)
    reply = plugin.send(START)
    message = reply.body["systemMessage"]
    assert reply.status == 0
    assert message.index(cause) < message.index("claude plugin disable acme")
    assert plugin.send(prompt(PLAIN[1])) == Reply()
    assert plugin.send(prompt("Read @.env")).verdict == "block"


@pytest.mark.parametrize("shell", SHELLS)
def test_a_whole_plugin_starts_silently(tmp_path, shell):
    assert Hooked(tmp_path / "a b", guards=["secret-files"], shell=shell).send(START) == Reply()


def test_a_missing_guard_file_is_told_at_the_start(tmp_path):
    plugin = Hooked(tmp_path, guards=[{"name": "own", "python": "own.py"}])
    assert plugin.send(START).body["systemMessage"].startswith("acme: own.py is missing.")


@pytest.mark.parametrize("sh", ["sh", "bash"])
@pytest.mark.parametrize("locale", ["C", "C.UTF-8"])
@pytest.mark.parametrize("escaped", [False, True])
def test_python_starts_only_for_a_prompt_that_may_attach_a_file(tmp_path, sh, locale, escaped):
    plugin = Hooked(tmp_path / "me@corp", guards=["secret-files"])
    plugin.env["LC_ALL"] = locale
    [hook] = plugin.matching(prompt(""))

    def status(text):
        stdin = json.dumps(prompt(text) | {"cwd": str(plugin.project)}, ensure_ascii=escaped).encode()
        return plugin.start(hook, stdin, sh=shutil.which(sh)).status

    assert [status(text) for text in PLAIN] == [0] * len(PLAIN)
    assert not (plugin.data / "plugsmith").exists()
    assert [status(text) for text in ATTACHING] == [2] * len(ATTACHING)
    assert not list(plugin.project.iterdir())


@pytest.mark.parametrize(
    ("shell", "sh", "locale"),
    [
        *(("sh", sh, locale) for sh in ("sh", "bash") for locale in ("C", "C.UTF-8")),
        pytest.param("sh", "zsh", "C.UTF-8", marks=pytest.mark.skipif(not shutil.which("zsh"), reason="needs zsh")),
        pytest.param("powershell", "sh", "C.UTF-8", marks=needs_pwsh),
    ],
)
def test_without_the_runtime_only_a_prompt_with_a_mention_is_dropped(tmp_path, shell, sh, locale):
    plugin = Hooked(tmp_path, guards=["secret-files"], shell=shell)
    plugin.env["LC_ALL"] = locale
    (plugin.runtime / "runtime").unlink()
    [hook] = plugin.matching(prompt(""))
    mentions = [*ATTACHING, 'a @"b c"', "a @@b", "a @\\n", "a @ b @.env", "a @한글.md"]
    if shell == "sh":  # PowerShell knows white space by itself
        candidates = (f"a{chr(code)}@b" for code in range(1, 0x10000) if not chr(code).isalnum())
        mentions += [text for text in candidates if read_input(prompt(text)).attaches]
        plain = PLAIN
    else:  # it is slow to start, and one mistaken line would drop the whole prompt
        plain = ["Hello", "\n".join([HUNK_HEADER, *PLAIN])]

    def is_dropped(text):
        return plugin.start(hook, json.dumps(prompt(text), ensure_ascii=False).encode(), sh=shutil.which(sh)).status

    assert [text for text in plain + mentions if is_dropped(text)] == mentions


@pytest.mark.parametrize("shell", SHELLS)
def test_a_helper_sees_every_prompt_that_the_guard_lets_pass(tmp_path, shell):
    hook = {"name": "hint", "when": "prompt", "match": "리뷰", "context": "Mind."}
    plugin = Hooked(tmp_path, guards=["secret-files"], hooks=[hook], shell=shell)
    replies = [plugin.send(prompt(text)) for text in ("리뷰 100%", "리뷰 @a.txt", "리뷰 @.env")]
    assert [reply.specific.get("additionalContext") for reply in replies] == ["Mind.", "Mind.", None]
