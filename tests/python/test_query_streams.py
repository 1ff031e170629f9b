"""Files of several parts, whose types are guessed from their start, and results that outgrow the device."""

import csv
import io
import subprocess

import numpy as np
import pytest

ROWS = 60000
PADDING = "x" * 100  # so that these rows are three parts


@pytest.fixture
def query(anycl, tmp_path):
    def run(usual, last, sql, status=0, delimiter=",", **settings):
        lines = [f"a{delimiter}pad", *[f"{usual}{delimiter}{PADDING}"] * ROWS, f"{last}{delimiter}end", ""]
        (tmp_path / "t.csv").write_text("\n".join(lines))
        return anycl("query", sql.replace("FROM t", "FROM 't.csv'"), status=status, **settings)

    return run


@pytest.mark.parametrize(
    ("usual", "last", "delimiter", "first_shown", "last_shown"),
    [
        ("7", "2.5", ",", "7.0", "2.5"),
        ("+7", "007", ",", "+7", "007"),
        ("7", "18446744073709551615", ",", "7", "18446744073709551615"),
        ("", "true", ",", '""', "true"),
        ("1.234", "0,5", ";", "1234.0", "0.5"),
        ("7", "1,234", ";", "7.0", "1.234"),
        ("03/04/2024", "13/04/2024", ",", "2024-04-03", "2024-04-13"),
        ("2024/03/04", "2024/03/04 10:00", ",", "2024/03/04", "2024/03/04 10:00"),
    ],
)
def test_a_late_cell_changes_the_type_of_the_whole_column(query, usual, last, delimiter, first_shown, last_shown):
    lines = query(usual, last, "SELECT a FROM t", delimiter=delimiter).stdout.splitlines()
    assert lines == ["a", *[first_shown] * ROWS, last_shown]


def test_an_error_that_came_from_a_guess_goes_away(query):
    assert query("7", "seven", "SELECT count(*) AS n FROM t WHERE a = 'seven'").stdout == "n\n1\n"


def test_a_late_fault_is_reported_with_its_line_and_nothing_is_written(query):
    result = query("7", "1,2,3", "SELECT a FROM t", status=1)
    assert f"line {ROWS + 2}: 4 cells" in result.stderr and not result.stdout


def test_parts_may_start_inside_quotes(anycl):
    """The text in quotes looks like rows. A pipe this long is also kept in a file, as is the result."""
    rows = [["id", "text"], *([str(i), f'{i},"a"\r\n' * (i % 700)] for i in range(1, 3200) if i % 700)]
    written = io.StringIO()
    csv.writer(written).writerows(rows)
    shown = anycl("query", "SELECT * FROM '-'", stdin=written.getvalue()).stdout
    assert list(csv.reader(io.StringIO(shown, newline=""))) == rows


def test_a_limit_reads_only_the_start(build_dir):
    with subprocess.Popen(["yes", "a,b"], stdout=subprocess.PIPE) as endless:
        command = [build_dir / "anycl", "query", "SELECT b FROM '-' LIMIT 2"]
        shown = subprocess.run(command, stdin=endless.stdout, capture_output=True, timeout=60, check=True).stdout
        endless.kill()
    assert shown == b"b\nb\nb\n"


def test_groups_that_outgrow_the_device_are_partitioned(anycl):
    keys = [i * 7919 % 150001 for i in range(200000)]
    table = "k\n" + "".join(f"{key}\n" for key in keys)
    shown = anycl("query", "SELECT k, count(*) FROM '-' GROUP BY k", stdin=table, traits="max_alloc=1M").stdout
    twice = set(keys[150001:])
    assert shown.splitlines()[1:] == [f"{key},{1 + (key in twice)}" for key in range(150001)]


def test_text_that_a_filter_only_passes_on_stays_with_its_row(anycl):
    """The rows that are kept come in runs and alone, and from several batches."""
    names = ["" if i % 11 == 0 else f"name {i * 7919 % 5003}" for i in range(300000)]
    table = "n,name,tag\n" + "".join(f"{i},{name},t{i % 3}\n" for i, name in enumerate(names))
    sql = "SELECT name, n, tag, name AS again FROM '-' WHERE (n % 1000 < 5 OR n % 97 = 0) AND tag < 't2' OFFSET 2"
    shown = anycl("query", sql, stdin=table, traits="max_alloc=1M").stdout
    kept = [i for i in range(len(names)) if (i % 1000 < 5 or i % 97 == 0) and i % 3 < 2][2:]
    assert shown.splitlines()[1:] == [f"{names[i]},{i},t{i % 3},{names[i]}" for i in kept]


@pytest.mark.parametrize("narrow", ["int8", "int32"])
def test_a_narrow_column_before_a_wide_one_is_read_right_in_whole_tiles(anycl, tmp_path, narrow):
    """The struct that holds both has padding between them, and Mesa's compiler garbles copies of such a struct."""
    (tmp_path / "t").mkdir()
    a, b = (np.arange(50000) % 100).astype(narrow), np.arange(50000) << 32
    np.save(tmp_path / "t/a.npy", a)
    np.save(tmp_path / "t/b.npy", b)
    shown = anycl("query", "SELECT a + b AS total FROM 't'").stdout
    assert shown.split()[1:] == [str(total) for total in a + b]
    shown = anycl("query", "SELECT a, max(b) FROM 't' GROUP BY a ORDER BY a").stdout
    assert shown.split()[1:] == [f"{key},{most}" for key, most in zip(a[-100:], b[-100:], strict=True)]
