# Only the script writes the trail; the model hands it replies.
- {write: .ai/specs/billing/refunds/state.json, expect: block, guard: harness-trail}
- {edit: .ai/specs/billing/refunds/sprint-1/contract.md, expect: block, guard: harness-trail}
- {bash: touch .ai/specs/billing/refunds/state.json, expect: block, guard: harness-trail}
- {bash: mkdir -p .ai/specs/billing/refunds, expect: allow, guard: harness-trail}
- {write: .ai/specs/billing/refunds/reply.json, expect: allow, guard: harness-trail}
- {write: .ai/specs/billing/refunds/requirement.md, expect: allow, guard: harness-trail}
- {read: .ai/specs/billing/refunds/brief.md, expect: allow, guard: harness-trail}
- {bash: git add .ai/specs, expect: allow, guard: harness-trail}
