from plugsmith.runtime.hosts import wire


def test_a_python_whose_private_scanner_wants_other_settings_still_reads_json(monkeypatch):
    monkeypatch.delattr(wire._Settings, "strict")
    assert wire._decode('{"a": [1, "한"]} x') == ({"a": [1, "한"]}, 15)
