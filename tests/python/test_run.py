"""anycl run: arguments, pipelines, comparisons, and kernels that misbehave."""

import json
import re
import shutil
import struct
from collections import deque
from xml.etree import ElementTree

import numpy as np
import pytest

needs_oclgrind = pytest.mark.skipif(not shutil.which("oclgrind"), reason="needs Oclgrind")

KERNELS = """
#include "anycl/prelude.cl"
#define I get_global_id(0)
kernel void saxpy(float a, global const float *x, global float *y) { y[I] += a * x[I]; }
kernel void shifted(global const float *x, global float *y, long by) { y[I + by] += x[I]; }
kernel void copy(global const int *in, global int *out) { out[I] = in[I]; }
kernel void spin(volatile global int *flag) { while (!*flag) {} }

kernel void scan_groups(global uint *data, global uint *sums, local uint *scratch) {
    uint total;
    data[I] += anycl_sum_uint_scan(data[I], scratch, &total);
    if (get_local_id(0) == 0) sums[get_group_id(0)] = total;
}
kernel void add_sums(global uint *data, global const uint *sums) {
    if (get_group_id(0)) data[I] += sums[get_group_id(0) - 1];
}

kernel void expand(global const uint *starts, global const uint *targets, global int *frontier, global int *next,
                   global int *depth, int level, global int *more) {
    if (!frontier[I]) return;
    frontier[I] = 0;
    for (uint edge = starts[I]; edge < starts[I + 1]; edge++)
        if (atomic_cmpxchg(depth + targets[edge], -1, level + 1) == -1) {
            next[targets[edge]] = 1;
            atomic_or(more, 1);
        }
}
"""

SAXPY = "--kernel saxpy --global 4 --arg a=2 --arg x=iota:4 --arg y=zeros:4"
TWO_DEVICES = {"POCL_DEVICES": "pthread basic", "ANYCL_TRAITS": ""}


@pytest.fixture
def run(anycl, tmp_path):
    """Runs `source` with the arguments of one string."""

    def call(arguments, source=KERNELS, **options):
        (tmp_path / "k.cl").write_text(source)
        return anycl("run", "k.cl", *arguments.split(), **options)

    return call


@pytest.fixture
def needs_groups_of_8(run):
    if "limit of" in run(f"{SAXPY.replace('4', '8')} --local 8", status=None).stderr:
        pytest.skip("needs groups of 8")


def numbers(result):
    return [float(word) for word in result.stdout.split()]


def test_arrays_go_in_and_come_out_with_their_shape(run, tmp_path):
    x = np.arange(1000, dtype=np.float32).reshape(10, 100)
    np.save(tmp_path / "x.npy", x)
    run("--kernel saxpy --global 1000 --arg a=f32:2.5 --arg x=x.npy --arg y=x.npy --save y=y.npy --profile-json p.json")
    np.testing.assert_array_equal(np.load(tmp_path / "y.npy"), x * 3.5, strict=True)
    assert json.loads((tmp_path / "p.json").read_text())["upload_bytes"] >= 8000


def test_generated_values(run):
    arguments = "--kernel saxpy --global 0 --arg a=0 --arg x=random:1000 --arg y=random:1000 --save x --save y"
    first = numbers(run(arguments))
    assert first == numbers(run(arguments))
    assert first != numbers(run(f"{arguments} --seed 1"))
    assert first[:1000] != first[1000:]
    assert 0 <= min(first) < 0.01 and 0.99 < max(first) < 1
    assert run("--kernel saxpy --global 0 --arg a=0 --arg x=zeros:0 --arg y=poison:1 --save y").stdout == "nan\n"
    assert numbers(run("--kernel copy --global 2 --arg in=7,8 --arg out=poison:3 --save out")) == [7, 8, -1515870811]


