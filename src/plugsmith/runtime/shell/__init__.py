"""Reads a shell call without running it. Start reading at command.py, and then walk.py.

A call is all the text that the agent hands to its shell tool. Where a value is known only when the
call runs, a placeholder such as `⟦NAME⟧` stands for it (values.py).

1. The text is parsed into the tree of syntax.py: sh by scanner.py, tokens.py and grammar.py, and
   PowerShell by powershell.py.
2. walk.py and flow.py follow that tree as a shell would, within limits.py, and list every `Command`
   that may start. expand.py fills in its words, builtins.py applies `cd` and the like, and
   output.py works out what it prints. scope.py and state.py hold what the shell remembers.
3. wrappers.py finds the commands that another one starts, as `sudo` and `xargs` do.
4. files.py says which files a command touches, and match.py whether a guard's pattern fits it.

flags.py splits the arguments of a program that we know, and parsed_call.py those of any other.
Most other files serve one family of programs, and are imported only when a call uses it.
"""
