"""anycl exec gets under each way of reaching OpenCL, and says so where it cannot."""

import json
import shlex
import shutil
import subprocess
import sys
from importlib import metadata
from pathlib import Path

import pytest

OPEN_LOADER = """
import ctypes, sys
count = ctypes.c_uint()
ctypes.CDLL(sys.argv[1]).clGetPlatformIDs(0, None, ctypes.byref(count))
print(count.value)
"""


@pytest.fixture(scope="session")
def nvidia_loader():
    """The path of the loader in NVIDIA's CUDA packages, which ignores layers."""
    try:
        return next(file.locate() for file in metadata.files("nvidia-cuda-opencl") if file.name == "libOpenCL.so.1")
    except metadata.PackageNotFoundError:
        pytest.skip("needs nvidia-cuda-opencl")


@pytest.fixture
def with_nvidias(nvidia_loader):
    return {"LD_LIBRARY_PATH": nvidia_loader.parent}


def test_a_loader_that_the_program_opens_by_name(under):
    result = under(run=[sys.executable, "-c", OPEN_LOADER, "libOpenCL.so.1"])
    assert "started OpenCL, but asked for no device" in result.stderr


def test_nvidias_loader_by_its_path_lists_the_same_platforms(under, nvidia_loader):
    command = [sys.executable, "-c", OPEN_LOADER, nvidia_loader]
    result = under(run=command)
    assert "started OpenCL, but asked for no device" in result.stderr
    assert result.stdout == subprocess.check_output(command, text=True) != "0\n"


def test_nvidias_loader_with_no_driver_is_told_to_install_one(under, with_nvidias, tmp_path):
    env = {**with_nvidias, "OCL_ICD_VENDORS": f"{tmp_path}/", "OCL_ICD_FILENAMES": ""}
    assert "no OpenCL driver is listed" in under(run="idle lists_platforms", env=env, status=9).stderr


@pytest.mark.parametrize("scenario", ["timed transfers", "timed careless", "timed threads 100"])
def test_nvidias_loader_gives_the_same_profile_as_one_with_layers(
    under, with_nvidias, tmp_path, scenario, needs_timestamps
):
    def counts(env):
        under("--profile-json", "profile.json", run=scenario, env=env)
        summary = json.loads((tmp_path / "profile.json").read_text())
        rows = sorted((row["name"], row["count"], row["bytes"]) for row in summary["operations"])
        return rows, summary["launches"], summary["leaks"], summary["failed_calls"]

    assert counts(with_nvidias) == counts({}) and counts({})[0]


def test_nvidias_loader_shows_only_the_chosen_devices_platform(under, with_nvidias, needs_pocl, tmp_path):
    (tmp_path / "oclgrind.icd").write_text("/usr/lib/oclgrind/liboclgrind-rt-icd.so\n")
    shutil.copy("/etc/OpenCL/vendors/pocl.icd", tmp_path)
    env = {**with_nvidias, "OCL_ICD_VENDORS": f"{tmp_path}/"}
    count_platforms = [sys.executable, "-c", OPEN_LOADER, "libOpenCL.so.1"]
    assert under(run=count_platforms, env=env).stdout == "2\n"
    for chosen in "oclgrind", "pocl":
        assert under("--device", chosen, run=count_platforms, env=env).stdout == "1\n"
        report = under("--device", chosen, "--profile", "--require-kernels", run="basic add 1", env=env).stderr
        assert ("Oclgrind" in report) == (chosen == "oclgrind")


def test_a_driver_that_only_a_variable_names_is_found_in_the_program_and_its_child(
    under, subject, with_nvidias, needs_pocl, tmp_path
):
    """As on hosts whose GPU has no .icd file. NVIDIA's loader cuts that variable short as it reads it."""
    pocl = Path("/etc/OpenCL/vendors/pocl.icd").read_text().strip()
    env = {**with_nvidias, "OCL_ICD_VENDORS": tmp_path, "OCL_ICD_FILENAMES": f"missing.so:{pocl}"}
    assert "2 kernel launches" in under(run="basic add 2", env=env).stderr
    parent = OPEN_LOADER + "import subprocess; subprocess.run(sys.argv[2:], check=True)"
    command = [sys.executable, "-c", parent, "libOpenCL.so.1", *subject("basic add 3")]
    assert "3 kernel launches" in under(run=command, env=env).stderr


def test_a_launch_is_counted_once_inside_another_anycl_exec(under, subject, build_dir, with_nvidias):
    for env in {}, with_nvidias:
        result = under(run=[build_dir / "anycl", "exec", "--", *subject("basic add 3")], env=env)
        assert result.stderr.startswith("anycl: 3 kernel launches")


def test_it_says_when_a_child_lost_its_environment(under, subject):
    script = f"{shlex.join(subject('basic add 1'))}; env -i {shlex.join(subject('idle lingers'))}"
    report = under(run=["sh", "-c", script]).stderr
    assert "could not get under subject-idle" in report and "without anycl's environment variables" in report


def test_it_says_when_the_loader_did_not_start_the_layer(under, subject):
    command = ["env", "OPENCL_LAYERS=", "OCL_ICD_FILENAMES=", *subject("idle lingers")]
    report = under("--require-kernels", run=command, status=1).stderr
    assert "could not get under subject-idle" in report and "no device was asked for" not in report


def test_a_program_that_it_did_get_under_draws_no_such_warning(under):
    assert "could not get under" not in under(run="idle lingers").stderr
