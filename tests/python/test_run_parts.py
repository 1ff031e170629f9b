"""anycl run: a global offset, and parts of buffers."""

import pytest

SOURCE = """
kernel void number(global int *x) { x[get_global_id(0)] = get_global_id(0); }
kernel void ones(global uint *bits) { bits[get_global_id(0)] = 0x3F800000; }
"""


@pytest.fixture
def run(anycl, tmp_path):
    (tmp_path / "k.cl").write_text(SOURCE)
    return lambda line, **settings: anycl("run", "k.cl", *line.split(), **settings)


def test_ids_start_at_the_offset(run):
    assert run("--kernel number --global 2 --offset 1 --arg x=9,9,9,9 --save x").stdout.split() == ["9", "1", "2", "9"]
    assert "dimensions" in run("--kernel number --global 2 --offset 1x1 --arg x=zeros:4", status=2).stderr


def test_a_part_of_a_buffer_may_have_another_type(run):
    saved = run("--kernel ones --global 2 --arg all=f32:zeros:2048 --arg bits=@all[1024:1026] --save all").stdout
    assert [index for index, value in enumerate(saved.split()) if float(value) == 1] == [1024, 1025]


@pytest.mark.parametrize("part", ["[0:9]", "[4:4]", "[:4]", "[0:4", "[0:4]x", "[2]"])
def test_a_part_must_lie_in_its_buffer(run, part):
    errors = run(f"--kernel ones --global 1 --arg all=f32:zeros:8 --arg bits=@all{part}", status=1).stderr
    assert "a part of its 8 elements" in errors