def test_structs_vectors_defines_and_includes(run, tmp_path, unlike_rusticl):
    unlike_rusticl("structs by value that end in padding")
    (tmp_path / "inc").mkdir()
    (tmp_path / "inc/body.h").write_text("typedef struct { float mass; int id; short tag; } body;\n")
    source = """#include <body.h>
        kernel void k(global body *all, body extra, global int2 *pairs, int2 step) {
            all[get_global_id(0)].mass += extra.mass * N;
            pairs[get_global_id(0)] += step * M;
        }"""
    (tmp_path / "all.bin").write_bytes(struct.pack("fih2xfih2x", 1, 10, 5, 2, 20, 6))
    (tmp_path / "extra.bin").write_bytes(struct.pack("fih2x", 0.5, 0, 0))
    build = "-I inc -D N=4 --build-options -DM=10"
    arguments = f"{build} --global 2 --arg all=raw:all.bin --arg pairs=iota:2 --arg step=1,2"
    run(f"{arguments} --arg extra=raw:extra.bin --save all=raw:out.bin --save pairs=pairs.npy", source)
    assert struct.unpack("fih2xfih2x", (tmp_path / "out.bin").read_bytes()) == (3, 10, 5, 4, 20, 6)
    assert np.load(tmp_path / "pairs.npy").tolist() == [[10, 21], [12, 23]]
    run(f"{arguments} --arg extra=raw:extra.bin --expect all=raw:out.bin", source)
    assert "a struct of 12 bytes" in run(f"{arguments} --arg extra=raw:all.bin", source, status=1).stderr
    listed = "k(global body *all /* 12 bytes */, body extra /* 12 bytes */, global int2 *pairs, int2 step)\n"
    assert run(f"{build} --list", source).stdout == listed


def test_images(run, tmp_path):
    source = """kernel void k(read_only image2d_t in, sampler_t s, write_only image2d_t out) {
        int2 at = (int2)(get_global_id(0), get_global_id(1));
        write_imagef(out, at, read_imagef(in, s, convert_float2(at) + (float2)(1.0f, 0.5f)));
    }"""
    pixels = np.random.default_rng(1).integers(0, 256, (2, 4, 4), dtype=np.uint8)
    np.save(tmp_path / "in.npy", pixels)
    arguments = "--global 3x2 --arg in=image:in.npy --arg s=sampler:linear --save out=out.npy --arg out=image:3x2"
    run(f"{arguments}:rgba32f", source)
    np.testing.assert_allclose(np.load(tmp_path / "out.npy"), pixels[:, :-1] / 510 + pixels[:, 1:] / 510, atol=0.01)
    assert "WxH:FORMAT" in run(arguments, source, status=1).stderr


@pytest.mark.usefixtures("needs_groups_of_8")
def test_a_scan_in_three_kernels(run, tmp_path):
    data = np.random.default_rng(2).integers(0, 1000, 64, dtype=np.uint32)
    np.save(tmp_path / "data.npy", data)
    np.save(tmp_path / "sums.npy", np.cumsum(data, dtype=np.uint32))
    result = run(
        "--kernel scan_groups --global 64 --local 8 --arg data=data.npy --arg sums=poison:8 --arg scratch=local:8"
        " --then --kernel scan_groups --global 8 --local 8 --arg data=@sums --arg sums=@total --arg total=poison:1"
        " --then --kernel add_sums --global 64 --local 8 --expect data=sums.npy --time"
    )
    assert [line.split(":")[0] for line in result.stderr.splitlines() if "median" in line] == [
        "scan_groups",
        "scan_groups",
        "add_sums",
    ]


@pytest.mark.parametrize("check", ["", pytest.param("--check", marks=needs_oclgrind)])
def test_a_breadth_first_search(run, tmp_path, check):
    count = 40
    links = [sorted({(node * 2) % 37, (node + 1) % 37}) for node in range(count)]
    depth, queue = [0] + [-1] * (count - 1), deque([0])
    while queue:
        node = queue.popleft()
        for other in links[node]:
            if depth[other] < 0:
                depth[other] = depth[node] + 1
                queue.append(other)
    np.save(tmp_path / "starts.npy", np.cumsum([0, *map(len, links)], dtype=np.uint32))
    np.save(tmp_path / "targets.npy", np.concatenate(links).astype(np.uint32))
    np.save(tmp_path / "frontier.npy", np.eye(count, dtype=np.int32)[0])
    np.save(tmp_path / "depth.npy", np.eye(count, dtype=np.int32)[0] - 1)
    arguments = (
        f"--kernel expand --global {count} --arg starts=starts.npy --arg targets=targets.npy --arg next=zeros:{count}"
        " --arg frontier=frontier.npy --arg depth=depth.npy --arg level=round --arg more=zeros:1"
        f" --swap frontier,next --while more --save depth {check}"
    )
    assert numbers(run(arguments)) == depth
    capped = run(f"{arguments} --repeat 2")
    assert numbers(capped) == [d if d <= 2 else -1 for d in depth]
    assert "still set after 2 rounds" in capped.stderr


