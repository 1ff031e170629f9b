"""anycl run --vary: expressions, verdicts, the search, resuming, and the T4 file."""

import importlib.metadata
import itertools
import json
import os
import pty
import re
import signal
import subprocess
from pathlib import Path
from xml.etree import ElementTree

import jsonschema
import numpy as np
import pytest
from programs import output_of

# Each FAULT but 0 misbehaves, and does less work, so that it would win if it were not caught. The kernel adds to its
# output, which is therefore right only if each variant starts afresh.
FAULTY = """
kernel void add(global const int *x, volatile global int *y) {
    size_t i = get_global_id(0);
#if FAULT == 0
    for (int again = 0; again < 1000; again++) y[i] += again ? 0 : x[i];
#elif FAULT == 1
    y[i] += x[i] + (i == 5);
#elif FAULT == 2
#error not this one
#elif FAULT == 3
    y[i + (1L << 44)] = 1;
#elif FAULT == 4
    while (y[i] >= 0) {}
#elif FAULT == 5
    y[i] += x[i];
    y[get_global_size(0)] = 0;
#endif
}
"""
ADD = ["faulty.cl", "--global", 64, "--local", 8, "--arg", "x=iota:64", "--arg", "y=iota:64"]

# It records its range. With an impossible one, such as 1-1, a space is listed without building anything.
SIZES = """
kernel void sizes(global uint *out, local uint *scratch) {
    if (get_global_id(0) || get_global_id(1)) return;
    for (int axis = 0; axis < 2; axis++) {
        out[axis] = get_global_size(axis);
        out[2 + axis] = get_local_size(axis);
    }
}
"""
RECORD = ["sizes.cl", "--arg", "out=zeros:4", "--arg", "scratch=local:1"]

# The time is in proportion to STEPS.
SPIN = """
#include "steps.h"
kernel void spin(global const uint *in, global uint *out) {
    uint mixed = *in;
    for (uint i = 0; i < STEPS; i++) mixed = mixed * mixed + i;
    *out = *in + (mixed & *in >> 16); /* The input is small, but the compiler cannot know that and drop the loop. */
}
"""
SPINNING = ["spin.cl", "--global", 1, "--arg", "in=in.txt", "--arg", "out=zeros:1"]


@pytest.fixture(autouse=True)
def files(tmp_path):
    for name, text in {"faulty.cl": FAULTY, "sizes.cl": SIZES, "spin.cl": SPIN, "in.txt": "7\n"}.items():
        (tmp_path / name).write_text(text)
    (tmp_path / "steps.h").write_text("#define STEPS N\n")
    np.save(tmp_path / "sums.npy", 2 * np.arange(64, dtype=np.int32))


@pytest.fixture
def tune(anycl, tmp_path):
    """Gives the finished command, with its T4 document as `t4`, once that has been checked against the schema."""
    package = importlib.metadata.distribution("kernel_tuner")
    schema = json.loads(package.locate_file("kernel_tuner/schema/T4/1.0.0/results-schema.json").read_text())

    def run(*arguments, **options):
        done = anycl("run", *arguments, "--tuning-json", "t.json", **options)
        done.t4 = json.loads((tmp_path / "t.json").read_text())
        jsonschema.validate(done.t4, schema)
        return done

    return run


def by_value(done, name, key):
    return {result["configuration"][name]: result[key] for result in done.t4["results"]}


def tried(done):
    return [tuple(result["configuration"].values()) for result in done.t4["results"]]


@pytest.mark.parametrize(
    ("whole", "group", "expected"),
    [
        ("0016x4", "4,2", [16, 4, 4, 2]),
        ("1.6e1x4.0", "4x2", [16, 4, 4, 2]),
        ("N//WxW", "WxH", [16, 4, 4, 2]),
        ("(N+W-1)/W, 2**H", "size_x x H", [16, 4, 4, 2]),
        ("1e2 - N - 20 x max(1, H, W)", "min(N,W)x-7%3", [16, 4, 4, 2]),
    ],
)
def test_sizes_may_be_expressions_of_defines(anycl, whole, group, expected):
    defines = ["-DN=64", "-DW=4", "-DH=0x2", "-Dsize_x=4"]
    done = anycl("run", *RECORD, *defines, "--global", whole, "--local", group, "--save", "out")
    assert [int(line) for line in done.stdout.split()] == expected


