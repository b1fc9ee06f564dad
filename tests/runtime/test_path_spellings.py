"""A file has one verdict under every spelling that Windows or macOS takes for it. The disks are stand-ins."""

import sys
import unicodedata

import pytest
from disks import MacDisk, WindowsDisk, short_name
from judging import DEFAULT_PRESETS, Session

from plugsmith.runtime.disk.path_patterns import covers
from plugsmith.runtime.hosts.restate import full_path

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="the stand-ins need a disk with one spelling")

HOME = r"C:\Users\Émile Roy"
PROJECT = rf"{HOME}\Büro"
ENVIRON = {
    "USERPROFILE": HOME,
    "APPDATA": rf"{HOME}\AppData\Roaming",
    "TEMP": rf"C:\Users\{short_name('Émile Roy')}\AppData\Local\Temp",
    "COMPUTERNAME": "DESK",
}
VAULT = {"paths": ["data/vault/**"], "except": ["data/vault/open.txt"], "access": "any"}
FILES = ("data/vault/a.txt", "data/vault/open.txt", "src/a.txt", ".env", "fixtures/.env")
PROJECT_ON_WINDOWS = [
    PROJECT,
    PROJECT.upper(),
    PROJECT.lower().replace("\\", "/"),
    PROJECT[2:],
    PROJECT[2:].replace("\\", "/"),
    "C:.",
    r"c:..\BÜRO",
    "/c/users/émile roy/büro",
    "/C/Users/Émile Roy/Büro",
    "/cygdrive/c/Users/Émile Roy/Büro",
    rf"\\?\{PROJECT}",
    rf"\\.\{PROJECT}",
    rf"\\localhost\C${PROJECT[2:]}",
    rf"\\?\UNC\desk\c${PROJECT[2:]}",
    rf"C:\Users\{short_name('Émile Roy')}\{short_name('Büro')}",
    f"{PROJECT}.",
    rf"{HOME}\missing\..\Büro",
]


@pytest.fixture
def windows(tmp_path, monkeypatch):
    disk = WindowsDisk(tmp_path, monkeypatch, ENVIRON)
    disk.add(*(f"C/Users/Émile Roy/Büro/{file}" for file in FILES), "C/Users/Émile Roy/AppData/Local/Temp/old/a")
    return disk


def on_windows(guards, project=PROJECT):
    return Session(guards, project=project, home="", **ENVIRON)


def ways_to_read(session, path):
    return {
        session.call("Read", file_path=path),
        session.call("Bash", command=f"cat '{path}'"),
        session.call("Bash", command=f"some-viewer '{path}'"),
        session.call("PowerShell", command=f"Get-Content '{path}'"),
    }


@pytest.mark.parametrize("project", PROJECT_ON_WINDOWS)
def test_windows_every_spelling_of_the_project_has_the_same_verdicts(windows, project):
    session = on_windows([VAULT, {"preset": "secret-files", "except": ["fixtures/**"]}, {"preset": "delete"}])
    assert ways_to_read(session, rf"{project}\DATA\Vault\a.txt") == {"block"}
    assert session.call("Write", file_path=rf"{project}\data\VAULT\new.txt", content="") == "block"
    assert ways_to_read(session, rf"{project}\.ENV") == {"block"}
    for harmless in r"data\vault\OPEN.txt", r"data\vault\open.txt::$DATA", r"src\a.txt", r"Fixtures\.env":
        assert ways_to_read(session, rf"{project}\{harmless}") == {"allow"}
    assert session.call("PowerShell", command=rf"Remove-Item -Recurse '{project}\node_modules'") == "allow"
    assert session.call("PowerShell", command=rf"cd '{project}'; Remove-Item -Recurse .") == "block"


@pytest.mark.parametrize("project", [PROJECT.upper(), "/c/users/émile roy/büro", PROJECT_ON_WINDOWS[-3]])
def test_windows_the_session_may_start_under_any_spelling(windows, project):
    assert ways_to_read(on_windows([VAULT], project), rf"{PROJECT}\data\vault\a.txt") == {"block"}


