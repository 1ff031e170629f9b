"""anycl run with every type that a kernel can take: halves, structs, atomics, NULL, images and shared memory."""

import numpy as np
import pytest

KERNELS = """
#define I get_global_id(0)
kernel void twice(global const half *x, global half *y) { vstore_half(2 * vload_half(I, x), I, y); }
kernel void keep_halves(global half *y) {}
kernel void biased(global float *y, global const float *bias) { y[I] = bias ? bias[I] : -1.0f; }

typedef struct { float re, im; } cplx;
kernel void set_real(global cplx *z) { z[I].re = 0.1f * 3; }
kernel void conjugate(global float2 *z) { z[I].y = -z[I].y; }

typedef struct { short id; float spokes[3]; } wheel;
typedef struct { char tag; long miles; wheel wheels[2]; int grid[2][2]; } cart;
kernel void drive(global cart *carts, wheel spare) {
    carts[I].miles += carts[I].tag + carts[I].grid[1][0];
    carts[I].wheels[1].id = spare.id;
    carts[I].wheels[1].spokes[2] += spare.spokes[1];
}
typedef struct { float mass; float3 at; } body;
kernel void fall(global body *bodies) { bodies[I].at.z -= bodies[I].mass; }

#define PARTS float re, im;
typedef struct { PARTS } hidden;
kernel void set_hidden(global hidden *z) { z[I].re = 0.1f * 3; }
"""

COMPLEX = np.dtype([("re", "f4"), ("im", "f4")])
WHEEL = np.dtype([("id", "i2"), ("spokes", "f4", 3)], align=True)
CART_FIELDS = [("tag", "i1"), ("miles", "i8"), ("wheels", WHEEL, 2), ("grid", "i4", (2, 2))]
CART = np.dtype(CART_FIELDS, align=True)


@pytest.fixture(scope="module")
def cache(tmp_path_factory):
    return tmp_path_factory.mktemp("cache")


@pytest.fixture
def run(anycl, tmp_path, cache):
    """Runs a source with the arguments, after saving each keyword's array as KEYWORD.npy."""

    def run_source(arguments, source=KERNELS, status=0, traits=None, **arrays):
        (tmp_path / "k.cl").write_text(source)
        for name, array in arrays.items():
            np.save(tmp_path / f"{name}.npy", array)
        return anycl("run", "k.cl", *arguments.split(), status=status, traits=traits, env={"ANYCL_CACHE_DIR": cache})

    return run_source


@pytest.fixture
def load(tmp_path):
    return lambda name: np.load(tmp_path / f"{name}.npy")


def require(condition, what):
    if not condition:
        pytest.skip(f"needs {what}")


def test_halves_are_read_and_saved_as_numbers(run, load):
    twice = "--kernel twice --global 2 --arg y=zeros:2"
    assert run(f"{twice} --arg x=x.npy --save y", x=np.float16([1, 2.5])).stdout.split() == ["2", "5"]
    run(f"{twice} --arg x=0.1,-3 --save y=y.npy")
    assert load("y").dtype == np.float16 and list(load("y")) == list(np.float16([0.1, -3]) * 2)
    assert "'65520' is out of range" in run(f"{twice} --arg x=1,65520", status=1).stderr
    assert "x.npy holds f32, not f16" in run(f"{twice} --arg x=x.npy", x=np.float32([1, 2]), status=1).stderr


def test_every_half_survives_text_and_decimals_round_as_in_numpy(run, load, tmp_path):
    every = np.arange(1 << 16, dtype=np.uint16).view(np.float16)
    keep = "--kernel keep_halves --global 1"
    run(f"{keep} --arg y=every.npy --save y=every.txt", every=every)
    np.testing.assert_array_equal(np.loadtxt(tmp_path / "every.txt").astype(np.float16), every)
    finite = every[:0x7C00].astype(np.float64)
    ties = (finite[1:] + finite[:-1]) / 2
    decimals = np.concatenate([ties, -np.nextafter(ties, 0), np.nextafter(ties, np.inf)])
    np.savetxt(tmp_path / "ties.txt", decimals)
    run(f"{keep} --arg y=ties.txt --save y=y.npy")
    np.testing.assert_array_equal(load("y").view(np.uint16), decimals.astype(np.float16).view(np.uint16))


def test_generated_halves_are_floats(run, load):
    keep = "--kernel keep_halves --global 1 --save y=y.npy --arg y="
    run(keep + "random:2000")
    assert 0 <= load("y").min() < 0.01 and 0.99 < load("y").max() < 1
    assert run("--kernel keep_halves --global 1 --arg y=iota:3 --save y").stdout.split() == ["0", "1", "2"]
    run(keep + "poison:2")
    assert np.isnan(load("y")).all()


