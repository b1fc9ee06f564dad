"""What a hook does beside judging. Start reading at ../observers.py, which calls most of this.

After a verdict:         verdicts.py, log.py, sink.py, reports.py
Hooks that don't guard:  helpers.py, helper_programs.py, relay.py, rewrites.py, holds.py
A skill's use:           detectors.py
Actions:                 actions.py, requests.py, approval.py, permission_prompts.py
Lifting a guard:         override.py, grants.py
Hiding secrets:          masking.py, output_mask.py
Guards that are code:    python_guard.py, python_guard_process.py, fork.py, policy_server.py
Starting a program:      programs.py, hook_program.py, scripts.py, batch_files.py
What a program gets:     variables.py, environment.py, secret_env.py
What a program prints:   capture.py, shorten.py
When a session starts:   health.py
"""