def test_each_variant_gets_its_own_sizes(tune, device):
    too_many = device["traits"]["local_mem"] // 4 + 1
    sizes = ["--global", "8", "--local", "8//L", "--arg", "out=zeros:4", "--arg", "scratch=u32:local:S*L"]
    done = tune("sizes.cl", *sizes, "--vary", "L=1,2,16", "--vary", f"S=1,{too_many}", "--restrict", "L==1 or S==1")
    results = dict(zip(tried(done), done.t4["results"], strict=True))
    assert results[1, 1]["invalidity"] == "correct"
    assert f"was given {too_many} elements of 4 bytes" in results[1, too_many]["reason"]
    assert "the first is at index 2: 4, not 8" in results[2, 1]["reason"]
    assert results[16, 1]["invalidity"] == "constraints"
    assert "not '8//L': it gives a size of 0" in done.stdout


@pytest.mark.parametrize(
    "conditions",
    [
        ["A*B <= 6", "C != 1"],
        ["-3 < A - B <= C < 2"],
        ["A // B == -1 or A % B == 2 and not C"],
        ["C == 0 or B % C == 1", "A ** 2 ** C > 3", "-A ** 2 < -1"],
        ["not A < B", "min(A, B) + max(B, C, 2) * 2 > 7"],
    ],
)
def test_restrictions_mean_what_they_do_in_python(tune, conditions):
    values = {"A": [-3, 0, 2, 5], "B": [-2, 3, 4], "C": [0, 1, 2]}
    expected = [
        variant
        for variant in itertools.product(*values.values())
        if all(eval(condition, dict(zip(values, variant, strict=True))) for condition in conditions)
    ]
    options = [f"--vary={name}={','.join(map(str, listed))}" for name, listed in values.items()]
    done = tune(*RECORD, "--global", "1-1", *options, *[f"--restrict={text}" for text in conditions], status=1)
    assert tried(done) == expected


def test_restrictions_may_be_written_as_in_c(tune):
    done = tune(*RECORD, "--global", "1-1", "--vary", "A=0,1,2,3,4", "--restrict", "!A || A>1 && A/2==1", status=1)
    assert tried(done) == [(0,), (2,), (3,)]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--vary", "W"], "such as W=1,2,4"),
        (["--vary", "W=1,,2"], "an empty value"),
        (["--vary", "W=1,2,1"], "the value 1 twice"),
        (["--vary", "W=1", "-DW=2"], "W is given by --vary, and again"),
        (["--vary", "W=1", "--restrict", "V>1"], "no --vary or -D gives 'V'"),
        (["--vary", "W=1", "--restrict", "W=1"], "expected an operator or the end before '=1'"),
        (["--vary", "W=1", "--restrict", "(W"], "expected ')' at its end"),
        (["--vary", "W=1", "--restrict", "(" * 400 + "W" + ")" * 400], "nested more than"),
        (["--vary", "W=1,float", "--restrict", "W>1"], "'W' has a value that is no integer"),
        (["--vary", "W=1,0", "--restrict", "4%W==0"], "with W=0, it divides by zero"),
        (["--vary", "W=64", "--restrict", "2**W"], "overflows"),
        (["--vary", "W=1,2", "--restrict", "W>2"], "no variant meets every --restrict"),
        (["--vary", "W=1", "--local", "W+"], "expected a number or a name"),
        (["--vary", "W=1", "--local", "WxW"], "--local has 2 dimensions"),
        (["--vary", "W=1", "--check"], "--check takes one variant"),
        (["--vary", "W=1", "--expect", "out=-"], "not a pipe"),
        (["--vary", "W=1", "--budget", "-1"], "cannot be negative"),
        (["--tries", 5], "--tries needs --vary"),
        (["--local", "1//2"], "it gives a size of 0"),
    ],
)
def test_wrong_usage_is_named(anycl, options, message):
    assert message in anycl("run", *RECORD, "--global", 1, *options, status=2).stderr


@pytest.mark.parametrize("options", [["--arg", "typo=1"], ["--expect", "y=missing.npy"], ["--kernel", "other"]])
def test_a_fault_of_the_command_ends_it_as_it_would_a_plain_run(anycl, options):
    plain = anycl("run", *ADD, "-DFAULT=0", *options, status=1)
    tuned = anycl("run", *ADD, "--vary", "FAULT=0,1", *options, status=1)
    assert (tuned.stdout, tuned.stderr) == ("", plain.stderr)


