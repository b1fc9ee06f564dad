"""The harness's state script: `python3 -I harness.py --help`.

plugin-sync keeps this file and flow/ current. What you may want to change is in harness.ini.
"""

import os
import sys

if __name__ == "__main__":
    # As it was typed, even with the // that older hosts put in: the skill approves commands by their text.
    script = os.path.join(os.getcwd(), sys.argv[0])
    sys.dont_write_bytecode = True  # an installed plugin is not ours to write in
    sys.path.append(os.path.dirname(script))  # -I leaves this folder out; last, it cannot shadow the standard library

    from flow.cli import main

    sys.exit(main(script))
