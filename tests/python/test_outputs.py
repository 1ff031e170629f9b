"""An output appears whole or not at all, and a full disk is an error."""

import contextlib
import os
import resource
import shlex
import signal
import subprocess
import time
from pathlib import Path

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
    "arguments",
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
def test_a_full_disk_fails_the_command_and_its_other_outputs(anycl, tmp_path, arguments):
    name = arguments[arguments.index("full.") :]
    (tmp_path / name).symlink_to("/dev/full")
    (tmp_path / "kept.npy").write_text("old")
    before = contents(tmp_path)
    assert f"cannot write {name}: {FULL}" in anycl(*shlex.split(arguments), status=1).stderr
    assert contents(tmp_path) == before


@pytest.mark.parametrize(
    "arguments", ["--help", "devices", "collatz --range 1:100000", QUERY, f"{RUN} --save x", "run k.cl --list"]
)
def test_a_full_standard_output_is_an_error(build_dir, tmp_path, arguments):
    with open("/dev/full", "wb") as full:
        command = [build_dir / "anycl", *shlex.split(arguments)]
        env = {**os.environ, "ANYCL_CACHE_DIR": os.devnull}
        result = subprocess.run(command, cwd=tmp_path, env=env, stdout=full, stderr=subprocess.PIPE, text=True)
    assert result.returncode == 1 and f"standard output: {FULL}" in result.stderr


