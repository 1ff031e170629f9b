"""anycl exec --pose. Each limit is tried at its edge, one past it, and past it with no pose."""

import json
import struct
from pathlib import Path

import pytest

pytestmark = pytest.mark.usefixtures("needs_pocl")

POSES = ["minimal", "clvk", "intel-igpu", "amd-rdna"]
KIB, MIB = 1 << 10, 1 << 20

# Statuses and flags, from CL/cl.h.
NOT_FOUND, NOT_AVAILABLE, NO_COMPILER, ALLOCATION_FAILURE, OUT_OF_RESOURCES, OUT_OF_HOST_MEMORY = -1, -2, -3, -4, -5, -6
BUILD_FAILURE, MISALIGNED, INVALID_VALUE, INVALID_QUEUE_PROPERTIES, INVALID_MEM_OBJECT = -11, -13, -30, -35, -38
INVALID_IMAGE_SIZE, INVALID_EXECUTABLE, INVALID_GROUP_SIZE, INVALID_ITEM_SIZE = -40, -45, -54, -55
INVALID_OPERATION, INVALID_BUFFER_SIZE, INVALID_GLOBAL_SIZE = -59, -61, -63
READ_WRITE, READ_ONLY, HOST_READ_ONLY = 1, 4, 256

KERNELS = """|
#define GROUP get_local_size(0) * get_local_size(1) * get_local_size(2)
typedef struct { char bytes[1016]; } fitting;
typedef struct { char bytes[1024]; } too_large;
kernel void group(global int *out) { *out = GROUP; }
__attribute__((reqd_work_group_size(512, 1, 1))) kernel void needs_512(global int *out) { *out = GROUP; }
kernel void shares(global int *out, local int *given) {
    volatile local int own[256];
    own[get_local_id(0)] = given[0] = 1;
    barrier(CLK_LOCAL_MEM_FENCE);
    *out = own[get_local_id(0)];
}
kernel void looks_up(global int *out, constant int *first, constant int *second) { *out = 1; }
kernel void takes_fitting(global int *out, fitting value) { *out = 1; }
kernel void takes_too_large(global int *out, too_large value) { *out = 1; }
kernel void optional(global int *out, global int *maybe, long number) { *out = maybe ? 2 : 1; }
kernel void halves(global int *out) { *out = as_int(as_float(0x800000 + *out) * 0.5f); }
"""


@pytest.fixture
def write_pose(tmp_path):
    """Writes a pose from keywords: those in capitals are the device's queries, and the others are rules."""

    def write(base=None, **settings):
        document = {
            "format_version": 1,
            "device": {f"CL_DEVICE_{key}": value for key, value in settings.items() if key.isupper()},
            "rules": {key: value for key, value in settings.items() if key.islower()},
        }
        (tmp_path / "pose.json").write_text(json.dumps(document | ({"base": base} if base else {})))
        return "pose.json"

    return write


@pytest.fixture
def attempt(under, subject):
    """Runs a scenario of tests/exec/limits.c on pocl. The result's `lines` has a number for each word."""

    def run(pose, scenario, *words, **settings):
        options = ["--device", "pocl", *(["--pose", pose] if pose else [])]
        result = under(*options, run=[*subject(f"limits {scenario}"), *map(str, words)], **settings)
        result.lines = [line if scenario == "queries" else int(line) for line in result.stdout.splitlines()]
        return result

    return run


@pytest.fixture
def steps(attempt):
    """Builds KERNELS, and gives the outcomes of the launches and questions among the steps. The rest must work."""

    def run(pose, words):
        words = [f"build={KERNELS}", *words.split()]
        outcomes = list(zip(words, attempt(pose, "steps", *words).lines, strict=True))
        assert [word for word, outcome in outcomes if outcome and not word.startswith(("launch", "ask"))] == []
        return [outcome for word, outcome in outcomes if word.startswith(("launch", "ask"))]

    return run


@pytest.fixture
def described(anycl, under, build_dir):
    """What a program is told under a pose, or under none."""

    def describe(pose, **settings):
        command = [build_dir / "anycl", "devices", "--write-pose", "-"]
        return json.loads(
            under("--device", "pocl", *(["--pose", pose] if pose else []), run=command, **settings).stdout
        )

    return describe


# What the device says