@pytest.mark.parametrize("stored", [np.float16, np.uint16])
def test_halves_are_compared_with_tolerances_even_as_bits(run, load, stored):
    arrays = {"y": np.float16([1, -0.0]).view(stored), "want": np.float16([1.002, 0]).view(stored)}
    compare = "--kernel keep_halves --global 1 --arg y=y.npy --expect y=want.npy"
    assert (
        "in 1 of 2 values; the first is at index 0: 1, not 1.002"
        in run(f"{compare} --ulp 1", status=1, **arrays).stderr
    )
    run(f"{compare} --ulp 2")
    run(f"{compare} --rtol 0.003 --save y=saved.npy")
    assert load("saved").dtype == stored


def test_halves_by_value_and_in_vectors(run, load):
    source = """#pragma OPENCL EXTENSION cl_khr_fp16 : enable
        typedef half4 quad;
        kernel void k(half a, quad b, global quad *o) { o[0] += a * b; }"""
    require(run("--list", source, status=None).returncode == 0, "cl_khr_fp16")
    run("--global 1 --arg a=2 --arg b=1,2.5,-3,0.25 --arg o=iota:1 --save o=o.npy", source)
    assert load("o").dtype == np.float16 and load("o").tolist() == [[2, 6, -4, 3.5]]


def test_structured_arrays_go_in_and_come_out(run, load):
    carts = np.zeros((2, 3), CART)
    carts["tag"], carts["miles"], carts["grid"] = 1, np.arange(6).reshape(2, 3) << 40, [[0, 0], [7, 0]]
    want = carts.copy()
    want["miles"] += 8
    want["wheels"]["id"][..., 1], want["wheels"]["spokes"][..., 1, 2] = 9, 2.5
    drive = "--kernel drive --global 6 --arg carts=carts.npy --save carts=out.npy"
    run(f"{drive} --arg spare=9,1,2.5,3", carts=np.asfortranarray(carts))
    assert load("out").dtype == CART and load("out").shape == (2, 3) and (load("out") == want).all()
    run(f"{drive} --arg spare=spare.npy --expect carts=want.npy", spare=np.array((9, [1, 2.5, 3]), WHEEL), want=want)
    failure = run(f"{drive} --arg spare=9,1,2.75,3 --expect carts=want.npy --atol 0.1", status=1).stderr
    assert "in 6 of 84 values; the first is at index 0, field 'wheels[1].spokes[2]': 2.75, not 2.5" in failure
    failure = run(f"{drive} --arg spare=8,1,2.5,3 --expect carts=want.npy --atol 2", status=1).stderr
    assert "field 'wheels[1].id': 8, not 9" in failure and "a tolerance applies only to floats" in failure
    assert "takes 4 numbers for each struct" in run(f"{drive} --arg spare=9,1", status=1).stderr
    assert "'0.5' is not a whole number for the field 'id'" in run(f"{drive} --arg spare=0.5,1,2,3", status=1).stderr


def changed(position, field):
    return np.dtype([*CART_FIELDS[:position], *field, *CART_FIELDS[position + 1 :]], align=True)


DISAGREEMENTS = [
    (np.dtype(CART_FIELDS), "field 'miles' at byte 8, and carts.npy has it at byte 1; NumPy pads"),
    (changed(1, [("miles", "f8")]), "field 'miles' as i64 at byte 8, and carts.npy has 'miles' as f64"),
    (changed(2, [("wheels", [("id", "i2"), ("spokes", "f4", 2)], 2)]), "field 'wheels[0].spokes[2]' as f32"),
    (changed(3, []), "field 'grid[0]' as i32 at byte 48, and carts.npy has no field there"),
    (changed(4, [("extra", "i8")]), "field 'extra' past the end"),
    (changed(1, [("miles", ">i8")]), "field 'miles' as '>i8', which is big-endian"),
    (changed(1, [("miles", "M8[s]")]), "field 'miles' as '<M8[s]'"),
    (np.dtype("i8"), "field 'tag' as i8 at byte 0"),
]


@pytest.mark.parametrize(("dtype", "message"), DISAGREEMENTS, ids=range(len(DISAGREEMENTS)))
def test_a_layout_that_disagrees_is_refused_by_field(run, dtype, message):
    arguments = "--kernel drive --global 1 --arg carts=carts.npy --arg spare=0,0,0,0"
    assert message in run(arguments, carts=np.zeros(8, dtype), status=1).stderr


