"""anycl verify and anycl tune, on a sound driver and on one that miscompiles, crashes or hangs."""

import os
import re
import shlex
import signal
import subprocess
import time
from pathlib import Path
from xml.etree import ElementTree

import pytest

CASE = "mandelbrot/f32/default"
# With these flags, pocl rounds otherwise than the kernels ask.
MISCOMPILING = {"ANYCL_DEVICE": "pocl", "POCL_EXTRA_BUILD_FLAGS": "-cl-fast-relaxed-math"}


def test_the_seed_orders_the_same_cases_which_start_with_every_built_in(anycl):
    cases, others = (anycl("verify", "--list", "--seed", seed).stdout.split() for seed in (1, 2))
    assert cases == anycl("verify", "--list").stdout.split() != others
    assert sorted(cases) == sorted(set(others))
    families = {case.split("/")[0] for case in cases}
    assert families >= {"collatz", "mandelbrot", "scan", "reduce", "select", "histogram", "sort", "layout", "query"}
    assert {case.split("/")[0] for case in cases[: len(families)]} == families
    assert anycl("verify", "--list", "--filter", "sort/").stdout.split() == [c for c in cases if "sort/" in c]


def test_a_pass_and_a_skip(anycl, tmp_path):
    assert "ok      collatz/u32/default\n1 passed, 0 failed, 0 skipped" in anycl("verify", "--duration", 0).stdout
    skipped = anycl("verify", "--case", "mandelbrot/f64/default", "--junit", "r.xml", env={"ANYCL_TRAITS": "fp64=0"})
    assert "0 passed, 0 failed, 1 skipped" in skipped.stdout
    assert "needs fp64" in ElementTree.parse(tmp_path / "r.xml").find("*/*/skipped").get("message")


@pytest.mark.usefixtures("needs_pocl")
def test_a_wrong_result_comes_with_a_command_that_repeats_it(anycl, tmp_path):
    env = {**MISCOMPILING, "ANYCL_TRAITS": "local_mem=16K"}
    report = anycl("verify", "--case", CASE, "--seed", 7, "--junit", "r.xml", env=env, status=1).stdout
    assert re.search(rf"FAILED  {CASE}: with \d+ elements, counts\[\d+\]", report)
    variable, tool, *arguments = shlex.split(re.search("to reproduce: (.*)", report)[1])
    assert (variable, tool) == ("ANYCL_TRAITS=local_mem=16K", "anycl")
    assert anycl(*arguments, env=env, status=1).stdout == report
    case = ElementTree.parse(tmp_path / "r.xml").find("testsuite[@failures='1']/testcase")
    assert case.get("name") == CASE and case.find("failure").text in report


def child_of(process):
    while process.poll() is None:
        for child in Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text().split():
            return int(child)
        time.sleep(0.001)
    raise AssertionError("the command ended early")


@pytest.mark.parametrize(
    ("sent", "timeout", "message"), [(signal.SIGKILL, 0, "crashed with signal 9"), (signal.SIGSTOP, 0.5, "timed out")]
)
def test_a_crash_or_a_hang_is_one_failure_and_the_next_case_runs(build_dir, sent, timeout, message):
    arguments = [build_dir / "anycl", "verify", "--all", "--filter", "collatz/u32/shape=gpu,max_group=64"]
    with subprocess.Popen([*arguments, "--timeout", str(timeout)], stdout=subprocess.PIPE, text=True) as process:
        assert "seed 1" in process.stdout.readline()
        os.kill(child_of(process), sent)
        lines = process.stdout.read().splitlines()
    assert process.returncode == 1
    assert lines[0].startswith("FAILED") and message in lines[0] and "to reproduce" in lines[1]
    assert "collatz/u32/" in lines[2] and sum(map(int, re.findall(r"\d+", lines[-1]))) == 2


def test_the_fastest_candidate_is_stored_and_can_be_forgotten(anycl, tmp_path):
    env = {"ANYCL_CACHE_DIR": tmp_path / "cache"}
    result = anycl("tune", "collatz", "--size", 2048, env=env)
    tried = dict(re.findall(r"  (\S+): ([\d.e-]+) ms", result.stderr))
    best, default, winner = re.fullmatch(r"collatz +(\S+) ms, from +(\S+) +(\S+)\n", result.stdout).groups()
    assert len(tried) >= 3 and (tried[winner], next(iter(tried.values()))) == (best, default)
    assert float(best) <= min(map(float, tried.values())) / 0.98
    [entry] = (tmp_path / "cache").glob("*.tuning")
    stored = entry.read_bytes()[:-16].decode()
    assert stored == ("" if winner == next(iter(tried)) else f"{winner}\n")
    anycl("tune", "--reset", env=env)
    assert len(entry.read_bytes()) == 16


@pytest.mark.usefixtures("needs_pocl")
def test_tune_times_no_wrong_kernel_and_needs_a_cache(anycl, tmp_path):
    env = {**MISCOMPILING, "ANYCL_CACHE_DIR": tmp_path}
    result = anycl("tune", "mandelbrot", "--size", 1024, env=env, status=1)
    assert "rejected" in result.stderr and " ms" not in result.stderr + result.stdout
    assert os.devnull in anycl("tune", status=1).stderr


@pytest.mark.usefixtures("needs_pocl")
def test_late_tiles_are_scanned_on_a_device_without_64_bit_atomics(anycl, build_dir, tmp_path):
    (tmp_path / "narrow.json").write_text('{"format_version": 1, "device": {"CL_DEVICE_EXTENSIONS": []}}')
    case = "scan/u64-sum/shape=gpu,lookback.late=100,max_group=32"
    result = anycl("exec", "--pose", "narrow.json", "--", build_dir / "anycl", "verify", "--case", case)
    assert "1 passed, 0 failed, 0 skipped" in result.stdout
