"""The kinds of part that plugin-add and plugin-remove know, each with its models and its help."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from pydantic import RootModel
from pydantic.fields import FieldInfo

from plugsmith.spec.base import Part, build
from plugsmith.spec.guards import SUBJECTS, AnyGuard
from plugsmith.spec.guards.base import subject_first
from plugsmith.spec.hook import Hook
from plugsmith.spec.lsp import LanguageServer
from plugsmith.spec.moments import MOMENTS
from plugsmith.spec.starting import OutputStyle, Skill, Subagent
from plugsmith.spec.wiring import Action, Detector, Option, Server
from plugsmith.spec.yamlfile import Document


class _OneGuard(RootModel[Any]):
    # `RootModel[AnyGuard]` would build the validator of every guard class on import.
    model_config = {"defer_build": True}

    root: AnyGuard


@dataclass(frozen=True)
class Kind:
    word: str  # as in `plugin-add WORD`
    noun: str
    key: str  # the key under which a spec lists them
    models: tuple[type[Part], ...]  # a guard has one for each subject, and other kinds only one
    summary: str
    examples: tuple[str, ...]  # what may follow `plugin-add WORD`
    # Gives the keys that need not be typed, such as `secret: true` for a secret.
    implied: Callable[[dict[str, Any]], dict[str, Any]] = field(default=lambda values: {})
    hidden: tuple[str, ...] = ()  # keys that get no flag

    def fields(self) -> dict[str, list[FieldInfo]]:
        """For each key, its field in every model that has it."""
        fields: dict[str, list[FieldInfo]] = {}
        for model in self.models:
            for key, info in model.keys_and_fields().items():
                fields.setdefault(key, []).append(info)
        return subject_first(fields) if self.key == "guards" else fields

    def with_implied(self, values: dict[str, Any]) -> dict[str, Any]:
        """The values of flags or questions, with what the kind implies."""
        return self.implied(values) | values

    def one_needed(self, values: dict[str, Any]) -> tuple[str, ...]:
        """The keys of which the part needs at least one, if `values` has none of them yet."""
        keys = tuple(SUBJECTS) if self.key == "guards" else self.models[0].one_needed(values)
        return () if values.keys() & set(keys) else keys

    def read(self, document: Document) -> Part:
        if self.key == "guards":
            return build(_OneGuard, document).root
        return build(self.models[0], document)


def _default_script(values: dict[str, Any]) -> dict[str, Any]:
    return {"run": ["python3", f"scripts/{values['name']}.py"]} if "name" in values else {}


_KINDS = (
    Kind(
        word="skill",
        noun="skill",
        key="skills",
        models=(Skill,),
        summary="instructions, typed with a slash or picked by the model",
        examples=(
            'deploy --description "Deploy a service." --action ship',
            'audit --description "Audit a module." --agent Explore --script scan.py',
            "deploy --action rollback     (for a skill that exists)",
        ),
    ),
    Kind(
        word="guard",
        noun="guard",
        key="guards",
        models=tuple(SUBJECTS.values()),
        summary="a rule that stops a command, file, tool or skill",
        examples=(
            "--preset git",
            'no-destroy --command "terraform destroy"',
            'frozen --paths "migrations/**" --action ask',
        ),
    ),
    Kind(
        word="option",
        noun="option",
        key="options",
        models=(Option,),
        summary="a setting for those who install the plugin",
        examples=('region --description "Target region" --default eu',),
    ),
    Kind(
        word="secret",
        noun="secret",
        key="options",
        models=(Option,),
        summary="a token that the model never sees",
        examples=('api_token --description "Deploy token"',),
        implied=lambda values: {"secret": True},
        hidden=("secret", "type", "default"),
    ),
    Kind(
        word="action",
        noun="action",
        key="actions",
        models=(Action,),
        summary="a program that uses secrets on a skill's request",
        examples=("ship --secret api_token",),
        implied=_default_script,
    ),
    Kind(
        word="agent",
        noun="agent",
        key="agents",
        models=(Subagent,),
        summary="a subagent with an allowlist of tools",
        examples=('reviewer --description "Reviews a diff."',),
    ),
    Kind(
        word="hook",
        noun="hook",
        key="hooks",
        models=(Hook,),
        summary="a helper that adds context or runs a check",
        examples=(
            *(f"NAME --when {word} {moment.example}" for word, moment in MOMENTS.items()),
            'NAME --event PostToolUseFailure --matcher Bash --run "node doctor.js"',
        ),
    ),
    Kind(
        word="mcp",
        noun="MCP server",
        key="mcp",
        models=(Server,),
        summary="an MCP server, with secrets passed safely",
        examples=('tracker --run "npx tracker-mcp" --secret api_token',),
    ),
    Kind(
        word="detector",
        noun="detector",
        key="detectors",
        models=(Detector,),
        summary="a log of skill use",
        examples=("usage",),
    ),
    Kind(
        word="lsp",
        noun="language server",
        key="lsp",
        models=(LanguageServer,),
        summary="a language server, for diagnostics and navigation",
        examples=('pyright --run "pyright-langserver --stdio" --language .py=python',),
    ),
    Kind(
        word="output-style",
        noun="output style",
        key="output_styles",
        models=(OutputStyle,),
        summary="instructions on how to answer",
        examples=('terse --description "Short answers."',),
    ),
)
KINDS = {kind.word: kind for kind in _KINDS}
