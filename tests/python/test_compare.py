"""anycl compare, on results made for the purpose."""

import json
from pathlib import Path

import pytest

# Written by anycl 0.1.0. Every later version must open it, so it is never changed.
STORED = Path(__file__).parents[1] / "data" / "bench-format-1.json"

SKIPPED = {"name": "a", "skipped": True, "skip_message": "no fp64"}
FAILED = {"name": "a", "error_occurred": True, "error_message": "wrong result"}


def row(time, name="a", **more):
    return {"name": name, "real_time": time, "time_unit": "ns", **more}


@pytest.fixture
def compare(anycl, tmp_path):
    """Each side is a list of rows, a whole document, or a file's bytes."""

    def run(old, new, *arguments, status=0):
        for name, content in [("old.json", old), ("new.json", new)]:
            document = {"benchmarks": content} if isinstance(content, list) else content
            (tmp_path / name).write_bytes(document if isinstance(document, bytes) else json.dumps(document).encode())
        return anycl("compare", "old.json", "new.json", *arguments, status=status)

    return run


@pytest.mark.parametrize(
    ("old", "new", "arguments", "verdict"),
    [
        (row(100), row(105), [], None),
        (row(100), row(106), [], "slower"),
        (row(100), row(94), [], "faster"),
        (row(100), row(119), ["--threshold", "20%"], None),
        (row(100), row(121), ["--threshold", "20"], "slower"),
        (row(100), row(101), ["--threshold", "0.5%"], "slower"),
        (row(100, spread=0.05), row(115, spread=0.05), [], None),
        (row(115, spread=0.05), row(100, spread=0.05), [], None),
        (row(100, spread=0.05), row(130, spread=0.05), [], "slower"),
        (row(100, variant="c_loop"), row(170, variant="c_loop"), [], None),
        (row(100, variant="c_loop"), row(200, variant="c_loop"), [], "slower"),
        (row(100, variant="resident"), row(170, variant="resident"), [], "slower"),
        (row(2e6), row(2, time_unit="ms"), [], None),
        (row(100, cpu_time=1), row(100, cpu_time=1000), [], None),
        (row(100), FAILED, [], "failed"),
        (FAILED, FAILED, [], "failed"),
        (row(100), SKIPPED, [], "skipped"),
        (SKIPPED, SKIPPED, [], None),
        (SKIPPED, row(100), [], "new"),
        (row(100), row(100, "b"), [], "missing"),
    ],
)
def test_verdicts(compare, old, new, arguments, verdict):
    result = compare([old], [new], *arguments, status=int(verdict in {"slower", "failed", "skipped", "missing"}))
    listed = result.stdout.splitlines()[:-1]
    assert listed[0].split()[0] == verdict if verdict else not listed


def test_rows_are_matched_by_name_and_new_ones_pass(compare):
    result = compare([row(1, "a"), row(50, "b")], [row(7, "c"), row(50, "b"), row(1, "a")])
    assert result.stdout.splitlines() == ["new      c", "0 slower, 0 faster, 0 lost, 1 new, 2 within 5% or the noise"]


def test_the_stored_file_of_format_1_opens(compare):
    old, new = json.loads(STORED.read_text()), json.loads(STORED.read_text())
    assert f"0 new, {len(old['benchmarks'])} within" in compare(STORED.read_bytes(), new).stdout
    new["benchmarks"][0]["real_time"] *= 10
    new["benchmarks"][0]["a_later_key"] = []
    assert compare(old, new, status=1).stdout.split()[:2] == ["slower", old["benchmarks"][0]["name"]]


def test_changed_settings_are_warned_of(compare):
    new = json.loads(STORED.read_text())
    new["context"]["traits"]["shape"] = "gpu"
    new["context"]["tunables"]["scan.group"] = 7
    new["context"]["driver"] = "9.9"
    result = compare(STORED.read_bytes(), new)
    assert 'traits differ: shape was "cpu", and is "gpu"' in result.stderr
    assert "tunables differ: scan.group was 1, and is 7" in result.stderr
    assert "driver: 3.1+debian -> 9.9" in result.stdout


def test_google_benchmarks_repetitions_become_their_median(compare):
    def repeated(*times):
        return [*map(row, times), row(0, "a_stddev", aggregate_name="stddev")]

    assert "1 within" in compare(repeated(100, 101, 99), repeated(99, 100, 140)).stdout
    assert "+50.0%" in compare(repeated(100, 101, 99), repeated(151, 150, 149), status=1).stdout


def test_a_byte_order_mark_and_crlf_make_no_difference(compare):
    saved = b"\xef\xbb\xbf" + STORED.read_bytes().replace(b"\n", b"\r\n")
    assert compare(STORED.read_bytes(), saved).stdout.startswith("0 slower, 0 faster, 0 lost, 0 new")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "ends too soon"),
        (b'{"benchmarks": [\n{"name": "a", "real_time": 1', "new.json:2: the JSON ends too soon"),
        (b'{"benchmarks": [\n{"name": "a', "new.json:2: "),
        (b"name,real_time\na,1\n", "new.json:1: this is not JSON"),
        (b"{}\n{}", "new.json:2: this is not JSON"),
        ("{}".encode("utf-16"), "UTF-8"),
        pytest.param(b"[" * 100_000, "not JSON", id="deep"),
        (b"[1, 2]", 'no "benchmarks"'),
        ([], 'no "benchmarks"'),
        ([row(0, aggregate_name="stddev")], 'no "benchmarks"'),
        ([3], 'has no "name"'),
        ([row("100")], '"real_time"'),
        ([row(-1)], '"real_time"'),
        (b'{"benchmarks": [{"name": "a", "real_time": 1e999}]}', '"real_time"'),
        ([row(1, time_unit="minutes")], '"time_unit"'),
        ([row(1, spread="wide")], '"spread"'),
        ({"context": {"format_version": "1"}, "benchmarks": [row(1)]}, "that is a number"),
        ({"context": {"format_version": 2}, "benchmarks": [row(1)]}, "a later anycl"),
    ],
)
def test_a_damaged_or_foreign_file_is_named(compare, content, message):
    result = compare([row(1)], content, status=1)
    assert "new.json" in result.stderr and message in result.stderr and not result.stdout


@pytest.mark.parametrize("threshold", ["-5%", "five", "5%%", "nan", "0.05"])
def test_a_bad_or_ambiguous_threshold_is_wrong_usage(compare, threshold):
    assert "--threshold" in compare([row(1)], [row(1)], f"--threshold={threshold}", status=2).stderr


def test_two_readable_files_are_needed(anycl):
    assert "two files" in anycl("compare", STORED, status=2).stderr
    assert "absent.json" in anycl("compare", STORED, "absent.json", status=1).stderr
