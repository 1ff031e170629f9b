"""anycl layout: edge lists in, pictures and positions out."""

import bz2
import gzip
import io
import tarfile
from itertools import combinations
from xml.etree import ElementTree

import numpy as np
import pytest
from PIL import Image

SVG = "{http://www.w3.org/2000/svg}"
MATRIX = "%%MatrixMarket matrix "


@pytest.fixture
def positions(anycl, tmp_path):
    """Lays out pairs of names, and gives each name's position."""

    def lay_out(edges):
        (tmp_path / "edges.txt").write_text("".join(f"{a} {b}\n" for a, b in edges))
        anycl("layout", "edges.txt", "--output", "xy.npy", timeout=600)  # a large graph takes minutes on llvmpipe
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


def test_a_large_mesh_unfolds_flat(positions):
    side = 250
    nodes = np.arange(side**2).reshape(side, side)
    edges = np.concatenate([np.c_[nodes[:, :-1].flat, nodes[:, 1:].flat], np.c_[nodes[:-1].flat, nodes[1:].flat]])
    at = positions(np.random.default_rng(1).permutation(edges).tolist())
    mesh = np.array([at[node] for node in range(side**2)]).reshape(side, side, 2)
    areas = np.linalg.det(np.stack([np.diff(mesh, axis=0)[:, :-1], np.diff(mesh, axis=1)[:-1]], axis=-1))
    assert (areas / np.median(areas) > 0.1).all(), "a cell is folded over or crushed"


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
        "#source,target\n#1 was left out\na,b\nb,c\n",
        ",source,target\n0,a,b\n1,b,c\n",
        "Source,Target,Type,Id,Label\na,b,Undirected,0,\nb,c,Undirected,1,x\n",
        "FromNodeId\tToNodeId\na\tb\nb\tc\n",
        "who,whom,calls\na,b,3\nb,c,4\n",
        pytest.param(gzip.compress(b"a b\nb c\n"), id="gzip"),
        pytest.param("#" + "x" * 65534 + "\r\na b\r\nb c\r\n", id="a line that ends across two blocks"),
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


@pytest.mark.parametrize(
    ("text", "names", "warning"),
    [
        ("source,target\n#python,#data\n#data,#sql\nann,#python\n", ["#python", "#data", "#sql", "ann"], ""),
        ("#c ann\n# a note\nann #d\n", ["#c", "ann", "#d"], ""),
        ("#c,ann\nann,bob\n", ["ann", "bob"], ":1: skipped this line"),
        ("# Nodes: 3 Edges: 2\n# FromNodeId\tToNodeId\n7\t07\n7\t12345678901\n", ["7", "07", "12345678901"], ""),
        ("id_1,id_2\n5,6\n6,7\n", ["5", "6", "7"], ""),
        ("who,whom\na,b\nb,c\n", ["who", "whom", "a", "b", "c"], "--header yes"),
        ('"from" "to"\n"1" 5 6\n', ["1", "5"], ":2: this line has more columns than the header"),
        ("a b friend\nb c foe\n", ["a", "b", "c"], ":1: the third column is not a number"),
        ("1,2,-10,1289241911\n2,3,4,1289241941\n", ["1", "2", "3"], ":1: took negative weights"),
        (MATRIX + "coordinate pattern symmetric\n% note\n4 4 1\n3 1\n", ["1", "2", "3", "4"], ""),
        (MATRIX[1:] + "coordinate pattern general\n1 2 1\n1 2\n", ["row 1", "column 1", "column 2"], ""),
    ],
)
def test_a_doubtful_line_is_read_rightly_or_pointed_out(anycl, text, names, warning):
    result = anycl("layout", "-", "--iterations", 0, stdin=text)
    assert [title.text for title in ElementTree.fromstring(result.stdout).iter(f"{SVG}title")] == names
    assert warning in result.stderr if warning else not result.stderr


def archive(members):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:gz") as tar:
        for name, text in members.items():
            member = tarfile.TarInfo(name)
            member.size = len(text)
            tar.addfile(member, io.BytesIO(text.encode()))
    return packed.getvalue()


def test_weights_shorten_edges_however_they_were_saved(anycl, tmp_path):
    def lay_out(text, *arguments):
        anycl("layout", "-", "--iterations", 100, "--output", "xy.npy", *arguments, stdin=text)
        return np.load(tmp_path / "xy.npy")

    expected = lay_out("a b 8\nb c 0.5\n")
    heavy, light = np.linalg.norm(np.diff(expected, axis=0), axis=1)
    assert 2 < light / heavy < 4, "lengths go as between the cube root and the square root of the weights"
    matrix = MATRIX + "coordinate real symmetric\n3 3 3\n1 1 99\n2 1 -8\n3 2 5e-1\n"
    for text in [
        "a b {'color': 'red', 'weight': 8}\nb c {'weight': np.float64(0.5)}\n",
        "a;b;8,0\nb;c;0,5\n",
        "a b 8\nb c 0,5\n",
        "a\tb\t16\nb\tc\n",
        "Source,Target,Id,Weight\na,b,1,8\nb,c,2,.5\n",
        matrix,
        MATRIX + "array complex hermitian\n3 3\n0 0\n0 8\n0 0\n0 0\n0.5 0\n0 0\n",
        archive({"m/m_coord.mtx": MATRIX + "array real general\n1 1\n1\n", "m/m.mtx": matrix, "m/m.txt": "x"}),
    ]:
        assert np.array_equal(lay_out(text), expected), text
    assert np.array_equal(lay_out("a b 8\nb c .5\n".encode("utf-16"), "--encoding", "utf-16"), expected)
    assert np.array_equal(lay_out("ARROW1 PAR1 8\nPAR1 c .5\n"), expected)
    assert np.array_equal(lay_out("a b 8\nb c heavy\n", "--weights", "no"), lay_out("a b\nb c\n"))


