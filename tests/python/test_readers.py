"""Reading arrays as NumPy and people save them."""

import io
import struct

import numpy as np
import pytest
from numpy.lib import format as npy

TABLE = np.arange(24).reshape(2, 3, 4)


@pytest.fixture(scope="module")
def cache(tmp_path_factory):
    return tmp_path_factory.mktemp("cache")


@pytest.fixture
def read(anycl, tmp_path, cache):
    """What the tool reads from these bytes, or with status 1 its message. They pass through an empty kernel."""
    (cache / "k.cl").write_text("kernel void k(global void *x) {}")

    def call(content, name="in.npy", written_type="", status=0):
        content = content.encode() if isinstance(content, str) else content
        if name != "-":
            (tmp_path / name).write_bytes(content)
        arguments = ["run", cache / "k.cl", "--global", 0, "--arg", f"x={written_type}{name}", "--save", "x=out.npy"]
        result = anycl(*arguments, stdin=content, status=status, env={"ANYCL_CACHE_DIR": cache})
        if not status:
            return np.load(tmp_path / "out.npy")
        assert not (tmp_path / "out.npy").exists()
        return result.stderr

    return call


def saved(array, version=None):
    stream = io.BytesIO()
    npy.write_array(stream, array, version)
    return stream.getvalue()


def with_header(text, data=b""):
    return b"\x93NUMPY\1\0" + struct.pack("<H", len(text)) + text.encode() + data


def claiming(shape, data=b""):
    return with_header(f"{{'descr': '<u4', 'fortran_order': False, 'shape': {shape}}}\n", data)


def same(actual, expected):
    np.testing.assert_array_equal(actual, expected, strict=True)


@pytest.mark.parametrize("kind", ["i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8", "f4", "f8"])
def test_every_type_big_endian_and_in_fortran_order(read, kind):
    table = (TABLE * 1021 - 7).astype(kind)
    same(read(saved(np.asfortranarray(table.astype(f">{kind}")))), table)


@pytest.mark.parametrize("name", ["in.npy", "-"])
@pytest.mark.parametrize("version", [(1, 0), (2, 0), (3, 0)])
def test_every_version_from_a_file_and_a_pipe(read, version, name):
    same(read(saved(TABLE, version), name), TABLE)


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (saved(np.array([True, False, True])), np.uint8([1, 0, 1])),
        (saved(np.array(2.5)), np.array([2.5])),
        (saved(np.zeros(0, np.int32)), np.zeros(0, np.int32)),
        (saved(np.zeros((3, 0, 2))), np.zeros((3, 0, 2))),
        (saved(TABLE.T), TABLE.T),
        (claiming("(2L, 1L)", struct.pack("<II", 7, 8)), np.uint32([[7], [8]])),
        (with_header('{"shape":(1,),"fortran_order":False,"descr":"<i2"}', b"\xff\xff"), np.int16([-1])),
    ],
    ids=["bool", "0-d", "empty", "empty-3-d", "transposed", "python-2", "another-writer"],
)
def test_other_arrays(read, content, expected):
    same(read(content), expected)


def zipped():
    stream = io.BytesIO()
    np.savez(stream, a=TABLE)
    return stream.getvalue()


REFUSED = [
    (saved(np.zeros(2, np.complex64)), "complex numbers"),
    (saved(np.zeros(2, np.float16)), "floats of another width ('<f2')"),
    (saved(np.array(["a"])), "strings"),
    (saved(np.array([None])), "Python objects"),
    (saved(np.zeros(2, "datetime64[D]")), "dates"),
    (saved(np.zeros(2, [("shape", "i4"), ("b", "f4")])), "records"),
    (saved(np.zeros([1] * 9)), "over 8 dimensions"),
    (zipped(), ".npz"),
    (saved(TABLE)[:-1], "is cut short: its header promises 192 bytes of data, and 191 follow"),
    (saved(TABLE)[:50], "cut short in its .npy header"),
    (b"", "cut short"),
    (saved(TABLE) * 2, "more than one array"),
    (b"1\n2\n3\n4\n", "does not start as an .npy file"),
    (b"\x93NUMPY\4\0", "version 4"),
    (b"\x93NUMPY\2\0\xff\xff\xff\xff", "header of over"),
    (claiming("(1000000000000,)"), "promises 4000000000000 bytes"),
    (claiming("(4294967296, 4294967296)"), "impossible size"),
    (claiming("(0, 99999999999999999999)"), "impossible size"),
    (claiming("(-1,)"), "malformed shape"),
    (with_header("{'descr': '<u4'}"), "malformed .npy header"),
]


