"""What a user may write in plugin.yaml and our other YAML files, as pydantic models.

A "part" is one guard, hook, skill or the like. The "wiring" is the parts that plugin.yaml keeps.
The "starting keys" say what a new plugin starts with, such as its skills, and are written only once.
A "spec" is both together: a whole new plugin.
"""
