"""anycl itself under the poses of other vendors' GPUs, which hide and refuse what those drivers lack."""

import csv
import io
import json
import re
import shlex

import numpy as np
import pytest

pytestmark = pytest.mark.usefixtures("needs_pocl")


@pytest.fixture
def posed(under, build_dir):
    """Runs a command of the tool under a pose, and checks that the pose had nothing to refuse."""

    def run(pose, *arguments, options=()):
        result = under("--device", "pocl", "--pose", pose, *options, run=[build_dir / "anycl", *arguments])
        assert "refused" not in result.stderr
        return result.stdout

    return run


def save_table(folder, **columns):
    folder.mkdir()
    for name, values in columns.items():
        np.save(folder / f"{name}.npy", values)


def rows_of(text):
    return list(csv.reader(io.StringIO(text)))[1:]


@pytest.mark.parametrize(
    ("pose", "case"),
    [
        ("minimal", "query/many-groups/default"),
        ("clvk", "select/u32-flags/default"),
        ("intel-igpu", "scan/u32-sum/default"),
        ("amd-rdna", "reduce/u32-sum/default"),
    ],
)
def test_verify_takes_a_pose(anycl, pose, case):
    report = anycl("verify", "--device", "pocl", "--pose", pose, "--case", case).stdout
    assert "1 passed, 0 failed, 0 skipped" in report


def test_a_failure_under_a_pose_comes_with_a_command_that_has_the_pose(anycl, tmp_path):
    (tmp_path / "it's mine.json").write_text('{"format_version": 1, "base": "clvk", "rules": {"free_memory": 1}}')
    arguments = ["--pose", "it's mine.json", "--case", "collatz/u32/default"]
    report = anycl("verify", "--device", "pocl", *arguments, status=1).stdout
    assert "Vulkan GPU" in report
    _, *again = shlex.split(re.search("to reproduce: (.*)", report)[1])
    assert anycl(*again, status=1).stdout == report


def test_an_unknown_pose_is_wrong_usage(anycl):
    assert "amd-rdna" in anycl("verify", "--pose", "radeon", status=2).stderr


def test_group_by_fills_a_gpu_that_has_no_64_bit_atomics(posed, tmp_path):
    random = np.random.default_rng(1)
    keys, values = random.integers(0, 3000, 400_000) * 10**12, random.integers(-(2**50), 2**50, 400_000)
    save_table(tmp_path / "t", k=keys, v=values)
    sql = "SELECT k, sum(v), min(v), max(v) FROM 't' GROUP BY k ORDER BY k"
    found = rows_of(posed("clvk", "query", sql, options=["--capture", "launches"]))
    groups = [(key, values[keys == key]) for key in np.unique(keys)]
    assert found == [[str(n) for n in (key, part.sum(), part.min(), part.max())] for key, part in groups]
    launch = json.loads(next(tmp_path.glob("launches/*query_aggregate/launch.json")).read_text())
    assert launch["global"][0] >= 10_000


def test_a_query_may_read_more_columns_than_the_arguments_have_room_for(posed, tmp_path):
    columns = {f"c{i}": (np.arange(5) + i).astype([np.int8, np.int64, np.int16, np.int32][i % 4]) for i in range(70)}
    save_table(tmp_path / "t", **columns)
    found = rows_of(posed("clvk", "query", f"SELECT greatest({', '.join(columns)}) - c68 + c69 FROM 't'"))
    assert found == [[str(70 + row)] for row in range(5)]


def test_denormals_are_not_taken_for_zero_where_floats_are_flushed(posed, tmp_path):
    tiny = np.array([0, 1e-40, 1e-40, 2e-40, -1e-40, 1], np.float32)
    save_table(tmp_path / "t", f=tiny)
    sql = "SELECT sum(CASE WHEN f > 0 THEN 1 ELSE 0 END), sum(CASE WHEN f = 0 THEN 1 ELSE 0 END) FROM 't'"
    assert rows_of(posed("clvk", "query", sql)) == [["4", "1"]]
    posed("clvk", "select", "--unique", "--input", "t/f.npy", "--output", "unique.npy")
    assert np.load(tmp_path / "unique.npy").tobytes() == np.delete(tiny, 2).tobytes()


def test_floats_divide_exactly_where_the_driver_does_not_promise_it(posed, tmp_path):
    a, b = np.random.default_rng(2).integers(0, 2**32, (2, 20_000), np.uint32).view(np.float32)
    save_table(tmp_path / "t", a=a, b=b)
    posed("clvk", "query", "SELECT a / b AS q FROM 't'", "--output", "q/")
    with np.errstate(all="ignore"):
        np.testing.assert_array_equal(np.load(tmp_path / "q/q.npy"), a / b)
