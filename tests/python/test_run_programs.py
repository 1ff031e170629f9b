"""anycl run builds every program that the driver would, and only as much of it as is used."""

import json

import pytest

ANSWER = ("--global", 1, "--arg", "o=zeros:1", "--save", "o")

# pocl 3.1's code generator aborts on the second kernel.
BYSTANDER = """
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
kernel void fine(global int *o) { o[0] = 5; }
kernel void awkward(global const uint *v, global ulong *out) {
    local uint sum[1];
    for (uint g = get_local_id(0); g < 1; g += get_local_size(0)) sum[g] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (size_t i = get_global_id(0); i < 1000; i += get_global_size(0)) atomic_add(sum, v[i]);
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint g = get_local_id(0); g < 1; g += get_local_size(0)) atom_add(out + g, (ulong)sum[g]);
}
"""


@pytest.fixture
def cached(anycl, tmp_path):
    """Runs a kernel with a cache of this test's own, and gives its answer."""

    def run(*words, **options):
        return int(anycl("run", *words, *ANSWER, env={"ANYCL_CACHE_DIR": tmp_path / "cache"}, **options).stdout)

    return run


@pytest.mark.parametrize("more", [(), ("--then", "--kernel", "fine")], ids=["named_beforehand", "pipeline"])
def test_code_is_generated_only_for_the_kernel_that_runs(anycl, tmp_path, needs_pocl, more):
    (tmp_path / "k.cl").write_text(BYSTANDER)
    run = ("run", "k.cl", "--kernel", "fine", "--device", "pocl", *ANSWER, *more)
    assert anycl(*run, env={"ANYCL_CACHE_DIR": "cache", "POCL_CACHE_DIR": tmp_path / "pocl"}).stdout == "5\n"
    assert {path.name for path in (tmp_path / "pocl").rglob("*.so")} == {"fine.so"}

    # A warm run loads one binary. It compiles no source, which would leave a second program in pocl's empty cache.
    env = {"ANYCL_CACHE_DIR": "cache", "POCL_CACHE_DIR": tmp_path / "empty"}
    assert anycl(*run, "--trace", "trace.json", env=env).stdout == "5\n"
    events = json.loads((tmp_path / "trace.json").read_text())["traceEvents"]
    assert sum(event["name"] == "k.cl" for event in events) == 1
    assert len(list((tmp_path / "empty").rglob("program.bc"))) == 1


def test_kernels_that_call_one_another_run_cold_and_warm(cached, device, tmp_path):
    (tmp_path / "k.cl").write_text(
        "kernel void inner(global int *o) { o[0] += 3; }\n"
        "__kernel void outer(global int *o) { int outer = 10; inner(o); o[0] += outer; }\n"
    )
    for _ in range(2):
        assert cached("k.cl", "--kernel", "inner") == 3
        assert cached("k.cl", "--kernel", "outer") == 13
    # With nothing inlined. NVIDIA's assembler refuses such a call.
    if "NVIDIA" not in device["platform"]:
        assert cached("k.cl", "--kernel", "outer", "--build-options", "-cl-opt-disable") == 13


def test_choosing_a_kernel_changes_no_condition_and_hides_no_name(anycl, cached, tmp_path):
    (tmp_path / "k.cl").write_text(
        "#ifdef k\n#define V 1\n#else\n#define V 2\n#endif\n"
        "kernel void k(global int *o) { o[0] = V; }\nkernel void other(int unused) {}\n"
    )
    assert cached("k.cl", "--kernel", "k") == 2
    assert "it has: k, other" in anycl("run", "k.cl", "--kernel", "absent", *ANSWER, status=1).stderr


def test_a_chain_may_use_more_kernels_than_are_cached_alone(anycl, tmp_path):
    (tmp_path / "k.cl").write_text(
        "#define ADD(n) kernel void add##n(global int *o) { o[0] += n; }\n" + "".join(f"ADD({n})\n" for n in range(10))
    )
    chain = [word for n in range(1, 10) for word in ("--then", "--kernel", f"add{n}", "--global", 1)]
    for _ in range(2):
        assert anycl("run", "k.cl", "--kernel", "add0", *ANSWER, *chain, env={"ANYCL_CACHE_DIR": "c"}).stdout == "45\n"


KERNEL = "kernel void k(global int *o) { o[0] = V; }\n"
STRING = "#define STRING2(x) #x\n#define STRING(x) STRING2(x)\n"


@pytest.fixture
def header(tmp_path):
    (tmp_path / "src/inc").mkdir(parents=True)
    (tmp_path / "src/inc/wrong.h").write_text("#define V -1\n")
    (tmp_path / "src/inc/v1.h").write_text("#define V 7\n")
    return tmp_path / "src/inc/v1.h"


