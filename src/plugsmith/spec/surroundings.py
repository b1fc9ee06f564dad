"""Sets up a scratch project so that it seems to have a scenario's repository, branch and target.

It writes the files and sets the variables that git, kubectl and the other real tools would.
"""

import json
from dataclasses import dataclass
from pathlib import Path

_TARGET_VARIABLES = (
    "AWS_PROFILE",
    "CLOUDSDK_CORE_PROJECT",
    "TF_WORKSPACE",
    "PULUMI_STACK",
    "PGHOST",
    "MYSQL_HOST",
    "SQLCMDSERVER",
    "CLICKHOUSE_HOST",
)


@dataclass(frozen=True)
class Surroundings:
    target: str = ""
    repository: str = ""
    branch: str = ""

    def arrange(self, project: Path, home: Path) -> dict[str, str]:
        """Write the files, and return the environment variables to set."""
        if self.repository or self.branch:
            _write_files(project / ".git", self._git_files())
        if not self.target:
            return {}
        _write_files(home, self._target_files())
        variables = dict.fromkeys(_TARGET_VARIABLES, self.target)
        return variables | {"DATABASE_URL": f"postgres://{self.target}/app"}

    def _target_files(self) -> dict[str, str]:
        subscription = {"name": self.target, "isDefault": True}
        return {
            ".kube/config": json.dumps({"current-context": self.target}),
            ".azure/azureProfile.json": json.dumps({"subscriptions": [subscription]}),
        }

    def _git_files(self) -> dict[str, str]:
        """The fewest files that git accepts as a repository."""
        config = "[core]\n\trepositoryformatversion = 0\n"
        if self.repository:
            # Git knows no such scheme, so nothing can be sent to this remote.
            config += f'[remote "origin"]\n\turl = "scenario://{self.repository}"\n'
        return {
            "HEAD": f"ref: refs/heads/{self.branch or 'some-work'}\n",
            "config": config,
            "objects/info/packs": "",
            "refs/.keep": "",
        }


def _write_files(folder: Path, files: dict[str, str]) -> None:
    for name, text in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")
