"""Gives a scratch project a scenario's repository, branch and target, through the files and variables of real tools."""

import json
from dataclasses import dataclass
from pathlib import Path

_TARGET_VARIABLES = (
    *("AWS_PROFILE", "CLOUDSDK_CORE_PROJECT", "TF_WORKSPACE", "PULUMI_STACK"),
    *("PGHOST", "MYSQL_HOST", "SQLCMDSERVER", "CLICKHOUSE_HOST"),
)


@dataclass(frozen=True)
class Surroundings:
    target: str = ""
    repository: str = ""
    branch: str = ""

    def arrange(self, project: Path, home: Path) -> dict[str, str]:
        """Write the files, and return the variables to set."""
        files: dict[Path, str] = {}
        if self.repository or self.branch:
            files |= {project / ".git" / name: text for name, text in self._git_files().items()}
        if self.target:
            subscription = {"name": self.target, "isDefault": True}
            files[home / ".kube/config"] = json.dumps({"current-context": self.target})
            files[home / ".azure/azureProfile.json"] = json.dumps({"subscriptions": [subscription]})
        for path, text in files.items():
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text, encoding="utf-8")
        if not self.target:
            return {}
        return dict.fromkeys(_TARGET_VARIABLES, self.target) | {"DATABASE_URL": f"postgres://{self.target}/app"}

    def _git_files(self) -> dict[str, str]:
        """The least that git takes for a repository. The remote has a scheme that git cannot reach."""
        remote = f'[remote "origin"]\n\turl = "scenario://{self.repository}"\n' if self.repository else ""
        return {
            "HEAD": f"ref: refs/heads/{self.branch or 'some-work'}\n",
            "config": f"[core]\n\trepositoryformatversion = 0\n{remote}",
            "objects/info/packs": "",
            "refs/.keep": "",
        }
