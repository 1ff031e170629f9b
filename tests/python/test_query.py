"""The `anycl query` command: its answers, its errors and its limits. test_query_files.py has its formats."""

import json

import duckdb
import numpy as np
import pytest


@pytest.fixture(autouse=True)
def table(tmp_path):
    rng = np.random.default_rng(5)
    columns = [rng.integers(0, 1000, 500), rng.integers(0, 20, 500), rng.choice(["ant", "bee", "cat"], 500)]
    rows = [[str(value) if rng.random() < 0.9 else "" for value in row] for row in zip(*columns, strict=True)]
    lines = [f"{i},{','.join(row)}\n" for i, row in enumerate(rows)]
    (tmp_path / "table.csv").write_text("id,a,b,kind\n" + "".join(lines))


@pytest.mark.parametrize(
    "sql",
    [
        "SELECT id, CASE WHEN a < 100 THEN b * 2 WHEN a < 500 THEN a + b ELSE 0 END AS c FROM 'table.csv' WHERE b > 7",
        "SELECT CASE WHEN a < 100 THEN 'low' ELSE 'high' END AS band, kind, count(*) AS n, sum(b) AS total "
        "FROM 'table.csv' WHERE kind NOT LIKE 'c%' OR kind IS NULL GROUP BY band, 2 ORDER BY kind DESC, n LIMIT 5",
    ],
    ids=["rows", "groups"],
)
def test_the_answer_is_duckdbs(anycl, tmp_path, sql):
    duckdb.sql(sql.replace("table.csv", str(tmp_path / "table.csv"))).write_csv(str(tmp_path / "expected.csv"))
    assert anycl("query", sql).stdout == (tmp_path / "expected.csv").read_text()


def test_only_named_columns_are_uploaded(anycl, tmp_path):
    anycl("query", "SELECT id FROM 'table.csv'", "--profile-json", "profile.json", traits="unified=0")
    assert json.loads((tmp_path / "profile.json").read_text())["upload_bytes"] == 500 * 8


def test_numbers_are_not_copied_where_memory_is_unified(anycl, tmp_path, device):
    if not device["traits"]["unified"]:
        pytest.skip("needs unified memory")
    result = anycl("query", "SELECT id + 1 AS n FROM 'table.csv'", "--profile-json", "profile.json")
    assert result.stdout.split() == ["n", *map(str, range(1, 501))]
    assert json.loads((tmp_path / "profile.json").read_text())["upload_bytes"] == 0


def test_an_overflow_names_its_row_and_leaves_no_output(anycl, tmp_path):
    result = anycl("query", f"SELECT id + {2**63 - 300} FROM 'table.csv'", "--output", "out.csv", status=1)
    assert f"row 301: 300 + {2**63 - 300} overflows BIGINT" in result.stderr
    assert not (tmp_path / "out.csv").exists()


def test_explain_prints_source_that_holds_no_name_and_no_value(anycl):
    def source(number, text, alias):
        sql = f"SELECT CASE WHEN a < {number} THEN '{text}' ELSE kind END AS \"{alias}\" FROM 'table.csv'"
        return anycl("query", "--explain", sql).stdout

    first = source(12345, "*/ evil", "alias")
    assert "query_evaluate" in first
    assert not any(text in first for text in ("12345", "evil", "alias", "kind", "bee", "table.csv"))
    assert first == source(7, "zebra", "other")


@pytest.mark.parametrize(
    ("sql", "message"),
    [
        ("SELECT a +* b FROM 'table.csv'", "  SELECT a +* b FROM 'table.csv'\n            ^"),
        ("SELECT 1 + kind FROM 'table.csv'", "  SELECT 1 + kind FROM 'table.csv'\n             ^"),
        ("SELECT a FROM 'table.csv' JOIN u ON a = b", "joins are not supported"),
        ("SELECT a FROM 'absent.csv'", "cannot read absent.csv: No such file"),
        ("SELECT a FROM 'table.csv'" + " " * 2**20, "longer than 1 MiB"),
        (f"SELECT {'(' * 300}a{')' * 300} FROM 'table.csv'", "nested more than 256 deep"),
    ],
    ids=["syntax", "type", "join", "file", "length", "depth"],
)
def test_a_wrong_query_is_refused_with_its_cause(anycl, sql, message):
    result = anycl("query", "-", stdin=sql, status=1)
    assert message in result.stderr
    assert result.stdout == ""
