"""The collatz, mandelbrot, scan, reduce and histogram commands, against known values and NumPy."""

import numpy as np
import pytest
from PIL import Image

SMALL_BUS = "unified=0,max_alloc=1M"


def lines(values):
    return "".join(f"{value}\n" for value in values)


def collatz_steps(number):
    steps = 0
    while number > 1:
        if number % 2 and number >= 0x55555555:
            return 0xFFFFFFFF
        number = 3 * number + 1 if number % 2 else number // 2
        steps += 1
    return steps


def escape_counts(columns, rows, center, width, iterations, real):
    half_step = real(width / columns / 2)
    c_real = real(center[0]) + (2 * np.arange(columns) + 1 - columns).astype(real) * half_step
    c_imaginary = (real(center[1]) - (2 * np.arange(rows) + 1 - rows).astype(real) * half_step)[:, None]
    x, y = np.zeros((2, rows, columns), real)
    inside = np.ones((rows, columns), bool)
    counts = np.zeros((rows, columns), np.uint32)
    with np.errstate(all="ignore"):
        for _ in range(iterations):
            inside &= x * x + y * y <= 4
            counts += inside
            x, y = x * x - y * y + c_real, 2 * (x * y) + c_imaginary
    return counts


def test_collatz_gives_the_known_steps(anycl):
    known = {0: 0, 1: 0, 2: 1, 3: 7, 27: 111, 97: 118, 871: 178, 6171: 261, 77031: 350, 159487: "overflow"}
    assert anycl("collatz", *known).stdout == lines(known.values())
    assert anycl("collatz", "--type", "u64", 837799, 159487, 2**64 - 1).stdout == lines([524, 183, "overflow"])


def test_collatz_takes_an_inclusive_range(anycl, tmp_path):
    anycl("collatz", "--range", "1:1000000", "--output", "steps.npy")
    steps = np.load(tmp_path / "steps.npy")
    assert steps.dtype == np.uint32 and steps.shape == (1000000,)
    assert np.argmax(steps == 0xFFFFFFFF) + 1 == 159487
    assert steps[::-997].tolist() == [collatz_steps(number) for number in range(1000000, 0, -997)]


def test_collatz_reads_text_and_any_integers(anycl, tmp_path):
    np.save(tmp_path / "numbers.npy", np.array([27, 97], np.int64))
    assert anycl("collatz", "--input", "numbers.npy").stdout == lines([111, 118])
    assert anycl("collatz", "--input", "-", stdin="\ufeff27\r\n\r\n97\r\n").stdout == lines([111, 118])


def test_mandelbrot_counts_are_those_of_the_plain_loop(anycl, tmp_path):
    view = ["--size", "101x67", "--center", "-0.6,0.3", "--width", 2.5, "--iterations", 300]
    anycl("mandelbrot", *view, "--output", "m.npy")
    counts = np.load(tmp_path / "m.npy")
    assert counts.dtype == np.uint32
    np.testing.assert_array_equal(counts, escape_counts(101, 67, (-0.6, 0.3), 2.5, 300, np.float32))


def test_mandelbrot_zooms_deep_in_f64_and_warns_in_f32(anycl, tmp_path, needs_fp64):
    view = ["--size", "24x16", "--center", "0,1", "--width", 1e-10, "--iterations", 200, "--output", "m.npy"]
    assert "add --type f64" in anycl("mandelbrot", *view).stderr
    assert anycl("mandelbrot", *view, "--type", "f64").stderr == ""
    np.testing.assert_array_equal(np.load(tmp_path / "m.npy"), escape_counts(24, 16, (0, 1), 1e-10, 200, np.float64))


def test_mandelbrot_png_colours_each_count_and_leaves_the_set_black(anycl, tmp_path):
    anycl("mandelbrot", "--size", "160x90", "--center", "-0.5,0.2", "--iterations", 200, "--output", "m.png")
    pixels = np.asarray(Image.open(tmp_path / "m.png"))
    counts = escape_counts(160, 90, (-0.5, 0.2), 3, 200, np.float32)
    assert pixels.shape == (90, 160, 3)
    np.testing.assert_array_equal(~pixels.any(axis=2), counts == 200)
    pairs = np.unique(np.column_stack([counts.ravel(), pixels.reshape(-1, 3)]), axis=0)
    assert len(pairs) == len(np.unique(counts)) == len(np.unique(pairs[:, 1:], axis=0))


def test_scan_of_text(anycl):
    assert anycl("scan", "--input", "-", stdin="1\n2\n-4\n").stdout == lines([1, 3, -1])
    assert anycl("scan", "--input", "-", "--exclusive", stdin="1\n2\n-4\n").stdout == lines([0, 1, 3])
    assert anycl("scan", "--input", "-", stdin="").stdout == ""


@pytest.mark.parametrize(
    ("dtype", "op", "oracle"), [("u4", "sum", np.add), (">i8", "sum", np.add), ("f4", "max", np.maximum)]
)
def test_scan_matches_numpy_on_a_device_smaller_than_the_array(anycl, tmp_path, dtype, op, oracle):
    numbers = np.random.default_rng(1).integers(0, 2**32, (601, 1000)).astype(dtype)
    np.save(tmp_path / "a.npy", numbers)
    anycl("scan", "--input", "a.npy", "--output", "a.npy", "--op", op, traits=SMALL_BUS)
    native = numbers.dtype.newbyteorder("=")
    scanned = np.load(tmp_path / "a.npy")
    assert scanned.dtype == native
    np.testing.assert_array_equal(scanned, oracle.accumulate(numbers.ravel(), dtype=native).reshape(numbers.shape))


