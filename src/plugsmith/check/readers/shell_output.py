"""Works out what a shell command prints, where its redirections send that, and the JSON objects in it."""

import re
from dataclasses import replace

from plugsmith.check.outline import COMPUTED, Outline, Print, Stream
from plugsmith.check.readers.shell_outline import TEXT_REDIRECTS, CommandContext, SimpleCommand, word_text
from plugsmith.check.readers.text import read_objects
from plugsmith.runtime.shell.syntax import Simple

_OUTPUT_REDIRECTS = (">", ">>", ">|", "&>", "&>>", ">&")
_INPUT_REDIRECTS = ("<", *TEXT_REDIRECTS)
_DEVICES: dict[str, Stream] = {"/dev/stderr": "stderr", "/dev/stdout": "stdout"}
_FILTER_AFTER_OBJECT = re.compile(r"\}\s*\|")  # jq -n '{...} | filter'


def apply_redirects(command: Simple, context: CommandContext) -> CommandContext:
    for redirect in command.redirects:
        target = word_text(redirect.target)
        if redirect.operator in _INPUT_REDIRECTS and target != "/dev/stdin":
            context = replace(context, has_stdin=False)
        elif redirect.operator in _OUTPUT_REDIRECTS and redirect.descriptor in ("", "1"):
            if redirect.operator == ">&" and target == "2":
                target = "/dev/stderr"
            context = replace(context, stdout=_DEVICES.get(target, "elsewhere"), writes=(target,))
    return context


def read_print(command: SimpleCommand) -> Print | None:
    """Return what the command prints, if it is `echo`, `printf`, `cat <<END` or `jq -n`."""
    text = _printed_text(command)
    if text is None:
        return None
    variable = ""
    if text.startswith("${") and text[2:-1].isidentifier():
        variable = text[2:-1]
    return Print(text, command.context.stdout, command.start, command.end, json_of=variable)


def read_command_objects(outline: Outline, text: str, command: SimpleCommand, statement: Print | None) -> None:
    """Add the JSON objects in a command to the outline. `statement` is what the command prints."""
    start, end = command.heredoc or (command.start, command.end)
    prints_json = statement is not None and statement.text.lstrip().startswith(("{", COMPUTED))
    for each in read_objects(outline, text, start, end, command.start):
        if prints_json and command.context.stdout != "elsewhere":
            each.printed_by = statement
        elif prints_json and not command.context.is_piped:
            each.given_to = command.context.stored_in
        elif not command.words and command.node.assignments:
            each.given_to = command.node.assignments[0].name


def _printed_text(command: SimpleCommand) -> str | None:
    operands = [word for word in command.words[1:] if word not in ("-e", "-n", "--")]
    if command.name == "echo":
        return " ".join(operands)
    if command.name == "printf" and operands and operands[0] != "-v":
        return _fill_format(operands[0], operands[1:])
    if command.name == "cat" and command.fed_text:
        return command.fed_text
    if command.is_jq_without_input and not _FILTER_AFTER_OBJECT.search("".join(operands)):
        return COMPUTED
    return None


def _fill_format(format_string: str, arguments: list[str]) -> str:
    text = format_string.removesuffix("\\n")
    for argument in arguments:
        text = text.replace("%s", argument, 1)
    return text.replace("%", COMPUTED)
