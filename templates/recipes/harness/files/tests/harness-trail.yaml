# Only the script writes the trail; the model hands it replies.
- {name: the state cannot be written, write: .ai/specs/billing/refunds/state.json, expect: block, guard: harness-trail}
- {name: a contract cannot be edited, edit: .ai/specs/billing/refunds/sprint-1/contract.md, expect: block}
- {name: the shell cannot write the state, bash: "touch .ai/specs/billing/refunds/state.json", expect: block}
- {name: the folder of a run can be made, bash: mkdir -p .ai/specs/billing/refunds, expect: allow}
- {name: a reply can be handed over, write: .ai/specs/billing/refunds/reply.json, expect: allow}
- {name: a requirement can be written down, write: .ai/specs/billing/refunds/requirement.md, expect: allow}
- {name: a brief can be read, read: .ai/specs/billing/refunds/brief.md, expect: allow}
- {name: the trail can be committed, bash: git add .ai/specs, expect: allow}
