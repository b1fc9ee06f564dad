"""The harness's state script: `python3 -I harness.py --help`.

plugin-sync keeps this file and flow/ current. What you may want to change is in harness.ini.
"""

import sys
from pathlib import Path

if __name__ == "__main__":
    script = Path(__file__).absolute()
    sys.dont_write_bytecode = True  # an installed plugin is not ours to write in
    sys.path.append(str(script.parent))  # -I leaves this folder out; last, it cannot shadow the standard library

    from flow.cli import main

    sys.exit(main(script))
