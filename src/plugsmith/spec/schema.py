"""The JSON Schema that gives `plugin.yaml` completion and hover help.

Plugins get the copy in `templates/`, so that it does not vary with pydantic's version. To renew it:
python -m plugsmith.spec.schema > templates/plugin.schema.json
"""

from typing import Any

from plugsmith.signature import signed_json
from plugsmith.spec.presets import PRESETS
from plugsmith.spec.wiring import Wiring


def schema_text() -> str:
    schema = _loosen(Wiring.model_json_schema(by_alias=True))
    models = schema["$defs"]
    # A preset and a detector may each be written as one word.
    models["PresetGuard"] = {"anyOf": [models["PresetGuard"], {"enum": list(PRESETS)}]}
    models["Detector"] = {"anyOf": [models["Detector"], {"type": "string"}]}
    models["Hook"]["oneOf"] = [{"required": ["when"]}, {"required": ["event"]}]
    head = {"$schema": "https://json-schema.org/draft/2020-12/schema", "title": "plugin.yaml"}
    return signed_json(head | schema).decode()


def _loosen(node: Any) -> Any:
    """An editor must not underline what we accept: a number for text, or one value for a list."""
    if not isinstance(node, dict):
        return node
    node = {key: _loosen_inside(key, value) for key, value in node.items() if key != "title"}
    if node.get("default") is None:
        node.pop("default", None)
    if node.get("type") == "string" and "enum" not in node:
        node["type"] = ["string", "number", "boolean"]
    if node.get("type") == "array":
        items = node.pop("items")
        node["anyOf"] = [{"type": node.pop("type"), "items": items}, items, {"type": "null"}]
    return node


def _loosen_inside(key: str, value: Any) -> Any:
    if key in ("properties", "$defs"):
        return {name: _loosen(inner) for name, inner in value.items()}
    if key in ("items", "additionalProperties"):
        return _loosen(value)
    if key == "anyOf":
        return [_loosen(inner) for inner in value]
    return value


if __name__ == "__main__":
    print(schema_text(), end="")
