"""A real git repository to check out."""

import subprocess

import pytest

from tests.support.programs import need


class Repository:
    def __init__(self, path):
        self.path = path
        path.mkdir()
        self.git("init", "--quiet")

    def git(self, *arguments):
        who = ["-c", "user.name=Test", "-c", "user.email=test@example.com"]
        return subprocess.check_output([need("git"), *who, *arguments], cwd=self.path, text=True).strip()

    def commit(self, files):
        """Gives a manifest's `source` for the new commit."""
        for name, text in files.items():
            (self.path / name).parent.mkdir(parents=True, exist_ok=True)
            (self.path / name).write_text(text)
        self.git("add", "--all")
        self.git("commit", "--quiet", "--message", "Change")
        return {"git": str(self.path), "commit": self.git("rev-parse", "HEAD")}


@pytest.fixture
def repository(system_programs, tmp_path):
    return Repository(tmp_path / "repository")
