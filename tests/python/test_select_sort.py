"""anycl select and anycl sort, against NumPy."""

import numpy as np
import pytest

COUNT = 30011


@pytest.fixture
def through(anycl, tmp_path):
    """Saves each array as NAME.npy, runs the arguments, and loads out.npy."""

    def call(arguments, **arrays):
        for name, array in arrays.items():
            np.save(tmp_path / f"{name}.npy", array)
        anycl(*arguments.split(), "--input", "a.npy", "--output", "out.npy")
        return np.load(tmp_path / "out.npy")

    return call


def same(actual, expected):
    np.testing.assert_array_equal(actual, expected, strict=True)


@pytest.fixture
def random():
    return np.random.default_rng(5)


@pytest.mark.parametrize("flag_type", [bool, np.int64, np.float32])
def test_select_keeps_the_flagged_in_order_whatever_the_flags_type(through, random, flag_type):
    a, flags = random.random(COUNT, dtype=np.float32), (random.integers(-1, 2, COUNT) * 256).astype(flag_type)
    same(through("select --flags f.npy", a=a, f=flags), a[flags != 0])


def test_select_of_all_of_none_and_of_a_table(through):
    a = np.arange(6, dtype=np.float32).reshape(2, 3)
    for flags in (a >= 0, a < 0, a % 2 == 1):
        same(through("select --flags f.npy", a=np.asfortranarray(a), f=flags), a[flags])
    same(through("select --flags f.npy", a=a[:0], f=a[:0]), a[:0].ravel())


def test_partition_and_unique(through, random):
    a, flags = random.integers(0, 3, COUNT, dtype=np.int16), random.random(COUNT) < 0.3
    same(through("select --flags f.npy --partition", a=a, f=flags), np.concatenate([a[flags], a[~flags]]))
    same(through("select --unique", a=a), a[np.r_[True, a[1:] != a[:-1]]])


def test_sort_puts_nan_last(through, random):
    a = random.standard_normal(COUNT, dtype=np.float32)
    a[::1000] = np.resize([np.nan, -np.inf, np.inf, -np.nan], len(a[::1000]))
    same(through("sort", a=a), np.sort(a))
    same(through("sort", a=a[:6].reshape(2, 3)), np.sort(a[:6]))
    same(through("sort", a=a[:0]), a[:0])


def test_sort_moves_values_stably_and_leaves_its_inputs(through, random, tmp_path):
    keys, values = random.integers(-50, 50, COUNT) << 40, np.arange(COUNT, dtype=np.uint16)
    order = np.argsort(-keys, kind="stable")
    same(through("sort --descending --values v.npy --values-output w.npy", a=keys, v=values), keys[order])
    same(np.load(tmp_path / "w.npy"), values[order])
    same(np.load(tmp_path / "a.npy"), keys)
    same(np.load(tmp_path / "v.npy"), values)


def test_sort_gives_the_indices_of_numpys_stable_argsort(anycl, through, random):
    a = random.integers(-50, 50, COUNT) / 4
    a[::1000] = np.resize([np.nan, -0.0, np.inf, -np.nan], len(a[::1000]))
    same(through("sort --indices", a=a), np.argsort(a, kind="stable"))
    same(through("sort --indices", a=a[:0]), np.argsort(a[:0]))
    assert anycl("sort", "-i", "-", "--indices", "--descending", stdin="5\n7\n5\n").stdout == "1\n0\n2\n"


def test_sort_of_text_in_place(anycl, tmp_path):
    (tmp_path / "a.txt").write_text("2.5\n-1\n1e10\n")
    anycl("sort", "--input", "a.txt", "--type", "f32", "--output", "a.txt")
    assert (tmp_path / "a.txt").read_text() == "-1\n2.5\n1e+10\n"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("select --flags three.txt", "three.txt holds 3 flags, but the input has 2"),
        ("sort --values three.txt --values-output w.npy", "three.txt holds 3 values, but there are 2 keys"),
        ("sort --type u8", "u8"),
        ("select --flags absent.npy", "cannot read absent.npy"),
    ],
)
def test_bad_input_is_named_and_nothing_is_written(anycl, tmp_path, arguments, message):
    (tmp_path / "three.txt").write_text("1\n0\n1\n")
    assert message in anycl(*arguments.split(), "-i", "-", "-o", "out.npy", stdin="4\n5\n", status=1).stderr
    assert [path.name for path in tmp_path.iterdir()] == ["three.txt"]
