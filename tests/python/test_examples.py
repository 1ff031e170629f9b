"""The examples print what they should."""

from collections import Counter

import pytest
from programs import output_of

LETTERS = Counter("the same kernel gives the same answer on every device".replace(" ", ""))


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("hello", "2.5 5 7.5 10\n"),
        ("chain", f"{3**10} {2 * 3**10} {3**11}\n"),
        ("atomics", "".join(f"{letter} {count}\n" for letter, count in sorted(LETTERS.items()))),
        ("filter", "0 0 0 0 0\n0 1 2 1 0\n0 2 4 2 0\n0 1 2 1 0\n0 0 0 0 0\n"),
    ],
    ids=["hello", "chain", "atomics", "filter"],
)
def test_an_example_prints_its_result(build_dir, name, expected):
    assert output_of(build_dir / "examples" / f"example-{name}") == expected