@pytest.mark.parametrize("pose", POSES)
def test_a_pose_is_a_gpu_that_never_claims_what_the_real_device_lacks(described, pose):
    real, posed = described(None)["device"], described(pose)
    wanted = json.loads((Path(__file__).parents[2] / "poses" / f"{pose}.json").read_text())
    assert "pocl" not in json.dumps(posed).lower() and "Portable" not in json.dumps(posed)
    assert posed["platform"] == wanted["platform"]
    posed, wanted = posed["device"], wanted["device"]
    assert (posed["CL_DEVICE_TYPE"], posed["CL_DEVICE_NAME"]) == ("CL_DEVICE_TYPE_GPU", wanted["CL_DEVICE_NAME"])
    assert set(posed["CL_DEVICE_EXTENSIONS"]) == set(wanted["CL_DEVICE_EXTENSIONS"]) & set(real["CL_DEVICE_EXTENSIONS"])
    assert posed["CL_DEVICE_OPENCL_C_VERSION"].startswith("OpenCL C 1.2")
    limits = [key for key in wanted if key in posed and ("_MAX_" in key or key.endswith("MEM_SIZE"))]
    assert len(limits) >= 9
    assert {key: posed[key] for key in limits} == {key: min(wanted[key], real[key]) for key in limits}


def test_a_boastful_pose_is_cut_down_to_the_real_device(described, write_pose):
    boasts = {"LOCAL_MEM_SIZE": 1 << 40, "MAX_WORK_ITEM_SIZES": [1 << 30] * 3, "MEM_BASE_ADDR_ALIGN": 8}
    real, posed = (
        described(None)["device"],
        described(write_pose(**boasts, VERSION="OpenCL 9.0 x", EXTENSIONS=["cl_x"]))["device"],
    )
    assert all(posed[f"CL_DEVICE_{key}"] == real[f"CL_DEVICE_{key}"] for key in boasts)
    assert (posed["CL_DEVICE_VERSION"], posed["CL_DEVICE_EXTENSIONS"]) == ("OpenCL 3.0 x", [])


def test_the_queries_that_follow_from_a_pose_agree_with_it(attempt):
    double_config, native_double, extensions_with_version, c_features, numeric_version = (
        0x1032,
        0x103B,
        0x1060,
        0x106F,
        0x105E,
    )
    asked = [double_config, native_double, extensions_with_version, c_features, numeric_version]
    real, clvk = ([bytes.fromhex(line) for line in attempt(pose, "queries", *asked).lines] for pose in (None, "clvk"))
    assert any(real[0]) and any(real[1]) and b"cl_khr_fp64" in real[2] and b"__opencl_c_fp64" in real[3]
    assert not any(clvk[0] + clvk[1]) and b"fp64" not in clvk[2] + clvk[3]
    assert b"cl_khr_byte_addressable_store" in clvk[2] and b"__opencl_c_images" in clvk[3]
    assert clvk[4] == struct.pack("I", 3 << 22)
    assert attempt("minimal", "queries", *asked[2:]).lines == [str(INVALID_VALUE)] * 3


def test_the_device_is_found_as_a_gpu_and_no_longer_as_a_cpu(attempt):
    words = [f"{kind}-{call}" for call in ("devices", "context") for kind in ("gpu", "cpu", "default")]
    assert attempt("minimal", "calls", *words).lines == [0, NOT_FOUND, 0] * 2
    assert attempt(None, "calls", *words).lines == [NOT_FOUND, 0, 0] * 2


def test_binaries_of_different_poses_cannot_be_mistaken_for_each_other(described, write_pose):
    poses = (lambda: "clvk", lambda: "clvk", lambda: write_pose("clvk", EXTENSIONS=["cl_khr_fp64"]))
    first, again, other = (described(pose())["device"]["CL_DRIVER_VERSION"] for pose in poses)
    assert first == again != other


def test_calls_that_the_device_lacks_are_refused(attempt):
    words = ["out-of-order", "queue-2.0", "svm", "fine-svm"]
    assert attempt(None, "calls", *words).lines == [0, 0, 0, 0]
    assert attempt("intel-igpu", "calls", *words, "divide").lines == [0, 0, 0, 1, INVALID_VALUE]
    assert attempt("minimal", "calls", *words).lines == [INVALID_QUEUE_PROPERTIES, INVALID_OPERATION, 1, 1]


