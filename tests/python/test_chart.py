"""anycl chart, from a file to its rectangles and pictures."""

import base64
import csv
import itertools
import os
import re
import struct
import xml.etree.ElementTree as ET
import zlib
from pathlib import Path

import numpy as np
import pytest
from programs import output_of

ROWS = 300
SVG = "{http://www.w3.org/2000/svg}"
BLUE, ORANGE = (0x00, 0x72, 0xB2), (0xE6, 0x9F, 0x00)


def write_table(path, columns):
    with path.open("w", newline="") as file:
        csv.writer(file).writerows([list(columns), *zip(*columns.values(), strict=True)])


@pytest.fixture
def birds(tmp_path):
    random = np.random.default_rng(3)
    columns = {
        "species": random.choice(["tern", "auk", "skua", ""], ROWS, p=[0.5, 0.3, 0.15, 0.05]),
        "Body Mass (g)": random.integers(100, 900, ROWS),
        "wing": random.uniform(10, 30, ROWS).round(2),
        "year": random.integers(2007, 2010, ROWS),
    }
    write_table(tmp_path / "birds.csv", columns)
    return columns


@pytest.fixture
def marks(anycl, tmp_path):
    def lay_out(*options, table="birds.csv"):
        anycl("chart", table, *options, "--output", "marks.npy")
        found = np.load(tmp_path / "marks.npy")
        assert found.dtype == np.float32 and found.shape[1:] == (4,)
        return found

    return lay_out


def svg_of(anycl, *options, table="birds.csv"):
    return ET.fromstring(anycl("chart", table, *options).stdout)


def texts_of(svg):
    return [text.text for text in svg.iter(f"{SVG}text")]


def decode_png(data):
    """For rows that have no filter, as anycl writes them."""
    chunks, at = {}, 8
    while at < len(data):
        length, name = struct.unpack_from(">I4s", data, at)
        chunks[name] = chunks.get(name, b"") + data[at + 8 : at + 8 + length]
        at += length + 12
    width, height = struct.unpack_from(">II", chunks[b"IHDR"])
    rows = np.frombuffer(zlib.decompress(chunks[b"IDAT"]), np.uint8).reshape(height, -1)
    assert not rows[:, 0].any()
    return rows[:, 1:].reshape(height, width, -1)


@pytest.mark.parametrize("kind", ["grid", "bar", "density", "strips", "treemap"])
def test_marks_lie_apart_in_the_unit_square_and_filtered_rows_are_nan(birds, marks, kind):
    found = marks("--kind", kind, "--x", "species", "--y", "wing", "--color", "wing", "--where", "year > 2007")
    assert np.array_equal(np.isnan(found), np.tile((birds["year"] == 2007)[:, None], 4))
    low, size = np.hsplit(found[birds["year"] > 2007], 2)
    assert (low >= 0).all() and (size > 0).all() and (low + size <= 1).all()
    overlaps = ((low[:, None] < low + size) & (low < (low + size)[:, None])).all(axis=2)
    assert np.array_equal(overlaps, np.eye(len(low), dtype=bool))


def test_bars_stand_apart_in_order_with_null_last_and_follow_the_sort(birds, marks):
    found = marks("--x", "species", "--sort", "Body Mass (g) DESC", "--color", "year")
    bars = [birds["species"] == name for name in ["auk", "skua", "tern", ""]]
    for left, right in itertools.pairwise(bars):
        assert (found[left, 0] + found[left, 2]).max() < found[right, 0].min()
    for bar in bars:
        assert found[bar, 1].min() == 0
        upwards = np.lexsort((found[bar, 0], found[bar, 1]))
        assert np.array_equal(upwards, np.argsort(-birds["Body Mass (g)"][bar], kind="stable"))


@pytest.mark.parametrize("kind", ["strips", "treemap"])
def test_areas_follow_the_size_across_groups_and_facets(birds, marks, kind):
    found = marks("--kind", kind, "--x", "species", "--size", "Body Mass (g)", "--facet", "year")
    per_gram = found[:, 2] * found[:, 3] / birds["Body Mass (g)"]
    assert per_gram == pytest.approx(per_gram[0], rel=1e-3)


