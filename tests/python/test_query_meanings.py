"""Cells and files that could be misread in silence: each gets the right answer, or a message that names the way out."""

import bz2
import gzip

import numpy as np
import pytest

TIMES = "ts,n\n2024-03-01T08:00:00,1\n2024-03-01T18:00:00,2\n2024-03-02T00:00:00,4\n"
SHORT_YEARS = "day,n\n9/30/23,1\n10/2/23,2\n12/15/23,4\n1/20/24,8\n"
LONG_IDS = "id\n89014103211118510720\n89014103211118510721\n"
REGIONS = 'region,sales\nNA,100\nEU,50\n"NA",7\n'


@pytest.fixture
def query(anycl, tmp_path):
    def run(content, sql, *options, status=0):
        (tmp_path / "t").write_bytes(content if isinstance(content, bytes) else content.encode())
        return anycl("query", sql.replace("FROM t", "FROM 't'"), *options, status=status)

    return run


ANSWERS = {
    "times compare as times": (TIMES, "SELECT n FROM t WHERE ts >= '2024-03-01 12:00:00'", "2 4"),
    "and still match and print as text": (
        TIMES,
        "SELECT ts FROM t WHERE ts LIKE '2024-03-02T%'",
        "2024-03-02T00:00:00",
    ),
    "offsets and fractions count": (
        "ts\n2024/03/01 00:30:00+01:00\n2024/02/29 23:45:00.5Z\n",
        "SELECT ts::date, minute(ts), date_trunc('day', ts) + INTERVAL 90 minute - ts FROM t",
        "2024-02-29,30,-22:00:00 2024-02-29,45,-22:15:00.5",
    ),
    "short years compare as dates": (SHORT_YEARS, "SELECT n FROM t WHERE day >= '2023-10-01'", "2 4 8"),
    "and sort as dates": (SHORT_YEARS, "SELECT day FROM t ORDER BY day LIMIT 2", "9/30/23 10/2/23"),
    "decimal literals are exact": (
        "d\n0.05\n0.07\n",
        "SELECT d FROM t WHERE d BETWEEN 0.06 - 0.01 AND 0.06 + 0.01",
        "0.05 0.07",
    ),
    "long numbers keep their digits": (
        LONG_IDS,
        "SELECT id FROM t WHERE id = '89014103211118510721'",
        "89014103211118510721",
    ),
    "phone numbers keep their plus": ("p\n+4712345678\n+15551234\n", "SELECT p FROM t", "+4712345678 +15551234"),
    "signed numbers do not": ("p\n+5\n-3\n+12345678\n", "SELECT p FROM t", "5 -3 12345678"),
    "a quoted NA is text": (REGIONS, "SELECT region, sales FROM t", ',100 EU,50 "NA",7'),
    "but not among numbers": ('a,b\n"NA",x\n"2",y\n', "SELECT a, b FROM t", ",x 2,y"),
    "bars": ("a|b\n1|2\n3|4\n", "SELECT b FROM t", "2 4"),
    "a bar in a list is none": ("tags\na|b\nc|d\n", "SELECT tags FROM t", '"a|b" "c|d"'),
    "a quote that starts a cell": ('t\ty\n"Quoted" start\t1999\nPlain\t2001\n', "SELECT y FROM t", "1999 2001"),
    "gzip": (gzip.compress(b"a\n1\n") + gzip.compress(b"2\n"), "SELECT a FROM t", "1 2"),
}


@pytest.mark.parametrize(("content", "sql", "rows"), ANSWERS.values(), ids=ANSWERS)
def test_the_answer_is_right(query, content, sql, rows, request):
    if "0.06" in sql:
        request.getfixturevalue("needs_fp64")
    assert query(content, sql).stdout.splitlines()[1:] == rows.split()


MESSAGES = {
    "a bare NA": (REGIONS, 0, "give --null ''", ["--null", ""], "NA,100"),
    "no header": ("1,10\n2,20\n", 0, "--header yes or no", ["--header", "no"], "column0,column1\n1,10"),
    "Latin-1": ("a\nMalmö\n".encode("latin1"), 1, "--encoding latin1", ["--encoding", "latin1"], "Malmö"),
    "UTF-16": ("a\nMalmö\n".encode("utf-16"), 1, "this is UTF-16", ["--encoding", "utf-16"], "Malmö"),
}


@pytest.mark.parametrize(("content", "status", "message", "options", "shown"), MESSAGES.values(), ids=MESSAGES)
def test_a_message_names_the_option_that_settles_it(query, content, status, message, options, shown):
    assert message in query(content, "SELECT * FROM t", status=status).stderr
    settled = query(content, "SELECT * FROM t", *options)
    assert shown in settled.stdout and not settled.stderr


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"PAR1\x15\x00", "this is a Parquet file"),
        (b"PK\x03\x04\x14\x00", "this is an xlsx workbook"),
        (bz2.compress(b"a\n1\n"), "this is a bzip2 file"),
        (gzip.compress(b"a\n1\n" * 99)[:-9], "damaged or cut short"),
    ],
    ids=["parquet", "xlsx", "bzip2", "gzip"],
)
def test_other_formats_are_named(query, content, message):
    assert message in query(content, "SELECT * FROM t", status=1).stderr


def test_a_doubtful_time_is_text_until_its_meaning_is_needed(query):
    content, sql = "ts\n03/04/24 10:00\n", "SELECT month(ts) AS m FROM t"
    assert query(content, "SELECT ts FROM t").stdout == content
    assert "--date-order dmy or mdy" in query(content, sql, status=1).stderr
    assert query(content, sql, "--date-order", "dmy").stdout == "m\n4\n"


def test_a_blank_line_in_one_column_gets_a_warning_unless_it_is_last(query):
    assert (
        "blank line 3, which in a file of one column could be a NULL" in query("x\n1\n\n3\n", "SELECT x FROM t").stderr
    )
    assert not query("x\n1\n3\n\n", "SELECT x FROM t").stderr


def test_what_is_written_reads_back(anycl, query):
    written = query('id,tags\n1,red;big\n2,blue;small\n3,"NA"\n', "SELECT tags FROM t").stdout
    assert anycl("query", "SELECT * FROM '-'", stdin=written).stdout == written


def test_a_folder_with_other_columns_is_refused_and_left_alone(query, tmp_path):
    query("a,b\n1,2\n", "SELECT a, b FROM t", "-o", "out/")
    assert "holds b.npy" in query("a\n7\n", "SELECT a FROM t", "-o", "out/", status=1).stderr
    assert [np.load(tmp_path / "out" / name)[0] for name in ("a.npy", "b.npy")] == [1, 2]


def test_times_go_through_a_folder(anycl, query, tmp_path):
    query("ts,n\n2024-03-01T08:00:00.25,1\n,2\n", "SELECT ts::timestamp AS ts FROM t", "-o", "out/")
    assert np.load(tmp_path / "out/ts.npy").astype(str).tolist() == ["2024-03-01T08:00:00.250000", "NaT"]
    np.save(tmp_path / "out/gap.npy", np.array([90, 1], "timedelta64[s]"))
    assert anycl("query", "SELECT ts, gap FROM 'out'").stdout == "ts,gap\n2024-03-01 08:00:00.25,00:01:30\n,00:00:01\n"