def test_a_device_may_be_unavailable_or_lack_a_compiler(under, write_pose):
    for setting, status in (("AVAILABLE", NOT_AVAILABLE), ("COMPILER_AVAILABLE", NO_COMPILER)):
        result = under("--pose", write_pose(**{setting: False}), run="basic add 1", status=9)
        assert f"failed with {status}\n" in result.stdout


# Memory


def test_a_buffer_is_limited_in_size(attempt):
    result = attempt("minimal", "buffers", 128 * MIB, 128 * MIB + 1)
    assert result.lines == [0, INVALID_BUFFER_SIZE]
    assert "the size is 134217729, and CL_DEVICE_MAX_MEM_ALLOC_SIZE is 134217728" in result.stderr
    assert attempt(None, "buffers", 128 * MIB + 1).lines == [0]


@pytest.mark.parametrize("limit", ["GLOBAL_MEM_SIZE", "free_memory"])
def test_memory_runs_out_and_comes_back_once_nothing_holds_it(attempt, write_pose, limit):
    pose = write_pose(**{limit: 8 * KIB})
    assert attempt(pose, "buffers", 4096, 4096, 1, "free", 4096).lines == [0, 0, ALLOCATION_FAILURE, 0, 0]
    assert attempt(pose, "buffers", 8192, "at:0", "free", 1).lines == [0, 0, 0, ALLOCATION_FAILURE]
    assert attempt(pose, "images", "32x32", "32x32", "1x1").lines == [0, 0, ALLOCATION_FAILURE]


def test_a_sub_buffer_must_be_aligned(attempt):
    assert attempt("amd-rdna", "buffers", 1024, "at:256", "at:128").lines == [0, 0, MISALIGNED]
    assert attempt(None, "buffers", 1024, "at:128").lines == [0, 0]


def test_images_are_limited_along_each_side(attempt, write_pose):
    pose = write_pose(
        IMAGE2D_MAX_WIDTH=9,
        IMAGE2D_MAX_HEIGHT=8,
        IMAGE3D_MAX_WIDTH=7,
        IMAGE3D_MAX_HEIGHT=6,
        IMAGE3D_MAX_DEPTH=5,
        IMAGE_MAX_ARRAY_SIZE=4,
    )
    fitting = ["9", "9x8", "7x6x5", "array:9x4", "array:9x8x4"]
    too_large = ["10", "10x8", "9x9", "8x6x5", "7x7x5", "7x6x6", "array:9x5", "array:9x8x5"]
    assert attempt(pose, "images", *fitting, *too_large).lines == [0] * 5 + [INVALID_IMAGE_SIZE] * 8
    assert attempt(None, "images", *too_large).lines == [0] * 8
    assert attempt("minimal", "images", "1x1").lines == [INVALID_OPERATION]


def test_intel_wraps_read_only_pages_only_if_nothing_may_write_them(attempt):
    words = [f"r:{flags}:0:4096" for flags in (READ_WRITE, READ_ONLY, READ_ONLY | HOST_READ_ONLY)]
    words += [f"rw:{READ_WRITE}:0:4096", f"r:{READ_WRITE}:4:4096"]  # the last is copied
    assert attempt("intel-igpu", "wraps", *words).lines == [OUT_OF_HOST_MEMORY] * 2 + [0] * 3
    assert attempt(None, "wraps", *words).lines == [0] * 5


def test_host_memory_that_intel_would_copy_takes_device_memory(attempt, write_pose):
    words = ["rw:0:64:4096", "rw:0:32:4096", "rw:0:64:4100"]
    assert attempt(write_pose("intel-igpu", free_memory=1), "wraps", *words).lines == [0] + [ALLOCATION_FAILURE] * 2


# Launches


def test_a_group_is_limited_in_all_and_along_each_side(steps):
    launches = "kernel=group launch=256/256 launch=257/257 launch=2048/2048 launch=16x17/16x17 launch=1x1x65/1x1x65"
    expected = [256, INVALID_GROUP_SIZE, INVALID_GROUP_SIZE, INVALID_GROUP_SIZE, INVALID_ITEM_SIZE, 64, 256]
    assert steps("clvk", launches + " launch=1x1x64/1x1x64 ask=group") == expected
    assert steps(None, "kernel=group launch=2048/2048") == [2048]


