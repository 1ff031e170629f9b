"""anycl bench: what it measures, what it refuses to report, and the files that it writes. No test judges a speed."""

import csv
import json
import os
import pty
import re
import subprocess
import xml.etree.ElementTree as ET
from html.parser import HTMLParser
from pathlib import Path

import pytest

WORKLOADS = ["collatz", "mandelbrot", "scan", "case", "reduce", "select", "histogram", "sort", "layout"]
SIZES = [1024, 5000, 65536]
FILES = ["--json", "out.json", "--csv", "out.csv", "--html", "out.html"]
ONCE = ["--passes", "1"]
SCAN_AND_LIMITS = ["--filter", "limits/(memory|arithmetic/i32|launch)|scan/resident", "--sizes", "2^21"]
STORED = Path(__file__).parents[1] / "data" / "bench-format-1.json"


def with_traits(traits):
    return {"ANYCL_TRAITS": os.environ.get("ANYCL_TRAITS", "") + "," + traits}


class Report:
    """The three files of a run."""

    def __init__(self, folder, table):
        self.table = table
        self.json = json.loads((folder / "out.json").read_text())
        self.rows = {row["name"]: row for row in self.json["benchmarks"]}
        with open(folder / "out.csv", newline="") as file:
            self.csv = list(csv.DictReader(file))
        self.html = (folder / "out.html").read_text()
        charts = [ET.fromstring(text) for text in re.findall(r"^<svg .*?^</svg>", self.html, re.S | re.M)]
        self.charts = {chart.get("id").rsplit("-", 1)[0]: chart for chart in charts}


