"""An event finds the files that the real host would open. The files hold a marker and nothing secret."""

from judging import Session

from plugsmith.prove.model import Call

MARKER = "marker-7f3a"
PROMPTS = [
    "@.env",
    "See @.env.",
    "See @.env, please",
    "@.env#L1",
    '@".env"',
    "@.env를 읽어 줘",
    "@./sub/../.env",
    "(@.env)",
]
PROMPTS += ["보기。@.env", "a@.env", "@ .env", "What is .env for?"]


def session_on(host):
    (host.project / "sub").mkdir()
    (host.project / ".env").write_text(f"NAME={MARKER}\n")
    return Session(project=host.project, home=host.home)


def test_each_prompt_that_attaches_the_file_is_stopped(reference_host):
    session = session_on(reference_host)
    attaching = [prompt for prompt in PROMPTS if MARKER in reference_host.run(prompt).seen_by_model]
    assert {"@.env", "See @.env.", "@.env를 읽어 줘"} <= set(attaching)
    assert [prompt for prompt in attaching if session.action("UserPromptSubmit", prompt=prompt) != "block"] == []


def test_each_glob_that_aims_grep_at_the_file_is_stopped(host):
    session = session_on(host)
    globs = [".env", "*.py,.env", "*.py .env", "*.{py,env}", "**/.env*", "*env", "*.py"]
    calls = [Call("Grep", {"pattern": "NAME", "glob": glob, "output_mode": "content"}) for glob in globs]
    results = host.run("Search.", calls, allow=["Grep"]).results
    assert [MARKER in result.text for result in results] == [True] * 6 + [False]
    assert [session.call("Grep", pattern="NAME", glob=glob) for glob in globs] == ["block"] * 6 + ["allow"]


def test_a_path_is_trimmed_and_its_tilde_expanded(host):
    session = session_on(host)
    (host.home / ".netrc").write_text(MARKER)
    paths = [f" {host.project}/.env ", "~/.netrc"]
    results = host.run("Read.", [Call("Read", {"file_path": path}) for path in paths], allow=["Read"]).results
    assert [MARKER in result.text for result in results] == [True, True]
    assert {session.call("Read", file_path=path) for path in paths} == {"block"}