def test_a_variant_that_misbehaves_is_recorded_and_never_wins(tune, device, tmp_path, needs_long_loops):
    if device["class"] != "cpu":
        pytest.skip("would hang a GPU")
    options = ["--expect", "y=sums.npy", "--timeout", 4, "--jobs", 1, "--save", "y=y.npy"]
    done = tune(*ADD, "--vary", "FAULT=1,2,3,4,5,0", *options)
    verdicts = {1: "correctness", 2: "compile", 3: "runtime", 4: "timeout", 5: "runtime", 0: "correct"}
    assert by_value(done, "FAULT", "invalidity") == verdicts
    assert by_value(done, "FAULT", "correctness") == {fault: fault == 0 for fault in verdicts}
    assert done.t4["metadata"]["best"] == {"FAULT": 0}
    assert done.stdout.splitlines()[1].endswith("  FAULT=0")
    assert "1 wrong, such as FAULT=1: 'y' differs from sums.npy in 1 of 64 values" in done.stdout
    assert "not this one" in done.stdout
    assert "2 failed to run, such as FAULT=3: kernel add crashed" in done.stdout
    assert np.array_equal(np.load(tmp_path / "y.npy"), 2 * np.arange(64))


def test_the_reference_is_the_first_variant_that_runs(tune):
    done = tune(*ADD, "--vary", "FAULT=2,0,1,5", "--vary", "T=float,int", "--jobs", 3)
    verdicts = [result["invalidity"] for result in done.t4["results"]]
    assert verdicts == [verdict for verdict in ["compile", "correct", "correctness", "runtime"] for _ in range(2)]
    assert "the first variant, FAULT=0 T=float, was taken to be right" in done.stdout


def test_the_run_fails_if_no_variant_is_right(tune, tmp_path):
    done = tune(*ADD, "--vary", "FAULT=1,2", "--expect", "y=sums.npy", "--junit", "j.xml", "--save", "y=y", status=1)
    assert done.stderr.startswith("anycl: FAULT=1: 'y' differs")
    assert done.stderr.endswith("anycl: no variant is right\n")
    assert len(done.t4["results"]) == 2
    assert ElementTree.parse(tmp_path / "j.xml").find(".//failure") is not None
    assert not (tmp_path / "y").exists()


def test_junit_records_a_missing_device_and_cannot_replace_the_json(anycl, tmp_path):
    command = ["run", *ADD, "--vary", "FAULT=0", "--junit", "j.xml"]
    assert "j.xml" in anycl(*command, "--tuning-json", "j.xml", status=1).stderr
    assert not (tmp_path / "j.xml").exists()
    anycl(*command, "--device", "no such device", status=3)
    assert ElementTree.parse(tmp_path / "j.xml").find(".//failure") is not None


def test_the_fastest_wins_and_a_clearly_slow_one_is_timed_once(tune, needs_long_loops):
    done = tune(*SPINNING, "--vary", "N=4000000,1,2,3,4,5,50000000")
    runs = {steps: times["runtimes"] for steps, times in by_value(done, "N", "times").items()}
    assert len(runs[50000000]) == 1
    assert len(runs[4000000]) >= 3  # it was the best so far
    medians = {steps: found[0]["value"] for steps, found in by_value(done, "N", "measurements").items()}
    assert medians == pytest.approx({steps: np.median(times) for steps, times in runs.items()})
    for row, steps in zip(done.stdout.splitlines()[1:6], sorted(range(1, 6), key=medians.get), strict=True):
        median, low, _, high, count, label = row.split()
        assert (label, int(count)) == (f"N={steps}", len(runs[steps]))
        assert [float(low), float(median), float(high)] == pytest.approx(np.percentile(runs[steps], [25, 50, 75]), 1e-3)
    assert "tried 1 of 7" in done.stderr


def test_the_manuals_example_runs(build_dir, tmp_path, monkeypatch, unlike_rusticl):
    unlike_rusticl("groups of over 32")
    page = (Path(__file__).resolve().parents[2] / "docs/tuning.md").read_text()
    monkeypatch.chdir(tmp_path)
    script = re.search(r"^```sh\n(.*?)^```", page, re.M | re.S)[1]
    assert re.search(
        "tried 5 of 5 .*: 5 right", output_of("bash", "-ec", script, PATH=f"{build_dir}:{os.environ['PATH']}")
    )


