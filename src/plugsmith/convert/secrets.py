"""Finds a secret that is written out in a command or a setting, so that it is never copied."""

import re

from plugsmith.runtime.judge.secrets.tokens import looks_random, token_spans
from plugsmith.runtime.judge.secrets.values import secrets_in_environment

_DEFAULT = re.compile(r"\$\{(\w+):-([^}]*)\}")
# NAME=value, --name value, Name: value and "name":"value", also with a scheme such as Bearer before the value.
_SETTING = re.compile(
    r"""(?<![\w-])(?=(?:--([\w-]{1,80}) +|-*([\w-]{1,80})\\?["']? *[=:] *)\\?["']?(?i:bearer |basic |token )?"""
    r"""([^\s"'\\;&]{1,500}))"""
)
_LOGIN = re.compile(r"""(?:^| )(?:-u|--user) ["']?[^\s:$]+:[^\s$"']""")


def holds_a_secret(text: str) -> bool:
    """A variable is no value, but its default is."""
    text = _DEFAULT.sub(r"\1=\2", text)
    if any(token_spans(text)) or _LOGIN.search(text):
        return True
    for url in re.findall(r"""://[^\s"']+""", text):
        if any(secrets_in_environment({"": url})) or looks_random(url, 20):
            return True
    settings = [(option or name, value) for option, name, value in _SETTING.findall(text)]
    return any(any(secrets_in_environment({name.upper(): value})) for name, value in settings if value[0] not in "$-")