def test_fields_are_matched_by_name_and_otherwise_by_place(run):
    set_real = "--kernel set_real --global 1 --arg z=z.npy --save z"
    swapped = run(set_real, z=np.zeros(1, [("im", "f4"), ("re", "f4")]), status=1)
    assert "field 're' at byte 0, and z.npy has it at byte 4" in swapped.stderr
    renamed = run(set_real, z=np.array([(1, 2)], [("shape", "f4"), ("f1", "f4")]))
    assert renamed.stdout == "0.3 2\n" and "has no field 're'" in renamed.stderr
    for plain in (np.complex64([1 + 2j]), np.float32([[1, 2]])):
        result = run(set_real, z=plain)
        assert (result.stdout, result.stderr) == ("0.3 2\n", "")


def test_complex_numbers_are_pairs_of_floats(run, load):
    run("--kernel conjugate --global 2 --arg z=z.npy --save z=out.npy", z=np.complex64([1 + 2j, 3]))
    assert load("out").dtype == np.complex64 and list(load("out")) == [1 - 2j, 3]
    run("--kernel conjugate --global 2 --arg z=1,2,3,0 --expect z=out.npy")
    assert "f32" in run("--kernel conjugate --global 1 --arg z=z.npy", z=np.complex128([1]), status=1).stderr


def test_a_tolerance_applies_to_structs_or_is_said_not_to(run, tmp_path):
    want = np.array([(0.3001, 0)], COMPLEX)
    want.tofile(tmp_path / "want.bin")
    for expected in ("want.npy", "raw:want.bin"):
        compare = f"--kernel set_real --global 1 --arg z=zeros:1 --expect z={expected}"
        run(f"{compare} --rtol 1e-3", want=want)
        assert "field 're': 0.3, not 0.3001" in run(f"{compare} --rtol 1e-4", status=1).stderr
    hidden = "--kernel set_hidden --global 1 --rtol 1e-3"
    failure = run(f"{hidden} --arg z=zeros:1 --expect z=raw:want.bin", status=1).stderr
    assert "the tolerance cannot apply to 'z'" in failure
    run(f"{hidden} --arg z=zeros:1 --expect z=want.npy")
    assert "only the size of the records" in run(f"{hidden} --arg z=want.npy --expect z=want.npy").stderr


def test_structs_are_saved_with_the_kernels_fields_when_asked(run, load):
    fall = "--kernel fall --global 3"
    run(f"{fall} --arg bodies=iota:3 --save bodies=struct:bodies.npy")
    bodies = load("bodies")
    assert bodies.dtype == np.dtype(
        {"names": ["mass", "at"], "formats": ["f4", "3f4"], "offsets": [0, 16], "itemsize": 32}
    )
    assert bodies["at"].tolist() == [[0, 0, 0], [1, 1, 0], [2, 2, 0]]
    noisy = np.full(3 * 32, 0xFF, np.uint8).view(bodies.dtype)
    noisy["mass"], noisy["at"] = bodies["mass"], bodies["at"]
    run(f"{fall} --arg bodies=iota:3 --expect bodies=noisy.npy", noisy=noisy)
    run(f"{fall} --arg bodies=zeros:3 --save bodies=struct:bodies.npy")
    assert load("bodies").dtype == bodies.dtype and load("bodies").shape == (3,)
    assert "struct:bytes.npy" in run(f"{fall} --arg bodies=zeros:3 --save bodies=bytes.npy").stderr
    assert load("bytes").dtype == np.uint8 and load("bytes").shape == (3, 32)
    short = np.zeros(3, {"names": ["mass", "at"], "formats": ["f4", "3f4"], "offsets": [0, 16]})
    assert (
        "after the field 'at[2]', the kernel's struct has 32 bytes"
        in run(f"{fall} --arg bodies=short.npy", short=short, status=1).stderr
    )


def test_a_union_holds_what_the_file_says(run):
    source = """typedef struct { union { float4 corner; int indices[4]; }; } box;
        kernel void k(global box *boxes) { boxes->corner.y = 0.1f * 3; }"""
    box = np.dtype([("corner", "f4", 3), ("index", "i4")])
    compare = "--global 1 --arg boxes=zeros:1 --expect boxes=want.npy --rtol 1e-3"
    run(compare, source, want=np.array([([0, 0.3001, 0], 0)], box))
    failure = run(compare, source, want=np.array([([0, 0.3001, 0], 1)], box), status=1).stderr
    assert "in 1 of 4 values; the first is at index 0, field 'index': 0, not 1" in failure


