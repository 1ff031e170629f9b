"""anycl exec --capture and anycl replay."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest

STORED = Path(__file__).resolve().parents[1] / "data" / "capture-v1"
COUNTING = np.arange(1024, dtype=np.float32)
needs_oclgrind = pytest.mark.skipif(not shutil.which("oclgrind"), reason="needs Oclgrind")


@pytest.fixture
def capture(under, tmp_path):
    """Captures a scenario of tests/exec/capture.c into "saved", and gives the result and the launches' folders."""

    def run(*options, run, **settings):
        result = under(
            "--capture", "saved", *options, run=f"capture {run}" if isinstance(run, str) else run, **settings
        )
        return result, sorted((tmp_path / "saved").iterdir())

    return run


@pytest.fixture
def stored(tmp_path):
    """A copy of a launch of format 1, made on another device: x[i] *= 2 over 0, 1, 2 and 3."""
    return Path(shutil.copytree(STORED / "0001-scale", tmp_path / "saved" / "0001-scale"))


def edit(folder, **changes):
    path = folder / "launch.json"
    path.write_text(json.dumps({**json.loads(path.read_text()), **changes}))


def floats(path):
    return np.fromfile(path, dtype=np.float32)


@pytest.mark.parametrize(
    ("scenario", "output"),
    [
        ("kinds", "514\n"),
        ("aliases", "-2\n"),
        ("images", ""),
        ("linked", "33\n"),
        ("cached x.bin", "1023\n"),
        ("gated", ""),
    ],
)
def test_a_capture_replays_exactly(anycl, capture, scenario, output):
    result, launches = capture(run=scenario)
    assert result.stdout == output
    assert "warning" not in result.stderr
    assert anycl("replay", "saved").stdout == "".join(f"{launch.name}: matches exactly\n" for launch in launches)


def test_the_first_launch_of_each_kernel_is_saved_unless_others_are_chosen(capture, tmp_path):
    assert [launch.name for launch in capture(run="scale")[1]] == ["0001-scale"]
    shutil.rmtree(tmp_path / "saved")
    _, launches = capture("--capture-kernel", "sc*:3-4", run="scale")
    assert [floats(launch / "1.value")[0] for launch in launches] == [3, 4]
    assert np.array_equal(floats(launches[1] / "0.before"), COUNTING * 6)
    assert np.array_equal(floats(launches[1] / "0.after"), COUNTING * 24)


def test_a_launch_that_would_pass_the_limit_is_left_out_and_named(capture):
    result, launches = capture("--capture-limit", "1", run="large")
    assert [launch.name for launch in launches] == ["0001-scale"]
    assert "no room for a launch of kernel clear" in result.stderr


def test_a_binary_from_an_earlier_run_is_said_to_have_no_source(under, capture):
    under(run="capture cached x.bin")
    result, launches = capture(run="cached x.bin")
    assert not launches
    assert "could not save kernel scale: its source is not known" in result.stderr


def test_a_folder_that_holds_anything_is_refused(under, stored):
    assert "not empty" in under("--capture", "saved", run="capture scale", status=1).stderr
    assert (stored / "launch.json").exists()


@pytest.mark.parametrize("choice", [":1", "scale:0", "scale:3-2", "scale:x", "scale:-1", "scale:"])
def test_a_malformed_choice_is_wrong_usage(under, choice):
    under("--capture", "saved", "--capture-kernel", choice, run="capture scale", status=2)


def test_the_printed_line_runs_in_a_shell_with_the_includes_gone(anycl, capture, subject, build_dir, tmp_path):
    (tmp_path / "headers").mkdir()
    (tmp_path / "headers" / "step.h").write_text("#define STEP 5\n")
    (tmp_path / "k.cl").write_text(
        "#include <step.h>\nkernel void scale(global float *x, float by) { x[get_global_id(0)] = by + TWICE(STEP); }\n"
    )
    result, _ = capture(run=[*subject("capture file k.cl"), "-I headers -D TWICE(a)=(2*a) -cl-mad-enable"])
    assert result.stdout == "11\n"
    shutil.rmtree(tmp_path / "headers")
    moved = (tmp_path / "saved").rename(tmp_path / "it's $(moved)")
    line = anycl("replay", moved.name, "--launch", "scale", "--print-command").stdout
    assert "--arg by=1" in line

    def run(command):
        environment = {**os.environ, "PATH": f"{build_dir}:{os.environ['PATH']}", "ANYCL_CACHE_DIR": os.devnull}
        return subprocess.run(["sh", "-c", command], cwd=tmp_path, env=environment, capture_output=True, check=False)

    assert run(line).returncode == 0
    assert b"12, not 11" in run(line.replace("by=1", "by=2")).stderr


