"""anycl compare --html, on results made for the purpose. ANYCL_TEST_LONG=1 also opens the page in Chromium."""

import html
import json
import os
import re
import subprocess
import xml.etree.ElementTree as ET
from pathlib import Path

import pytest

STORED = Path(__file__).parents[1] / "data" / "bench-format-1.json"
SIZES = [2**10, 2**14, 2**18, 2**22]
HOSTILE = "</td></title></svg><script>document.title='run'</script><b a='\"é'>&amp"


def run_of(name, times, sizes=SIZES, spread=0.01, **context):
    """A scan that takes these microseconds: a half to upload, a quarter to compute, and an eighth to download."""
    rows = [
        {"name": f"workloads/scan/{variant}/{size}", "real_time": 1000 * time, "time_unit": "ns", "spread": spread}
        | {"upload_time": 500 * time, "compute_time": 250 * time, "download_time": 125 * time}
        for size, time in zip(sizes, times, strict=True)
        for variant in ["reused", "resident"]
    ]
    return {"context": {"devices": [{"index": 0, "name": name}], **context}, "benchmarks": rows}


def hostile_run():
    run = run_of(HOSTILE, [1, 2, 3, 4], traits={HOSTILE: HOSTILE}, version=HOSTILE)
    run["context"]["devices"][0] |= {"platform": HOSTILE, "driver_version": HOSTILE}
    run["benchmarks"].append({"name": HOSTILE, "error_occurred": True, "error_message": HOSTILE})
    case = {"name": HOSTILE, "status": "failed", "message": HOSTILE}
    return run | {"survey": {"format_version": 1, "verify": {"cases": [case]}, "bench_error": HOSTILE}}


def table(page, name):
    rows = re.search(f"<table id='{name}'.*?</table>", page, re.S)[0].split("<tr>")[2:]
    return [[html.unescape(cell) for cell in re.findall("<td>(.*?)</td>", row)] for row in rows]


def bars(page):
    """The tip and the width of each part of the scan's calls."""
    chart = ET.fromstring(re.search("^<svg [^>]*id='scan-calls'.*?^</svg>", page, re.S | re.M)[0])
    return [(bar[0].text, float(bar.get("width"))) for bar in chart.findall("{*}rect") if len(bar)]


@pytest.fixture
def page(anycl, tmp_path):
    def write(*runs, options=()):
        names = [f"{number}.json" for number in range(len(runs))]
        for name, run in zip(names, runs, strict=True):
            (tmp_path / name).write_text(json.dumps(run))
        assert not anycl("compare", "--html", "page.html", *options, *names).stdout
        return (tmp_path / "page.html").read_text()

    return write


@pytest.mark.parametrize(
    ("times", "first_leads", "second_leads"),
    [
        ([40, 20, 5, 1], "up to 66k", "from 66k"),  # twice as slow at 2^14 and twice as fast at 2^18, so level at 2^16
        ([5, 5, 5, 5], "never", "at every size"),
        ([10, 10.4, 9.7, 10], "alike", "alike"),
        ([10, 10, 5, 5], "never", "from 262k"),
        ([20, 5, 5, 20], "up to 4.1k, from 1.0M", "4.1k to 1.0M"),
    ],
)
def test_it_says_where_each_device_overtakes_the_other(page, times, first_leads, second_leads):
    shown = page(run_of("A", [10] * 4), run_of("B", times))
    for variant in ["reused", "resident"]:
        assert table(shown, f"scan-{variant}-leads") == [["1", "", first_leads], ["2", second_leads, ""]]


def test_a_lead_must_pass_the_threshold_and_the_spreads(page):
    def lead(spread, *options):
        runs = run_of("A", [10] * 4, spread=spread), run_of("B", [12] * 4, spread=spread)
        return table(page(*runs, options=options), "scan-reused-leads")[0][2]

    assert [lead(0.05), lead(0.15), lead(0.05, "--threshold", "25%")] == ["at every size", "too noisy", "alike"]


def test_bars_show_each_part_on_one_scale_even_at_other_sizes(page):
    shown = page(run_of("A", [1, 1, 1, 8]), run_of("B", [1, 1, 1, 4]), run_of("C", [32], sizes=[2**24]))
    tips, widths = zip(*bars(shown), strict=True)
    assert tips[:4] == ("upload: 4.00 µs", "compute: 2.00 µs", "download: 1.00 µs", "host overhead: 1.00 µs")
    assert [width / widths[3] for width in widths] == pytest.approx([4, 2, 1, 1, 2, 1, 0.5, 0.5, 4, 2, 1, 1])
    assert table(shown, "scan-reused-leads")[2] == ["3", "-", "-", ""]


def test_only_what_differs_in_the_setup_is_listed(page):
    first = run_of("A", [1] * 4, version="0.1.0", traits={"fp64": True, "shape": "gpu"}, tunables={"scan.group": 64})
    second = run_of("B", [1] * 4, version="0.1.0", traits={"fp64": False, "shape": "gpu", "svm": True})
    expected = [["trait: fp64", "true", "false"], ["trait: svm", "-", "true"], ["tunable: scan.group", "64", "-"]]
    assert table(page(first, second), "setup") == expected


