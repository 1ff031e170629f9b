"""The files that `anycl query` reads and writes. Columns that pass through need no kernel, which keeps these short."""

import csv
import io
import os
import pty
import subprocess

import numpy as np
import pytest

CLEAN = """\
id,name,day,price,paid
1,"Müller, Bo",2024-01-31,1234.5,true
2,"two
lines",2024-03-04,-0.25,false
3,,,,
"""
SEMICOLONS = """\
id;name;day;price;paid
1;Müller, Bo;31.01.2024;1234,5;TRUE
2;"two
lines";04.03.2024;-0,25;FALSE
3;;;;
"""
TABS = SEMICOLONS.replace(";", "\t").replace("4,5", "4.5").replace("0,25", "0.25")


def with_dates(first, second):
    return CLEAN.replace("2024-01-31", first).replace("2024-03-04", second)


@pytest.fixture
def query(anycl, tmp_path):
    def run(content, *options, sql="SELECT * FROM 't.csv'", status=0):
        (tmp_path / "t.csv").write_bytes(content if isinstance(content, bytes) else content.encode())
        return anycl("query", sql, *options, status=status)

    return run


SAVED = {
    "clean": CLEAN,
    "semicolons and decimal commas": SEMICOLONS,
    "points between thousands": SEMICOLONS.replace("1234,5", "1.234,5"),
    "no-break spaces between thousands": SEMICOLONS.replace("1234,5", "1\u202f234,5"),
    "commas between thousands": CLEAN.replace("1234.5", '"1,234.5"'),
    "tabs": TABS,
    "a BOM and CRLF": "\ufeff" + CLEAN.replace("\n", "\r\n").replace("two\r", "two"),
    "blank lines and no last line break": "\n" + CLEAN.replace("true\n", "true\n\n  \n").rstrip(),
    "a title": "Sales, by day\n\n" + CLEAN,
    "a title padded by a spreadsheet": "Sales;;;;\n;;;;\n" + SEMICOLONS,
    "NA and NULL": CLEAN.replace("3,,,,", "3,NA,NULL,NA,NULL"),
    "spaces and trailing separators": CLEAN.replace("paid", " paid ,")
    .replace("true", " true,")
    .replace("lse", "lse,")
    .replace("3,", "3,,"),
    "months first": with_dates("1/31/2024", "3/4/2024"),
    "named months": with_dates("31 Jan 2024", '"March 4, 2024"'),
}


@pytest.mark.parametrize("content", SAVED.values(), ids=SAVED)
def test_a_file_as_people_save_it_gives_the_clean_result(query, content):
    assert query(content).stdout == CLEAN


UNCLEAR = {
    "dates": ("a,b\n1,\n2,03/04/2024\n", "line 3: '03/04/2024' in the column \"b\" could have the day or the month"),
    "thousands": ("a;b\n1,5;2\n2;1.234\n", "line 3: '1.234' in the column \"b\" could have decimals or thousands"),
    "a short row": ("a,b\n1,2\n3\n4,5\n", "line 3: 1 cell, but the header on line 1 has 2"),
    "a long row": ('a,b\n"x\ny",2\n3,4,5\n6,7\n', "line 4: 3 cells, but the header on line 1 has 2"),
    "an open quote": ('a,b\n1,2\n3,"x\n4,5\n', "line 3: a quoted cell is not closed"),
    "latin-1": ("a,b\n1,2\n3,é\n".encode("latin-1"), "line 3: the byte 0xE9 is not UTF-8"),
    "utf-16": ("a,b\n1,2\n".encode("utf-16"), "line 1: the byte 0xFF is not UTF-8"),
    "nothing": ("", "t.csv is empty"),
}


@pytest.mark.parametrize(("content", "message"), UNCLEAR.values(), ids=UNCLEAR)
def test_what_is_unclear_is_refused_with_its_line_and_nothing_is_written(query, tmp_path, content, message):
    assert message in query(content, "--output", "out.csv", status=1).stderr
    assert os.listdir(tmp_path) == ["t.csv"]


@pytest.mark.parametrize(
    ("content", "options", "expected"),
    [
        ("a|b;c\n1|2;3\n", ["--delimiter", "|"], "a,b;c\n1,2;3\n"),
        ("a,b\n-,NA\n1.5,?\n", ["--null", "-", "--null", "?"], "a,b\n,NA\n1.5,\n"),
        ("a\n03/04/2024\n", ["--date-order", "dmy"], "a\n2024-04-03\n"),
        ("a;b\n1,5;1.234\n", ["--decimal", "comma"], "a,b\n1.5,1234\n"),
    ],
    ids=["delimiter", "null", "date-order", "decimal"],
)
def test_an_option_overrides_what_would_be_inferred(query, content, options, expected):
    assert query(content, *options).stdout == expected


def test_types_come_from_the_whole_file(query, tmp_path):
    rows = "".join(f"{i},{i},{i},{i},{i}\n" for i in range(30000))
    result = query(f"whole,real,huge,text,code\n{rows}-1,0.5,{2**64 - 1},many,007\n", "--output", "out/")
    assert "\"text\" is read as text, because line 30002 holds 'many'" in result.stderr
    found = [np.load(tmp_path / "out" / f"{name}.npy") for name in ("whole", "real", "huge", "text", "code")]
    assert [column.dtype.str for column in found] == ["<i8", "<f8", "<u8", "<U5", "<U5"]
    assert [column[-1] for column in found] == [-1, 0.5, 2**64 - 1, "many", "007"]


def test_a_row_of_separators_is_a_row_of_nulls_and_is_pointed_out(query):
    result = query("a,b\n1,2\n,\n")
    assert result.stdout == "a,b\n1,2\n,\n"
    assert "from line 3, as rows of NULLs" in result.stderr


