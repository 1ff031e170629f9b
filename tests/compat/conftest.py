"""The two trees that the checks compare. ci/compat builds both, and names their folders in the environment."""

import os
from dataclasses import dataclass
from pathlib import Path

import pytest
from programs import output_of


@dataclass(frozen=True)
class Tree:
    source: Path
    build: Path

    def anycl(self, *arguments, **variables):
        """The standard output of this tree's tool, which must succeed."""
        return output_of(self.build / "anycl", *map(str, arguments), **variables)


@pytest.fixture(scope="session")
def release():
    if "ANYCL_RELEASE" not in os.environ:
        pytest.exit("Run these tests through ci/compat, which builds the release first.", returncode=2)
    folder = Path(os.environ["ANYCL_RELEASE"])
    return Tree(folder / "source", folder / "build")


@pytest.fixture(scope="session")
def today(release):
    return Tree(Path(__file__).resolve().parents[2], Path(os.environ["ANYCL_BUILD"]))


@pytest.fixture(autouse=True)
def in_own_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
