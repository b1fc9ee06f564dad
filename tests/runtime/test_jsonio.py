import sys

from plugsmith.runtime.hosts import jsonio


def test_a_python_whose_private_scanner_wants_other_settings_still_reads_json(monkeypatch):
    monkeypatch.delattr(jsonio._ScannerSettings, "strict")
    assert jsonio.decode_start('{"a": [1, "한"]} x') == ({"a": [1, "한"]}, 15)


def test_a_python_without_the_private_module_still_reads_and_writes_json(monkeypatch):
    monkeypatch.setitem(sys.modules, "_json", None)
    assert jsonio.decode_start('{"a": 1}') == ({"a": 1}, 8)
    assert jsonio.dumps({"a": {"b": "한"}, "c": [1]}) == '{"a": {"b": "\\ud55c"}, "c": [1]}'