def test_repeats_swaps_and_aliases(run):
    # Swapping between rounds makes Fibonacci numbers, with the newest always in y. Timing must not add rounds.
    fibonacci = "--kernel saxpy --global 2 --arg a=1 --arg x=1,2 --arg y=0,0 --swap x,y --save y --time --repeat"
    assert numbers(run(f"{fibonacci} 10")) == [89, 178]
    assert numbers(run(f"{fibonacci} 11")) == [144, 288]
    assert numbers(run(f"{SAXPY} --then --kernel saxpy --arg x=@y --arg y=@x --save x --save y")) == [
        *(0, 5, 10, 15),
        *(0, 2, 4, 6),
    ]


def test_a_difference_is_described_and_saves_nothing(run, tmp_path):
    np.save(tmp_path / "ref.npy", np.array([0, 2.5, 4, 7], dtype=np.float32))
    arguments = f"{SAXPY} --expect y=ref.npy --save y=y.npy --junit r.xml"
    message = "in 2 of 4 values; the first is at index 1: 2, not 2.5; the largest error is 1, at index 3"
    assert message in run(arguments, status=1).stderr
    assert not (tmp_path / "y.npy").exists()
    suite = ElementTree.parse(tmp_path / "r.xml").find("testsuite")
    assert (suite.get("tests"), suite.get("failures")) == ("2", "1")
    assert message in suite.find("testcase/failure").get("message")
    run(f"{arguments} --atol 0.99", status=1)
    run(f"{arguments} --rtol 0.19", status=1)
    run(f"{arguments} --rtol 0.21")
    run(f"{arguments} --atol 1")
    assert ElementTree.parse(tmp_path / "r.xml").find("testsuite").get("failures") == "0"


def test_ulps_nans_lengths_and_large_integers(run, tmp_path):
    near = np.array([0, 2, 4, 6], dtype=np.float32)
    near.view(np.uint32)[2] -= 3
    np.save(tmp_path / "near.npy", near)
    run(f"{SAXPY} --expect y=near.npy --ulp 3")
    run(f"{SAXPY} --expect y=near.npy --ulp 2", status=1)
    (tmp_path / "nan.txt").write_text("0\n2\n4\nnan\n")
    assert "6, not nan" in run(f"{SAXPY} --expect y=nan.txt --atol 1e30", status=1).stderr
    run(f"{SAXPY.replace('zeros:4', '0,0,0,nan')} --expect y=nan.txt")
    (tmp_path / "short.txt").write_text("2147483646\n")
    assert "holds 4 x f32, not 1 x f32" in run(f"{SAXPY} --expect y=short.txt", status=1).stderr
    integers = "--kernel copy --global 1 --arg in=2147483647, --arg out=zeros:1 --expect out=short.txt --rtol 0.1"
    assert "the largest error is 1," in run(integers, status=1).stderr


def test_devices_are_compared(run, anycl):
    listed = anycl("devices", "--json", env=TWO_DEVICES).stdout
    if len(json.loads(listed)) < 2:
        pytest.skip("needs two devices")
    assert "devices agree" in run(f"{SAXPY} --device all", env=TWO_DEVICES).stderr
    # anycl's choice of group follows the number of compute units, which differs.
    source = "kernel void k(global ulong *out) { out[get_global_id(0)] = get_local_size(0); }"
    result = run("--global 512 --arg out=zeros:512 --device all", source, status=1, env=TWO_DEVICES)
    assert "'out' differs from device 0" in result.stderr and "512 of 512" in result.stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--kernel shifted --arg x=1,1,1,1 --arg y=zeros:4 --arg by=1", "past the end of 'y': at index 4 of 4"),
        ("--kernel shifted --arg x=1,1,1,1 --arg y=zeros:4 --arg by=-1", "before the start of 'y': at index -1"),
        ("--kernel shifted --arg x=1,1,1,1 --arg y=zeros:6 --arg by=round --repeat 4", "at index 6 of 6"),
        ("--kernel copy --arg in=zeros:3 --arg out=zeros:3", "kernel copy wrote out of bounds"),
        ("--kernel copy --arg in=zeros:4 --arg out=zeros:0", "'out' is empty"),
    ],
)
def test_guards_catch_a_stray_write(run, arguments, message):
    assert message in run(f"--global 4 {arguments}", status=1).stderr