def test_structs_that_are_lent_must_suit_each_parameter(run):
    source = """typedef struct { float re, im; } cplx;
        typedef struct { float re; int im; } other;
        kernel void k(global cplx *a, global other *b) {}"""
    failure = run("--global 1 --arg a=a.npy --arg b=@a", source, a=np.zeros(1, COMPLEX), status=1).stderr
    assert "'global other *b' does not take the structs of 'a'" in failure and "field 'im'" in failure


def test_atomics_are_their_numbers(run, load):
    source = """typedef struct { atomic_uint hits; float weight; } cell;
        kernel void k(global atomic_int *n, global cell *c) {
            atomic_fetch_sub_explicit(n, 1, memory_order_relaxed, memory_scope_work_group);
            atomic_fetch_add_explicit(&c->hits, 2, memory_order_relaxed, memory_scope_work_group);
        }"""
    standard = "--build-options -cl-std=CL3.0"
    require(run(f"{standard} --list", source, status=None).returncode == 0, "the atomics of OpenCL C 3.0")
    result = run(f"{standard} --global 8 --local 8 --arg n=zeros:1 --arg c=1,0.5 --save n --save c=c.npy", source)
    assert result.stdout == "-8\n"
    assert load("c").dtype == np.dtype([("hits", "u4"), ("weight", "f4")]) and load("c").tolist() == [(17, 0.5)]


def test_a_pointer_to_arrays_takes_rows_of_numbers(run, load):
    run("--global 1 --arg m=iota:2 --save m=m.npy", "kernel void k(global float (*m)[3]) { m[1][0] = -1; }")
    assert load("m").dtype == np.float32 and load("m").tolist() == [[0, 1, 2], [-1, 4, 5]]


def test_null_and_parameters_by_position(run, unlike_rusticl):
    biased = "--kernel biased --global 2 --arg y=zeros:2 --save y"
    assert run(f"{biased} --arg bias=null").stdout.split() == ["-1", "-1"]
    assert run(f"{biased} --arg 1=3,4").stdout.split() == ["3", "4"]
    assert "the same parameter" in run(f"{biased} --arg 1=3,4 --arg bias=null", status=1).stderr
    assert "has no argument '2'" in run(f"{biased} --arg bias=null --arg 2=1", status=1).stderr
    unlike_rusticl("the types of unnamed parameters")
    source = "kernel void k(global int *o, int, float) { o[0] = 1; }"
    require(run("--list", source, status=None).returncode == 0, "a compiler that allows unnamed parameters")
    unnamed = "--global 1 --arg o=zeros:1 --save o"
    assert "give it by its position: add --arg 1=..." in run(unnamed, source, status=1).stderr
    assert run(f"{unnamed} --arg 1=5 --arg 2=0.5", source).stdout == "1\n"


IMAGES = """
#define X get_global_id(0)
#define Y get_global_id(1)
#define Z get_global_id(2)
#define COPY(name, type, at) kernel void name(read_only type in, write_only type out) { \\
    write_imagef(out, at, 2 * read_imagef(in, at)); }
COPY(line, image1d_t, (int)X)
COPY(buffer, image1d_buffer_t, (int)X)
COPY(lines, image1d_array_t, (int2)(X, Y))
COPY(sheet, image2d_t, (int2)(X, Y))
COPY(sheets, image2d_array_t, (int4)(X, Y, Z, 0))
kernel void fill(global float *x) { x[X] = X; }
kernel void sum(read_only image1d_buffer_t in, global float *sums) {
    sums[X] = dot(read_imagef(in, (int)X), (float4)1);
}
"""


@pytest.mark.parametrize(
    ("kernel", "sizes"), [("line", "5"), ("buffer", "5"), ("lines", "5x3"), ("sheet", "5x3"), ("sheets", "5x3x2")]
)
def test_images_of_every_kind_in_floats_and_halves(run, load, device, kernel, sizes):
    require(device["traits"]["images"], "images")
    shape = (*map(int, reversed(sizes.split("x"))), 4)
    for dtype, channels in ((np.float32, "rgba32f"), (np.float16, "rgba16f")):
        pixels = (np.arange(np.prod(shape)).reshape(shape) / 4).astype(dtype)
        arguments = f"--kernel {kernel} --global {sizes} --arg in=image:in.npy --arg out=image:{sizes}:{channels}"
        run(f"{arguments} --save out=out.npy", IMAGES, **{"in": pixels})
        assert load("out").dtype == dtype
        np.testing.assert_array_equal(load("out"), 2 * pixels)


