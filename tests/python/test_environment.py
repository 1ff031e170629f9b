"""The tool in unusual environments: no home folder, and a small limit on the cache."""

import os
from pathlib import Path

import pytest

POCL = Path("/etc/OpenCL/vendors/pocl.icd")


@pytest.mark.skipif(not POCL.exists(), reason="needs the system's pocl")
def test_with_no_home_the_message_names_the_folder_that_pocl_needs(anycl, monkeypatch, tmp_path):
    for name in ["POCL_CACHE_DIR", "XDG_CACHE_HOME", "ANYCL_DEVICE", "OCL_ICD_FILENAMES", "LD_PRELOAD"]:
        monkeypatch.delenv(name, raising=False)
    (tmp_path / "vendors").mkdir()
    (tmp_path / "vendors" / "pocl.icd").write_text(POCL.read_text())
    homeless = {"HOME": os.devnull, "OCL_ICD_VENDORS": f"{tmp_path}/vendors/"}
    message = anycl("devices", env=homeless, status=3).stderr
    assert "POCL_CACHE_DIR" in message
    assert "install pocl" not in message
    assert "cpu" in anycl("devices", env={**homeless, "POCL_CACHE_DIR": tmp_path / "pocl"}).stdout


def test_distinct_queries_keep_the_cache_under_its_limit(anycl, tmp_path):
    table, cache = tmp_path / "t.csv", tmp_path / "cache"
    table.write_text("a\n3\n")

    def run(expression, limit):
        env = {"ANYCL_CACHE_DIR": cache, "ANYCL_CACHE_SIZE": limit}
        answer = anycl("query", f"SELECT {expression} FROM '{table}'", env=env).stdout.split()[-1]
        return int(answer), sum(entry.stat().st_size for entry in cache.iterdir())

    answer, one_query = run("a + 1", "1G")
    assert answer == 4
    limit = one_query * 3 // 2 + 8192
    for expression, expected in [("a * a", 9), ("a * a - a", 6), ("-a", -3)]:
        answer, size = run(expression, limit)
        assert answer == expected
        assert 0 < size <= limit