def test_a_crash_and_a_hang_are_reported_as_that(run, tmp_path, needs_pocl):
    wild = "--kernel shifted --global 4 --arg x=iota:4 --arg y=iota:4 --arg by=0x100000000000000 --junit r.xml"
    assert "kernel shifted crashed" in run(f"{wild} --device pocl", status=1).stderr
    assert "crashed" in ElementTree.parse(tmp_path / "r.xml").find("*/*/failure").text
    hung = run("--kernel spin --global 1 --arg flag=zeros:1 --timeout 0.5 --device pocl", status=1)
    assert "kernel spin timed out" in hung.stderr


FAULTS = """#include "anycl/prelude.cl"
#include "put.h"
#define I get_global_id(0)
kernel void race(global int *o) { o[0] += I; }
kernel void same_value(global int *o) { o[0] = 1; }
kernel void diverge(global int *o) { if (I < 1) barrier(CLK_LOCAL_MEM_FENCE); }
kernel void unset_local(global int *o) { local int t[2]; o[I] = t[I]; }
kernel void unset_private(global int *o) { int x; if (o[I]) x = 1; o[I] = x; }
kernel void outside(global int *o) { put(o, I + 1); }
kernel void sine(global int *o) { float c, unset; o[I] = sincos((float)o[I], &c) + unset; }
kernel void untracked(global int *o) { int e; o[I + 1] = frexp((float)o[0], &e); }
typedef struct { float3 at; } point;
kernel void sound(global int *o, global point *p) { point own = {(float3)(o[I])}; p[I] = own; o[I] += 1; }
"""


@pytest.fixture
def check(run, tmp_path):
    (tmp_path / "put.h").write_text("\nvoid put(global int *o, int i) { o[i] = 1; }\n")
    return lambda arguments, **options: run(f"--global 2 --local 2 --check {arguments}", FAULTS, **options)


@pytest.mark.parametrize(
    ("kernel", "message"),
    [
        ("race", "k.cl:4: data race in race"),
        ("same_value", "k.cl:5: data race"),
        ("diverge", "k.cl:6: barrier divergence in diverge"),
        ("unset_local", "k.cl:7: uninitialised read"),
        ("unset_private", "k.cl:8: uninitialised read"),
        (
            "outside",
            "put.h:2: out-of-bounds access in outside (Invalid write of size 4 at global memory)\n    void put",
        ),
        ("sine", "k.cl:10: uninitialised read"),
        ("untracked", "k.cl:11: out-of-bounds access"),
    ],
)
@needs_oclgrind
def test_check_finds_the_fault_and_its_line(check, kernel, message):
    assert message in check(f"--kernel {kernel} --arg o=zeros:2", status=1).stderr


