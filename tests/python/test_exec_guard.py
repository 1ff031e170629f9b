"""anycl exec --guard: planted writes are found and named, and sound programs see no change."""

import subprocess
from pathlib import Path

import pytest

OCLGRIND = Path("/usr/lib/oclgrind/liboclgrind-rt-icd.so")
PAST = "kernel poke wrote out of bounds, past the end of 'out' (argument 1)"
BEFORE = "kernel poke wrote out of bounds, before the start of 'out' (argument 1)"


@pytest.fixture(params=["default", "oclgrind"])
def driver(request, tmp_path):
    """The environment of a driver. pocl's guards lie in host memory, and any other driver's in a larger buffer."""
    if request.param == "default":
        return {}
    if not OCLGRIND.exists():
        pytest.skip("needs Oclgrind")
    (tmp_path / "oclgrind.icd").write_text(f"{OCLGRIND}\n")
    return {"OCL_ICD_VENDORS": str(tmp_path)}


@pytest.mark.parametrize("scenario", ["plain", "sub-buffer", "siblings", "host-pointer", "threads", "queries", "image"])
def test_a_sound_program_gives_what_it_gives_alone(under, subject, scenario, unlike_rusticl):
    if scenario == "image":
        unlike_rusticl("images over sub-buffers")
    alone = subprocess.run(subject(f"guard {scenario} 0"), capture_output=True, text=True, check=True)
    result = under("--guard", run=f"guard {scenario} 0")
    assert result.stdout == alone.stdout
    assert "0 findings" in result.stderr


@pytest.mark.parametrize("scenario", ["plain", "sub-buffer"])
@pytest.mark.parametrize(("index", "title"), [(1024, PAST), (2047, PAST), (-1, BEFORE)])
def test_a_stray_write_names_its_kernel_argument_and_bytes(under, driver, scenario, index, title):
    errors = under("--guard", run=f"guard {scenario} {index}", env=driver, status=1).stderr
    assert f"anycl: {title}\n    it changed bytes {4 * index} to " in errors
    assert " 1 finding\n" in errors


@pytest.mark.parametrize("scenario", ["siblings", "threads"])
def test_the_argument_nearest_the_end_of_a_shared_buffer_is_named(under, scenario):
    errors = under("--guard", run=f"guard {scenario} 1024", status=1).stderr
    assert (PAST if scenario == "siblings" else "kernel poke wrote out of bounds, past the end of") in errors
    assert " 1 finding\n" in errors


def test_a_write_outside_the_programs_own_memory_is_found(under):
    errors = under("--guard", run="guard host-pointer 1024", status=1).stderr
    assert "kernel poke wrote out of bounds, past the end of" in errors


def test_a_launch_behind_a_user_event_is_watched_without_waiting_for_it(under, unlike_rusticl):
    unlike_rusticl("out-of-order queues")
    assert under("--guard", run="guard gated 0").stdout == "ended\n"
    assert "kernel poke wrote out of bounds, past" in under("--guard", run="guard gated 1024", status=1).stderr
