"""Random scripts are run by bash, where every program is a stand-in that only records its arguments.

The reader must list exactly the calls that bash makes. FUZZ_ROUNDS multiplies the number of scripts.
"""

import os
import random
import shlex
import shutil
import subprocess

import pytest
from judging import Session

from plugsmith.runtime.shell.values import with_unknowns_as

BASH = shutil.which("bash")
ROUNDS = int(os.environ.get("FUZZ_ROUNDS", "1"))
STAND_INS = ("one", "two")
TEXTS = ["a", "-f", "--b=c", "x y", "it's", 'say "hi"', "$(two no)", "`two no`", "; two no", "#", "한글", "", "a\\b"]
TEXTS += ["(", ")", "}", "{a,b}", "*", "~", "fi", "<<E", "a\nb", "$V", "&&"]
WORDS = ["$V", '"$V"', "${V}x", '"${E:-d e}"', "$E", '"$E"', '"${A[@]}"', "${A[@]}", "{a,b}c", "x{1..3}", "{a,{b,c}}"]
WORDS += [
    "{}",
    "a#b",
    "~/x",
    '"~"',
    "$'\\x41\\t\\''",
    "a\\\nb",
    "fi",
    "done",
    "a=b",
    "${V%q}",
    "${V:+set}",
    '"$"',
    "]]",
]
PRELUDE = "V='p q'; E=; A=(r 's t')\n"


class Writer:
    """Writes scripts in which every command runs."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.count = 0

    def quote(self, text):
        double = "".join("\\" + char if char in '\\"$`' else char for char in text)
        escaped = "".join(char if char.isalnum() else "\\" + char for char in text)
        return self.random.choice([shlex.quote(text), f'"{double}"', *[escaped] * bool(text and "\n" not in text)])

    def word(self, depth):
        kind = self.random.random()
        if kind < 0.15 and depth:
            inner = self.script(depth - 1)
            ticked = inner.replace("\\", "\\\\").replace("`", "\\`").replace("$", "\\$").replace('"', '\\"')
            if "<<'N" in inner or "<<-N" in inner:  # after a heredoc in `$( )`, bash 5.2 loses a `;`
                return f'"`{ticked}\n`"'
            return self.random.choice([f'"$( {inner}\n)"', f'"`{ticked}\n`"', f'"${{E:-$( {inner}\n)}}"'])
        if kind < 0.5:
            return self.random.choice(WORDS)
        return "".join(self.quote(self.random.choice(TEXTS)) for _ in range(self.random.randint(1, 2)))

    def simple(self, depth):
        self.count += 1
        pick = self.random.choice
        before = pick(["", "", "X=1 ", "env Y=2 ", "command ", "timeout -k 1 60 ", "nice -n 1 ", "2>/dev/null "])
        words = [self.word(depth) for _ in range(self.random.randint(0, 3))]
        after = pick(["", "", " >/dev/null", " 2>&1", " </dev/null", " <<< 'two no'"])
        return before + pick([" ", " \\\n "]).join([pick(["one", "t'w'o", "\\one"]), str(self.count), *words]) + after

    def command(self, depth):
        if not depth or self.random.random() < 0.3:
            return self.simple(depth)
        self.count += 1
        name = f"N{self.count}"
        body, simple = self.script(depth - 1), self.simple(0)
        fresh = self.quote(PRELUDE + body)
        return self.random.choice(
            [
                f"( {body}\n)",
                f"{{ {body}\n}}",
                f"(cd sub && cd .. && cd ./sub; {simple})",
                f"if {simple}; then {body}\nfi",
                f"if ! {simple}\nthen :; else {body}\nfi",
                f'for {name} in a "b c"; do one "${name}"; {body}\ndone',
                f"while {simple}; do {body}\nbreak; done",
                f"case a in b) ;; (a|c) {body}\n;; esac",
                f'{{ {name}() {{ one "$@"; {body}\n}}; {name} u "v w"; }}',
                f'{{ {name}={self.word(0)}; one "${name}"; }}',
                f"{{ ! {simple} || {{ {body}\n}}; }}",
                f"{{ [[ a < b && -n $V ]] && (( 1 << 2 )) && {simple}; }}",
                f"bash -ec {fresh}",
                f"eval {self.quote(body)}",
                f"bash <<< {fresh}",
                f"{{ bash <<'{name}'\n{PRELUDE}{body}\n{name}\n}}",
                f"{{ {simple} <<'{name}'\n$(two no)\ntwo no\n{name}\n}}",
                f'{{ {simple} <<-{name}\n\ttwo "no \\$(two no) $(one {name})\n\t{name}\n}}',
                f"echo a b | xargs one {name}",
            ]
        )

    def script(self, depth):
        text = self.command(depth)
        for _ in range(self.random.randint(0, 2)):
            text += self.random.choice(["; ", " && ", "\n", " &&\n", " # two no\n", " | "]) + self.command(depth)
        return text


@pytest.mark.skipif(not BASH, reason="bash is not installed")
@pytest.mark.parametrize("batch", range(2 * ROUNDS))
def test_the_reader_lists_the_calls_that_bash_makes(tmp_path, batch):
    folder, log = tmp_path / "bin", tmp_path / "log"
    folder.mkdir()
    (tmp_path / "sub").mkdir()
    for name in STAND_INS:
        (folder / name).write_text(
            f'#!/bin/sh\nprintf \'%s\\037\' "$(pwd)" {name} "$@" END >> {shlex.quote(str(log))}\n'
        )
        (folder / name).chmod(0o755)
    for name in "bash", "env", "timeout", "nice", "xargs":
        (folder / name).symlink_to(shutil.which(name))
    env = {"PATH": str(folder), "HOME": str(tmp_path), "LC_ALL": "C.UTF-8"}
    session = Session(project=tmp_path, home=tmp_path)
    for seed in range(batch * 40, batch * 40 + 40):
        script = PRELUDE + Writer(seed).script(2)
        log.write_text("")
        done = subprocess.run(
            [BASH, "-c", script], cwd=tmp_path, env=env, stdin=subprocess.DEVNULL, capture_output=True
        )
        assert done.stderr == b"", script
        made = {tuple(call.split("\x1f")) for call in log.read_text("utf-8").split("\x1fEND\x1f")[:-1]}
        # The stand-ins print nothing, and the reader knows only that they print something.
        read = {
            (command.cwd, *(with_unknowns_as(word, "") for word in command.words))
            for command in session.commands(script)
            if command.program in STAND_INS
        }
        assert without_breaks(read) == without_breaks(made), f"seed {seed}:\n{script}"


def without_breaks(calls):
    return {tuple(word.replace("\n", "") for word in call) for call in calls}
