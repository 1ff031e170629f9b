"""anycl run --check believes neither too much nor too little: what Oclgrind gets wrong alone, in both directions."""

import math
import shutil
import xml.etree.ElementTree as ET

import numpy as np
import pytest

pytestmark = pytest.mark.skipif(not shutil.which("oclgrind"), reason="needs Oclgrind")

PREAMBLE = "#define I ((int)get_global_id(0))\n"
NEAREST = "constant sampler_t near = CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST; "


@pytest.fixture
def check(anycl, tmp_path):
    """Checks a source, whose first line is k.cl:2, on one group of four work-items unless the arguments say more."""

    def call(source, arguments, **options):
        (tmp_path / "k.cl").write_text(PREAMBLE + source)
        sizes = "" if "--global" in arguments else "--global 4 --local 4"
        return anycl("run", "k.cl", "--check", *f"{sizes} {arguments}".split(), **options)

    return call


def quiet_numbers(result):
    assert not result.stderr
    return [float(word) for word in result.stdout.split()]


# The type, the array's shape before its channels, and the coordinates of the first four pixels of its last row.
IMAGES = [
    ("image1d_t", (4,), "(T)I"),
    ("image1d_buffer_t", (4,), "(T)I"),
    ("image1d_array_t", (3, 4), "(T2)(I, 2)"),
    ("image2d_t", (3, 4), "(T2)(I, 2)"),
    ("image2d_array_t", (2, 3, 4), "(T4)((T2)(I, 2), 1, 0)"),
    ("image3d_t", (2, 3, 4), "(T4)(I, 2, 1, 0)"),
]
COLOURS = [("f", np.float32, ""), ("f", np.float16, ""), ("i", np.int16, ""), ("ui", np.uint8, ":rgba8ui")]


@pytest.mark.parametrize(
    ("kind", "shape", "at", "suffix", "dtype", "written"),
    [(*image, *colour) for i, image in enumerate(IMAGES) for colour in COLOURS[i % 2 :: 2]],
)
def test_images_are_read_and_written_with_no_report(check, tmp_path, kind, shape, at, suffix, dtype, written):
    pixels = np.random.default_rng(1).integers(1, 100, (*shape, 4)).astype(dtype)
    np.save(tmp_path / "in.npy", pixels)
    np.save(tmp_path / "out.npy", np.zeros_like(pixels))
    whole, real = at.replace("T", "int"), at.replace("T", "float")
    reads = [f"(from, {whole})", f"(from, near, {whole})", f"(from, passed, {real})"]
    reads = reads[:1] if "buffer" in kind else reads
    source = f"""{NEAREST}
        kernel void k(read_only {kind} from, sampler_t passed, write_only {kind} to, global float4 *sums) {{
            if (I >= get_image_width(from) || get_image_channel_order(to) != CLK_RGBA) return;
            sums[I] = convert_float4({" + ".join(f"read_image{suffix}{read}" for read in reads)});
            write_image{suffix}(to, {whole}, read_image{suffix}{reads[0]});
        }}"""
    images = f"--arg from=image:in.npy{written} --arg to=image:out.npy{written} --save to=out.npy"
    sums = quiet_numbers(check(source, f"{images} --arg passed=sampler:nearest --arg sums=poison:4 --save sums"))
    row = pixels.ravel()[-16:]
    np.testing.assert_allclose(sums, row.astype(float) * len(reads), rtol=1e-6)
    np.testing.assert_array_equal(np.load(tmp_path / "out.npy").ravel()[-16:], row)


def test_sizes_interpolation_and_unstored_channels_give_no_report(check, tmp_path):
    np.save(tmp_path / "in.npy", np.float32([[1, 2, 4, 8, 16], [0, 0, 0, 0, 0]]))
    source = """constant sampler_t linear = CLK_ADDRESS_NONE | CLK_FILTER_LINEAR;
        float between(read_only image2d_t from) { return read_imagef(from, linear, (float2)(I + 1, 0.5f)).x; }
        kernel void k(read_only image2d_t from, read_only image3d_t box, write_only image2d_t to) {
            float4 red;
            red.x = between(from) + 100 * get_image_dim(from).y + 1000 * get_image_dim(box).z;
            write_imagef(to, (int2)(I, 0), red);
        }"""
    result = check(source, "--arg from=image:in.npy --arg box=image:2x2x3:r32f --arg to=image:4x1:r32f --save to")
    assert quiet_numbers(result) == [3201.5, 3203, 3206, 3212]