def test_a_refused_launch_is_explained_once(attempt):
    report = attempt("clvk", "steps", f"build={KERNELS}", "kernel=group", "launch=1/1", *["launch=512/512"] * 2).stderr
    assert report.count("refused") == 1
    assert "a launch of group was refused with CL_INVALID_WORK_GROUP_SIZE (-54) (2 times)" in report
    assert "by the pose: the size of a group is 512, and CL_KERNEL_WORK_GROUP_SIZE is 256" in report


def test_a_group_that_is_left_to_the_driver_stays_within_the_limit(steps):
    launches = "kernel=group launch=65536 launch=257 launch=16x4096 launch=1x1x4096"
    assert steps("clvk", launches) == [256, 1, 256, 64]
    assert steps(None, "kernel=group launch=65536")[0] > 256


def test_a_kernel_may_have_a_lower_limit_than_its_device(steps, write_pose):
    words = "kernel=group ask=group ask=multiple launch=64/64 launch=256/256 launch=65536"
    assert steps(write_pose("intel-igpu", max_kernel_group=64), words) == [64, 32, 64, INVALID_GROUP_SIZE, 64]


def test_amd_runs_a_larger_group_only_if_the_kernel_requires_it(steps):
    words = "kernel=group launch=512/512 kernel=needs_512 ask=group launch=512/512"
    assert steps("amd-rdna", words) == [INVALID_GROUP_SIZE, 512, 512]
    assert steps("clvk", words + " launch=512") == [INVALID_GROUP_SIZE, 256, INVALID_GROUP_SIZE, INVALID_GROUP_SIZE]


def test_a_global_size_is_limited(steps, write_pose):
    assert steps("amd-rdna", f"kernel=group launch={1 << 32}/256") == [INVALID_GLOBAL_SIZE]
    words = "kernel=group launch=512x512/256x1 launch=513/1 launch=1x513/1x1"
    assert steps(write_pose(max_global_size=512), words) == [256, INVALID_GLOBAL_SIZE, INVALID_GLOBAL_SIZE]


def test_local_memory_counts_what_is_declared_and_what_is_passed(steps):
    words = f"kernel=shares set=1:local:{31 * KIB} ask=local launch=1/1 set=1:local:{31 * KIB + 1} launch=1/1"
    assert steps("minimal", words) == [32 * KIB, 1, OUT_OF_RESOURCES]
    assert steps(None, words)[-1] == 1


@pytest.mark.parametrize(
    ("pose", "limit", "expected"),
    [
        ("amd-rdna", 64 * KIB, [BUILD_FAILURE, INVALID_EXECUTABLE]),
        ("intel-igpu", 64 * KIB, [0, OUT_OF_RESOURCES]),
        ("clvk", 32 * KIB, [0, 0, OUT_OF_RESOURCES]),
    ],
)
def test_too_much_declared_local_memory_fails_where_that_driver_finds_it(attempt, pose, limit, expected):
    def life(size):
        source = f"kernel void k(global int *out) {{ volatile local char a[{size}]; a[*out] = 1; *out = a[*out]; }}"
        return [f"build=|{source}", "kernel=k", "launch=1/1"]

    result = attempt(pose, "steps", *life(limit), *life(limit + 1)[: len(expected)])
    assert result.lines == [0, 0, 1, *expected]
    assert f"local memory is {limit + 1}, and CL_DEVICE_LOCAL_MEM_SIZE is {limit}" in result.stderr


def test_constant_buffers_are_limited_in_size_and_number(steps, write_pose):
    words = f"kernel=looks_up set=1:buffer:4 set=2:buffer:{64 * KIB} launch=1/1 set=2:buffer:{64 * KIB + 1} launch=1/1"
    assert steps("minimal", words) == [1, OUT_OF_RESOURCES]
    assert steps(write_pose(MAX_CONSTANT_ARGS=2), words) == [1, 1]
    assert steps(write_pose(MAX_CONSTANT_ARGS=1), words) == [OUT_OF_RESOURCES] * 2


def test_arguments_are_limited_in_size(steps):
    words = "kernel=takes_fitting set=1:value:1016 launch=1/1 kernel=takes_too_large set=1:value:1024 launch=1/1"
    assert steps("minimal", words) == [1, OUT_OF_RESOURCES]
    assert steps("intel-igpu", words) == [1, 1]


