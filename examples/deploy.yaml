# A plugin that deploys with a token which the model never sees.
#   plugin-new --spec examples/deploy.yaml
name: shipping
description: Deploys our services, and keeps the agent away from production.
author: Platform team

options:
  - {name: api_token, description: Deploy token, secret: true}
  - {name: region, description: Target region, default: eu}

actions:
  - name: ship
    description: Deploys one service. Its one argument is the service's name.
    run: [python3, scripts/ship.py]
    secrets: [api_token]

skills:
  - name: deploy
    description: Deploy a service. Use when asked to ship or release.
    argument_hint: "[service]"
    invocation: user
    actions: [ship]

agents:
  - {name: reviewer, description: Reviews a change before it is deployed., tools: [Read, Grep, Glob]}

guards:
  - preset: git
  - preset: delete
  - preset: secret-files
  - {name: no-destroy, command: terraform destroy, message: Use the pipeline.}
  - {name: no-mass-delete, command: kubectl delete, flags: [--all, -A], action: ask}

detectors:
  - name: usage