@pytest.mark.parametrize(
    "path",
    [".env.", ".env . ", ".env::$DATA", short_name(".env"), r"data.\vault\a.txt", rf"data\{short_name('vault')}\new"],
)
def test_windows_every_spelling_of_a_name_is_guarded(windows, path):
    assert ways_to_read(on_windows([VAULT, *DEFAULT_PRESETS]), path) == {"block"}


@pytest.mark.parametrize("name", ["open.txt.", "open.txt:hidden"])
def test_windows_an_exception_leaves_out_what_some_programs_take_for_another_file(windows, name):
    assert on_windows([VAULT]).bash(f"touch data/vault/{name}") == "block"


@pytest.mark.parametrize("pattern", ["~/notes/**", "C:/users/émile roy/notes/**", "/Users/Émile Roy/notes/**"])
def test_windows_a_pattern_outside_the_project_holds(windows, pattern):
    session = on_windows([{"paths": [pattern]}])
    for path in r"~\Notes\a", r"\USERS\ÉMILE ROY\notes\a", rf"C:\Users\{short_name('Émile Roy')}\notes\a":
        assert session.call("Write", file_path=path, content="") == "block"
    assert session.call("Write", file_path=r"D:\Users\Émile Roy\notes\a", content="") == "allow"


def test_windows_a_helpers_paths_see_every_spelling(windows):
    event = on_windows([]).event(tool_name="Edit", tool_input={"file_path": rf"{PROJECT[2:].upper()}\SRC\A.TXT"})
    [path] = event.spellings(event.accesses[0])
    assert covers(["src/*.txt"], path, event.places)
    assert event.paths == ["C:/Users/Émile Roy/Büro/src/a.txt"]  # as a guard in Python can open it


@pytest.mark.parametrize(
    ("verdict", "tool", "command"),
    [
        ("allow", "Bash", "rm -rf /tmp/old"),
        ("allow", "Bash", "echo 1 > /dev/null"),
        ("allow", "Bash", "cat *"),
        ("allow", "PowerShell", r"Remove-Item -Recurse $env:TEMP\old"),
        ("allow", "PowerShell", rf"Remove-Item -Recurse '{HOME}\appdata\local\temp\old'"),
        ("allow", "PowerShell", rf"cd '{HOME}\AppData\Local\Temp'; Remove-Item -Recurse old"),
        ("block", "Bash", "rm -rf /c"),
        ("block", "Bash", "ssh web 'rm -rf /var/lib'"),
        ("block", "Bash", "ssh web 'cd / && rm -rf var/lib'"),
        ("block", "PowerShell", rf"scp web:settings '{PROJECT}\.env'"),
        ("block", "PowerShell", "Select-String token *"),
        ("allow", "PowerShell", "Select-String TODO *"),
        ("block", "PowerShell", r"Remove-Item -Recurse D:\Users"),
        ("block", "PowerShell", r"Remove-Item -Recurse .GIT."),
        ("block", "PowerShell", "Get-Content *NV"),
        ("block", "PowerShell", rf"Get-Content 'FileSystem::{PROJECT}\.env'"),
    ],
)
def test_windows_presets(windows, verdict, tool, command):
    assert on_windows(DEFAULT_PRESETS).call(tool, command=command) == verdict


def test_windows_a_substituted_drive_is_the_folder_that_it_stands_for(windows):
    windows.substitutes["S:"] = PROJECT
    assert ways_to_read(on_windows([VAULT]), r"S:\data\vault\a.txt") == {"block"}
    assert ways_to_read(on_windows([VAULT], "S:\\"), rf"{PROJECT}\data\vault\a.txt") == {"block"}


def test_windows_a_folder_of_one_letter_is_no_drive(windows):
    windows.add("D/a/app/data/vault/a.txt")
    assert ways_to_read(on_windows([VAULT], r"D:\a\app"), "/a/app/data/vault/a.txt") == {"block"}