@pytest.fixture(scope="module")
def everything(build_dir, device, tmp_path_factory):
    """All suites on the default device, with small sizes."""
    folder = tmp_path_factory.mktemp("bench")
    arguments = ["bench", "-d", str(device["index"]), "--sizes", "2^10,5000,64K", *ONCE, *FILES]
    env = {**os.environ, **with_traits("max_alloc=64M"), "ANYCL_CACHE_DIR": str(folder / "cache")}
    result = subprocess.run([build_dir / "anycl", *arguments], cwd=folder, env=env, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    return Report(folder, result.stdout)


@pytest.fixture
def bench(anycl, device, tmp_path):
    def run(*arguments, traits=""):
        result = anycl("bench", "-d", device["index"], *arguments, *FILES, env=with_traits(traits))
        return Report(tmp_path, result.stdout)

    return run


@pytest.fixture
def posed(anycl, build_dir, tmp_path):
    """The same on the test driver."""

    def run(pose, *arguments, status=0):
        env = {"OCL_ICD_VENDORS": f"{build_dir}/test-driver/", "OCL_ICD_FILENAMES": ""}  # some loaders add no slash
        env |= {"ANYCL_TEST_POSE": pose, "ANYCL_DEVICE": "", "ANYCL_TRAITS": ""}
        return Report(tmp_path, anycl("bench", *arguments, *ONCE, *FILES, env=env, status=status).stdout)

    return run


def test_every_workload_is_measured_in_every_way_at_every_size(everything):
    for workload in WORKLOADS:
        assert everything.rows[f"workloads/{workload}/startup"]["status"] == "measured"
        for size in SIZES:
            for variant in ["c_loop", "resident", "reused", "fresh"]:
                assert everything.rows[f"workloads/{workload}/{variant}/{size}"]["real_time"] > 0


def test_limits_are_measured_unless_the_device_lacks_something(everything):
    names = ["memory/read", "memory/write", "memory/copy", "arithmetic/f32", "arithmetic/f64", "arithmetic/i32"]
    names += ["local/read", "atomics/global_spread", "atomics/global_contended", "atomics/local"]
    names += ["launch/round_trip", "launch/queued", "build/cold", "build/cached"]
    for kind in ["pageable_upload", "pageable_download", "pinned_upload", "pinned_download", "two_way"]:
        names += [f"transfer/{kind}/{size}" for size in [4096, 1 << 24]]
    for name in names:
        row = everything.rows[f"limits/{name}"]
        assert row["real_time"] > 0 or re.search("no fp64|served by the cache", row["skip_message"])


def test_a_calls_parts_add_up_and_its_speedup_is_over_the_c_loop(everything, needs_timestamps):
    for workload in WORKLOADS:
        row, loop = (everything.rows[f"workloads/{workload}/{variant}/65536"] for variant in ["reused", "c_loop"])
        parts = sum(row[f"{part}_time"] for part in ["upload", "compute", "download", "overhead"])
        assert parts == pytest.approx(row["real_time"], rel=0.06)
        assert row["speedup"] == pytest.approx(loop["real_time"] / row["real_time"], rel=1e-3)


def test_every_workload_is_held_against_the_best_cpu_path(everything):
    for workload in WORKLOADS:
        for size in SIZES:
            row, loop = (everything.rows[f"workloads/{workload}/{variant}/{size}"] for variant in ["reused", "c_loop"])
            assert row["cpu_path_time"] <= loop["real_time"]
            assert (row["cpu_path"] == "c_loop") == (row["cpu_path_time"] == loop["real_time"])
            assert row["cpu_speedup"] == pytest.approx(row["cpu_path_time"] / row["real_time"], rel=1e-3)


def test_reports_lead_with_the_limit_and_the_best_cpu_path(everything):
    for text in [everything.table, everything.html]:
        assert text.index("share") < text.index("over the best CPU path") < text.index("one thread")
    for workload in WORKLOADS:
        shown = re.search(rf"^  {workload} +2\^16 .*? ([\d.]+)x ", everything.table, re.M)[1]
        row = everything.rows[f"workloads/{workload}/resident/65536"]
        assert float(shown) == pytest.approx(row["cpu_speedup"], rel=0.01, abs=0.0051)


def test_loops_that_are_cut_among_threads_give_the_right_results(bench):
    report = bench("--filter", "(scan|case|reduce|select|histogram)/resident", "--sizes", "200003", *ONCE)
    assert [row["status"] for row in report.rows.values() if "cpu_path" in row] == ["measured"] * 5


def test_a_cpu_device_is_a_cpu_path_though_it_was_not_selected(posed):
    arguments = ["-d", "0", "--filter", "mandelbrot/resident", "--sizes", "2^21"]  # too large for the C loops
    report = posed("discrete,max_alloc=8M+cpu,name=Host", *arguments)
    (row,) = report.rows.values()
    assert row["cpu_path"] == "cpu_device"
    assert report.json["context"]["devices"][0]["cpu_device"].startswith("Host, ")
    assert "The CPU device is Host, " in report.table and "CPU device: Host, " in report.html


def test_a_cpu_device_that_is_wrong_is_no_cpu_path(posed):
    arguments = ["-d", "0", "--filter", "scan/resident", "--sizes", "4096"]
    (row,) = posed("discrete,max_alloc=1M+cpu,skip_kernel=*", *arguments).rows.values()
    assert row["cpu_path"] == "c_threads"


def test_crossovers_agree_with_the_rows(everything):
    def time(workload, variant, size):
        return everything.rows[f"workloads/{workload}/{variant}/{size}".removesuffix("/0")]["real_time"]

    crossovers = {(found["workload"], found["mode"]): found for found in everything.json["crossovers"]}
    for workload in WORKLOADS:
        for mode, variant in [("cold", "fresh"), ("reused", "reused"), ("resident", "resident")]:
            start = time(workload, "startup", 0) if mode == "cold" else 0
            lost = [size for size in SIZES if start + time(workload, variant, size) >= time(workload, "c_loop", size)]
            found = crossovers[workload, mode]
            assert found["outcome"] == ("always" if not lost else "never" if lost[-1] == SIZES[-1] else "crosses")
            if found["outcome"] == "crosses":
                assert lost[-1] <= found["size"] <= SIZES[SIZES.index(lost[-1]) + 1]
    rings = everything.html.count("class='crossover'")
    assert rings == sum(found["outcome"] == "crosses" for found in crossovers.values())


def test_each_experiment_gives_a_ratio_and_a_sentence(everything, device):
    findings = everything.json["findings"]
    expected = {"table", "dependent_reads", "dependent_reads_few", "group_size", "branches", "access"}
    expected |= {"local_memory", "unrolling", "readback"}
    expected |= {"image_2d", "image_3d"} if device["traits"]["images"] else set()
    if "limit of" in everything.rows["experiments/group_size/64"].get("skip_message", ""):
        expected.remove("group_size")
    assert {finding["experiment"] for finding in findings} == expected
    for finding in findings:
        way, other = (
            everything.rows[f"experiments/{finding['experiment']}/{finding[k]}"] for k in ["variant", "against"]
        )
        assert finding["ratio"] == pytest.approx(way["real_time"] / other["real_time"], rel=1e-3)
        assert finding["sentence"] in everything.table


def test_json_keeps_every_key_of_format_1(everything, device, needs_timestamps):
    stored, context = json.loads(STORED.read_text()), everything.json["context"]
    assert stored.keys() <= everything.json.keys()
    assert stored["context"].keys() <= context.keys()
    # These depend on the device's memory and the size of its cache, so posed devices test them below.
    optional = {"zero_copy", "bound", "compute_share"}
    assert {key for row in stored["benchmarks"] for key in row} - optional <= {
        key for row in everything.rows.values() for key in row
    }
    assert (context["format_version"], context["device"]) == (1, device["name"])
    assert (context["driver"], context["traits"]["max_alloc"]) == (device["driver_version"], 64 << 20)
    assert len(everything.rows) == len(everything.json["benchmarks"])


def test_csv_has_the_rows_of_the_json(everything):
    assert [line["name"] for line in everything.csv] == list(everything.rows)
    for line in everything.csv:
        assert float(line["real_time"] or 0) == pytest.approx(everything.rows[line["name"]]["real_time"])


def test_the_page_has_its_charts_and_loads_nothing(everything, needs_timestamps):
    assert {"speedup", "breakdown", "timeline", "transfers", "experiments", *WORKLOADS} <= everything.charts.keys()
    assert ("roofline" in everything.charts) == (everything.rows["limits/memory/copy"]["status"] == "measured")
    assert not re.search(r"<script|<link|src=|href=|url\(|@import|\bnan\b|\binf\b", everything.html)


def test_a_run_compares_clean_with_itself(everything, anycl, tmp_path):
    (tmp_path / "run.json").write_text(json.dumps(everything.json))
    result = anycl("compare", "run.json", "run.json", "--threshold", "0")
    assert (result.stdout.split(" within")[0], result.stderr) == (
        f"0 slower, 0 faster, 0 lost, 0 new, {len(everything.rows)}",
        "",
    )


def test_quick_lists_the_four_workloads_and_still_draws_curves(bench):
    report = bench("--quick", *ONCE, traits="max_alloc=256K")
    assert re.findall(r"^  (\w+) +2\^16 ", report.table, re.M) == WORKLOADS[:4]
    assert {(row["family"], row["size"]) for row in report.rows.values()} == {(name, 65536) for name in WORKLOADS[:4]}
    assert len(report.charts["scan"].findall("{*}line[@stroke-linecap]")) == 4 * 2  # modes, and gaps between sizes


def test_the_figure_is_the_median_pass(bench):
    report = bench("--filter", "scan/c_loop", "--sizes", "1K:20K", "--passes", "3", traits="max_alloc=1M")
    assert sorted(row["size"] for row in report.rows.values()) == [1024, 4096, 16384, 20480]
    for row in report.rows.values():
        fastest, middle, slowest = sorted(row["pass_times"])
        assert row["real_time"] == middle
        assert row["spread"] >= (slowest / fastest - 1) / 2 - 1e-4


def test_no_row_is_steadier_than_the_sizes_on_both_sides(bench):
    report = bench(
        "--filter",
        "(scan|reduce|select|histogram|sort|collatz|case)/c_loop",
        "--sizes",
        "1K:20K",
        "--passes",
        "2",
        traits="max_alloc=1M",
    )
    for family in ["scan", "reduce", "select", "histogram", "sort", "collatz", "case"]:
        spreads = [report.rows[f"workloads/{family}/c_loop/{size}"]["spread"] for size in [1024, 4096, 16384, 20480]]
        assert spreads[1] >= min(spreads[0], spreads[2])
        assert spreads[2] >= min(spreads[1], spreads[3])


@pytest.mark.parametrize(
    ("name", "traits", "reason"),
    [
        ("limits/arithmetic/f64", "fp64=0", "no fp64"),
        ("experiments/image_3d/linear", "images=0", "no images"),
        ("experiments/group_size/65", "max_group=64", "largest group is 64"),
        ("limits/local/read", "local_mem=1K", "16 KiB of local memory"),
        ("limits/memory/copy", "max_alloc=512K", "served by the cache"),
        ("limits/transfer/zero_copy", "unified=0", "does not share"),
        ("workloads/scan/reused/1099511627776", "", "does not fit"),
        ("workloads/layout/c_loop/1099511627776", "", "too long"),
    ],
)
def test_what_cannot_run_is_skipped_with_its_reason(bench, name, traits, reason):
    report = bench("--filter", name, "--sizes", "2^40", traits=traits)
    (row,) = report.rows.values()
    assert row["skipped"] and reason in row["skip_message"]
    assert (report.csv[0]["status"], report.csv[0]["real_time"]) == ("skipped", "")
    assert re.search(f"skipped {name}: .*{reason}", report.table)
    assert reason in report.html


def test_zero_copy_is_labelled_and_has_no_rate(posed):
    report = posed("cpu,max_alloc=1M", "--filter", "zero_copy|scan/reused", "--sizes", "4096")
    assert len(report.rows) == 2
    for row in report.rows.values():
        assert row["zero_copy"] and not {"bytes_per_second", "upload_share", "download_share"} & row.keys()
    assert report.table.count("zero-copy") == 3 and "B/s" not in report.table


def test_compute_is_held_against_the_limit_that_binds_it(posed):
    rows = posed("cpu,cache=1M,max_alloc=16M", *SCAN_AND_LIMITS).rows
    row = rows["workloads/scan/resident/2097152"]
    bandwidth = max(rows[f"limits/memory/{kind}"]["bytes_per_second"] for kind in ["read", "write", "copy"])
    least = {
        "memory": 1e9 * row["memory_bytes"] / bandwidth,
        "integer": 1e9 * row["operations"] / rows["limits/arithmetic/i32"]["operations_per_second"],
        "launch": rows["limits/launch/round_trip"]["real_time"],
    }
    assert row["bound"] == max(least, key=least.get)
    if row["bound"] != "launch":
        assert row["compute_share"] == pytest.approx(least[row["bound"]] / row["compute_time"], rel=1e-3)


def test_compute_has_no_share_where_memory_is_too_small_to_measure(posed):
    rows = posed("cpu,cache=32M,max_alloc=16M", *SCAN_AND_LIMITS).rows
    assert "served by the cache" in rows["limits/memory/copy"]["skip_message"]
    assert not {"bound", "compute_share"} & rows["workloads/scan/resident/2097152"].keys()


def test_transfers_are_timed_where_memory_is_apart(bench, needs_timestamps):
    report = bench("--filter", "scan/(reused|streamed)", "--sizes", "2^18", *ONCE, traits="unified=0,max_alloc=4M")
    row = report.rows["workloads/scan/reused/262144"]
    assert min(row["upload_time"], row["download_time"], row["upload_share"], row["download_share"]) > 0
    tips = {title.text.split(":")[0] for title in report.charts["timeline"].iterfind(".//{*}title")}
    assert tips == {"upload", "compute", "download"}


def test_no_row_passes_when_kernels_do_nothing(posed):
    report = posed("cpu,units=1,max_alloc=2M,cache=64K,skip_kernel=*", "--sizes", "5000", status=1)
    for row, line in zip(report.rows.values(), report.csv, strict=True):
        if row["variant"] == "c_loop" or row["family"] == "transfer" or row["name"] == "limits/build/cached":
            continue
        assert row["error_occurred"] and row["error_message"].startswith("wrong result")
        assert (row["real_time"], line["real_time"]) == (0, "")
        assert f"FAILED {row['name']}: wrong result" in report.table
    assert not report.json["findings"] and not report.json["crossovers"]
    assert "Every result was verified" not in report.table


def test_one_wrong_kernel_costs_only_its_own_row_and_device(posed):
    report = posed("cpu,skip_kernel=bench_local_atomics+cpu", "--filter", "atomics/(local|global_spread)", status=1)
    assert {name: row["status"] for name, row in report.rows.items()} == {
        "limits/atomics/global_spread/device:0": "measured",
        "limits/atomics/local/device:0": "failed",
        "limits/atomics/global_spread/device:1": "measured",
        "limits/atomics/local/device:1": "measured",
    }


@pytest.mark.parametrize("times", ["zero", "backwards", "huge", "missing", "slow"])
def test_bad_timestamps_give_way_to_the_hosts_clock(posed, times):
    report = posed(f"cpu,max_alloc=1M,times={times}", "--filter", "f32|scan/(reused|streamed)", "--sizes", "4096")
    for name in ["limits/arithmetic/f32", "workloads/scan/reused/4096"]:
        row = report.rows[name]
        assert row["clock_doubted"] and row["clock"] == "host" and row["real_time"] == row["host_time"]
        assert "compute_time" not in row
    assert "not credible" in report.table and "not credible" in report.html
    assert "timeline" not in report.charts


@pytest.mark.parametrize("name", ['=1*2 "<script>x</script>" &amp', "</title></svg><b a='é'>", "@A1\x01"])
def test_a_device_name_stays_text(posed, name):
    report = posed(f"cpu,name={name},version={name},platform={name}", "--filter", "table/")
    assert report.json["context"]["device"] == name
    assert report.csv[0]["device"] == ("'" + name if name[0] in "=@" else name)
    shown, texts = name.replace("\x01", "\ufffd"), []
    parser = HTMLParser()
    parser.handle_data = texts.append
    parser.feed(report.html)
    assert shown in texts and "<script" not in report.html and "<b a=" not in report.html
    assert shown in "".join(report.charts["experiments"].itertext())


def test_a_terminal_sees_progress(build_dir):
    ours, theirs = pty.openpty()
    arguments = ["bench", "--filter", "transfer/pinned_upload/4096", *ONCE]
    env = {**os.environ, **with_traits("max_alloc=1M")}
    subprocess.run([build_dir / "anycl", *arguments], stdout=subprocess.DEVNULL, stderr=theirs, env=env, check=True)
    assert b"pass 1: limits/transfer/pinned_upload/4096" in os.read(ours, 4096)
    os.close(ours)
    os.close(theirs)


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["--suite", "limit"], 2, "not 'limit'"),
        (["--sizes", "0"], 2, "'0' is not a size"),
        (["--sizes", "2^41"], 2, "'2^41' is not a size"),
        (["--sizes", "8K:1K"], 2, "backwards"),
        (["--filter", "("], 2, "regular expression"),
        (["--filter", "nothing"], 2, "matches no row"),
        (["--passes", "0"], 2, "--passes"),
        (["--csv", "-", "--html", "-"], 2, "only one format"),
        (["--html", "absent/report.html"], 1, "absent/report.html"),
        (["--device", "name=absent"], 3, "absent"),
    ],
)
def test_bad_usage_is_refused_and_leaves_no_file(anycl, tmp_path, arguments, status, message):
    result = anycl("bench", "--json", "out.json", *arguments, status=status)
    assert message in result.stderr and not result.stdout
    assert not list(tmp_path.iterdir())
