"""Any description reaches the model as it was written, and takes no restriction with it."""

import html
import json
import re

from plugsmith.prove.model import Call

DESCRIPTIONS = [
    "Use when: a colon, a # hash and 'both' \"quotes\"",
    "before --- after ---- end",
    "---",
    "한글 설명 😀 {{ jinja }} {% raw %} ${HOME} back\\slash",
    "two\nlines\n---\nname: other",
    "no",
    "1.10",
    "[a, b] *star &and !bang |pipe >more @at `tick` %pct",
    "line\u2028separator and\x85next",
]


def texts(value):
    if isinstance(value, dict | list):
        return "\n".join(map(texts, value.values() if isinstance(value, dict) else value))
    return str(value)


def test_the_host_reads_each_description_and_what_follows_it(host, make_plugin):
    def parts(prefix, **keys):
        return [{"name": f"{prefix}{n}", "description": text, **keys} for n, text in enumerate(DESCRIPTIONS)]

    skills = parts("open") + parts("typed", invocation="user", argument_hint="[a] --- [b]")
    root = make_plugin({"skills": skills, "agents": parts("agent", tools=["Read"])})
    calls = [Call("Skill", {"skill": f"acme:typed{n}"}) for n in range(len(DESCRIPTIONS))]
    done = host.run("hi", calls, plugins=[root], allow=["Skill"])
    # Some builds fold a description into one line, and escape its angle brackets.
    seen = re.sub(r"\s+", " ", html.unescape(texts(done.requests[0])))
    for n, text in enumerate(re.sub(r"\s+", " ", each) for each in DESCRIPTIONS):
        assert f"acme:open{n}: {text}" in seen
        assert f"acme:agent{n}: {text} (Tools: Read)" in seen
    assert "acme:typed" not in json.dumps(done.requests[0])
    assert [result.is_error for result in done.results] == [True] * len(DESCRIPTIONS)