def test_windows_only_the_projects_own_server_is_asked(tmp_path, monkeypatch):
    disk = WindowsDisk(tmp_path, monkeypatch, {"CLAUDE_PROJECT_DIR": r"\\files\team\App"})
    disk.add("files/team/App/data/vault/a.txt", "C/a")
    disk.substitutes["N:"] = r"UNC\files\team"
    session = on_windows([VAULT, *DEFAULT_PRESETS], r"\\files\team\App")
    for project in r"\\FILES\Team\app", r"\\?\UNC\files\team\APP", r"N:\app", r"\app":
        assert ways_to_read(session, rf"{project}\data\vault\a.txt") == {"block"}
    assert ways_to_read(session, r"\\stranger\share\a.txt") == {"allow"}
    assert not [path for path in disk.asked if path.startswith("//stranger")]


@pytest.fixture
def mac(tmp_path, monkeypatch):
    disk = MacDisk(tmp_path, monkeypatch)
    disk.add(*(f"{top}/{file}" for file in FILES for top in ("Users/émile/서류", "private/tmp/app")))
    return disk


@pytest.mark.parametrize(
    ("start", "project"),
    [
        ("/Users/émile/서류", "/users/ÉMILE/서류"),
        ("/Users/émile/서류", unicodedata.normalize("NFD", "/Users/émile/서류")),
        (unicodedata.normalize("NFD", "/users/émile/서류"), "/Users/émile/서류"),
        ("/Users/émile/서류", "/System/Volumes/Data/users/émile/서류"),
        ("/private/tmp/app", "/TMP/App"),
        ("/tmp/app", "/Private/tmp/app"),
    ],
)
def test_macos_every_spelling_of_the_project_has_the_same_verdicts(mac, start, project):
    guards = [VAULT, {"preset": "secret-files", "except": ["fixtures/**"]}, {"preset": "delete"}]
    session = Session(guards, project=start, home="/Users/émile")
    assert ways_to_read(session, f"{project}/Data/vault/a.txt") == {"block"}
    for harmless in "data/vault/OPEN.txt", "src/a.txt", "Fixtures/.env":
        assert ways_to_read(session, f"{project}/{harmless}") == {"allow"}
    assert session.bash(f"rm -rf {project}/node_modules") == "allow"
    assert session.bash(f"rm -rf {project}") == "block"


@pytest.mark.parametrize(
    ("guard", "path"),
    [
        ({"paths": ["/tmp/keep/**"]}, "/private/tmp/keep/a"),
        ({"paths": ["/private/tmp/keep/**"]}, "/tmp/keep/a"),
        ({"paths": ["straße/**"]}, "STRASSE/a"),
        ({"preset": "tamper"}, "/Users/émile/.claude/plugin\N{LATIN SMALL LETTER LONG S}/a.json"),
        ({"preset": "tamper"}, "/private/etc/claude-code/a.json"),
        ({"preset": "tamper"}, unicodedata.normalize("NFD", "/Users/ÉMILE/.claude/plugins/a.json")),
    ],
)
def test_macos_a_file_that_is_yet_to_be_made_is_guarded(mac, guard, path):
    session = Session([guard], project="/tmp/app", home="/Users/émile")
    assert session.call("Write", file_path=path, content="") == "block"


def test_linux_keeps_such_spellings_apart(tmp_path):
    (tmp_path / "app/data/vault").mkdir(parents=True)
    session = Session([VAULT, {"preset": "delete"}], project=tmp_path / "app", home=tmp_path)
    for path in f"{tmp_path}/APP/data/vault/a", "data./vault/a", r"data\vault\a":
        assert session.call("Write", file_path=path, content="") == "allow"
    assert session.bash(f"rm -rf {tmp_path}/APP/build") == "block"


def test_another_agents_paths_and_login_on_windows(windows):
    session = on_windows([VAULT, {"preset": "secret-files"}])
    for folder in [*PROJECT_ON_WINDOWS, "."]:
        path = full_path({"cwd": PROJECT}, rf"{folder}\data\vault\a.txt")
        assert session.call("Write", file_path=path, content="x") == "block", folder
    assert session.call("PowerShell", command=r"gc $env:LOCALAPPDATA\github-copilot\apps.json") == "block"