def test_scan_carries_segments_between_the_parts_of_a_long_file(anycl, tmp_path):
    count, starts = 2**23 + 1000, [5, 2**23 - 7, 2**23 + 500]
    heads = np.zeros(count, bool)
    heads[starts] = True
    np.save(tmp_path / "a.npy", np.full(count, 3, np.int64))
    np.save(tmp_path / "heads.npy", heads)
    anycl("scan", "--input", "a.npy", "--heads", "heads.npy", "--exclusive", "--output", "b.npy")
    expected = np.concatenate([3 * np.arange(length) for length in np.diff([0, *starts, count])])
    assert np.array_equal(np.load(tmp_path / "b.npy"), expected)


def test_scan_takes_heads_as_text(anycl, tmp_path):
    (tmp_path / "heads.txt").write_text(lines([0, 0, 256, -0.0, 0.5]))
    result = anycl("scan", "--input", "-", "--heads", "heads.txt", stdin=lines([1, 2, 3, 4, 5]))
    assert result.stdout == lines([1, 3, 3, 7, 5])


@pytest.mark.parametrize(("dtype", "op"), [("i4", "sum"), ("i1", "min"), ("f4", "argmax")])
def test_reduce_matches_numpy(anycl, tmp_path, dtype, op):
    numbers = (np.random.default_rng(2).integers(-100, 120, 600011) * (2**24 if op == "sum" else 1)).astype(dtype)
    np.save(tmp_path / "a.npy", numbers)
    result = anycl("reduce", "--input", "a.npy", "--op", op, traits=SMALL_BUS)
    assert result.stdout == lines([getattr(np, op)(numbers)])


def test_reduce_of_nothing(anycl):
    assert anycl("reduce", "--input", "-").stdout == "0\n"
    result = anycl("reduce", "--input", "-", "--op", "min")
    assert result.stdout == "" and "the input is empty" in result.stderr


@pytest.mark.parametrize(("bins", "limits"), [(256, (0, 256)), (7, (10.5, 200)), (10, None)])
def test_histogram_matches_numpy(anycl, tmp_path, bins, limits):
    numbers = np.random.default_rng(3).integers(0, 300, 600011, np.uint32)
    np.save(tmp_path / "a.npy", numbers)
    given = ["--range", "{}:{}".format(*limits)] if limits else []
    result = anycl("histogram", "--input", "a.npy", "--bins", bins, *given, traits=SMALL_BUS)
    assert result.stdout == lines(np.histogram(numbers, bins, limits)[0])


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        ("collatz", 2, "in one way"),
        ("collatz 1 --range 1:2", 2, "in one way"),
        ("collatz --range 5:1", 2, "ends before it starts"),
        ("collatz --range 1:4294967296", 2, "add --type u64"),
        ("collatz 1 4294967296", 1, "operand 2: '4294967296' is out of range for u32; add --type u64"),
        ("collatz 1 x", 1, "operand 2: 'x'"),
        ("collatz --input negative.npy", 1, "negative.npy, index 1: -1 is out of range"),
        ("collatz --input nan.npy", 1, "save it as integers"),
        ("collatz 1 --device nonesuch", 3, "no device matches 'nonesuch'"),
        ("collatz 1 --device colour=red", 2, "no key 'colour'"),
        ("mandelbrot --size 0x5", 2, "--size must give"),
        ("mandelbrot --size 4000000x4000000", 2, "2^36 pixels"),
        ("mandelbrot --size 100", 2, "--size"),
        ("mandelbrot --width 0", 2, "--width must be above 0"),
        ("mandelbrot --center nan,0", 2, "--center"),
        ("mandelbrot --iterations 0", 2, "--iterations"),
        ("mandelbrot --center 1e300,0", 1, "finite in f32"),
        ("scan", 2, "--input is needed"),
        ("scan --input missing.npy", 1, "cannot read missing.npy"),
        ("scan --input cut.npy", 1, "cut.npy is cut short"),
        ("scan --input bytes.npy", 1, "bytes.npy holds u8"),
        ("scan --input negative.npy --op mean", 2, "--op"),
        ("scan --input negative.npy --heads bytes.npy", 1, "bytes.npy has 3 heads, and negative.npy has 2 elements"),
        ("reduce --input words.txt", 1, "words.txt, line 2"),
        ("reduce --input bytes.npy --type f32", 1, "holds u8, not f32"),
        ("histogram --input bytes.npy --bins 0", 2, "--bins"),
        ("histogram --input bytes.npy --range 2:1", 2, "the lower first"),
        ("histogram --input nan.npy", 1, "give --range"),
    ],
)
def test_bad_input_gets_one_line_and_changes_no_file(anycl, tmp_path, arguments, status, message):
    np.save(tmp_path / "negative.npy", np.array([1, -1]))
    np.save(tmp_path / "nan.npy", np.array([1, np.nan], np.float32))
    np.save(tmp_path / "bytes.npy", np.zeros(3, np.uint8))
    (tmp_path / "cut.npy").write_bytes((tmp_path / "negative.npy").read_bytes()[:-1])
    (tmp_path / "words.txt").write_text("1\ntwo\n")
    (tmp_path / "out.npy").write_text("as it was")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    result = anycl(*arguments.split(), "--output", "out.npy", status=status)
    assert message in result.stderr and result.stderr.count("\n") == 1
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before