def test_a_scatter_is_linear_in_both_roles(birds, marks):
    found = marks("--x", "wing", "--y", "Body Mass (g)")
    for axis, values, (low, high) in [(0, birds["wing"], (10, 30)), (1, birds["Body Mass (g)"], (100, 900))]:
        margin = 0.75 * found[0, 2]
        expected = margin + (values - low) / (high - low) * (1 - 2 * margin)
        assert found[:, axis] + found[:, axis + 2] / 2 == pytest.approx(expected, abs=1e-6)


def test_a_role_raises_no_error_in_rows_that_are_filtered_out(anycl, birds):
    role = "CASE WHEN 10 // (year - 2007) = 5 THEN 'late' ELSE 'early' END AS \"the time\" -- a comment"
    assert {"early", "late", "the time"} <= set(texts_of(svg_of(anycl, "--x", role, "--where", "year > 2007")))
    assert "in x: row 2: 10 // 0" in anycl("chart", "birds.csv", "--x", role, status=1).stderr


def test_surplus_categories_gather_under_other(anycl, tmp_path):
    write_table(tmp_path / "t.csv", {"name": [f"n{number:02}" for number in range(30) for _ in range(number + 1)]})
    texts = texts_of(svg_of(anycl, "--x", "name", "--bins", "4", "--color", "name", table="t.csv"))
    names = [text for text in texts if text == "other" or text[1:].isdigit() and text[0] == "n"]
    assert names == ["n27", "n28", "n29", "other", *(f"n{number}" for number in range(23, 30)), "other"]


def test_a_category_is_not_taken_for_null_or_for_the_surplus(anycl, tmp_path):
    (tmp_path / "t.csv").write_text("name,n\n" + 'other,1\nother,1\n"NULL",1\n"NULL",1\n,1\na,1\nb,1\n')
    assert texts_of(svg_of(anycl, "--x", "name", "--bins", "3", table="t.csv"))[:4] == ["'NULL'", "a", "other", "NULL"]


def test_the_manuals_examples_work(build_dir, tmp_path, monkeypatch):
    page = (Path(__file__).resolve().parents[2] / "docs" / "charts.md").read_text()
    commands, program = (re.findall(rf"^```{language}\n(.*?)^```", page, re.M | re.S)[0] for language in ["sh", "c"])
    monkeypatch.chdir(tmp_path)
    output_of("bash", "-e", "-c", commands, PATH=f"{build_dir}:{os.environ['PATH']}")
    assert (decode_png(Path("pets.png").read_bytes()) == ORANGE).all(axis=2).any()
    include = Path(__file__).resolve().parents[2] / "include"
    link = [f"-L{build_dir}", "-lanycl", f"-Wl,-rpath,{build_dir}"]
    output_of("cc", "-std=c11", "-Wall", "-Werror", f"-I{include}", "-xc", "-", "-o", "program", *link, stdin=program)
    assert output_of("./program") == "0.25 0.00\n0.75 0.00\nnan nan\n0.75 0.10\n"


def test_times_in_a_file_are_binned_as_times(anycl, tmp_path):
    write_table(tmp_path / "t.csv", {"seen": ["31.01.2024 08:30", "2.3.2024 17:00", "15.12.2023 9:00"]})
    texts = texts_of(svg_of(anycl, "--x", "seen", "--bins", "5", table="t.csv"))
    assert [text for text in texts if text.startswith("202")] == ["2023-12", "2024-01", "2024-02", "2024-03"]


@pytest.mark.parametrize(
    "roles",
    [
        ["--x", "seen", "--where", "seen > '1.1.2024'"],
        ["--x", "month(seen)", "--color", "seen", "--sort", "seen DESC"],
        ["--x", "seen", "--where", "seen LIKE '%.2024 %'"],
        ["--x", "coalesce(seen, '1.1.2024')", "--facet", "length(seen)"],
        ["--x", "CASE WHEN false THEN seen END"],
    ],
)
def test_times_are_charted_alike_whether_or_not_their_text_is_read(anycl, tmp_path, roles):
    write_table(tmp_path / "t.csv", {"seen": ["31.01.2024 08:30", "2.3.2024 17:00", "NA", "15.12.2023 9:00"]})
    anycl("chart", "t.csv", *roles, "--output", "spared.npy")
    anycl("chart", "t.csv", *roles, "--size", "CASE WHEN seen LIKE '' THEN 0 ELSE 1 END", "--output", "read.npy")
    spared, read = np.load(tmp_path / "spared.npy"), np.load(tmp_path / "read.npy")
    assert np.isfinite(spared[:2]).all()
    np.testing.assert_array_equal(spared, read)