@pytest.mark.parametrize(
    "arguments",
    [
        "collatz --input table/a.npy --output old.npy",
        "collatz --input table/a.npy --output new.txt",
        f"{QUERY} --output new.csv",
        f"{QUERY} --output new/",
        f"{QUERY} --output table/",
    ],
)
def test_a_disk_that_fills_midway_leaves_everything_as_it_was(anycl, tmp_path, arguments):
    limit = 4 << 20  # which the driver's own files stay below
    np.save(tmp_path / "table/a.npy", np.full(limit // 4 + 1000, 77031, np.uint32))
    (tmp_path / "old.npy").write_text("old")
    before = contents(tmp_path)
    result = anycl(
        *shlex.split(arguments), status=1, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit))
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


def in_shell(build_dir, tmp_path, line):
    """Runs a line of bash, for its redirections."""
    env = {**os.environ, "ANYCL_CACHE_DIR": os.devnull, "PATH": f"{build_dir}:{os.environ['PATH']}"}
    return subprocess.run(["bash", "-c", line], cwd=tmp_path, env=env, capture_output=True, text=True, check=False)


@pytest.mark.parametrize(
    ("path", "descriptor"),
    [("/dev/stderr", 2), ("/dev/fd/1", 1), ("/dev/fd/3", 3), ("/proc/self/fd/3", 3), ("link", 3), ("/dev/fd/./3", 3)],
)
@pytest.mark.parametrize("redirection", [">", ">>"])
def test_an_inherited_descriptor_is_written_through(build_dir, tmp_path, path, descriptor, redirection):
    (tmp_path / "link").symlink_to("/dev/fd/3")
    steps = f"echo before >&{descriptor}; anycl collatz 27 --output {path}; echo after >&{descriptor}"
    in_shell(build_dir, tmp_path, f"{{ {steps}; }} {descriptor}{redirection}log")
    assert (tmp_path / "log").read_text() == "before\n111\nafter\n"


def test_outputs_to_one_descriptor_follow_each_other(build_dir, tmp_path):
    in_shell(build_dir, tmp_path, "anycl collatz 27 --output /dev/fd/3 --profile-json /dev/fd/3 3>log")
    assert (tmp_path / "log").read_text().startswith("111\n{")


def test_a_descriptor_of_another_process_is_added_to(anycl, tmp_path):
    with open(tmp_path / "log", "a") as log:
        print("before", file=log, flush=True)
        anycl("collatz", 27, "--output", f"/proc/{os.getpid()}/fd/{log.fileno()}")
    assert (tmp_path / "log").read_text() == "before\n111\n"


@pytest.mark.parametrize("ending", ["/dev/stdin <edges.txt", "/dev/fd/9 9>&-"])
def test_a_descriptor_that_is_not_open_for_writing_is_refused(build_dir, tmp_path, ending):
    assert "Bad file descriptor" in in_shell(build_dir, tmp_path, f"anycl collatz 27 --output {ending}").stderr
    assert (tmp_path / "edges.txt").read_text() == "a b\n"


@pytest.mark.parametrize("exists", [False, True])
@pytest.mark.parametrize(
    "arguments",
    [
        "sort -i table/a.npy --values table/a.npy -o same --values-output ./same",
        "collatz 27 -o link --trace table/../same",
        "collatz 27 --profile-json here/same --trace same",
        f"{RUN} --save x=raw:same --profile-json ./same",
        f"{RUN} --junit link --trace same",
        "bench --quick --filter launch --json same --csv ./same",
    ],
)
def test_two_outputs_that_name_one_file_are_refused(anycl, tmp_path, arguments, exists):
    (tmp_path / "link").symlink_to("same")
    (tmp_path / "here").symlink_to(".")
    if exists:
        (tmp_path / "same").write_text("old")
    before = contents(tmp_path)
    assert "as an output twice" in anycl(*shlex.split(arguments), status=1).stderr
    assert contents(tmp_path) == before


def test_a_report_does_not_replace_the_file_behind_standard_output(build_dir, tmp_path):
    result = in_shell(build_dir, tmp_path, "anycl collatz 27 --profile-json out >out")
    assert result.returncode == 1 and "as standard output and as out" in result.stderr


def test_a_dangling_link_is_written_through(anycl, tmp_path):
    (tmp_path / "table/first").symlink_to("../second")
    (tmp_path / "second").symlink_to("real.txt")
    (tmp_path / "folder").symlink_to("real")
    anycl("collatz", 27, "--output", "table/first")
    assert (tmp_path / "second").is_symlink() and (tmp_path / "real.txt").read_text() == "111\n"
    anycl(*shlex.split(QUERY), "--output", "folder/")
    assert (tmp_path / "folder").is_symlink() and np.load(tmp_path / "real/a.npy").tolist() == [0, 1, 2]
    (tmp_path / "loop").symlink_to("loop")
    assert "Too many levels" in anycl("collatz", 27, "--output", "loop", status=1).stderr


def is_writing_in(process, folder):
    for descriptor in Path(f"/proc/{process.pid}/fd").iterdir():
        with contextlib.suppress(FileNotFoundError):
            if descriptor.readlink().parent == folder and descriptor.stat().st_size:
                return True
    return False


@pytest.mark.parametrize("name", ["new.png", "old.png"])
def test_being_killed_while_writing_leaves_nothing(build_dir, tmp_path, name):
    try:
        os.close(os.open(tmp_path, os.O_TMPFILE | os.O_RDWR))
    except OSError:
        pytest.skip("needs a file system with O_TMPFILE")
    (tmp_path / "old.png").write_text("old")
    before = contents(tmp_path)
    command = [build_dir / "anycl", "mandelbrot", "--size", "50000x200000", "--iterations", "20", "--output", name]
    with subprocess.Popen(command, cwd=tmp_path, env={**os.environ, "ANYCL_CACHE_DIR": os.devnull}) as process:
        while process.poll() is None and not is_writing_in(process, tmp_path):
            time.sleep(0.02)
        process.kill()
    assert process.returncode == -signal.SIGKILL and contents(tmp_path) == before


def test_a_folder_may_have_more_files_than_the_process_has_descriptors(anycl, tmp_path):
    query = f"SELECT {', '.join(f'a AS c{i}' for i in range(80))} FROM 'table/'"
    anycl("query", query, "-o", "wide/", preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (64, 64)))
    assert [np.load(path).tolist() for path in (tmp_path / "wide").iterdir()] == [[0, 1, 2]] * 80
    assert not list(tmp_path.glob(".*"))
