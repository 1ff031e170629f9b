"""anycl layout: edge lists in, pictures and positions out."""

from itertools import combinations
from xml.etree import ElementTree

import numpy as np
import pytest

SVG = "{http://www.w3.org/2000/svg}"


@pytest.fixture
def positions(anycl, tmp_path):
    """Lays out pairs of names, and gives each name's position."""

    def lay_out(edges):
        (tmp_path / "edges.txt").write_text("".join(f"{a} {b}\n" for a, b in edges))
        anycl("layout", "edges.txt", "--output", "xy.npy")
        names = dict.fromkeys(name for edge in edges for name in edge)
        return dict(zip(names, np.load(tmp_path / "xy.npy").astype(float), strict=True))

    return lay_out


def test_a_grid_unfolds(positions):
    side = 25
    edges = [(n, n + 1) for n in range(side**2) if (n + 1) % side] + [(n, n + side) for n in range(side**2 - side)]
    at = positions(edges)
    cells = [n for n in range(side**2 - side) if (n + 1) % side]
    turns = [np.linalg.det([at[n + 1] - at[n], at[n + side] - at[n]]) for n in cells]
    assert len(set(np.sign(turns))) == 1, "a cell is folded over"
    bends = [
        np.linalg.norm(at[n - 1] + at[n + 1] - 2 * at[n]) / np.linalg.norm(at[n + 1] - at[n]) for n in cells if n % side
    ]
    assert np.median(bends) < 0.1, "the rows are still as crooked as they started"


def test_two_joined_cliques_lie_apart(positions):
    at = positions([*combinations(range(8), 2), *combinations(range(8, 16), 2), (0, 8), (0, 0), (0, 8)])
    cliques = [np.array([at[n] for n in nodes]) for nodes in (range(8), range(8, 16))]
    radius = max(np.linalg.norm(clique - clique.mean(0), axis=1).max() for clique in cliques)
    assert np.linalg.norm(cliques[0].mean(0) - cliques[1].mean(0)) > 4 * radius > 1


def draw(anycl, text, *arguments):
    """The picture's node names and its number of lines."""
    root = ElementTree.fromstring(anycl("layout", "-", "--iterations", 0, *arguments, stdin=text).stdout)
    return [title.text for title in root.iter(f"{SVG}title")], len(list(root.iter(f"{SVG}line")))


@pytest.mark.parametrize(
    "text",
    [
        "a b\nb c",
        "\ufeffa,b\r\nb,c\r\n",
        "a\tb\rb\tc\r",
        "# a comment, with words\n% another\n\n  a   b  # why\n \nb ,\tc\n",
        '"a";"b";\n;;\nb;c;\n',
        "Source,Target\na, b\nb, c\n",
        "a; b\nb ;c\n",
        "a b\t\n\tb c\n",
        "sep=;\nfrom;to\na;b\nb;c\n",
        "a b {}\nb c {}\n",
    ],
)
def test_a_list_reads_the_same_however_it_was_saved(anycl, text):
    assert draw(anycl, text) == (["a", "b", "c"], 2)


def test_names_stay_text(anycl):
    text = b'<script>&amp; "x,""y""]]>"\nNew York,#1\n\xc3\xa9\t\xff\x01\n'
    assert draw(anycl, text) == (["<script>&amp;", 'x,"y"]]>', "New York", "#1", "é", "\ufffd\ufffd"], 3)


def test_a_title_that_could_be_an_edge_is_pointed_out(anycl):
    assert ":1: took this line" in anycl("layout", "-", "--iterations", 0, stdin="My friends\na,b\nb,c\n").stderr
    assert not anycl("layout", "-", "--iterations", 0, stdin="a b\nb c\nc,d\n").stderr


def test_headers_and_empty_lists(anycl):
    assert draw(anycl, "who whom\na b\n", "--header", "yes") == (["a", "b"], 1)
    assert draw(anycl, "from to\n", "--header", "no") == (["from", "to"], 1)
    assert draw(anycl, "target,source\na\tb,c\n") == (["a\tb", "c"], 1)
    assert draw(anycl, "") == ([], 0)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a b\nc\n", ":2: an edge needs two"),
        ("a b\n\nc,\n", ":3: an edge needs two"),
        ("a b 0.5\n", ":1: an edge is two node names"),
        ("Friends\na b\n", ":1: an edge needs two node names, and this line has one; if it is a title"),
        ('a "b\n', "quote"),
        ("New York;Boston\nBoston;Salem\n", ":1: a blank and a semicolon"),
        ("a b\n".encode("utf-16"), "UTF-16"),
    ],
)
def test_a_bad_line_is_named_and_leaves_no_picture(anycl, tmp_path, text, message):
    assert message in anycl("layout", "-", "--output", "g.svg", stdin=text, status=1).stderr
    assert not list(tmp_path.iterdir())
