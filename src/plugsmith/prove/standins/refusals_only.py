"""Runs the PermissionRequest hook in the arguments, and passes its answer on only if it refuses.

An answer that decides nothing is passed on with its keys but without their values, so that the
host can still report keys that it does not know.
"""

import contextlib
import json
import subprocess
import sys

done = subprocess.run(sys.argv[1:], stdout=subprocess.PIPE)
with contextlib.suppress(ValueError, LookupError, TypeError, AttributeError):
    answer = json.loads(done.stdout)
    fields = answer["hookSpecificOutput"]
    behavior = fields["decision"].get("behavior") if isinstance(fields.get("decision"), dict) else None
    if behavior == "deny":
        print(json.dumps(answer))
    elif behavior != "allow":
        withheld = {key: value if key == "hookEventName" else "(withheld)" for key, value in fields.items() if value}
        print(json.dumps({"hookSpecificOutput": withheld}))
sys.exit(done.returncode)
