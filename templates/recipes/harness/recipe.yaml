description: Plans, builds and judges a requirement with separate agents, while a script keeps the score.

skills:
  - name: harness
    description: >-
      Take one requirement through planning, building and independent evaluation, sprint by sprint, or pick up such a
      run. Use when the person asks for the harness by name, or to go on with a run under .ai/specs.
    argument_hint: "[requirement | file | DOMAIN/NAME to resume]"
    # Left to the person: `start` reads any file, `gate` runs the project's code, and `resume` overrules a HALT.
    approve:
      - Bash(python3 -I "${CLAUDE_PLUGIN_ROOT}/scripts/harness.py" list *)
      - Bash(python3 -I "${CLAUDE_PLUGIN_ROOT}/scripts/harness.py" next *)
      - Bash(python3 -I "${CLAUDE_PLUGIN_ROOT}/scripts/harness.py" clarify *)
      - Bash(python3 -I "${CLAUDE_PLUGIN_ROOT}/scripts/harness.py" answer *)
      - Bash(python3 -I "${CLAUDE_PLUGIN_ROOT}/scripts/harness.py" plan *)
      - Bash(python3 -I "${CLAUDE_PLUGIN_ROOT}/scripts/harness.py" contract *)
      - Bash(python3 -I "${CLAUDE_PLUGIN_ROOT}/scripts/harness.py" evaluate *)
      - Bash(python3 -I "${CLAUDE_PLUGIN_ROOT}/scripts/harness.py" revise *)
      - Edit(.ai/specs/**)
  - name: principles
    description: >-
      The team's coding rules and patterns. Use before writing or changing code, tests, schemas or configuration, in
      any language.
    invocation: model

agents:
  - name: planner
    description: Clarifies a requirement, and writes its spec and sprint contracts. Only for the harness skill.
    tools: [Read, Grep, Glob]
  - name: generator
    description: Writes the code and tests for one sprint contract. Only for the harness skill.
    tools: [Read, Grep, Glob, Write, Edit]
  - name: evaluator
    description: Judges code against a sprint contract, and changes nothing. Only for the harness skill.
    tools: [Read, Grep, Glob]

guards:
  - name: harness-trail
    paths: [".ai/specs/*/*/*", ".ai/specs/*/*/sprint-*/**"]
    except: [".ai/specs/*/*/reply.json", ".ai/specs/*/*/requirement.md"]
    message: Only the harness script writes the trail. Hand it a reply in reply.json; `next` says which.
  - name: harness-settings
    paths: [".ai/harness.ini"]
    action: ask
    message: This file sets the harness's pass mark and the commands that its gate runs. The person decides on it.
  - name: harness-handoff
    python: guards/handoff.py
    tools: [Agent]

manage:
  - scripts/harness.py
  - scripts/flow/*.py
