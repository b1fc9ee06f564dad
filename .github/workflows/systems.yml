# .ci/run covers Linux. This runs the tests on the two systems that it cannot reach.
name: systems

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

jobs:
  macos:
    runs-on: macos-latest
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
          fetch-depth: 0
      - uses: actions/setup-python@v7
        with:
          python-version: "3.12"
      - run: python -m pip install uv
      # Tests that need Linux, root or a program that is not here skip themselves, and pytest lists them.
      - run: uv run --locked pytest -n auto --host 2.1.358

  windows:
    name: windows (${{ matrix.shell }})
    runs-on: windows-latest
    timeout-minutes: 45
    strategy:
      fail-fast: false
      matrix:
        shell: [Git Bash, PowerShell 7, PowerShell 5.1]
    defaults:
      run:
        shell: powershell
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-python@v7
        with:
          python-version: "3.12"
      - run: python -m pip install uv
      # Claude Code takes the first of the three that it finds, also where it is not on PATH.
      - name: Hide Git Bash
        if: matrix.shell != 'Git Bash'
        run: Rename-Item "$env:ProgramFiles/Git/bin/bash.exe" bash.hidden
      - name: Hide PowerShell 7
        if: matrix.shell == 'PowerShell 5.1'
        run: Rename-Item "$env:ProgramFiles/PowerShell/7/pwsh.exe" pwsh.hidden
      # The other tests start sh, make links and drive a terminal, so they cannot run here.
      - run: uv run --locked pytest tests/windows
