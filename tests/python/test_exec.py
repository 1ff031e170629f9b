"""anycl exec: counting launches, saying why there were none, and what passes through from the program."""

import os
import shlex
import signal
import subprocess
import sys
from xml.etree import ElementTree

import pytest


def test_launches_are_counted_and_the_output_is_the_programs(under):
    result = under("--require-kernels", run="basic add 3")
    assert result.stdout == "3\n"
    assert result.stderr == "anycl: 3 kernel launches, 0 findings\n"


def test_no_launch_fails_only_if_kernels_are_required(under):
    assert "warning: no kernel was launched" in under(run="basic add 0").stderr
    assert "anycl: no kernel was launched" in under("--require-kernels", run="basic add 0", status=1).stderr


@pytest.mark.parametrize(
    ("run", "reason"),
    [
        (["true"], "no device was asked for"),
        ("idle lists_platforms", "started OpenCL, but asked for no device"),
        ("idle declines", "declined every device that it was offered\n    offered: "),
        ("idle opens", "created a context, but built nothing"),
        ("basic add 0", "built its code, but then launched none"),
        ("idle forgets_an_argument", "a launch of clear was refused with CL_INVALID_KERNEL_ARGS (-52)"),
    ],
)
def test_it_says_how_far_the_program_got(under, run, reason):
    assert reason in under("--require-kernels", run=run, status=1).stderr


def test_a_machine_with_no_driver_is_told_to_install_one(under, tmp_path):
    env = {"OCL_ICD_VENDORS": tmp_path, "OCL_ICD_FILENAMES": ""}
    assert "no OpenCL driver is listed" in under(run="idle lists_platforms", env=env, status=9).stderr


def test_a_program_that_wants_a_gpu_is_pointed_to_poses(under, needs_pocl):
    result = under("--require-kernels", "--device", "pocl", run="idle wants_a_gpu", status=1)
    assert "asked for a GPU, and there is none" in result.stderr and "--pose" in result.stderr


def test_a_failed_build_comes_with_its_options_and_log(under, subject):
    command = [*subject("idle builds"), "kernel void k(global int *out) { *out = no_such_name; }"]
    report = under("--require-kernels", run=command, status=1).stderr.partition("anycl: ")[2]
    assert "no build succeeded" in report and "options: -DWIDTH=3" in report and "no_such_name" in report


def test_launches_of_child_processes_count_wherever_they_work(under, subject):
    one = shlex.join(subject("basic add 2"))
    assert "4 kernel launches" in under("--require-kernels", run=["sh", "-c", f"cd / && {one} && {one}"]).stderr


def test_streams_pass_through_and_options_after_the_program_are_its_own(under):
    result = under(run=["sh", "-c", 'cat; echo "$1" >&2', "sh", "--profile"], stdin=b"one\0two")
    assert result.stdout == "one\0two" and result.stderr.startswith("--profile\n") and "wall" not in result.stderr


def test_the_program_inherits_the_descriptors_and_signals_that_it_would_alone(under):
    command = ["sh", "-c", "grep -E '^Sig(Blk|Ign)' /proc/self/status; ls /proc/self/fd"]

    def start():
        signal.signal(signal.SIGHUP, signal.SIG_IGN)
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGUSR2])

    alone = subprocess.run(command, capture_output=True, text=True, check=True, preexec_fn=start).stdout
    assert under("--junit", "report.xml", run=command, preexec_fn=start).stdout == alone


@pytest.mark.parametrize(("script", "status"), [("exit 7", 7), ("kill -SEGV $$", -11), ("kill -KILL $$", -9)])
def test_the_programs_own_failure_comes_before_a_finding(under, script, status):
    assert "1 finding; the program" in under("--require-kernels", run=["sh", "-c", script], status=status).stderr


@pytest.mark.parametrize(("program", "status"), [("./missing", 127), ("/dev/null", 126)])
def test_a_program_that_cannot_start_gives_a_shells_status(under, program, status):
    assert f"cannot run {program}" in under(run=[program], status=status).stderr


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGUSR1])
def test_a_signal_to_the_tool_reaches_the_program(build_dir, tmp_path, number):
    # Python would not run a handler for a signal that came just before a blocking call, so the script waits for it.
    script = (
        f"import signal, sys; signal.pthread_sigmask(signal.SIG_BLOCK, [{number:d}]); print(flush=True);"
        f"sys.exit(42 if signal.sigtimedwait([{number:d}], 50) else 1)"
    )
    with subprocess.Popen(
        [build_dir / "anycl", "exec", "--", sys.executable, "-c", script],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        env={**os.environ, "TMPDIR": str(tmp_path)},
    ) as tool:
        tool.stdout.readline()
        tool.send_signal(number)
        assert tool.wait(timeout=60) == 42
        assert b"exited with status 42" in tool.stderr.read()
    assert not list(tmp_path.iterdir())


def test_junit_has_the_programs_outcome_and_each_finding(under, subject, tmp_path):
    def failures():
        cases = ElementTree.parse(tmp_path / "report.xml").iter("testcase")
        return {case.get("name"): "".join(case.itertext()).strip() for case in cases}

    under("--require-kernels", "--junit", "report.xml", run="basic add 1")
    assert failures() == {"the program succeeds": ""}
    under("--require-kernels", "--junit", "report.xml", run=[*subject("idle builds"), "#error <&\x1b>"], status=1)
    assert "<&" in failures()["no kernel was launched"]
    under("--junit", "report.xml", run=["sh", "-c", "kill -ABRT $$"], status=-signal.SIGABRT)
    assert "signal 6" in failures()["the program succeeds"]


@pytest.mark.parametrize(
    "options", [["--junit", "missing/report.xml"], ["--trace", "same.json", "--profile-json", "same.json"]]
)
def test_a_report_that_cannot_be_written_is_refused_before_the_run(under, options):
    result = under(*options, run=["echo", "ran"], status=1)
    assert options[1] in result.stderr and not result.stdout