def test_labels_from_the_data_stay_text(anycl, tmp_path):
    names = ["<script>", "a&b", "]]>", "x'\"y", "\x1b[2J"]
    write_table(tmp_path / "t.csv", {'a"<b>': names})
    svg = svg_of(anycl, "--x", 'a"<b>', "--title", "</svg>", table="t.csv")
    assert {*names[:-1], "\ufffd[2J", 'a"<b>', "</svg>"} <= set(texts_of(svg))
    assert {element.tag.removeprefix(SVG) for element in svg.iter()} == {"svg", "g", "rect", "text"}
    assert len(svg.find(f"{SVG}g")) == len(names)


def test_many_long_labels_turn_and_keep_their_distance(anycl, tmp_path):
    names = [f"{number:03} is a rather long name for a category of things" for number in range(100)]
    write_table(tmp_path / "t.csv", {"name": names})
    svg = svg_of(anycl, "--x", "name", "--bins", "100", table="t.csv")
    turned = [text for text in svg.iter(f"{SVG}text") if text.get("transform") and text.text != "count"]
    assert [text.findtext(f"{SVG}title") for text in turned] == names
    assert np.diff([float(text.get("y")) for text in turned]).min() > float(turned[0].get("font-size"))
    assert "no room for" in anycl("chart", "t.csv", "--x", "name", "--bins", "100", "--width", "500").stderr


def test_a_png_has_its_width_its_text_and_each_colours_share(anycl, birds, tmp_path):
    anycl("chart", "birds.csv", "--color", "year = 2007", "--width", "700", "--title", "Birds", "-o", "birds.png")
    pixels = decode_png((tmp_path / "birds.png").read_bytes())
    assert pixels.shape[1] == 700
    assert (pixels[:30, :80] < 100).all(axis=2).sum() > 30, "the title"
    blue, orange = ((pixels == color).all(axis=2).sum() for color in (BLUE, ORANGE))
    assert orange / (blue + orange) == pytest.approx((birds["year"] == 2007).mean(), abs=0.01)


def test_an_svg_of_very_many_marks_holds_them_as_one_image(anycl, tmp_path):
    (tmp_path / "many").mkdir()
    np.save(tmp_path / "many" / "odd.npy", np.arange(256 * 256) % 2 == 1)
    svg = svg_of(anycl, "--color", "odd", "--width", "320", table="many")
    link = svg.find(f"{SVG}image").get("{http://www.w3.org/1999/xlink}href")
    pixels = decode_png(base64.b64decode(link.removeprefix("data:image/png;base64,"), validate=True))
    assert (tuple(pixels[5, 5]), tuple(pixels[-5, 5])) == ((*BLUE, 255), (*ORANGE, 255))
    assert {"odd", "false", "true"} <= set(texts_of(svg))


def test_an_empty_chart_is_drawn_with_a_warning(anycl, birds, marks, tmp_path):
    result = anycl("chart", "birds.csv", "--x", "wing", "--color", "species", "--where", "year > 2010")
    assert "no row passes" in result.stderr and "0 of 300" in result.stdout
    (tmp_path / "none.csv").write_text("a,b\n")
    assert marks("--x", "a", "--y", "b", table="none.csv").shape == (0, 4)


@pytest.mark.parametrize(
    ("options", "status", "message"),
    [
        ("--kind pie", 2, "not 'pie'"),
        ("--kind density --x wing", 2, "needs both x and y"),
        ("--bins 101", 2, "--bins"),
        ("--aspect 0", 2, "from 0.1 to 10"),
        ("--output chart.jpg", 2, ".png, .svg or .npy"),
        ("--x wings", 1, 'no column "wings"; the table has "species", "Body Mass (g)"'),
        ("--sort wings", 1, '"wing", "year"\n'),
        ("--where species", 1, "in where: species is a VARCHAR, not a condition"),
        ("--size species", 1, "a size must be a number"),
        ("--font birds.csv", 1, "not a readable TrueType"),
    ],
)
def test_a_mistake_is_named_and_keeps_the_old_picture(anycl, birds, tmp_path, options, status, message):
    (tmp_path / "chart.png").write_text("old")
    assert message in anycl("chart", "birds.csv", "--output", "chart.png", *options.split(), status=status).stderr
    assert (tmp_path / "chart.png").read_text() == "old"