def test_each_device_of_a_file_has_its_own_column(page):
    both = {"context": {"devices": [{"index": 1, "name": "A"}, {"index": 11, "name": "B"}]}, "benchmarks": []}
    for index, time in [(1, 2), (11, 3)]:
        rows = run_of("", [time], sizes=[1024])["benchmarks"]
        both["benchmarks"] += [row | {"name": f"{row['name']}/device:{index}"} for row in rows]
    shown = page(both, run_of("C", [4], sizes=[1024]))
    assert [row[0] for row in table(shown, "devices")] == ["A", "B", "C"]
    assert table(shown, "rows")[1:] == [["workloads/scan/reused/1024", "2.00 µs", "3.00 µs", "4.00 µs"]]


def test_a_file_of_format_1_and_one_of_google_benchmark_open(page):
    shown = page(json.loads(STORED.read_text()), {"benchmarks": [{"name": "BM_a", "real_time": 5}]})
    assert [row[0] for row in table(shown, "devices")] == ["pthread-skylake-avx512-AMD EPYC", "1.json"]
    assert ["memory", "20.5 GB/s", "-"] in table(shown, "limits")
    assert [tip for tip, _ in bars(shown)] == ["compute: 433 µs", "host overhead: 80.1 µs"]
    assert ["BM_a", "-", "5.00 ns"] in table(shown, "rows")


def test_text_from_the_files_stays_text(page):
    shown = page(hostile_run(), run_of("B", [1] * 4))
    assert table(shown, "devices")[0][:3] == [HOSTILE] * 3
    assert shown.count("<p class='failed'>") == 3
    assert not re.search(r"<script|<b a=|<link|src=|href=|url\(|@import", shown)


@pytest.mark.parametrize("odd", [None, "text", -1, 1e300, [[1]], {"a": {}}])
def test_odd_values_give_no_odd_figures(page, odd):
    run = run_of("A", [1e-300, 1, 1e300, 1], sizes=[1, 2, 3, 2**63], traits=odd, tunables=odd)
    run["benchmarks"][2] |= {"upload_time": odd, "compute_time": odd}
    run["context"]["devices"][0] |= {"name": odd, "limits": odd}
    run["survey"] = {"format_version": 1, "verify": {"cases": odd}}
    shown = page(run, run_of("B", [1] * 4), run | {"context": {"devices": odd}}, run | {"context": odd})
    assert not re.search(r"\bnan\b|\binf\b|='-", shown)


def test_a_bad_file_or_a_forgotten_name_loses_nothing(anycl, tmp_path):
    for name in ["a.json", "b"]:
        (tmp_path / name).write_bytes(STORED.read_bytes())
    assert "a.json" in anycl("compare", "--html", "a.json", STORED, STORED, status=2).stderr
    assert "would replace" in anycl("compare", "--html", "b", "./b", status=2).stderr
    assert "absent.json" in anycl("compare", "--html", "page.html", STORED, "absent.json", status=1).stderr
    assert "--html" in anycl("compare", STORED, STORED, STORED, status=2).stderr
    assert "results" in anycl("compare", "--html", "page.html", status=2).stderr
    assert {path.name: path.read_bytes() for path in tmp_path.iterdir()} == dict.fromkeys(
        ["a.json", "b"], STORED.read_bytes()
    )


# Added to a copy of the page, it replaces the body with what the browser made of it.
PROBE = """<script>
const outside = (inner, outer) => inner.left < outer.left || inner.right > outer.right || inner.bottom > outer.bottom;
const box = element => element.getBoundingClientRect();
document.body.textContent = JSON.stringify({
  title: document.title,
  scripts: document.scripts.length,
  names: [...document.querySelectorAll('#devices td:nth-child(2)')].map(cell => cell.textContent),
  charts: [...document.querySelectorAll('svg')].filter(chart => box(chart).height > 30).map(chart => chart.id),
  clipped: [...document.querySelectorAll('svg *')].filter(e => box(e).width && outside(box(e), box(e.closest('svg'))))
    .map(element => element.outerHTML),
  too_wide: document.documentElement.scrollWidth > innerWidth,
});
</script>"""


@pytest.mark.skipif(not os.environ.get("ANYCL_TEST_LONG"), reason="needs Chromium; run ci/matrix browser")
@pytest.mark.parametrize("width", [500, 1280])
def test_a_browser_draws_the_page_whole_and_runs_nothing(page, tmp_path, width):
    cards = [run_of(f"Card {number}", [number, 20, 300 / number, 4000]) for number in range(1, 11)]
    (tmp_path / "probed.html").write_text(page(hostile_run(), json.loads(STORED.read_text()), *cards) + PROBE)
    offline = ["--disable-background-networking", "--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND"]
    command = ["chromium", "--headless", "--no-sandbox", "--disable-gpu", *offline, f"--window-size={width},900"]
    command += [f"--user-data-dir={tmp_path}/profile", "--dump-dom", (tmp_path / "probed.html").as_uri()]
    dumped = subprocess.run(command, capture_output=True, text=True, check=True, timeout=300).stdout
    assert json.loads(html.unescape(re.search("<body>(.*)</body>", dumped, re.S)[1])) == {
        "title": "anycl compare: 12 devices side by side",
        "scripts": 1,
        "names": [HOSTILE, "pthread-skylake-avx512-AMD EPYC", *(f"Card {number}" for number in range(1, 11))],
        "charts": ["scan-calls", "scan-reused", "scan-resident"],
        "clipped": [],
        "too_wide": False,
    }