def test_a_launch_that_crashes_the_program_is_saved(anycl, capture, subject, tmp_path, needs_pocl):
    (tmp_path / "k.cl").write_text("kernel void scale(global float *x, float by) { x[(long)by << 45] = 1; }\n")
    _, (launch,) = capture(run=[*subject("capture file k.cl"), ""], status=None)
    assert np.array_equal(floats(launch / "0.before"), COUNTING)
    assert "kernel scale crashed" in anycl("replay", "saved", status=1).stderr


def test_floats_have_a_tolerance_on_another_device(anycl, stored):
    assert "with a tolerance" in anycl("replay", "saved").stdout
    np.float32([0, 2, 4.0001, 6]).tofile(stored / "0.after")
    anycl("replay", stored)
    assert "index 2" in anycl("replay", stored, "--rtol", "0", status=1).stderr
    np.float32([0, 2, 4.1, 6]).tofile(stored / "0.after")
    assert anycl("replay", "saved", "--junit", "out.xml", status=1).stdout == "0001-scale: FAILED\n"
    assert "<failure" in (stored.parents[1] / "out.xml").read_text()


def test_bytes_can_be_compared_as_floats(anycl, stored):
    (stored / "source.cl").write_text(
        "kernel void scale(global uchar *x, float by) { ((global float *)x)[get_global_id(0)] *= by; }\n"
    )
    np.float32([0, 2, 4.0001, 6]).tofile(stored / "0.after")
    anycl("replay", "saved", status=1)
    anycl("replay", "saved", "--bytes-as", "f32")


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"version": 2}, "version 2, and this anycl reads version 1"),
        ({"format": "other"}, '"format" must be'),
        ({"kernel": "a\x1b[2J"}, '"kernel" must be one line'),
        ({"global": [1, 2, 3, 4]}, '"global" must be one to three sizes'),
        ({"global": [-1]}, '"global" must be a whole number'),
        ({"defines": ["A\n#include <x>"]}, '"defines" must be one line'),
        ({"arguments": [{"kind": "buffer", "memory": 7}]}, '"memory" must be'),
        ({"arguments": [{"kind": "buffer", "memory": 0, "origin": 8, "size": 16}]}, "has 16 bytes, and needs 24"),
        ({"arguments": [{"kind": "other"}]}, '"kind" must be'),
        ({"arguments": [], "changed": []}, "has 2 parameters, and the capture 0 arguments"),
        ({"changed": [1]}, '"changed" must be'),
    ],
)
def test_a_damaged_description_is_explained(anycl, stored, changes, message):
    edit(stored, **changes)
    errors = anycl("replay", "saved", status=1).stderr
    assert message in errors
    assert "\x1b" not in errors


@pytest.mark.parametrize("name", ["launch.json", "source.cl", "0.before", "0.after", "1.value"])
def test_a_file_that_is_cut_short_missing_or_a_link_is_named(anycl, stored, name):
    path = stored / name
    path.write_bytes(path.read_bytes()[:3])
    assert name in anycl("replay", "saved", status=1).stderr
    path.unlink()
    assert f"{name}: No such file" in anycl("replay", "saved", status=1).stderr
    path.symlink_to(STORED / stored.name / name)
    assert f"{name} is not a regular file" in anycl("replay", "saved", status=1).stderr


def test_a_changed_byte_is_not_blamed_on_the_device(anycl, capture):
    _, (launch,) = capture(run="scale")
    (COUNTING + 1).tofile(launch / "0.before")
    assert "0.before is damaged: it does not match its checksum" in anycl("replay", "saved", status=1).stderr


def test_a_capture_cannot_include_files_or_pass_any_option_to_the_compiler(anycl, stored):
    edit(stored, options="-cl-mad-enable -Xclang -include other.h")
    result = anycl("replay", "saved", "--print-command")
    assert "--build-options -cl-mad-enable --kernel" in result.stdout
    assert "option -Xclang is left out" in result.stderr
    (stored / "source.cl").write_text('/* */ # include "other.h"\n')
    assert "has an #include" in anycl("replay", "saved", status=1).stderr


@needs_oclgrind
def test_a_replay_under_oclgrind_finds_the_line(anycl, stored):
    anycl("replay", "saved", "--check")
    edit(stored, **{"global": [5]})
    assert "0001-scale/source.cl:1: out-of-bounds access" in anycl("replay", "saved", "--check", status=1).stderr
