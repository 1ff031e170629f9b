"""A pytest plugin for running a release's tests on today's tool: those in differences-VERSION.txt must fail."""

import os
from pathlib import Path

import pytest

# These examine the release's own sources, so they say nothing about today's build.
ABOUT_THE_RELEASE_ALONE = {
    "test_manual.py::test_links_lead_to_files_and_headings",
    "test_packages.py::test_fetch_content_needs_only_the_librarys_dependencies_and_no_sources_afterwards",
    # It forbids new symbols. test_abi.py checks that the released ones remain.
    "test_packages.py::test_the_exported_symbols_are_those_of_the_list_and_of_the_headers",
}


def listed_differences():
    """Maps the id of each test that must fail to its reason. A release with no such file has no differences."""
    path = Path(__file__).parents[1] / f"differences-{os.environ['ANYCL_RELEASE_VERSION']}.txt"
    reasons, test = {}, None
    for line in path.read_text().splitlines() if path.exists() else []:
        if not line.strip() or line.startswith("#"):
            continue
        if test and line[0].isspace():
            reasons[test] = f"{reasons[test]} {line.strip()}".strip()
        else:
            test = line.strip()
            reasons[test] = ""
    return reasons


def names_of(node_id):
    """The two ways to list a test: with its parameters, and without."""
    name = node_id.removeprefix("tests/python/")
    return {name, name.partition("[")[0]}


def pytest_collection_modifyitems(items):
    reasons = listed_differences()
    items[:] = [item for item in items if not names_of(item.nodeid) & ABOUT_THE_RELEASE_ALONE]
    for item in items:
        for name in names_of(item.nodeid) & reasons.keys():
            item.add_marker(pytest.mark.xfail(strict=True, reason=f"listed as a difference: {reasons[name]}"))
