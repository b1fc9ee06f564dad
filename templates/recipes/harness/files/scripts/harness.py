"""Keeps the state of a harness run, and prints its next step: `python3 -I harness.py --help`.

plugin-sync keeps this file and flow/ current. What you may want to change is in harness.ini.
"""

import os
import sys

if __name__ == "__main__":
    # The path is not normalized. The skill approves commands by their text, so those that we print
    # must spell it as it was typed, even with the // that older releases of Claude Code put in.
    script = os.path.join(os.getcwd(), sys.argv[0])
    sys.dont_write_bytecode = True  # write nothing into an installed plugin
    # -I leaves this folder out of the path. At the end, it cannot shadow the standard library.
    sys.path.append(os.path.dirname(script))

    from flow.cli import main

    sys.exit(main(script))
