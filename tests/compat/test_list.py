"""The list of the release's tests that must differ is well formed."""

import sys

from differences import listed_differences, names_of
from programs import output_of


def test_each_listed_difference_is_a_test_of_the_release_and_has_a_reason(release, monkeypatch):
    monkeypatch.chdir(release.source)
    collected = output_of(sys.executable, "-m", "pytest", "--collect-only", "--quiet", PYTEST_ADDOPTS="")
    tests = {name for line in collected.splitlines() if "::" in line for name in names_of(line)}
    assert tests
    for name, reason in listed_differences().items():
        assert name in tests, f"the release has no test {name}"
        assert reason, f"{name} needs a reason, on an indented line below it"
