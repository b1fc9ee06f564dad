"""Shell code that tells whether a prompt may attach a file with `@name`, so that any other prompt needs no Python.

It looks at the hook's JSON as text. It may see a mention that is none, since the runtime then decides, but it must not
miss one. The sh patterns write a backslash as '\\', because Git Bash may halve a doubled one on its command line.
"""

NO_MENTION = 3  # the status with which the search in sh ends when it is sure

# The spaces and sentence ends outside ASCII after which Claude Code lets a mention start.
_WIDE_SEPARATORS = (
    "\x85\xa0\u1680\u2000\u2001\u2002\u2003\u2004\u2005\u2006\u2007\u2008\u2009\u200a"
    "\u2028\u2029\u202f\u205f\u3000\ufeff\u3001\u3002\uff01\uff1f"
)

# A first look, which starts no process.
_SH_SUSPECTS = [
    r"*[![:alnum:]=/:.,_+*\(\<\'\`-]@*",  # an @ after anything but a letter, a digit or common punctuation
    r"*'\'[nrtf]@*",  # after an escape such as \n
    r"*'\u'????@*",
    r"*'\u0040'*",  # an escaped @
]

# A closer look, which costs a subshell. `$s` is each text that may come before a mention, in turn.
_SH_ESCAPED_MENTIONS = [r"*'\u'[0-3fF]???@*", r"*'\u0040'*"]
_SH_SEPARATORS = r"""':"' ' "' ' ' '\n' '\r' '\t' '\f'"""
_SH_MENTIONS = [
    r"""*"$s"@[!@' "\']*""",  # @name
    r"""*"$s@"'\'[!n]*""",  # @ before an escape, as in @"a name"
    r"""*"$s"@@[!' "\']*""",  # the same two, for a name that starts with @
    r"""*"$s@@"'\'[!n]*""",
]

_PS_SEPARATORS = [r"[: ]\x22", r"[\s\ufeff\u3001\u3002\uff01\uff1f]", r"\\[nrtf]", r"\\u[0-3f]..."]
_PS_NO_NAME = r"@?([ \x22]|\\n)"
POWERSHELL_MENTION = rf"({'|'.join(_PS_SEPARATORS)})@(?!{_PS_NO_NAME})|\\u0040"


def sh_search() -> str:
    """Reads `$input`, and sets `$found` to NO_MENTION if no @ both starts a word and has a name after it."""
    closer_look = [
        "LC_ALL=C",
        f"case $input in {'|'.join(_SH_ESCAPED_MENTIONS)}) exit 0;; esac",
        f"for s in {_SH_SEPARATORS} $(printf '{_wide_separators_in_octal()}')",
        f"do case $input in {'|'.join(_SH_MENTIONS)}) exit 0;; esac",
        "done",
        f"exit {NO_MENTION}",
    ]
    return f"found={NO_MENTION}; case $input in {'|'.join(_SH_SUSPECTS)}) ({'; '.join(closer_look)}); found=$?;; esac"


def _wide_separators_in_octal() -> str:
    """The last two bytes of each in UTF-8, as escapes for printf."""
    endings = dict.fromkeys(char.encode()[-2:] for char in _WIDE_SEPARATORS)
    return " ".join(f"\\{first:o}\\{second:o}" for first, second in endings)
