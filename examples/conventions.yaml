# A plugin without skills that holds the agent to a TypeScript project's conventions.
#   plugin-new --spec examples/conventions.yaml
name: conventions
description: Our conventions, checked as the agent works.
author: Web team

guards:
  - {preset: protected-branch, branches: [main, release]}
  - {name: frozen, paths: ["migrations/**"], message: Add a new migration instead.}
  - {name: no-live-keys, content: "sk_live_[0-9a-z]+", example: sk_live_abc123}

hooks:
  - {name: rules, when: session-start, context_file: rules/conventions.md}
  - {name: lint, when: after-edit, paths: ["**/*.ts"], run: [pnpm, eslint, "{file}"]}
  - {name: green, when: stop, run: [pnpm, test], timeout: 300}
