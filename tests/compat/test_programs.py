"""Programs that were written against the release work with today's library, whether they are compiled again or not."""

import os
import sys
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet
import pytest
from programs import output_of

# Uninitialised variables get a pattern, so that a library which reads more than the caller set does not find zeros.
COMPILE = ["cc", "-std=c11", "-O1", "-Wall", "-Werror", "-ftrivial-auto-var-init=pattern"]
EXAMPLES = sorted(path.name for path in Path(os.environ.get("ANYCL_RELEASE", "")).glob("source/examples/*.c"))


def build(source, tree):
    """Compiles with the tree's headers and links with its library. Where that library lies is not recorded."""
    output_of(*COMPILE, f"-I{tree.source}/include", source, "-o", "program", f"-L{tree.build}", "-lanycl", "-lm")


def run_on(tree):
    loaded = output_of("ldd", "./program", LD_LIBRARY_PATH=tree.build)
    assert f"=> {tree.build}/libanycl.so" in loaded, loaded
    return output_of("./program", LD_LIBRARY_PATH=tree.build)


@pytest.mark.parametrize("name", EXAMPLES)
def test_an_example_prints_what_it_did(release, today, name):
    build(release.source / "examples" / name, release)
    expected = run_on(release)
    assert expected
    assert run_on(today) == expected, "the old binary prints something else on today's library"
    build(release.source / "examples" / name, today)
    assert run_on(today) == expected, "compiled with today's headers, it prints something else"


def test_options_of_the_released_size_are_accepted_and_their_padding_is_ignored(release, today):
    build(Path(__file__).with_name("options.c"), release)
    assert run_on(today).splitlines() == [
        "buffer 0 0 0 0",
        "scan 0 3 6 7",
        "reduce 3",
        "select 3 1 2",
        "sort 3 3 2 1",
        "mandelbrot 9 3 2 1",
        "layout -49 49",
        "program 7",
        "host_scan 0 3 6 7",
    ]


def test_the_python_example_answers_a_query(release, today):
    trips = pa.table({"city": ["Oslo", "Lima", "Oslo", None], "fare": [10, 4, 21, 8]})
    pyarrow.parquet.write_table(trips, "trips.parquet", row_group_size=3)
    sql = "SELECT city, max(fare) AS most FROM trips WHERE fare != 8 GROUP BY city ORDER BY city"
    script = release.source / "examples/parquet.py"
    answer = output_of(sys.executable, script, "trips.parquet", sql, ANYCL_BUILD=today.build)
    assert answer == '"city","most"\n"Lima",4\n"Oslo",21\n'
