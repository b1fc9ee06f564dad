"""Reads the text of a shell call without running it. A call is all the text that the agent hands to its shell tool.

1. `grammar` (for sh) and `powershell` parse the text into the tree that `syntax` defines.
2. `walk` follows that tree as a shell would, and lists every `Command` that the call may start.
3. `files` says which files a command touches, and `match` whether a guard's pattern fits it.
"""