@pytest.mark.parametrize("limit", [None, "MAX_READ_IMAGE_ARGS", "MAX_WRITE_IMAGE_ARGS", "MAX_SAMPLERS"])
def test_images_and_samplers_are_limited_in_number(attempt, write_pose, limit):
    source = "kernel void k(global int *out, read_only image2d_t a, write_only image2d_t b, sampler_t s) { *out = 1; }"
    limits = {name: int(name != limit) for name in ("MAX_READ_IMAGE_ARGS", "MAX_WRITE_IMAGE_ARGS", "MAX_SAMPLERS")}
    words = [f"build=|{source}", "kernel=k", "set=1:image:2", "set=2:image:2", "set=3:sampler:0", "launch=1/1"]
    assert attempt(write_pose(**limits), "steps", *words).lines == [0] * 5 + [OUT_OF_RESOURCES if limit else 1]


def test_clvk_takes_no_null_buffer_but_takes_a_zero(attempt):
    words = [f"build={KERNELS}", "kernel=optional", "set=1:null:0", "set=1:local:8", "set=2:value:8", "set=1:buffer:4"]
    assert attempt("clvk", "steps", *words).lines[2:] == [INVALID_MEM_OBJECT, INVALID_MEM_OBJECT, 0, 0]
    assert attempt("intel-igpu", "steps", *words).lines[2:] == [0] * 4


def test_denormal_floats_are_flushed_where_the_pose_has_none(steps):
    assert [steps(pose, "kernel=halves launch=1/1") for pose in ("clvk", "intel-igpu")] == [[0], [0x400000]]


def test_a_program_from_a_cached_binary_meets_the_same_limits(attempt):
    source = "kernel void k(global int *out, constant int *c) { *out = as_int(as_float(0x800000 + *out) * 0.5f); }"
    words = ["kernel=k", "set=1:null:0", f"set=1:buffer:{64 * KIB + 1}", "launch=1/1", "set=1:buffer:4", "launch=1/1"]
    outcomes = attempt("clvk", "steps", f"build=|{source}", "reload", *words).lines
    assert outcomes == [0, 0, 0, INVALID_MEM_OBJECT, 0, OUT_OF_RESOURCES, 0, 0]


# Builds


def kernel(body, options=""):
    return f"{options}|kernel void k(global float *f, global long *l, global int *i) {{\n{body}\n}}"


def fails_if(condition):
    return kernel(f"#if {condition}\n#error the condition holds\n#endif")


@pytest.mark.parametrize(
    ("lacking", "having", "source", "message"),
    [
        ("intel-igpu", "amd-rdna", kernel("double x = *f;"), "cl:2:1"),
        ("intel-igpu", "amd-rdna", kernel("T x = *f;", "-D T=double4"), "double4_needs_cl_khr_fp64"),
        ("clvk", "intel-igpu", kernel("atom_add(l, 1L);"), "it needs cl_khr_int64_base_atomics"),
        ("clvk", "intel-igpu", kernel("atom_max(l, 1L);"), "it needs cl_khr_int64_extended_atomics"),
        ("minimal", "clvk", "|kernel void k(read_only image2d_t image) {}", "image2d_t_needs_image_support"),
        ("minimal", "clvk", kernel("", "-cl-std=CL3.0"), "OpenCL C version"),
        ("clvk", "amd-rdna", kernel("", "-cl-std=CL2.0"), "OpenCL C version"),
        ("clvk", "amd-rdna", kernel("", "-cl-fp32-correctly-rounded-divide-sqrt"), "does not take"),
    ],
    ids=["double", "double4", "atomic add", "atomic max", "image", "3.0", "2.0", "exact division"],
)
def test_a_build_fails_if_it_uses_what_the_pose_lacks(attempt, lacking, having, source, message):
    refused = attempt(lacking, "builds", source)
    assert refused.lines == [BUILD_FAILURE] and message in refused.stderr
    assert attempt(having, "builds", source).lines == [0]


def test_the_macros_of_hidden_features_are_hidden(attempt):
    macros = ["cl_khr_fp64", "cl_khr_int64_base_atomics", "cl_khr_3d_image_writes", "__IMAGE_SUPPORT__"]
    shown = [f"defined({macro})" for macro in macros] + ["__OPENCL_VERSION__ > 120", "__OPENCL_C_VERSION__ != 120"]
    assert attempt("minimal", "builds", fails_if(" || ".join(shown))).lines == [0]
    assert attempt(None, "builds", fails_if(" && ".join(shown))).lines == [BUILD_FAILURE]
    features = "-cl-std=CL3.0" + fails_if("defined(__opencl_c_fp64) || !defined(__opencl_c_images)")
    assert attempt("clvk", "builds", features).lines == [0]


