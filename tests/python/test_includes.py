"""The check of the direction of includes, on small trees with one fault each."""

import subprocess
import sys
from pathlib import Path

import pytest

CHECK = Path(__file__).resolve().parents[2] / "ci" / "includes.py"
SOUND = {
    "base/text.h": "",
    "runtime/memory/buffer.h": '#include "base/text.h"',
    "runtime/memory/buffer.c": '#include "runtime/memory/buffer.h"\nvoid f(void) { clFinish(queue); }',
    "runtime/memory/ring.h": '#include "runtime/memory/buffer.h"',
    "io/npy.c": '/* Not clFinish(queue). */ char *text = "nor clFlush()";',
    "cli/internal.h": '#include "runtime/memory/ring.h"',
    "cli/main.c": '#include "cli/internal.h"\n#include "generated.inc"',
}


def check(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    return subprocess.run([sys.executable, CHECK, folder], capture_output=True, text=True, check=False)


def test_a_sound_tree_passes(tmp_path):
    result = check(tmp_path, SOUND)
    assert (result.returncode, result.stderr) == (0, "")


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("base/hash.c", '#include "runtime/memory/ring.h"', "runtime/memory/ stands on base/"),
        ("runtime/queues/queue.c", '#include "runtime/memory/ring.h"', "runtime/memory/ stands on runtime/queues/"),
        ("runtime/memory/buffer.c", '#include "runtime/memory/ring.h"', "in a circle"),
        ("base/hash.c", '#include "../cli/internal.h"', "a path from src/"),
        ("cli/scan.c", '#include "runtime/memory/ring.h"', "only through cli/internal.h"),
        ("cli/tune.c", "void f(void) { ctx->ring = NULL; }", "uses ctx->ring"),
        ("primitives/scan.c", "void f(void) { clFinish(queue); }", "calls clFinish"),
        ("runtime/loose.c", "", "no place in the order"),
    ],
)
def test_each_kind_of_fault_is_named(tmp_path, name, text, message):
    result = check(tmp_path, {**SOUND, name: text})
    assert result.returncode == 1
    assert message in result.stderr