@pytest.mark.parametrize(
    "statement",
    [
        "o[I] = read_imagef(from, near, at).x + unset[I];",
        "o[I] += read_imagef(from, at).x;",
        "o[I] = read_imagef(from, near, (float2)(unset[I], 0)).x;",
        "int2 x_only; x_only.x = I; o[I] = read_imagef(from, x_only).x;",
        "write_imagef(to, at, read_imagef(from, near, at) + unset[I]);",
        "float4 red; red.x = 1; write_imagef(to, at, red);",
    ],
)
def test_an_uninitialised_read_is_found_among_images(check, statement):
    source = f"""{NEAREST} kernel void k(read_only image2d_t from, write_only image2d_t to, global float *o) {{
        local float unset[4]; int2 at = (int2)(I, 0);
        {statement} }}"""
    result = check(source, "--arg from=image:4x1:r32f --arg to=image:4x1:rg32f --arg o=poison:4", status=1)
    assert "k.cl:4: uninitialised read in k" in result.stderr


def test_a_buffer_is_set_by_writing_to_the_image_in_it(check):
    source = """kernel void fill(write_only image1d_buffer_t to) { write_imagef(to, I, I); }
        kernel void twice(global float *pixels) { pixels[I] *= 2; }"""
    launches = "--kernel fill --arg pixels=f32:poison:4 --arg to=@pixels:r32f --then --kernel twice --save pixels"
    assert quiet_numbers(check(source, launches)) == [0, 2, 4, 6]


def test_second_results_are_right_and_tracked(check):
    source = """kernel void k(global const float2 *x, global float2 *o) {
        local int2 signs[4];
        int2 exponent, quotient;
        float2 mantissa = frexp(x[I], &exponent), rest = remquo(x[I], 2, &quotient);
        float2 logarithm = lgamma_r(x[I], signs + I), clamped = convert_float2(clamp(convert_int2(x[I]), -1, 4));
        float2 all[] = {mantissa, rest, logarithm, convert_float2(exponent), convert_float2(quotient),
                        convert_float2(signs[I]), ldexp(x[I], 3), clamped};
        for (int i = 0; i < 8; i++) o[8 * I + i] = all[i];
    }"""
    x = np.float32([0.5, 1e-40, -0.5, -1.5, -2.25, 3, 5, 301])
    found = quiet_numbers(check(source, f"--arg x={','.join(map(str, x))} --arg o=poison:32 --save o"))
    mantissa, exponent = np.frexp(x)
    quotient = np.rint(x / 2)
    logarithm = [math.lgamma(value) for value in x]
    signs = [1, 1, -1, 1, -1, 1, 1, 1]
    columns = [mantissa, x - 2 * quotient, logarithm, exponent, np.fmod(quotient, 128), signs, x * 8]
    expected = np.hstack([np.reshape(column, (4, 2)) for column in [*columns, np.clip(np.trunc(x), -1, 4)]])
    np.testing.assert_allclose(found, expected.ravel(), rtol=1e-5)


def test_values_are_tracked_through_joined_vectors_and_3_vectors(check):
    source = """kernel void k(global float2 *x, global float4 *o) {
        local float3 shared[4];
        shared[I] = 1;
        o[I] = fabs((float4)(x[I], shared[I].yz));
    }"""
    assert quiet_numbers(check(source, "--arg x=iota:4 --arg o=poison:4 --save o"))[-4:] == [6, 7, 1, 1]
    assert "k.cl:5: uninitialised read" in check(source, "--arg x=poison:4 --arg o=poison:4", status=1).stderr


