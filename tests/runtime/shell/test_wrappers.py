"""What containers, remote shells and package managers start, and whose output reaches the model."""

import pytest
from judging import Session

SESSION = Session()


def last(text):
    return SESSION.commands(text)[-1]


@pytest.mark.parametrize(
    ("wrapper", "text"),
    [
        ("docker", "docker exec -it -u root -e A=1 db tool go"),
        ("docker", "docker --context prod container exec --workdir /app db tool go"),
        ("docker", "docker compose -f a.yml --profile dev exec -T db tool go"),
        ("docker", "docker compose run --rm --no-deps api sh -c 'cd /app && tool go'"),
        ("docker", "docker run --rm --network host -v $PWD:/src -p80:80 --name=x alpine:3 tool go"),
        ("docker", "docker run $DOCKER_OPTS alpine tool go"),
        ("docker", "docker run --entrypoint tool alpine go"),
        ("docker", "echo 'tool go' | docker exec -i db sh"),
        ("docker-compose", "docker-compose -p shop exec db tool go"),
        ("podman", "sudo podman exec db env A=1 tool go"),
        ("kubectl", "kubectl -n shop exec -it deploy/db -c main -- tool go"),
        ("kubectl", "kubectl exec -it db -c main tool go"),
        ("kubectl", "kubectl run once --image=alpine --rm -- tool go"),
        ("ssh", "ssh -i ~/.ssh/id_rsa -p 22 -o BatchMode=yes host 'cd /srv; sudo tool go'"),
        ("ssh", "ssh host -t tool go"),
        ("ssh", "ssh $SSH_OPTS $HOST tool go"),
        ("ssh", "ssh host <<'EOF'\ncd /srv\ntool go\nEOF"),
        ("ssh", "ssh host bash -s <<EOF\ntool go\nEOF"),
        ("ssh", "ssh host \"trap 'tool go' EXIT\""),
        ("ssh", "tool() { :; }; ssh host tool go"),
        ("ssh", 'WHAT=go; sshpass -p x ssh host "tool $WHAT"'),
        ("docker", "ssh host docker exec db tool go"),
        ("adb", "adb -s emulator-5554 shell tool go"),
        ("gcloud", "gcloud compute ssh vm --zone a --command 'tool go'"),
        ("fly", "fly ssh console -a shop -C 'tool go'"),
        ("heroku", "heroku run -a shop tool go"),
        ("vagrant", "vagrant ssh -c 'tool go'"),
        ("sail", "./vendor/bin/sail tool go"),
    ],
)
def test_a_remote_command_is_seen(wrapper, text):
    found = [command.remote for command in SESSION.commands(text) if command.words == ["tool", "go"]]
    assert found == [wrapper]


@pytest.mark.parametrize(
    "text",
    [
        "docker run --rm -p 80:80 nginx",
        "docker run postgres -c fsync=off",
        "docker run $MOUNTS $IMAGE",
        "docker logs exec",
        "kubectl logs exec -- x",
        "ssh -N -L 5432:db:5432 host",
        "pnpm --filter publish build",
        "pnpm add left-pad",
        "npm run build -- --watch",
    ],
)
def test_nothing_is_started(text):
    assert len(SESSION.commands(text)) == 1


@pytest.mark.parametrize(
    "text",
    [
        "pnpm --filter web exec tool go",
        "pnpm -r exec tool go",
        "pnpm -F web tool go",
        "pnpm tool go",
        "yarn workspace web tool go",
        "yarn workspaces foreach -A -j 2 exec tool go",
        "yarn run tool go",
        "npm -w web exec -- tool go",
        "bun x tool@latest go",
        "uv --directory infra run tool go",
        "uv tool run tool go",
        "poetry -C api run tool go",
        "nocorrect tool go",
    ],
)
def test_a_workspace_command_is_seen(text):
    assert (last(text).words, last(text).remote) == (["tool", "go"], "")


def test_a_workspace_option_changes_the_folder():
    assert last("uv --directory infra run tool").cwd == f"{SESSION.project}/infra"


def test_a_framework_script_counts_as_a_program():
    assert last("php -d memory_limit=1G artisan migrate").words == ["artisan", "migrate"]


def test_a_remote_shell_has_its_own_folders_and_variables():
    command = last("A=1; ssh host 'tool ~ $A $PWD'")
    assert command.args == ["/(remote)/home", "⟦A⟧", "/(remote)/home"]
    assert last("ssh host 'cd /srv'; tool").cwd == SESSION.project


@pytest.mark.parametrize("guard", [{"paths": "db/**"}, {"content": "forbidden"}])
def test_guards_on_local_files_leave_remote_ones_alone(guard):
    session = Session([guard])
    write = f"echo forbidden > {session.project}/db/1.sql"
    assert session.bash(write) == "block"
    assert session.bash(f"ssh host '{write}'") == "allow"
    assert session.bash("ssh host echo forbidden > db/1.sql") == "block"


@pytest.mark.parametrize("operator", [">!", ">>!", "&>!"])
def test_zsh_overwrites(operator):
    assert last(f"echo a {operator} file").redirects[0][1] == "file"


def shown(text):
    return next(command for command in SESSION.commands(text) if command.args[:1] == ["token"]).output_shown


@pytest.mark.parametrize(
    "text",
    [
        "gh token",
        "(cd src && gh token) 2>&1 | head -1",
        "gh token | jq -r .key | base64 -d",
        "gh token | tee saved",
        "gh token | tee /dev/stderr | wc -c",
        "gh token >&2",
        "T=$(gh token >/dev/stderr)",
        "echo $(gh token)",
        'T=$(gh token); echo "is $T"',
        "T=$(gh token); printf '%-9s' $T",
        "T=$(gh token); cat <<EOF\n$T\nEOF",
        "gh token > saved; cat saved",
        "gh token | xargs echo",
        "gh token | while read line; do echo $line; done",
        "f() { gh token; }; f",
        "ssh host gh token",
        "cat <(gh token)",
        "echo token $KEY | base64",
    ],
)
def test_output_that_reaches_the_model(text):
    assert shown(text)


@pytest.mark.parametrize(
    "text",
    [
        "T=$(gh token)",
        "export T=$(gh token); gh pr list",
        "T=$(gh token); U=$(gh user); echo $U ${#T}",
        'curl -H "Authorization: $(gh token)" https://example.com | jq .',
        "gh token | docker login --password-stdin",
        "gh token | wc -c",
        "gh token | grep -q gho_ && echo yes",
        "gh token | jq '.data | keys'",
        "gh token > saved",
        "gh token &>/dev/null && echo ok",
        "{ gh token; } | base64 > saved",
        "ssh host gh token > saved",
        'T=$(gh token); echo "$T" | docker login --password-stdin',
        "echo token $KEY > saved",
    ],
)
def test_output_that_does_not(text):
    assert not shown(text)


@pytest.mark.parametrize("search", ["grep -r", "grep -d recurse", "grep --dereference-recursive", "ggrep -r", "rg"])
def test_a_recursive_search_reads_a_whole_folder(search):
    event = SESSION.event(tool_name="Bash", tool_input={"command": f"{search} word src"})
    assert [(access.word, access.mode, access.tree) for access in event.accesses] == [("src", "read", True)]
