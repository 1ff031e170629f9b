"""anycl top and anycl runs, against NumPy."""

import numpy as np
import pytest


def same(actual, expected):
    np.testing.assert_array_equal(actual, expected, strict=True)


def test_top_is_the_start_of_numpys_stable_argsort(anycl, tmp_path):
    keys = np.random.default_rng(1).integers(-40, 40, 100003).astype(np.float64)
    keys[::9001] = np.nan
    names = np.arange(keys.size, dtype=np.uint32) * 3
    np.save(tmp_path / "keys.npy", keys)
    np.save(tmp_path / "names.npy", names)
    order = np.argsort(keys, kind="stable")
    for arguments, expected in [([], keys[order]), (["--indices"], order), (["--values", "names.npy"], names[order])]:
        anycl("top", "-i", "keys.npy", "--least", "-k", "50", "-o", "top.npy", *arguments)
        same(np.load(tmp_path / "top.npy"), expected[:50])


@pytest.mark.parametrize(
    ("text", "count", "expected"),
    [("3\n9\n-1\n9\n", "3", "1\n3\n0\n"), ("3\n9\n", "10", "1\n0\n"), ("3\n", "0", ""), ("", "2", "")],
)
def test_top_takes_the_greatest_and_no_more_than_there_are(anycl, tmp_path, text, count, expected):
    (tmp_path / "keys.txt").write_text(text)
    assert anycl("top", "-i", "keys.txt", "-k", count, "--indices").stdout == expected


def test_runs_of_sorted_keys_are_numpys_unique_counts(anycl, tmp_path):
    keys = np.sort(np.random.default_rng(2).integers(-500, 500, 70001))
    np.save(tmp_path / "keys.npy", keys)
    anycl("runs", "-i", "keys.npy", "--keys-output", "distinct.npy", "-o", "counts.npy")
    distinct, counts = np.unique(keys, return_counts=True)
    same(np.load(tmp_path / "distinct.npy"), distinct)
    same(np.load(tmp_path / "counts.npy"), counts)


def test_runs_print_each_sum_and_refuse_one_that_overflows(anycl, tmp_path):
    big = 2**63 - 1
    (tmp_path / "keys.txt").write_text("7\n7\n7\n2\n7\n")
    (tmp_path / "fits.txt").write_text(f"{big}\n{big}\n{-big}\n-4\n5\n")
    (tmp_path / "overflows.txt").write_text(f"{-big}\n{-big}\n1\n0\n0\n")
    (tmp_path / "short.txt").write_text("1\n")
    assert anycl("runs", "-i", "keys.txt", "--values", "fits.txt").stdout == f"7\t{big}\n2\t-4\n7\t5\n"
    assert "index 0 overflows i64" in anycl("runs", "-i", "keys.txt", "--values", "overflows.txt", status=1).stderr
    assert "1 values, but there are 5" in anycl("runs", "-i", "keys.txt", "--values", "short.txt", status=1).stderr