@pytest.mark.parametrize(("content", "message"), REFUSED, ids=[message for _, message in REFUSED])
def test_what_cannot_be_read_is_refused_by_name(anycl, tmp_path, content, message):
    (tmp_path / "in.npy").write_bytes(content)
    for command in ("sort", "scan"):  # one reads a file whole, and the other in parts
        [line] = anycl(command, "--input", "in.npy", status=1).stderr.splitlines()
        assert line.startswith("anycl: in.npy ") and message in line


@pytest.mark.parametrize("content", [claiming("(1000000000000,)"), saved(TABLE)[:-1], saved(TABLE) * 2], ids=range(3))
def test_a_pipe_must_hold_what_its_header_says(anycl, content):
    assert "standard input " in anycl("sort", "--input", "-", stdin=content, status=1).stderr


@pytest.mark.parametrize(
    "text",
    [
        "1\n-20\n300",
        "\ufeff1\r\n-20\r\n300\r\n",
        "1\r-20\r300\r",
        "\ufeff# made today\n\n  1  # the first\n\t-20\n \n+300\n\n",
        'Sales 2024\nvalue\n"1",\n"-20";\n,\n0x12c\n',
    ],
)
def test_text_reads_the_same_however_it_was_saved(read, text):
    same(read(text, "in.txt"), np.array([1, -20, 300]))


def test_a_title_is_quoted_in_case_it_is_a_value(anycl):
    assert "took 'about 12' for a title" in anycl("collatz", "--input", "-", stdin="about 12\n3\n").stderr


def test_an_empty_cell_is_not_left_out_silently(anycl):
    result = anycl("scan", "--input", "-", stdin='1\r\n""\r\n2\r\n')
    assert result.stdout == "1\n3\n" and "line 2: left out this empty cell" in result.stderr


@pytest.mark.parametrize(("line_end", "header_end"), [("\n", "\r"), ("\r", "\n"), ("\r\n", "\r\n")])
def test_a_kernel_and_its_header_may_have_any_line_ends(anycl, tmp_path, line_end, header_end):
    (tmp_path / "src").mkdir()
    (tmp_path / "src/h.h").write_text("#pragma once\n// a comment\n#define VALUE \\\n7\n", newline=header_end)
    source = '// a comment\n#include "h.h"\nkernel void k(global int *o) { *o = VALUE + __LINE__; }\n'
    (tmp_path / "src/k.cl").write_text(source, newline=line_end)
    assert anycl("run", "src/k.cl", "--global", 1, "--arg", "o=zeros:1", "--save", "o").stdout == "10\n"


def test_text_is_inferred_without_loss_or_takes_its_written_type(read):
    same(read("9007199254740993\n", "-"), np.array([9007199254740993]))
    same(read("1\n2.5\nnan\n-inf\n", "-"), np.array([1, 2.5, np.nan, -np.inf]))
    same(read("18446744073709551615\n1.000000000000000000e+03\n", "-", "u64:"), np.uint64([2**64 - 1, 1000]))
    same(read("# nothing\n", "-", "f32:"), np.float32([]))


@pytest.mark.parametrize(
    ("text", "kind", "message"),
    [
        ("1\r\n\r\n1,5\r\n", None, "line 3: '1,5' is not a number; write one number a line, with a decimal point"),
        ("\u22123\n", None, "a plain - before it"),
        ("(3)\n", None, "a plain - before it"),
        ("3-\n", None, "a plain - before it"),
        ("1 2 3\n", None, "one number a line"),
        ("1\ntotal\n", None, "line 2: 'total'"),
        ("NA\n1\n", None, "line 1: 'NA'"),
        ("1\n#N/A\n", None, "line 2: '#N/A'"),
        ("\uff11\uff12\n3\n", None, "line 1: '\uff11\uff12' is not a number"),
        ("\u20ac12\n3\n", None, "line 1: '\u20ac12' is not a number"),
        ("one\ntwo\n", None, "no numbers"),
        ("9007199254740993\n0.5\n", None, "line 1: f64 would round"),
        ("9223372036854775808\n", None, "out of range for i64"),
        ("-1\n", "u32", "out of range for u32"),
        ("\f-2\n", "u64", "not a number"),
        ("--2\n", "i32", "not a number"),
        ("1.5\n", "i32", "not a whole number"),
        ("1e39\n", "f32", "out of range for f32"),
        ("1\n".encode("utf-16"), None, "UTF-8"),
        ("1" * 5000, None, "over 4096 bytes"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_bad_line_is_named(anycl, text, kind, message):
    assert message in anycl("sort", "--input", "-", *(["--type", kind] if kind else []), stdin=text, status=1).stderr
