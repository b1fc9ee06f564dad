"""Finds a secret that is written out in a command or a setting, so that it is never copied."""

import re

from plugsmith.runtime.judge.secrets.tokens import looks_random, token_spans
from plugsmith.runtime.judge.secrets.values import secrets_in_environment

_DEFAULT = re.compile(r"\$\{(\w+):-([^}]*)\}")
_SETTING = re.compile(
    r"""
    (?<![\w-])
    (?=                                             # a lookahead, so that one setting may lie inside another
        (?: --(?P<option>[\w-]{1,80}) [ ]+          # --name value
          | -*(?P<name>[\w-]{1,80}) \\?["']?        # NAME=value, Name: value or "name":"value"
            [ ]* [=:] [ ]*
        )
        \\?["']?                                    # the value's quote, escaped where JSON stands in a command
        (?i: (?:bearer|basic|token) [ ] )?
        (?P<value> [^\s"'\\;&]{1,500} )
    )
    """,
    re.VERBOSE,
)
# curl's `-u name:password`
_LOGIN = re.compile(r"""(?:^| )(?:-u|--user) ["']?[^\s:$]+:[^\s$"']""")


def holds_a_secret(text: str) -> bool:
    """Whether the text has a token, a password or a setting that is named like a secret."""
    # A variable is no secret, but the default in `${TOKEN:-abc}` may be one.
    text = _DEFAULT.sub(r"\1=\2", text)
    if any(token_spans(text)) or _LOGIN.search(text):
        return True
    for url in re.findall(r"""://[^\s"']+""", text):
        if any(secrets_in_environment({"": url})) or looks_random(url, 20):
            return True
    for setting in _SETTING.finditer(text):
        name, value = setting["option"] or setting["name"], setting["value"]
        is_variable_or_flag = value.startswith(("$", "-"))
        if not is_variable_or_flag and any(secrets_in_environment({name.upper(): value})):
            return True
    return False
