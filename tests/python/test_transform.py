"""anycl transform, gather, scatter and random, against NumPy and Philox's published answers."""

import numpy as np
import pytest


@pytest.fixture
def save(tmp_path):
    def save_all(**arrays):
        for name, array in arrays.items():
            np.save(tmp_path / f"{name}.npy", array)

    return save_all


def test_a_transform_keeps_the_shape_and_rounds_each_operation(anycl, save, tmp_path):
    x, y = np.random.default_rng(1).random((2, 37, 29), np.float32)
    save(x=x, y=y)
    anycl("transform", "-e", "a * x + y", "a:f32=2.7", "x=x.npy", "y=y.npy", "-o", "z.npy")
    np.testing.assert_array_equal(np.load(tmp_path / "z.npy"), np.float32(2.7) * x + y, strict=True)


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        (["-e", "x / 2.0f"], "1.5\n-0.5\n2\n"),
        (["-e", "x * big // a comment", "big=3000000000"], "9000000000\n-3000000000\n12000000000\n"),
        (["-e", "x * x", "--type", "i64", "--reduce", "sum"], "26\n"),
        (["-e", "all[2 - index]", "all[]=x.txt", "--type", "i64", "--where", "x > 0"], "4\n3\n"),
    ],
)
def test_the_values_have_the_type_and_the_meaning_that_c_gives_them(anycl, tmp_path, arguments, expected):
    (tmp_path / "x.txt").write_text("3\n-1\n4\n")
    assert anycl("transform", *arguments, "x=x.txt").stdout == expected


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["-e", "x + zed", "x=x.npy"], 1, "expression:1:5"),
        (["-e", "x + y", "x=x.npy", "y=y.npy"], 1, "y.npy has another shape"),
        (["-e", "x", "x.npy"], 2, "NAME=FILE"),
        (["-e", "a", "a=1"], 2, "--count"),
        (["-e", "a", "a:u8=300", "-n", "1"], 2, "300 is out of range"),
    ],
)
def test_a_wrong_transform_names_its_cause(anycl, save, arguments, status, message):
    save(x=np.zeros((2, 3), np.int32), y=np.zeros((3, 2), np.int32))
    assert message in anycl("transform", *arguments, status=status).stderr


def test_a_gather_is_numpys_take_and_a_stray_index_writes_no_file(anycl, save, tmp_path):
    elements, indices = np.arange(10.0) ** 2, np.array([[9, -1], [-10, 3]])
    save(a=elements, i=indices)
    refused = anycl("gather", "-i", "a.npy", "--indices", "i.npy", "-o", "b.npy", status=1)
    assert "the index -1, at position 1, is out of range for 10 elements" in refused.stderr
    assert not (tmp_path / "b.npy").exists()
    anycl("gather", "-i", "a.npy", "--indices", "i.npy", "--from-end", "-o", "b.npy")
    np.testing.assert_array_equal(np.load(tmp_path / "b.npy"), elements.take(indices), strict=True)


def test_a_scatter_is_numpys_put_and_leaves_the_file_that_it_starts_from(anycl, save, tmp_path):
    elements, indices, start = np.array([1.5, 2.5, 3.5]), np.array([4, -6, 4]), np.arange(6.0).reshape(2, 3)
    save(a=elements, i=indices, start=start)
    scatter = ["scatter", "-i", "a.npy", "--indices", "i.npy", "--from-end"]
    assert "out of range for 3 elements" in anycl(*scatter, status=1).stderr
    assert anycl(*scatter, "--count", "6").stdout.split() == ["2.5", "0", "0", "0", "3.5", "0"]
    anycl(*scatter, "--into", "start.npy", "-o", "b.npy")
    np.testing.assert_array_equal(np.load(tmp_path / "start.npy"), start)
    start.put(indices, elements)
    np.testing.assert_array_equal(np.load(tmp_path / "b.npy"), start, strict=True)


def test_random_numbers_are_philoxs_and_go_on_from_part_to_part(anycl, tmp_path):
    anycl("random", "-n", 2**22 + 4, "--type", "u32", "-o", "words.npy")
    anycl("random", "-n", 2**22 + 4, "-o", "floats.npy")
    words, floats = np.load(tmp_path / "words.npy"), np.load(tmp_path / "floats.npy")
    assert words[:4].tolist() == [0x6627E8D5, 0xE169C58D, 0xBC57AC4C, 0x9B00DBD8]
    assert words[-4:].tolist() != words[:4].tolist()
    np.testing.assert_array_equal(floats, (words >> 8).astype(np.float32) / 2**24, strict=True)
    assert abs(floats.mean(dtype=np.float64) - 0.5) < 5 / np.sqrt(12 * len(floats))
