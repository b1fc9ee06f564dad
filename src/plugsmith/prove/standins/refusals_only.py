"""Runs the PermissionRequest hook in the arguments, and passes its answer on only if that is a refusal.

Of an answer that decides nothing, the keys are passed on without their values, so that the host can find fault with it.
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
