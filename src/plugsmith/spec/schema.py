"""The JSON Schema that gives `plugin.yaml` completion and hover help.

Plugins get the copy in `templates/`, so that it does not vary with pydantic's version. To renew it:
python -m plugsmith.spec.schema > templates/plugin.schema.json
"""

from typing import Any

from plugsmith.signature import signed_json
from plugsmith.spec.presets import PRESETS
from plugsmith.spec.wiring import Wiring


def schema_text() -> str:
    schema = _as_lenient_as_the_reader(Wiring.model_json_schema(by_alias=True))
    schema["$defs"]["PresetGuard"] = {"anyOf": [schema["$defs"]["PresetGuard"], {"enum": list(PRESETS)}]}
    schema["$defs"]["Detector"] = {"anyOf": [schema["$defs"]["Detector"], {"type": "string"}]}
    schema["$defs"]["Hook"]["oneOf"] = [{"required": ["when"]}, {"required": ["event"]}]
    head = {"$schema": "https://json-schema.org/draft/2020-12/schema", "title": "plugin.yaml"}
    return signed_json(head | schema).decode()


def _as_lenient_as_the_reader(node: Any) -> Any:
    """An editor must not underline what we accept: one value for a list, an empty key, a number for text."""
    if not isinstance(node, dict):
        return node
    node = {key: value for key, value in node.items() if key != "title" and (key, value) != ("default", None)}
    for key in ("properties", "$defs"):
        if key in node:
            node[key] = {name: _as_lenient_as_the_reader(inner) for name, inner in node[key].items()}
    for key in ("items", "additionalProperties"):
        if key in node:
            node[key] = _as_lenient_as_the_reader(node[key])
    if "anyOf" in node:
        node["anyOf"] = [_as_lenient_as_the_reader(inner) for inner in node["anyOf"]]
    if node.get("type") == "string" and "enum" not in node:
        node["type"] = ["string", "number", "boolean"]
    if node.get("type") == "array":
        items = node.pop("items")
        node["anyOf"] = [{"type": node.pop("type"), "items": items}, items, {"type": "null"}]
    return node


if __name__ == "__main__":
    print(schema_text(), end="")
