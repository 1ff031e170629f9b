"""Text from files, names and drivers cannot drive the terminal, and an input that is cut short is named."""

import json
import os
import re
import subprocess
from pathlib import Path

import numpy as np
import pytest

CLEAR, SHOWN = "\x1b[2J", r"\x1b[2J"
CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202e\ufffd]")
RUN = ["run", "k.cl", "--global", 1]


@pytest.mark.parametrize(
    ("arguments", "content", "status"),
    [
        (["scan", "-i", "-"], f"1\nx{CLEAR}y\n", 1),
        (["scan", "-i", "-"], f"title{CLEAR}\n1\n", 0),
        (["scan", "-i", f"absent{CLEAR}"], "", 1),
        (["scan", f"--{CLEAR}"], "", 2),
        (["collatz", 1, "-o", f"absent/{CLEAR}"], "", 1),
        (["devices", "--device", CLEAR], "", 3),
        (["query", "SELECT absent FROM '-'"], f"a{CLEAR},b\n1,2\n", 1),
        ([*RUN, "--kernel", CLEAR], "kernel void k() {}", 1),
    ],
)
def test_control_characters_are_shown_escaped(anycl, tmp_path, arguments, content, status):
    (tmp_path / "k.cl").write_text(content)
    result = anycl(*arguments, stdin=content, status=status)
    assert SHOWN in result.stderr and not CONTROLS.search(result.stderr)


def test_only_harmless_characters_are_shown_as_they_are(anycl):
    result = anycl("scan", "-i", "-", stdin="1\né東\x9b\u202e\x7f".encode() + b"\x9b\n", status=1)
    assert r"'é東\xc2\x9b\xe2\x80\xae\x7f\x9b'" in result.stderr


def test_a_name_cannot_add_a_line_to_a_message(anycl):
    assert anycl("scan", "-i", "a\nb", status=1).stderr == "anycl: cannot read a\\x0ab: No such file or directory\n"


def test_compare_escapes_what_it_quotes_of_stored_results(anycl, tmp_path):
    stored = (Path(__file__).parents[1] / "data/bench-format-1.json").read_text()
    (tmp_path / "old.json").write_text(stored)
    (tmp_path / "new.json").write_text(
        re.sub(r'("(driver|name|family)":\s*")', lambda key: key[1] + json.dumps(CLEAR)[1:-1], stored)
    )
    result = anycl("compare", "old.json", "new.json", status=None)
    assert SHOWN in result.stdout and not CONTROLS.search(result.stdout + result.stderr)


@pytest.mark.parametrize("lost_bytes", [8, 700_000])
@pytest.mark.parametrize(
    "arguments",
    [
        ["sort", "-i", "a.npy", "--values", "pipe", "-o", "out.npy", "--values-output", "other.npy"],
        ["select", "-i", "a.npy", "--flags", "pipe", "-o", "out.npy"],
        ["scan", "-i", "a.npy", "--heads", "pipe", "-o", "out.npy"],
        [*RUN, "--arg", "x=a.npy", "--arg", "y=pipe", "--save", "x=out.npy"],
    ],
)
def test_an_input_that_is_cut_short_while_in_use_is_named(anycl, tmp_path, arguments, lost_bytes, unlike_rusticl):
    """The tool opens the pipe after a.npy, and waits on it while that is cut. A cut inside the last page reads as 0."""
    if lost_bytes > 4096:
        unlike_rusticl("a driver whose threads let SIGBUS be handled")
    count = 100_000
    np.save(tmp_path / "a.npy", np.arange(count))
    (tmp_path / "k.cl").write_text("kernel void k(global long *x, global long *y) {}")
    os.mkfifo(tmp_path / "pipe")
    cut = f"exec >pipe; truncate --size -{lost_bytes} a.npy; seq {count}"
    with subprocess.Popen(["sh", "-c", cut], cwd=tmp_path) as cutter:
        result = anycl(*arguments, status=None)
        cutter.kill()
    assert result.returncode == 1 and "cannot read a.npy: it was cut short while in use" in result.stderr
    assert not (tmp_path / "out.npy").exists()