COMPUTED = {
    "stringified": (STRING + "#include STRING(DIR/v1.h)\n", ("-D", "DIR=inc")),
    "from_build_options": (
        "#define H M2S(DIR/v1.h)\n#include H\n",
        ("-I", "src", "--build-options", "-D DIR=inc -D XM2S(x)=#x -DM2S(x)=XM2S(x)"),
    ),
    "chosen_by_the_compiler": (
        '#define H "inc/wrong.h"\n#if __OPENCL_VERSION__ >= 100\n#undef H\n#define H "inc/v1.h"\n'
        '#else\n#undef H\n#define H "absent.h"\n#endif\n#include H\n',
        (),
    ),
}


@pytest.mark.parametrize("case", COMPUTED)
def test_a_computed_include_is_bundled_and_its_edits_are_noticed(anycl, cached, header, tmp_path, case):
    text, options = COMPUTED[case]
    (tmp_path / "src/k.cl").write_text(text + KERNEL)
    assert cached("src/k.cl", *options) == 7
    header.write_text("#define V 8\n")
    assert cached("src/k.cl", *options) == 8
    anycl("compile", "src/k.cl", *options, "--output", "k.anycl", env={"ANYCL_CACHE_DIR": "cache"})
    assert b"#define V 8" in (tmp_path / "k.anycl").read_bytes()


def test_an_include_that_only_the_compiler_can_name_is_never_cached(anycl, cached, header, tmp_path):
    (tmp_path / "src/k.cl").write_text(
        STRING + "#define PASTE(a, b) a##b\n#define NAME(n) PASTE(v, n)\n"
        "#include STRING(inc/NAME(__ENDIAN_LITTLE__).h)\ntypedef int word;\n" + KERNEL.replace("int", "word")
    )
    assert cached("src/k.cl") == 7
    header.write_text("#define V 8\n")
    assert cached("src/k.cl") == 8
    assert "cannot be bundled" in anycl("compile", "src/k.cl", "--output", "k.anycl", status=1).stderr


@pytest.mark.parametrize("depth", [1, 4])
def test_a_file_includes_itself(cached, header, tmp_path, depth):
    levels = "".join(f"#elif !defined(L{n})\n#define L{n} {n + 1}\n" for n in range(depth))
    (tmp_path / "src/k.cl").write_text(
        f"#if 0\n{levels}#else\n#define V L{depth - 1}\n{KERNEL}#endif\n#ifndef V\n#include __FILE__\n#endif\n"
    )
    assert cached("src/k.cl") == depth


def test_has_include_looks_where_include_does(cached, header, tmp_path):
    (tmp_path / "src/k.cl").write_text(
        '#if __has_include("absent.h")\n#include "absent.h"\n#elif __has_include ( <v1.h> )\n#include <v1.h>\n'
        "#else\n#define V 0\n#endif\n" + KERNEL
    )
    assert cached("src/k.cl", "-I", "src/inc") == 7


def test_errors_after_a_computed_include_keep_their_line(anycl, header, tmp_path):
    (tmp_path / "src/k.cl").write_text(COMPUTED["chosen_by_the_compiler"][0] + "int f(void) { return missing; }\n")
    assert "src/k.cl:10:" in anycl("run", "src/k.cl", "--list", status=1).stderr
    (tmp_path / "src/k.cl").write_text('#define H "absent.h"\n#include H\n')
    assert "absent.h" in anycl("run", "src/k.cl", "--list", status=1).stderr


def test_a_program_that_needs_a_newer_language_elsewhere_runs_with_a_warning(anycl, tmp_path, needs_pocl):
    run = ("run", "k.cl", "--device", "pocl", *ANSWER)
    (tmp_path / "k.cl").write_text("\nkernel void k(global uint *o) { o[get_global_linear_id()] = ctz(8u); }\n")
    for _ in range(2):
        result = anycl(*run, env={"ANYCL_CACHE_DIR": "cache"})
        assert result.stdout == "3\n"
        (warning,) = result.stderr.splitlines()
        assert "-cl-std=CL3.0" in warning
        assert "k.cl:2:" in warning
    assert anycl(*run, "--build-options", "-cl-std=CL3.0").stderr == ""
    (tmp_path / "k.cl").write_text(
        "#if __OPENCL_C_VERSION__ >= 200\n#define V ctz(8)\n#else\n#define V 3\n#endif\n"
        "int width(read_only image2d_t picture) { return get_image_width(picture); }\n" + KERNEL
    )
    assert anycl(*run).stderr == ""


def test_large_private_arrays_run_or_name_the_stack_limit(anycl, tmp_path, needs_pocl):
    (tmp_path / "k.cl").write_text(
        "kernel void k(global int *o) {\n    int p[N], g = get_global_id(0);\n"
        "    for (int j = 0; j < N; j++) p[j] = o[g] + j;\n"
        "    barrier(CLK_LOCAL_MEM_FENCE);\n    o[g] = p[o[g] + 7];\n}\n"
    )
    run = ("run", "k.cl", "--device", "pocl", "--global", 1024, "--local", 1024, "--arg", "o=zeros:1024", "--save", "o")
    assert anycl(*run, "-D", "N=4096").stdout == "7\n" * 1024  # 16 MiB for the group
    too_large = anycl(*run, "-D", "N=32768", status=None)
    assert too_large.stdout == "7\n" * 1024 or "stack limit of" in too_large.stderr
