"""Runs the PermissionRequest hook in the arguments, and passes its answer on only if that is a refusal."""

import contextlib
import json
import subprocess
import sys

done = subprocess.run(sys.argv[1:], stdout=subprocess.PIPE)
with contextlib.suppress(ValueError, LookupError, TypeError):
    if (answer := json.loads(done.stdout))["hookSpecificOutput"]["decision"]["behavior"] == "deny":
        print(json.dumps(answer))
sys.exit(done.returncode)
