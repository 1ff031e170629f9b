"""anycl run on SPIR-V modules, which Clang and llvm-spirv make here. ci/matrix has drivers that take them."""

import os
import subprocess

import numpy as np
import pytest

SOURCE = """
typedef struct { char tag; float4 weights; int steps[3]; } rule;

__attribute__((reqd_work_group_size(2, 1, 1)))
kernel void mix_all(global float *out, global const uint *in, constant int4 *table, local float *stage, rule by,
                    uint n, read_only image2d_t picture, sampler_t how, global const void *bytes) {
    size_t at = get_local_id(0);
    stage[at] = in[at];
    barrier(CLK_LOCAL_MEM_FENCE);
    out[at] = stage[1 - at] + table->y + by.weights.w + by.steps[2] + (n >> 31) * 10000 +
              read_imagef(picture, how, (int2)(1, 0)).x + *(global short *)bytes;
}

kernel void count(global uint *out, int first) { out[get_global_id(0)] = first + get_global_id(0); }
"""
COUNT = ("--kernel", "count", "--global", 2)


@pytest.fixture
def translate(tmp_path):
    """Writes k.spv. With `names` it keeps the names of parameters, and with `types` their types in the source."""
    version = os.environ.get("ANYCL_TEST_LLVM")
    if not version:
        pytest.skip("needs ANYCL_TEST_LLVM, the N of clang-N and llvm-spirv-N, and SPIR-V")

    def run(names=True, types=False):
        (tmp_path / "k.cl").write_text(SOURCE)
        clang = [f"clang-{version}", "-c", "-O2", "-target", "spir64", "-cl-std=CL1.2", "-emit-llvm", "k.cl"]
        subprocess.run(clang + ["-cl-kernel-arg-info"] * names, cwd=tmp_path, check=True)
        keep = ["--preserve-ocl-kernel-arg-type-metadata-through-string"] * types
        subprocess.run([f"llvm-spirv-{version}", *keep, "k.bc"], cwd=tmp_path, check=True)

    return run


@pytest.mark.parametrize("types", [False, True])
def test_every_kind_of_parameter_is_bound_by_name(anycl, translate, tmp_path, types):
    translate(types=types)
    layout = {"names": ["tag", "weights", "steps"], "formats": ["i1", "4f4", "3i4"], "offsets": [0, 16, 32]}
    np.array([(0, [0, 0, 0, 200], [0, 0, 3000])], np.dtype({**layout, "itemsize": 48})).tofile(tmp_path / "by.bin")
    np.save(tmp_path / "in.npy", np.array([1, 2], np.uint32))
    np.save(tmp_path / "picture.npy", np.array([[0, 0.5]], np.float32))
    np.save(tmp_path / "bytes.npy", np.array([-30000], np.int16))
    (tmp_path / "table.txt").write_text("0\n10\n0\n0\n")
    arguments = ["out=zeros:2", "in=in.npy", "table=table.txt", "stage=local:2", "by=raw:by.bin", "bytes=bytes.npy"]
    arguments += ["n=2147483648" if types else "n=u32:2147483648", "picture=image:picture.npy", "how=sampler:nearest"]
    words = [word for argument in arguments for word in ("--arg", argument)]
    for _ in range(2):
        result = anycl(
            "run", "k.spv", "--kernel", "mix_all", "--global", 2, *words, "--save", "out", env={"ANYCL_CACHE_DIR": "c"}
        )
        assert result.stdout == "-16787.5\n-16788.5\n"


def test_signatures_are_read_from_the_module(anycl, translate):
    translate(types=True)
    assert anycl("run", "k.spv", "--list").stdout.splitlines() == [
        "count(global uint *out, int first)",
        "mix_all(global float *out, global const uint *in, constant int4 *table, local float *stage, "
        "rule by /* 48 bytes */, uint n, read_only image2d_t picture, sampler_t how, global const void *bytes) "
        "local 2x1x1",
    ]


def test_parameters_with_no_names_are_bound_by_position(anycl, translate):
    translate(names=False)
    assert anycl("run", "k.spv", *COUNT, "--arg", "0=zeros:2", "--arg", "1=5", "--save", "0").stdout == "5\n6\n"


def test_a_module_is_bundled(anycl, translate, tmp_path):
    translate()
    anycl("compile", "k.spv", "--output", "k.anycl")
    (tmp_path / "k.spv").unlink()
    for traits in (None, "local_mem=1K"):
        result = anycl(
            "run", "k.anycl", *COUNT, "--arg", "out=zeros:2", "--arg", "first=5", "--save", "out", traits=traits
        )
        assert result.stdout == "5\n6\n"


def test_a_module_takes_no_defines_and_joins_no_source(anycl, translate):
    translate()
    assert "k.spv is SPIR-V" in anycl("run", "k.spv", "-D", "N=1", "--list", status=1).stderr
    assert "cannot be joined" in anycl("run", "k.cl", "k.spv", "--list", status=1).stderr