@pytest.mark.parametrize(("channels", "count"), [("r16f", 1), ("rg16f", 2)])
def test_an_image_is_right_or_its_format_is_refused(run, device, channels, count):
    require(device["traits"]["images"], "images")
    arguments = f"--kernel sheet --global 3x1 --arg out=image:3x1:{channels} --save out --arg in=image:3x1:{channels}"
    result = run(f"{arguments}:iota", IMAGES, status=None)
    assert result.stdout.split() == [str(2 * i) for i in range(3 * count)] or "of f16 in that order" in result.stderr
    assert ":random, :iota, :poison or :raw:FILE" in run(f"{arguments}:ones", IMAGES, status=1).stderr


def test_images_and_samplers_may_be_typedefs(run, device):
    require(device["traits"]["images"], "images")
    source = """typedef image2d_t sheet;
        typedef sheet texture;
        typedef sampler_t filter;
        kernel void k(texture in, filter how, global float4 *o) { o[0] = read_imagef(in, how, (int2)(1, 0)); }"""
    arguments = "--global 1 --arg in=image:2x1:rgba32f:iota --arg how=sampler:nearest --arg o=zeros:1 --save o"
    if device["platform"] == "Portable Computing Language":
        assert "on pocl a typedef of an image" in run(arguments, source, status=1).stderr
    else:
        assert run(arguments, source).stdout.split() == ["4", "5", "6", "7"]


def test_a_buffer_is_lent_to_a_buffer_image(run, device):
    require(device["traits"]["images"], "images")
    launches = "--kernel fill --global 8 --arg x=zeros:8 --then --kernel sum --global 2 --arg sums=zeros:2 --save sums"
    assert run(f"{launches} --arg in=@x:rgba32f", IMAGES).stdout.split() == ["6", "22"]
    assert "with a format, as in @x:rgba32f" in run(f"{launches} --arg in=@x", IMAGES, status=1).stderr
    alone = "--kernel sum --global 1 --arg sums=zeros:1 --save sums --arg in=@h:rgba16f"
    assert run(f"{alone} --arg h=0.5,1,2,4", IMAGES).stdout == "7.5\n"
    assert "no whole number of rgba16f pixels" in run(f"{alone} --arg h=1,2", IMAGES, status=1).stderr


def test_pixels_come_from_a_raw_file_in_another_order(run, load, tmp_path, device):
    require(device["traits"]["images"], "images")
    (tmp_path / "in.bin").write_bytes(bytes([0, 0, 255, 255, 255, 0, 0, 0]))
    sheet = "--kernel sheet --global 2x1 --arg out=image:2x1:rgba32f --save out=out.npy"
    run(f"{sheet} --arg in=image:2x1:bgra8:raw:in.bin", IMAGES)
    assert load("out").tolist() == [[[2, 0, 0, 2], [0, 0, 2, 0]]]
    assert (
        "in.bin has 8 bytes, and the image 12"
        in run(f"{sheet} --arg in=image:3x1:bgra8:raw:in.bin", IMAGES, status=1).stderr
    )


LISTS = """typedef struct node { global struct node *next; global float *weight; float total; } node;
    kernel void k(global node *nodes) {
        for (global node *at = nodes; at; at = at->next) nodes->total += *at->weight, *at->weight = 0;
        nodes[2].next = nodes + 2;
    }"""
NODE = np.dtype([("next", np.intp), ("weight", np.intp), ("total", "f4")], align=True)
LINKED = "--global 1 --arg nodes=nodes.npy --arg w=f32:1,10,100 --pointer nodes.next=nodes --pointer nodes.weight=w"


def test_indices_are_pointers_in_shared_virtual_memory(run, load, device):
    require(device["traits"]["svm"], "shared virtual memory")
    nodes = np.array([(2, 1, 0), (-1, 0, 0), (-1, 2, 0)], NODE)
    assert run(f"{LINKED} --save nodes=out.npy --save w", LISTS, nodes=nodes).stdout.split() == ["1", "0", "0"]
    assert load("out").tolist() == [(2, 1, 110), (-1, 0, 0), (2, 2, 0)]
    nodes["next"][1] = 4
    assert "element 1 of 'nodes' points to index 4 of only 3" in run(LINKED, LISTS, nodes=nodes, status=1).stderr
    assert "no field 'total' that is a pointer" in run(f"{LINKED} --pointer nodes.total=w", LISTS, status=1).stderr
    assert run("--kernel biased --global 2 --arg y=svm:zeros:2 --arg bias=svm:3,4 --save y").stdout == "3\n4\n"


def test_shared_virtual_memory_is_refused_where_there_is_none(run):
    result = run("--kernel biased --global 2 --arg y=svm:zeros:2 --arg bias=null", traits="svm=0", status=1)
    assert "has no shared virtual memory" in result.stderr