def test_a_read_that_may_be_oclgrinds_mistake_about_wide_vectors_does_not_fail(check):
    result = check(
        "kernel void k(global float16 *x, global float8 *o) { o[I] = x[I].hi; }", "--arg x=iota:4 --arg o=zeros:4"
    )
    assert not result.stderr or "warning: k.cl:2: an uninitialised read, or Oclgrind's mistake" in result.stderr


def test_local_memory_is_tracked_through_strided_copies_and_exchanges(check):
    source = """kernel void k(global const int *x, global int *o) {
        local int some[6], count;
        event_t event = async_work_group_strided_copy(some, x, COUNT, 2, 0);
        atomic_xchg(&count, 100);
        wait_group_events(1, &event);
        atomic_inc(&count);
        barrier(CLK_LOCAL_MEM_FENCE);
        some[I] = some[I] + count + some[5];
        barrier(CLK_LOCAL_MEM_FENCE);
        event = async_work_group_strided_copy(o, some, 4, 2, 0);
        wait_group_events(1, &event);
    }"""
    arguments = "--arg x=iota:12 --arg o=zeros:7 --save o"
    assert quiet_numbers(check(source, f"-D COUNT=6 {arguments}")) == [114, 0, 116, 0, 118, 0, 120]
    assert "k.cl:9: uninitialised read" in check(source, f"-D COUNT=5 {arguments}", status=1).stderr


def test_oclgrinds_default_limits_refuse_nothing(check):
    source = """kernel void k(constant int *table, global char *large, global int *o) {
        local int shared[30000];
        shared[29999 - I] = table[19999] + large[0];
        barrier(CLK_LOCAL_MEM_FENCE);
        if (!I) o[0] = shared[28000];
    }"""
    arguments = "--global 2048 --local 2048 --arg table=iota:20000 --arg large=zeros:1 --arg o=zeros:1 --save o"
    assert quiet_numbers(check(source, arguments)) == [19999]
    assert "local memory" in check(source, arguments, status=1, env={"OCLGRIND_LOCAL_MEM_SIZE": 32768}).stderr
    # The race detector would need many times this buffer's size.
    large = arguments.replace("large=zeros:1", "large=poison:140000000")
    assert check(source, f"{large} --skip-check race,uninitialised").stdout == "19999\n"


@pytest.mark.parametrize("version", ["1.1", "1.2", "2.0", "3.0"])
def test_every_version_of_the_language_is_checked(check, version):
    source = """void add(float *to, float x) { *to += x; }
        kernel void k(global float *o) { float whole; add(&whole, fract(I + 0.5f, &whole)); o[I + OFFSET] = whole; }"""
    arguments = f"--build-options -cl-std=CL{version} --build-options -Werror --arg o=zeros:4 --save o"
    assert quiet_numbers(check(source, f"{arguments} -D OFFSET=0")) == [0.5, 1.5, 2.5, 3.5]
    assert "k.cl:3: out-of-bounds access" in check(source, f"{arguments} -D OFFSET=1", status=1).stderr


@pytest.mark.parametrize("version", ["2.0", "3.0"])
def test_the_newer_atomics_are_checked(check, version):
    source = """kernel void k(global int *o) {
        global atomic_int *shared = (global atomic_int *)o;
        local atomic_uint count;
        atomic_store_explicit(&count, 10, memory_order_relaxed, memory_scope_work_group);
        barrier(CLK_LOCAL_MEM_FENCE);
        atomic_fetch_max(shared, atomic_fetch_add_explicit(&count, 1, memory_order_relaxed));
        int seen = 0;
        while (!atomic_compare_exchange_weak(shared + 1, &seen, seen + I)) {}
        atomic_store(shared + 2, 7);
        LAST;
    }"""
    arguments = f"--global 8 --local 4 --build-options -cl-std=CL{version} --arg o=zeros:3 --save o"
    assert quiet_numbers(check(source, f"{arguments} -D LAST=atomic_load(shared+2)")) == [13, 28, 7]
    assert "data race in k" in check(source, f"{arguments} -D LAST=seen=o[2]", status=1).stderr