@needs_oclgrind
def test_check_reports_nothing_in_sound_code_and_keeps_its_results(run, tmp_path):
    source = """typedef struct { char tag; float value; } padded;
        float fract(float x) { return x; }
        kernel void k(global const float *x, global float8 *out) {
            local padded shared[8];
            padded own;
            own.tag = 1, own.value = fract(x[get_local_id(0)]);
            shared[get_local_id(0)] = own;
            barrier(CLK_LOCAL_MEM_FENCE);
            float4 some;
            some.xy = shared[7 - get_local_id(0)].value;
            float2 cosine, sine = sincos(some.xy, &cosine);
            float whole[3], parts[] = {modf(some.x, whole), fract(some.y, whole + 1)};
            out[get_local_id(0)] = (float8)(sine, cosine, parts[0], whole[0], parts[1], whole[1]);
        }"""
    result = run(
        "--global 8 --local 8 --arg x=inf,nan,-1e-20,-2.25,-1,0,0.5,3.75 --arg out=poison:8 --save out --check", source
    )
    x = np.float32([3.75, 0.5, 0, -1, -2.25, -1e-20, np.nan, np.inf])
    with np.errstate(invalid="ignore"):
        fract = [0.75, 0.5, 0, 0, 0.75, 1 - 2**-24, np.nan, 0]
        expected = np.stack([np.sin(x), np.sin(x), np.cos(x), np.cos(x), *np.modf(x), fract, np.floor(x)], 1)
    np.testing.assert_allclose(numbers(result), expected.ravel(), rtol=1e-6)
    assert numbers(result)[46] < 1 and not result.stderr


@needs_oclgrind
def test_check_passes_a_sound_kernel_but_not_on_poison(check):
    assert numbers(check("--kernel sound --arg o=iota:2 --arg p=poison:2 --save o")) == [1, 2]
    assert "uninitialised read" in check("--kernel sound --arg o=poison:2 --arg p=zeros:2", status=1).stderr
    assert "apt install oclgrind" in check("--kernel sound", status=1, env={"PATH": "/nonexistent"}).stderr


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        ("--global 4", 1, "several kernels"),
        ("--kernel saxpy", 2, "--global"),
        ("--kernel saxpy --global 4x", 2, "one to three sizes"),
        ("--kernel saxpy --global -4", 2, "one to three sizes"),
        (f"{SAXPY} --local 2x2", 2, "dimensions"),
        (f"{SAXPY} --local 3", 1, "does not divide"),
        (f"{SAXPY} --arg a=3", 2, "twice"),
        (f"{SAXPY} --arg b=3", 1, "it has: a, x, y"),
        (f"{SAXPY} --save z=z.npy", 1, "named 'z'"),
        (f"{SAXPY} --swap x,a", 1, "named 'a'"),
        (f"{SAXPY} --device name=no-such-device", 3, "no-such-device"),
        (SAXPY.replace("--arg a=2", ""), 1, "nothing is bound to 'float a'"),
        (SAXPY.replace("a=2", "a=i32:2"), 1, "takes f32, not i32"),
        (SAXPY.replace("a=2", "a=two"), 1, "'two' is not a number"),
        (SAXPY.replace("a=2", "a=2,5"), 1, "not 2 x f32"),
        (SAXPY.replace("iota:4", "4"), 1, "takes a buffer"),
        (SAXPY.replace("iota:4", "@w"), 1, "gives 'w'"),
        (SAXPY.replace("iota:4", "absent.npy"), 1, "absent.npy"),
        (SAXPY.replace("iota:4", "doubles.npy"), 1, "f64"),
        (SAXPY.replace("iota:4", "zeros:1e18"), 1, "limit"),
    ],
)
def test_mistakes_are_named(run, tmp_path, arguments, status, message):
    np.save(tmp_path / "doubles.npy", np.zeros(4))
    assert message in run(arguments, status=status).stderr


def test_a_build_error_has_its_line_and_is_valid_junit(run, tmp_path):
    assert "k.cl:2:" in run("--list --junit r.xml", "\n#error <b>&\x01\n", status=1).stderr
    assert "<b>&" in ElementTree.parse(tmp_path / "r.xml").find("*/*/failure").text


@pytest.mark.parametrize("times", ["zero", "missing"])
def test_time_is_the_hosts_where_the_driver_has_no_clock(anycl, build_dir, tmp_path, times, needs_pocl):
    (tmp_path / "k.cl").write_text("kernel void k(global int *x) { x[0] = 1; }")
    env = {"OCL_ICD_VENDORS": f"{build_dir}/test-driver/", "OCL_ICD_FILENAMES": "", "ANYCL_DEVICE": ""}
    env["ANYCL_TEST_POSE"] = f"cpu,times={times}"
    shown = anycl("run", "k.cl", "--global", 1, "--arg", "x=zeros:1", "--time", env=env).stderr
    assert float(re.search(r"k: (\S+) ms", shown)[1]) > 0