def test_a_png_shows_what_the_svg_does(anycl, tmp_path):
    arguments = ("layout", "-", "--iterations", 20, "--size", "900x600")
    text = "".join(f"{node} {(node + 1) % 9}\n" for node in range(9))
    root = ElementTree.fromstring(anycl(*arguments, stdin=text).stdout)
    anycl(*arguments, "--output", "g.png", stdin=text)
    pixels = np.array(Image.open(tmp_path / "g.png"))
    assert pixels.shape == (600, 900, 3)
    for circle in root.iter(f"{SVG}circle"):
        assert tuple(pixels[int(float(circle.get("cy"))), int(float(circle.get("cx")))]) == (0x1F, 0x6F, 0xB2)
    lines = np.array([[line.get(name) for name in ("x1", "y1", "x2", "y2")] for line in root.iter(f"{SVG}line")], float)
    shares = np.linspace(0.05, 0.95, 500)[:, None, None]
    x, y = (lines[:, :2] * shares + lines[:, 2:] * (1 - shares)).astype(int).reshape(-1, 2).T
    inked = (pixels < 255).any(axis=2)
    assert inked[y, x].all(), "a line has a gap"
    assert inked.sum() < 2.5 * np.hypot(*(lines[:, :2] - lines[:, 2:]).T).sum(), "there is ink beside the lines"


def test_headers_and_empty_lists(anycl):
    assert draw(anycl, "who whom\na b\n", "--header", "yes") == (["a", "b"], 1)
    assert draw(anycl, "Flights from here to there\na b\n", "--header", "yes") == (["a", "b"], 1)
    assert draw(anycl, "from to\n", "--header", "no") == (["from", "to"], 1)
    assert draw(anycl, "target,source\na\tb,c\n") == (["a\tb", "c"], 1)
    assert draw(anycl, "") == ([], 0)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a b\nc\n", ":2: an edge needs two"),
        ("a b\n\nc,\n", ":3: an edge needs two"),
        ("a b 0.5\nb c heavy\n", ":2: the weight 'heavy' is not a finite number; --weights no"),
        ("a,b,n/a\nb,c,2\n", ":1: the weight is not a number; if this line is a header"),
        ("a;b;0,5\nb;c;1.200\n", ":2: the weights have decimal commas, and points"),
        ("a,b,nan\n", ":1: the weight 'nan'"),
        ("a\tb\t1,234\n", ":1: the comma in the weight '1,234'"),
        ("a b\nNew York Boston\n", ":2: this line has 3 columns, and the first has 2"),
        ("My best friends\na b\n", "start a title with #"),
        ("1 2 3 4\n2 5\n", ":2: this line has 2 columns"),
        ("(0, 0) (0, 1) {}\n", ":1: a name in parentheses"),
        (MATRIX + "coordinate pattern general\n3 3 2\n1 2\n", "ends after 1 of its 2 entries"),
        (MATRIX + "coordinate pattern general\n3 3 1\n1 2\n2 3\n", ":4: the matrix has more than"),
        (MATRIX + "coordinate pattern general\n3 3 1\n0 2\n", ":3: row 0, column 2 is outside"),
        (MATRIX + "coordinate real general\n3 3 1\n1 2 x\n", ":3: the value 'x'"),
        (MATRIX + "coordinate pattern general\n5000000 5000000 1\n", "over layout's limit"),
        pytest.param(gzip.compress(b"a b\nb c\n")[:-5], "cut short", id="cut gzip"),
        (b"PK\3\4", "unzip it"),
        pytest.param(bz2.compress(b"a b\n", 1), "bzcat", id="bzip2"),
        ("Friends\na b\n", ":1: an edge needs two node names, and this line has one; if it is a title"),
        ('a "b\n', "quote"),
        ("New York;Boston\nBoston;Salem\n", ":1: a blank and a semicolon"),
        ("a b\n".encode("utf-16"), "UTF-16"),
    ],
)
def test_a_bad_line_is_named_and_leaves_no_picture(anycl, tmp_path, text, message):
    assert message in anycl("layout", "-", "--output", "g.svg", stdin=text, status=1).stderr
    assert not list(tmp_path.iterdir())
