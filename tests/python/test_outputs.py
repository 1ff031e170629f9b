"""An output appears whole or not at all, and a full disk is an error."""

import os
import resource
import shlex
import subprocess

import numpy as np
import pytest

RUN = "run k.cl --global 1 --arg x=zeros:1"
QUERY = "query \"SELECT a FROM 'table/'\""
FULL = "No space left on device"


@pytest.fixture(autouse=True)
def inputs(tmp_path):
    (tmp_path / "k.cl").write_text("kernel void k(global int *x) {}")
    (tmp_path / "edges.txt").write_text("a b\n")
    (tmp_path / "table").mkdir()
    np.save(tmp_path / "table/a.npy", np.arange(3, dtype=np.uint32))


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}


@pytest.mark.parametrize(
    "words",
    [
        "collatz 27 --output full.npy",
        "collatz 27 --output full.txt",
        "collatz 27 --output kept.npy --profile-json full.json",
        "collatz 27 --output kept.npy --trace full.json",
        "mandelbrot --size 8x8 --output full.png",
        "mandelbrot --size 800x800 --output full.png",
        "layout edges.txt --iterations 0 --output full.svg",
        "compile k.cl --output full.anycl",
        f"{QUERY} --output full.csv",
        f"{RUN} --save x=kept.npy --save x=raw:full.bin",
        f"{RUN} --junit full.xml",
        "verify --duration 0 --junit full.xml",
    ],
)
def test_a_full_disk_fails_the_command_and_its_other_outputs(anycl, tmp_path, words):
    name = words[words.index("full.") :]
    (tmp_path / name).symlink_to("/dev/full")
    (tmp_path / "kept.npy").write_text("old")
    before = contents(tmp_path)
    assert f"cannot write {name}: {FULL}" in anycl(*shlex.split(words), status=1).stderr
    assert contents(tmp_path) == before


@pytest.mark.parametrize(
    "words", ["--help", "devices", "collatz --range 1:100000", QUERY, f"{RUN} --save x", "run k.cl --list"]
)
def test_a_full_standard_output_is_an_error(build_dir, tmp_path, words):
    with open("/dev/full", "wb") as full:
        command = [build_dir / "anycl", *shlex.split(words)]
        env = {**os.environ, "ANYCL_CACHE_DIR": os.devnull}
        result = subprocess.run(command, cwd=tmp_path, env=env, stdout=full, stderr=subprocess.PIPE, text=True)
    assert result.returncode == 1 and f"standard output: {FULL}" in result.stderr


@pytest.mark.parametrize(
    "words",
    [
        "collatz --input table/a.npy --output old.npy",
        "collatz --input table/a.npy --output new.txt",
        f"{QUERY} --output new.csv",
        f"{QUERY} --output new/",
        f"{QUERY} --output table/",
    ],
)
def test_a_disk_that_fills_midway_leaves_everything_as_it_was(anycl, tmp_path, words):
    limit = 4 << 20  # which the driver's own files stay below
    np.save(tmp_path / "table/a.npy", np.full(limit // 4 + 1000, 77031, np.uint32))
    (tmp_path / "old.npy").write_text("old")
    before = contents(tmp_path)
    result = anycl(
        *shlex.split(words), status=1, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit))
    )
    assert "File too large" in result.stderr
    assert contents(tmp_path) == before


def test_a_link_stays_one_and_its_file_keeps_its_mode(anycl, tmp_path):
    (tmp_path / "real.txt").touch(0o600)
    (tmp_path / "link.txt").symlink_to("real.txt")
    anycl("collatz", 27, "--output", "link.txt")
    assert (tmp_path / "link.txt").is_symlink() and (tmp_path / "real.txt").read_text() == "111\n"
    assert (tmp_path / "real.txt").stat().st_mode & 0o777 == 0o600


def test_a_place_that_cannot_be_written_is_named(anycl):
    assert "cannot write absent/a.npy" in anycl("collatz", 27, "--output", "absent/a.npy", status=1).stderr
    assert "cannot write table" in anycl("collatz", 27, "--output", "table", status=1).stderr
    assert "twice" in anycl("collatz", 27, "--output", "a", "--trace", "a", status=1).stderr
