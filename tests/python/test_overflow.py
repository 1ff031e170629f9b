"""Integer sums that leave their type are reported. Python's own integers give the exact sums."""

import numpy as np
import pytest

MOST, LEAST = 2**63 - 1, -(2**63)


def lines(numbers):
    return "".join(f"{number}\n" for number in numbers)


@pytest.mark.parametrize(("kind", "numbers"), [("i64", [2**62] * 3), ("i64", [LEAST, -1]), ("u64", [2**63, 2**63])])
def test_a_sum_that_overflows_is_an_error(anycl, kind, numbers):
    result = anycl("reduce", "-i", "-", "--type", kind, stdin=lines(numbers), status=1)
    assert result.stdout == "" and f"the sum overflows {kind}" in result.stderr


@pytest.mark.parametrize(
    ("kind", "numbers"), [("i64", [MOST, MOST, -MOST]), ("i64", [LEAST + 1, -1]), ("u64", [2**63, 2**63 - 1])]
)
def test_a_sum_that_fits_is_given_whatever_wrapped_on_the_way(anycl, kind, numbers):
    result = anycl("reduce", "-i", "-", "--type", kind, stdin=lines(numbers))
    assert (result.stdout, result.stderr) == (lines([sum(numbers)]), "")


def test_a_long_sum_counts_every_element(anycl, tmp_path):
    numbers = np.full(2**20, 2**43)
    np.save(tmp_path / "a.npy", numbers)
    anycl("reduce", "-i", "a.npy", status=1)
    numbers[-1] -= 1
    np.save(tmp_path / "a.npy", numbers)
    assert anycl("reduce", "-i", "a.npy").stdout == lines([MOST])


@pytest.mark.parametrize(
    ("options", "numbers", "index"),
    [
        ("--type i64", [2**62] * 3, 1),
        ("--type i64", [MOST, LEAST, LEAST + 1], None),
        ("--type i64 --exclusive", [1, MOST], None),
        ("--type i64 --exclusive", [1, MOST, 0], 2),
        ("--type i32", [-(2**31), 0, -1], 2),
        ("--type i32 --heads heads.txt", [2**31 - 1, 0, -5], None),
        ("--type u32", [2**31, 2**31 - 1, 1], 2),
        ("--type u32 --heads heads.txt", [2**31, 2**31 - 1, 1], None),
        ("--type u32 --op min", [5, 4, 3], None),
    ],
)
def test_a_scan_warns_of_the_first_sum_that_wraps(anycl, tmp_path, options, numbers, index):
    (tmp_path / "heads.txt").write_text(lines([0, 0, 1]))
    warning = f"anycl: warning: the sum overflows {options.split()[1]} at index {index}, and wraps around\n"
    assert anycl("scan", "-i", "-", *options.split(), stdin=lines(numbers)).stderr == (warning if index else "")


@pytest.mark.parametrize("index", [2**23 - 5, 2**23, 2**23 + 5])
def test_a_scan_finds_the_wrap_in_any_part_of_a_long_file(anycl, tmp_path, index):
    numbers = np.ones(2**23 + 10, np.int64)
    numbers[0] = MOST - index + 1
    np.save(tmp_path / "a.npy", numbers)
    (tmp_path / "sink.npy").symlink_to("/dev/null")
    assert f"at index {index}," in anycl("scan", "-i", "a.npy", "-o", "sink.npy").stderr
