"""Real programs give the same output under anycl exec as alone, and draw no finding.

ANYCL_TEST_LONG=1 adds ffmpeg and clpeak, gives each option a run of its own, and makes ten million launches.
"""

import functools
import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

LONG = os.environ.get("ANYCL_TEST_LONG") == "1"
APPLICATIONS = Path(__file__).resolve().parents[1] / "applications"
OPENCV = [sys.executable, APPLICATIONS / "opencv_filters.py", "64", "2"]
PROGRAMS = {
    "opencv": OPENCV,
    "pyopencl": [sys.executable, APPLICATIONS / "pyopencl_algorithms.py", "3000", "2", *(["sort"] if LONG else [])],
}
# The programs keep no binaries of their own, and OpenCV accepts a CPU device.
ENVIRONMENT = {"OPENCV_OPENCL_CACHE_ENABLE": "0", "PYOPENCL_NO_CACHE": "1", "OPENCV_OPENCL_DEVICE": ":ALL:0"}
REPORTS = "--profile --trace trace.json --junit report.xml"
OPTIONS = [f"{REPORTS} --device 0 --guard --capture captured"]
if LONG:
    PROGRAMS["ffmpeg"] = [APPLICATIONS / "ffmpeg_filters.sh", "64", "2"]
    PROGRAMS["clpeak"] = ["clpeak", "--kernel-latency"]
    OPTIONS += ["", REPORTS, "--device 0", "--guard", "--capture captured"]
    OPTIONS += [f"--pose {pose}" for pose in ("minimal", "clvk", "intel-igpu", "amd-rdna")]

# These give up by themselves on a device with no images, or with groups of one work-item.
TOO_SMALL = {("ffmpeg", "--pose minimal"): "No image support", ("pyopencl", "--pose minimal"): "pyopencl/scan.py"}
PRINT_PEAK = """
import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def results(output):
    """The digests that a program printed, or the names of clpeak's measurements."""
    found = re.findall(r"\b[0-9a-f]{32,}\b|Kernel launch latency(?= : \d)", output)
    assert found, output
    return found


@functools.cache
def results_alone(name, *launcher):
    return results(subprocess.check_output([*launcher, *PROGRAMS[name]], text=True, env={**os.environ, **ENVIRONMENT}))


@pytest.mark.parametrize("options", OPTIONS)
@pytest.mark.parametrize("name", PROGRAMS)
def test_a_real_program_gives_its_own_output_and_no_finding(under, anycl, name, options, unlike_rusticl):
    if name in ("ffmpeg", "clpeak") and not shutil.which(name):
        pytest.skip(f"needs {name}")
    complaint = TOO_SMALL.get((name, options))
    settings = {"run": PROGRAMS[name], "env": ENVIRONMENT, "timeout": 1200, "status": 1 if complaint else 0}
    result = under("--require-kernels", *options.split(), **settings)
    if complaint:
        assert complaint in result.stderr
        return
    assert results(result.stdout) == results_alone(name)
    assert "unknown device" not in result.stderr and "could not get under" not in result.stderr
    if "--capture" in options:
        unlike_rusticl("true limits for a kernel's group and local memory")
        anycl("replay", "captured", timeout=1200)


@pytest.mark.skipif(not LONG, reason="needs ANYCL_TEST_LONG=1")
@pytest.mark.parametrize("name", ["opencv", "pyopencl", "ffmpeg"])
def test_a_real_program_gives_its_own_output_under_check(under, name):
    """clpeak is left out, since its launches would take the simulator hours."""
    # PyOpenCL's scan has a real race: it orders global memory with a barrier for local memory.
    skipped = ["--skip-check", "race"] if name == "pyopencl" else []
    result = under("--require-kernels", "--check", *skipped, run=PROGRAMS[name], env=ENVIRONMENT, timeout=1200)
    # ffmpeg's filters work in floats, which the simulator rounds in its own way.
    assert results(result.stdout) == results_alone(name, *(["oclgrind"] if name == "ffmpeg" else []))


def test_opencv_skips_a_cpu_but_runs_its_kernels_under_a_pose(under, needs_pocl, tmp_path):
    uncached = {"OPENCV_OPENCL_CACHE_ENABLE": "0"}
    skipped = under("--require-kernels", "--device", "pocl", run=OPENCV, env=uncached, status=1)
    assert "--pose" in skipped.stderr
    posed = under("--device", "pocl", "--pose", "intel-igpu", "--profile-json", "p.json", run=OPENCV, env=uncached)
    assert results(posed.stdout) == results(skipped.stdout)
    kernels = {row["name"] for row in json.loads((tmp_path / "p.json").read_text())["operations"]}
    assert {"threshold", "transpose"} <= kernels


@pytest.mark.parametrize("options", [REPORTS, "--guard --capture captured"])
def test_memory_does_not_grow_with_the_number_of_launches(build_dir, subject, tmp_path, options):
    def peak_bytes(launches):
        folder = tmp_path / str(launches)
        folder.mkdir()
        measured = [sys.executable, "-c", PRINT_PEAK, *subject(f"timed threads {launches // 4}")]
        command = [build_dir / "anycl", "exec", *options.split(), "--", *measured]
        result = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=True)
        assert f"{launches} kernel launches" in result.stderr
        return 1024 * int(result.stdout)

    few, many = 20_000, 10_000_000 if LONG else 220_000
    peak_bytes(4)  # The compiler's own peak would hide any growth, so the driver's cache is filled first.
    # The trace and the driver's own pools take up to ten megabytes. Beyond those, a launch may cost one byte.
    assert peak_bytes(many) - peak_bytes(few) < (12 << 20) + many