def test_portable_code_builds_under_the_least_pose_without_a_warning(attempt):
    body = "atom_add(i, 1); atomic_max(i, 2); *f = sqrt(*f * 0.1); char fits[sizeof 0.1 == 4 ? 1 : -1];"
    marked = kernel(body, "-Werror").replace("|", "|\ufeff")
    assert attempt("minimal", "builds", marked).lines == [0]


def test_an_embedded_device_may_lack_64_bit_integers(attempt, write_pose):
    pose = write_pose("minimal", PROFILE="EMBEDDED_PROFILE", OPENCL_C_VERSION="OpenCL C 1.1")
    words = ["|kernel void k(global int *i) { *i = 1; }", kernel(""), "-cl-std=CL1.2|kernel void k() {}"]
    assert attempt(pose, "builds", *words).lines == [0, BUILD_FAILURE, BUILD_FAILURE]


# Files


def test_a_written_pose_reads_back_as_the_same_device(described, tmp_path):
    written = described("intel-igpu")
    assert written["rules"]["wraps_read_only_pages"] is False
    (tmp_path / "mine.json").write_bytes(b"\xef\xbb\xbf" + json.dumps(written, indent=1).replace("\n", "\r\n").encode())
    again = described("mine.json")
    assert again["device"].pop("CL_DRIVER_VERSION").startswith(written["device"].pop("CL_DRIVER_VERSION"))
    assert again == written


def test_a_pose_of_format_1_from_a_real_device_opens(described):
    stored = Path(__file__).parents[1] / "data" / "pose-v1.json"
    assert described(stored)["device"]["CL_DEVICE_NAME"] == json.loads(stored.read_text())["device"]["CL_DEVICE_NAME"]


def test_null_takes_back_what_the_base_says(attempt, write_pose):
    assert attempt(write_pose("minimal", MAX_MEM_ALLOC_SIZE=None), "buffers", 129 * MIB).lines == [0]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "is not JSON"),
        ('{\n"format_version": 1,\n oops', "see line 3"),
        ('[{"name": "from anycl devices --json"}]', "anycl devices --write-pose writes one"),
        ('{"format_version": 2}', "a later anycl may read it"),
        ('{"format_version": 1, "base": "nvidia"}', "amd-rdna, clvk, intel-igpu, minimal"),
        ('{"format_version": 1, "devices": {}}', 'has no "devices"'),
        ('{"format_version": 1, "device": []}', '"device" must be an object'),
        ('{"format_version": 1, "rules": {"CL_DEVICE_NAME": "x"}}', 'belongs under "device"'),
        ({"LOCAL_MEMORY": 1}, 'has no "CL_DEVICE_LOCAL_MEMORY"'),
        ({"LOCAL_MEM_SIZE": "32K"}, "CL_DEVICE_LOCAL_MEM_SIZE must be a whole number"),
        ({"MAX_WORK_GROUP_SIZE": 0}, "a whole number from 1"),
        ({"MAX_COMPUTE_UNITS": 1 << 32}, "to 4294967295"),
        ({"MAX_WORK_ITEM_SIZES": [1, 1]}, "three whole numbers"),
        ({"TYPE": "GPU"}, '"CL_DEVICE_TYPE_GPU"'),
        ({"VERSION": "new"}, "a version in it"),
        ({"EXTENSIONS": ["a\n#error b"]}, "each with no spaces"),
        ({"NAME": "x" * 20000}, "has room for"),
    ],
    ids=range(17),
)
def test_a_mistake_in_a_pose_is_named_before_the_program_starts(under, write_pose, tmp_path, text, message):
    if isinstance(text, dict):
        write_pose(**text)
    else:
        (tmp_path / "pose.json").write_text(text)
    result = under("--pose", "pose.json", run=["echo", "started"], status=1)
    assert message in result.stderr and result.stdout == ""


def test_an_unknown_pose_is_wrong_usage(under):
    assert "amd-rdna, clvk, intel-igpu, minimal" in under("--pose", "intel", run=["true"], status=2).stderr
