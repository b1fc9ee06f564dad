import json
import os
import subprocess
import sys


def test_a_spec_in_korean_makes_a_plugin_under_an_ascii_locale(tmp_path):
    (tmp_path / "spec.yaml").write_text("name: acme\nauthor: 김\ndescription: 한글\n", encoding="utf-8")
    ascii_locale = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    program = [sys.executable, "-c", "from plugsmith.cli.new import main; main()"]
    subprocess.run([*program, "acme", "--spec", "spec.yaml"], cwd=tmp_path, env=os.environ | ascii_locale, check=True)
    assert json.loads((tmp_path / "acme/.claude-plugin/plugin.json").read_bytes())["description"] == "한글"