@pytest.mark.parametrize(
    ("version", "statement", "named"),
    [
        ("1.2", "half x = 1; o[I] = x", "half arithmetic"),
        ("2.0", "o[I] = work_group_reduce_add(I)", "work_group_ collectives"),
        ("2.0", "o[I] = get_fence(o)", "get_fence"),
        ("2.0", "int *any = o; any[I] = 1", "lacks generic pointers"),
    ],
)
def test_what_oclgrind_lacks_is_named(check, version, statement, named):
    source = f"kernel void k(global int *o) {{ {statement}; }}"
    result = check(source, f"--build-options -cl-std=CL{version} --arg o=zeros:4", status=1)
    assert named in result.stderr and "lacks" in result.stderr


def test_a_kernel_that_oclgrind_cannot_run_leaves_the_others_of_its_file(check):
    source = """kernel void odd(global int *o) { o[I] = work_group_broadcast(I, 1); }
        kernel void fine(global int *o) { o[I] = ctz(4 * I) + ctz((uchar2)(I, 0)).y; }"""
    result = check(source, "--build-options -cl-std=CL2.0 --kernel fine --arg o=zeros:4 --save o")
    assert quiet_numbers(result) == [40, 10, 11, 10]


def test_a_flood_of_warnings_hides_no_fault(check):
    source = """typedef struct { float3 at; char unset; } point;
        kernel void k(global int *o) {
            local point from[4], to[4];
            from[I].at = 0;
            for (int i = 0; i < 1001; i++) to[I] = from[I];
            o[I + 1] = 1;
        }"""
    assert "k.cl:7: out-of-bounds access" in check(source, "--arg o=zeros:4", status=1).stderr


FAULTY = """kernel void k(global int *o) {
    int unset;
    o[0] = I;
    o[I + 1] = unset;
    o[I + 100] = 1;
    if (I < 1) barrier(CLK_LOCAL_MEM_FENCE);
}"""
KINDS = {
    "race": "data race",
    "uninitialised": "uninitialised read",
    "bounds": "out-of-bounds access",
    "divergence": "barrier divergence",
}


@pytest.mark.parametrize("kind", KINDS)
def test_skipping_one_kind_leaves_the_others_and_says_so(check, kind):
    said = check(FAULTY, f"--arg o=zeros:5 --skip-check {kind}", status=1).stderr
    assert {name for name, finding in KINDS.items() if finding not in said} == {kind}
    assert f"the {kind} check was turned off" in said


def test_stores_of_one_value_can_be_allowed_while_other_races_are_found(check):
    source = "kernel void k(global int *o) { o[0] = VALUE; }"
    assert "data race" in check(source, "--arg o=zeros:1 -D VALUE=1", status=1).stderr
    check(source, "--arg o=zeros:1 -D VALUE=1 --skip-check same-value")
    assert "data race" in check(source, "--arg o=zeros:1 -D VALUE=I --skip-check same-value", status=1).stderr


def test_a_file_outside_the_current_folder_keeps_its_path_and_is_quoted(anycl, tmp_path_factory):
    path = tmp_path_factory.mktemp("elsewhere") / "far.cl"
    path.write_text("kernel void k(global int *o) { o[1] = 1; }")
    said = anycl("run", path, "--global", 1, "--arg", "o=zeros:1", "--check", status=1).stderr
    assert f"{path}:1: out-of-bounds access" in said and "o[1] = 1;" in said


def test_skipped_kinds_are_skipped_cases_in_junit(check, tmp_path):
    check(FAULTY, "--arg o=zeros:5 --skip-check race,bounds --skip-check divergence,uninitialized --junit j.xml")
    cases = ET.parse(tmp_path / "j.xml").iter("testcase")
    assert {case.get("name") for case in cases if case.find("skipped") is not None} == {f"the {k} check" for k in KINDS}


def test_skip_check_refuses_what_it_cannot_do(check, anycl):
    refusal = check(FAULTY, "--skip-check races", status=2).stderr
    assert "'races'" in refusal and all(kind in refusal for kind in KINDS)
    assert "needs --check" in anycl("run", "k.cl", "--global", 1, "--skip-check", "race", status=2).stderr