def test_a_column_that_the_query_does_not_name_cannot_stop_it(query):
    assert query("a,b\n1,03/04/2024\n", sql="SELECT A FROM 't.csv'").stdout == "a\n1\n"


def save_columns(folder, **columns):
    folder.mkdir()
    for name, values in columns.items():
        np.save(folder / f"{name}.npy", values)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
def test_floats_read_back_exactly(anycl, tmp_path, dtype):
    limits = np.finfo(dtype)
    random = np.frombuffer(np.random.default_rng(1).bytes(16000), dtype)
    edges = np.array([0.1, 3, -0.0, np.inf, -np.inf, np.nan, limits.max, limits.smallest_subnormal], dtype)
    values = np.concatenate([edges, random[~np.isnan(random)]])
    save_columns(tmp_path / "t", x=values)
    text = anycl("query", "SELECT x FROM 't'").stdout
    assert text.startswith("x\n0.1\n3.0\n-0.0\ninf\n-inf\nnan\n")
    anycl("query", "SELECT x FROM '-'", "--output", "back/", stdin=text)
    assert np.load(tmp_path / "back/x.npy").astype(dtype).tobytes() == values.tobytes()


def test_formulas_stay_text_in_a_file_unless_asked(query, tmp_path):
    formulas = ["=1+1", "+A1", "-A1", "@SUM(A1)", " =cmd|' /C x'!A0", "\t=1"]
    content = "=name,n\n" + "".join(f'"{formula}",-1\n' for formula in formulas)

    def cells(text):
        return list(csv.reader(io.StringIO(text)))

    query(content, "--output", "safe.csv")
    assert cells((tmp_path / "safe.csv").read_text()) == [["'" + first, second] for first, second in cells(content)]
    query(content, "--output", "raw.csv", "--raw-strings")
    assert cells((tmp_path / "raw.csv").read_text()) == cells(query(content).stdout) == cells(content)


def test_a_terminal_gets_aligned_columns_and_no_control_characters(build_dir, tmp_path):
    (tmp_path / "t.csv").write_text("name,n\n日本,5\n\x1b[2J,1200\n,\n")
    screen, terminal = pty.openpty()
    subprocess.run([build_dir / "anycl", "query", "SELECT * FROM 't.csv'"], cwd=tmp_path, stdout=terminal, check=True)
    shown = os.read(screen, 4096).decode()
    os.close(screen)
    os.close(terminal)
    assert shown.splitlines() == ["name     n", "----  ----", "日本     5", "?[2J  1200", "NULL  NULL"]


def test_every_type_goes_to_a_folder_and_comes_back(query, anycl, tmp_path):
    query(CLEAN, "--output", "out/")
    loaded = {path.stem: np.load(path) for path in (tmp_path / "out").iterdir()}
    assert loaded["name"].tolist() == ["Müller, Bo", "two\nlines", ""]
    assert loaded["day"].astype(str).tolist() == ["2024-01-31", "2024-03-04", "NaT"]
    assert loaded["paid"].tolist() == [True, False, False]
    assert loaded["price.valid"].tolist() == [True, True, False]
    assert "id.valid" not in loaded
    assert anycl("query", "SELECT id, name, day, price, paid FROM 'out'").stdout == CLEAN


def test_a_folder_is_read_as_numpy_saves_it(anycl, tmp_path):
    days = np.array(["1969-12-31", "NaT"], "datetime64[D]")
    save_columns(tmp_path / "t", a=np.array([[1], [-2]], ">i2"), d=days, s=np.array(["é", "a😀c"], ">U3"), z=[1j, 2j])
    assert anycl("query", "SELECT a, d, s FROM 't'").stdout == "a,d,s\n1,1969-12-31,é\n-2,,a😀c\n"
    assert "z.npy holds complex numbers" in anycl("query", "SELECT * FROM 't'", status=1).stderr


def test_columns_that_cannot_be_mapped_keep_their_types(anycl, tmp_path):
    save_columns(tmp_path / "t", b=[True, False], d=np.array(["2024-01-31", "NaT"], "datetime64[D]"), s=["ab", "c"])
    for path in (tmp_path / "t").iterdir():  # one byte less of padding leaves the data unaligned
        saved = path.read_bytes()
        path.write_bytes(saved[:8] + bytes([saved[8] - 1]) + saved[9:].replace(b" \n", b"\n", 1))
    assert anycl("query", "SELECT b, d, s FROM 't'").stdout == "b,d,s\ntrue,2024-01-31,ab\nfalse,,c\n"


@pytest.mark.parametrize(
    ("column", "message"),
    [
        (np.arange(3), "t/b.npy has 3 rows, but t/a.npy has 2"),
        (np.zeros((2, 2)), "t/b.npy has 2 dimensions"),
        (np.array([0, 2**40], "datetime64[D]"), "t/b.npy, row 2: the date is out of range"),
        (np.array([0, 1], "datetime64[M]"), "anycl reads datetime64"),
        (np.array([65, 0xD800], np.uint32).view("U1"), "t/b.npy, row 2: the string is not Unicode"),
    ],
    ids=["length", "shape", "date", "time", "string"],
)
def test_a_bad_column_in_a_folder_is_named(anycl, tmp_path, column, message):
    save_columns(tmp_path / "t", a=np.arange(2), b=column)
    assert message in anycl("query", "SELECT * FROM 't'", status=1).stderr


def test_a_name_cannot_lead_out_of_the_output_folder(query, tmp_path):
    assert "give it another with AS" in query("../a\n1\n", "--output", "out/", status=1).stderr
    assert os.listdir(tmp_path) == ["t.csv"]
