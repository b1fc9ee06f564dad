"""The example under Dependencies in docs/hooks.md, with packages made here."""

import json
import re
import shutil
import zipfile
from pathlib import Path

import yaml
from commands import run as command
from commands import write

PAGE = Path(__file__).parents[2] / "docs/hooks.md"


def wheel(folder, text):
    path = folder / "greeting-1.0-py3-none-any.whl"
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr("greeting.py", f"TEXT = {text!r}")
        archive.writestr("greeting-1.0.dist-info/METADATA", "Metadata-Version: 2.1\nName: greeting\nVersion: 1.0\n")
        archive.writestr(
            "greeting-1.0.dist-info/WHEEL", "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n"
        )
        archive.writestr("greeting-1.0.dist-info/RECORD", "")
    return path


def test_the_documented_hook_installs_packages_once(reference_host, make_plugin, tmp_path):
    host = reference_host
    host.env["PATH"] += f":{Path(shutil.which('npm')).parent}"
    section = PAGE.read_text().split("### Dependencies")[1].split("\n## ")[0]
    blocks = dict(re.findall(r"```(\w+)\n(.*?)```", section, re.DOTALL))
    plugin = make_plugin(yaml.safe_load(blocks["yaml"]))
    write(tmp_path / "package/package.json", '{"name": "greeting", "version": "1.0.0"}')
    write(tmp_path / "package/index.js", 'module.exports = "FROM-NPM";')
    write(plugin / "package.json", json.dumps({"dependencies": {"greeting": f"file:{tmp_path}/package"}}))
    write(plugin / "requirements.txt", str(wheel(tmp_path, "FROM-PIP")))
    write(plugin / "scripts/install.sh", blocks["sh"])
    write(plugin / "scripts/greet.mjs", blocks["js"])
    write(plugin / "scripts/greet.py", "import greeting\nprint(greeting.TEXT)\n")
    command("check", cwd=plugin)
    for _ in range(2):
        run = host.run(plugins=[plugin])
        assert "failed" not in json.dumps([each["stdout"] for each in run.hooks()])
        assert ("FROM-PIP" in run.seen_by_model, "FROM-NPM" in run.seen_by_model) == (True, True)
        wheel(tmp_path, "INSTALLED-AGAIN")