def test_variants_that_do_not_fit_in_memory_together_are_all_tried(tune):
    big = ["--arg", "out=zeros:1000000", "--arg", "scratch=local:1", "--vary", "N=1,2,3", "--jobs", 3]
    done = tune("sizes.cl", "--global", 1, *big, traits="global_mem=6000000")
    assert by_value(done, "N", "correctness") == {1: 1, 2: 1, 3: 1}


HUGE = [f"--vary={name}={','.join(map(str, range(1, 101)))}" for name in "ABCDEFGH"]


def test_a_search_of_a_huge_space_keeps_to_the_restrictions_and_the_seed(tune):
    def search(seed):
        options = ["--restrict", "A+H < 50", "--tries", 4, "--seed", seed]
        return tried(tune(*RECORD, "--global", 1, *HUGE, *options))

    first = search(1)
    assert len(set(first)) == 4
    assert all(variant[0] + variant[7] < 50 for variant in first)
    assert first == search(1) != search(2)


def test_the_budget_ends_a_search_and_a_variant_that_hangs(tune, device, needs_long_loops):
    if device["class"] != "cpu":
        pytest.skip("would hang a GPU")
    done = tune(*ADD, "-DFAULT=4", *HUGE, "--budget", 2, status=1, timeout=40)  # it would time out after 60 s
    assert "no right variant was found within the budget" in done.stderr
    assert "of at most 10000000000000000 variants" in done.stdout


RESUMABLE = [*ADD[:5], "--arg=x=x.npy", "--arg=y=iota:64", "--expect=y=sums.npy", "--vary=FAULT=0,1,2,4", "--jobs=1"]
RESUMABLE += ["--build-options=-I headers"]


@pytest.fixture
def cache(build_dir, tmp_path, device, request):
    """The environment of a run that was interrupted in its fourth variant, which hangs."""
    if device["class"] != "cpu":
        pytest.skip("would hang a GPU")
    (tmp_path / "faulty.cl").write_text(getattr(request, "param", '#include "v1.h"\n') + FAULTY)
    (tmp_path / "headers").mkdir()
    (tmp_path / "headers/v1.h").write_text("#define OLD\n")
    np.save(tmp_path / "x.npy", np.arange(64, dtype=np.int32))
    env = {"ANYCL_CACHE_DIR": str(tmp_path / "cache")}
    screen, terminal = pty.openpty()
    command = [build_dir / "anycl", "run", *map(str, RESUMABLE)]
    with subprocess.Popen(command, cwd=tmp_path, env={**os.environ, **env}, stderr=terminal) as process:
        os.close(terminal)
        shown = b""
        while b"tried 3 of 4" not in shown:
            shown += os.read(screen, 1000)
        process.send_signal(signal.SIGINT)
    os.close(screen)
    assert process.returncode == -signal.SIGINT
    return env


def test_an_interrupted_run_resumes_once(tune, cache):
    done = tune(*RESUMABLE, "--tries", 3, env=cache)
    assert "resuming with 2 variants" in done.stderr
    assert by_value(done, "FAULT", "invalidity") == {0: "correct", 1: "correctness", 2: "compile"}
    assert tried(tune(*RESUMABLE, "--tries", 1, env=cache)) == [(0,)]


def test_nothing_is_resumed_from_another_kernel_input_or_device(tune, cache, tmp_path):
    def resumes(*options, **env):
        return len(tried(tune(*RESUMABLE, *options, "--tries", 1, env={**cache, **env}, status=None))) > 1

    for name in ["faulty.cl", "headers/v1.h", "x.npy", "sums.npy"]:
        original = (tmp_path / name).read_bytes()
        (tmp_path / name).write_bytes(original[:-1] + b"\1" if name.endswith(".npy") else original + b"#define NEW\n")
        assert not resumes(), name
        (tmp_path / name).write_bytes(original)
    assert not resumes("--atol", 1)
    assert not resumes("--build-options=-cl-mad-enable")
    assert not resumes(ANYCL_TRAITS="max_group=8")
    assert resumes()


PASTED_INCLUDE = """
#define QUOTE(text) #text
#define STRING(text) QUOTE(text)
#define PASTE(a, b) a##b
#define NAME(number) PASTE(v, number)
#include STRING(NAME(__ENDIAN_LITTLE__).h)
"""


@pytest.mark.parametrize("cache", [PASTED_INCLUDE], indirect=True, ids=["pasted"])
def test_nothing_is_resumed_if_only_the_compiler_knows_the_included_files(tune, cache):
    assert tried(tune(*RESUMABLE, "--tries", 1, env=cache)) == [(0,)]
