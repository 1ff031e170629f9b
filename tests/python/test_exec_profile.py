"""anycl exec --profile, --profile-json and --trace, on the scenarios of tests/exec/timed.c."""

import json
import shlex
import signal
import subprocess

import pytest

NO_LEAKS = dict.fromkeys(["contexts", "queues", "buffers", "bytes", "samplers", "programs", "kernels", "events"], 0)


@pytest.fixture
def profile(under, tmp_path):
    """Returns the run's result, its JSON, and the JSON's timed operations by name."""

    def run_profiled(run, *options, **settings):
        result = under("--profile-json", "profile.json", *options, run=run, **settings)
        summary = json.loads((tmp_path / "profile.json").read_text())
        return result, summary, {row["name"]: row for row in summary["operations"] if not row["bad_time"]}

    return run_profiled


def test_each_transfer_is_booked_to_its_phase_with_its_bytes(profile):
    _, summary, rows = profile("timed transfers")
    assert {name: (row["phase"], row["count"], row["bytes"]) for name, row in rows.items()} == {
        "open": ("setup", 1, 0),
        "queue": ("setup", 1, 0),
        "create and copy": ("upload", 1, 4096),
        "buffer": ("alloc", 1, 3000),
        "image": ("alloc", 1, rows["image"]["bytes"]),
        "write": ("upload", 1, 100),
        "copy": ("compute", 1, 200),
        "fill": ("compute", 1, 400),
        "read": ("download", 2, 300 + 10 * 5),
        "map": ("download", 2, 500),
        "unmap": ("upload", 2, 600),
        "write image": ("upload", 1, 10 * 5 * 4),
    }
    assert (summary["launches"], summary["leaks"], summary["failed_calls"]) == (0, NO_LEAKS, [])


def test_a_kernels_time_is_the_drivers_even_on_a_queue_without_profiling(profile, needs_timestamps):
    result, summary, rows = profile("timed kernels")
    assert type(summary["launches"]) is int and summary["launches"] == 8
    assert (rows["slow"]["count"], rows["quick"]["count"], rows["from source"]["count"]) == (3, 5, 2)
    assert rows["slow"]["ms"] == pytest.approx(int(result.stdout) / 1e6, abs=1e-4)
    assert rows["quick"]["ms"] > 0
    assert summary["compute_ms"] == pytest.approx(rows["slow"]["ms"] + rows["quick"]["ms"])


def test_the_json_has_every_key_of_the_other_commands(profile, anycl, tmp_path):
    anycl("collatz", "100", "--profile-json", "own.json")
    own = json.loads((tmp_path / "own.json").read_text())
    _, summary, _ = profile("basic add 1")
    assert set(summary) - set(own) == {"launches", "processes", "leaks", "failed_calls"} and set(own) < set(summary)
    assert set(summary["operations"][0]) == set(own["operations"][0])


def test_the_program_cannot_see_that_its_queues_are_profiled(under, subject, needs_timestamps):
    alone = subprocess.run(subject("timed queues"), capture_output=True, text=True, check=True).stdout
    assert alone.count("timestamps -7") == 3
    assert under("--profile", run="timed queues").stdout == alone


def test_leaks_and_failed_calls_are_listed_but_are_not_findings(profile):
    result, summary, _ = profile("timed careless", "--profile")
    assert summary["leaks"] == {**NO_LEAKS, "buffers": 2, "bytes": 4100, "kernels": 1, "events": 3}
    assert summary["failed_calls"] == [
        {"call": "clCreateBuffer", "status": "CL_INVALID_BUFFER_SIZE", "code": -61, "count": 2}
    ]
    assert "not released: 2 buffers of 4100 bytes, 1 kernel, 3 events\n" in result.stderr
    assert "failed 2 times: clCreateBuffer: CL_INVALID_BUFFER_SIZE (-61)\n" in result.stderr


def test_a_context_that_only_its_queue_kept_alive_is_still_known(profile, needs_pocl):
    """Some other drivers refuse to give such a context back."""
    _, summary, rows = profile("timed borrows", "--device", "pocl")
    assert (len(summary["devices"]), rows["from source"]["count"], summary["leaks"]["contexts"]) == (1, 1, 1)


@pytest.mark.parametrize("number", [signal.SIGSEGV, signal.SIGKILL])
def test_a_crash_leaves_the_profile_so_far(profile, number, needs_timestamps):
    result, summary, rows = profile(f"timed interrupted {number:d}", status=-number)
    assert (summary["launches"], rows["quick"]["count"]) == (3, 2)
    assert "no time for 1 of the commands" in result.stderr


def test_a_command_that_waits_for_the_program_does_not_hold_it_up(profile, needs_timestamps):
    assert profile("timed interrupted 0")[2]["quick"]["count"] == 3


def test_threads_and_child_processes_add_up(profile, subject, needs_timestamps):
    one = shlex.join(subject("timed threads 500"))
    _, summary, rows = profile(["sh", "-c", f"{one} & {one}; wait"])
    assert (summary["processes"], summary["launches"], rows["quick"]["count"]) == (2, 4000, 4000)
    assert summary["leaks"] == NO_LEAKS and len(summary["devices"]) == 1


def test_the_trace_has_each_launch_in_order_on_its_own_queue(profile, tmp_path, needs_timestamps):
    _, summary, rows = profile("timed kernels", "--trace", "trace.json")
    spans = [e for e in json.loads((tmp_path / "trace.json").read_text())["traceEvents"] if e.get("cat") == "compute"]
    assert [span["name"] for span in sorted(spans, key=lambda span: span["ts"])] == ["slow"] * 3 + ["quick"] * 5
    assert len({(span["name"], span["tid"]) for span in spans}) == len({span["tid"] for span in spans}) == 2
    assert sum(span["dur"] for span in spans[:3]) == pytest.approx(rows["slow"]["ms"] * 1e3, abs=0.1)
    assert all(0 < span["ts"] < summary["wall_ms"] * 1e3 for span in spans)


def test_the_totals_go_on_when_the_trace_is_full(profile, needs_timestamps):
    result, _, rows = profile("timed threads 17000", "--trace", "trace.json")
    assert rows["quick"]["count"] == 68000
    assert "the trace shows only the first 65536 operations" in result.stderr


def test_a_program_without_opencl_has_an_empty_profile(profile):
    _, summary, _ = profile(["true"])
    assert (summary["launches"], summary["processes"], summary["operations"]) == (0, 0, [])
