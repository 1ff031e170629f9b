"""What the release's tool writes, today's tool opens with the right contents."""

import json
import re
import subprocess
from pathlib import Path

import numpy as np
import pytest

# Bundles

HEADER = "typedef short word;\n"
KERNELS = """#include "anycl/prelude.cl"
#include "word.h"
#define LAST_NONZERO(a, b) ((b) ? (b) : (a))
ANYCL_DEFINE_COLLECTIVES(last, uint, LAST_NONZERO, 0)
typedef struct { int low; float high; } pair;

kernel void other(constant pair *pairs, float4 scale, read_only image2d_t picture, sampler_t sampler) {}

kernel void mix_all(global const uint *in, global word *out, local uint *scratch, int offset) {
    uint value = in[anycl_item()], total, before = anycl_sum_uint_scan(value, scratch, &total);
    out[anycl_item()] = FACTOR * before + last_reduce(value, scratch) + offset + FROM_OPTIONS;
}

/* An undefined macro would pass for 0 in an #if, but is an error here. */
constant ulong traits[] = {ANYCL_SHAPE_GPU, ANYCL_SHAPE_CPU, ANYCL_FP64, ANYCL_IMAGES, ANYCL_LOOKBACK, ANYCL_WARPS,
                           ANYCL_BUILTINS, ANYCL_MAX_GROUP, ANYCL_LOCAL_MEM};
"""
LAUNCH = (
    "--kernel mix_all --global 4 --local 4 --arg in=1,2,3,0 --arg out=zeros:4 --arg scratch=local:4 --arg offset=20"
)


@pytest.fixture
def bundle(release):
    sources = {Path("kernels.cl"): KERNELS, Path("word.h"): HEADER}
    for path, text in sources.items():
        path.write_text(text)
    release.anycl(
        "compile", "kernels.cl", "-D", "FACTOR=100", "--build-options", "-DFROM_OPTIONS=1000", "--output", "k.anycl"
    )
    for path in sources:
        path.unlink()
    return "k.anycl"


# With other traits the stored binary cannot be used, so the stored source is built with today's prelude.
@pytest.mark.parametrize("traits", ["", "shape=gpu,local_mem=1K"], ids=["same traits", "other traits"])
def test_a_bundle_has_its_kernels_and_they_run(release, today, bundle, traits):
    assert today.anycl("run", bundle, "--list", ANYCL_TRAITS=traits) == release.anycl("run", bundle, "--list")
    printed = today.anycl("run", bundle, *LAUNCH.split(), "--save", "out", ANYCL_TRAITS=traits)
    assert printed.split() == ["1023", "1123", "1323", "1623"]


# Benchmark results

BENCH = ["bench", "--device", "0", "--filter", "workloads/scan/|arithmetic/f64", "--sizes", "1024", "--passes", "1"]


def write_results(tree, name):
    """Without fp64 one row is skipped, so the file has rows with and without a figure. Small buffers save time."""
    tree.anycl(*BENCH, "--json", name, ANYCL_TRAITS="fp64=0,max_alloc=16M")
    return json.loads(Path(name).read_text())


def test_every_row_of_benchmark_json_is_read_with_its_time(release, today):
    rows = write_results(release, "old.json")["benchmarks"]
    measured = [row for row in rows if row["status"] == "measured"]
    assert 0 < len(measured) < len(rows)
    assert f"0 lost, 0 new, {len(rows)} within" in today.anycl("compare", "old.json", "old.json")

    # The other side states the same times in another unit, a hundred times longer.
    slow = [{"name": row["name"], "real_time": row["real_time"] / 10, "time_unit": "us"} for row in measured]
    Path("slow.json").write_text(json.dumps({"benchmarks": slow}))
    arguments = [today.build / "anycl", "compare", "old.json", "slow.json"]
    report = subprocess.run(arguments, capture_output=True, text=True, check=False).stdout
    assert set(re.findall(r"^slower +(\S+) .*\+9900\.0%", report, re.M)) == {row["name"] for row in measured}
    assert set(re.findall(r"^missing +(\S+)", report, re.M)) == {row["name"] for row in rows if row not in measured}


def test_benchmark_json_can_be_compared_with_a_run_of_today(release, today):
    old = write_results(release, "old.json")
    write_results(today, "new.json")
    arguments = [today.build / "anycl", "compare", "old.json", "new.json"]  # Its status depends on the speeds.
    result = subprocess.run(arguments, capture_output=True, text=True, check=False)
    counts = re.search(r"(\d+) slower, (\d+) faster, 0 lost, \d+ new, (\d+) within", result.stdout)
    assert counts and sum(map(int, counts.groups())) == len(old["benchmarks"]), result.stdout + result.stderr


# Folders of columns, and single arrays

# The names are in alphabetical order, which is the order of a folder's columns.
TABLE = """big,day,flag,real,text,whole
18446744073709551615,2024-02-29,true,0.1,"Zürich, 東京",-9223372036854775807
,1969-12-31,false,-2.5,,7
0,,,,plain,
"""
NUMBER_TYPES = ["i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", "f4", "f8"]


def test_a_folder_of_columns_keeps_its_values_and_nulls(release, today):
    Path("table.csv").write_text(TABLE, encoding="utf-8")
    release.anycl("query", "SELECT * FROM 'table.csv'", "--output", "folder/")
    assert today.anycl("query", "SELECT * FROM 'folder'") == TABLE


def test_a_folder_of_columns_keeps_every_type_of_number(release, today):
    Path("given").mkdir()
    columns = {}
    for name in NUMBER_TYPES:
        limits = np.finfo(name) if name[0] == "f" else np.iinfo(name)
        columns[name] = np.array([limits.min, 1, limits.max], name)
        np.save(f"given/{name}.npy", columns[name])
    release.anycl("query", "SELECT * FROM 'given'", "--output", "stored/")
    today.anycl("query", "SELECT * FROM 'stored'", "--output", "copied/")
    for name, values in columns.items():
        np.testing.assert_array_equal(np.load(f"copied/{name}.npy"), values, strict=True)


def test_an_array_keeps_its_values(release, today):
    release.anycl("collatz", 27, 1, 3, "--output", "steps.npy")
    assert today.anycl("scan", "--input", "steps.npy").split() == ["111", "111", "118"]
