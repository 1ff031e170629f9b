"""anycl survey: the file has what it promises, and nothing personal."""

import getpass
import json
import os
import re
import signal
import socket
import subprocess
import time
from pathlib import Path

import pytest

SMALL = ["--duration", "0", "--sizes", "4096", "--passes", "1"]


@pytest.fixture
def posed(anycl, build_dir):
    def run(pose, *arguments, env=None, **options):
        driver = {"OCL_ICD_VENDORS": f"{build_dir}/test-driver/", "OCL_ICD_FILENAMES": "", "ANYCL_TEST_POSE": pose}
        return anycl(*arguments, env=driver | {"ANYCL_DEVICE": "", "ANYCL_TRAITS": ""} | (env or {}), **options)

    return run


def strings_in(value):
    if isinstance(value, dict):
        value = list(value.values())
    return [text for item in value for text in strings_in(item)] if isinstance(value, list) else [str(value)]


def test_one_file_has_the_pose_the_checks_and_the_timings_and_compare_takes_it(anycl, device, tmp_path):
    result = anycl("survey", *SMALL, traits="max_alloc=1M", timeout=600)
    assert [path.name for path in tmp_path.iterdir()] == ["anycl-survey.json"]
    assert "Wrote anycl-survey.json" in result.stdout
    document = json.loads((tmp_path / "anycl-survey.json").read_text())
    survey = document["survey"]
    assert (survey["format_version"], document["context"]["device"]) == (1, device["name"])

    anycl("devices", "--write-pose", "pose.json")
    pose = json.loads((tmp_path / "pose.json").read_text())
    assert survey["pose"]["platform"] == pose["platform"] and survey["pose"]["device"].keys() == pose["device"].keys()
    (tmp_path / "sent.json").write_text(json.dumps(survey["pose"]))
    assert not anycl("exec", "--pose", "sent.json", "--", "true").stdout
    first_case = anycl("verify", "--list").stdout.splitlines()[0]
    assert [case["name"] for case in survey["verify"]["cases"]] == [first_case]
    assert survey["verify"]["passed"] + survey["verify"]["skipped"] == 1
    measured = {row["family"] for row in document["benchmarks"] if row["status"] == "measured"}
    assert measured == {"collatz", "mandelbrot", "scan", "case"}

    assert "0 lost" in anycl("compare", "anycl-survey.json", "anycl-survey.json").stdout
    assert "0 failed" in anycl("compare", "--html", "-", "anycl-survey.json").stdout


def test_a_wrong_driver_leaves_a_file_that_says_so_and_has_no_serial_number(posed, anycl, tmp_path):
    pose = "discrete,max_alloc=1M,skip_kernel=*"
    (device,) = json.loads(posed(pose, "devices", "--json").stdout)
    result = posed(pose, "survey", *SMALL, "-o", "card.json", status=1, timeout=600)
    assert "worth sending" in result.stderr
    text = (tmp_path / "card.json").read_text()
    assert device["uuid"] and device["uuid"] not in text and device["pci"] and device["pci"] not in text
    assert json.loads(text)["survey"]["verify"]["failed"] == 1
    assert "failed workloads/scan/resident/4096: wrong result" in anycl("compare", "--html", "-", "card.json").stdout


def test_personal_details_in_a_drivers_messages_are_removed(anycl, needs_pocl, tmp_path):
    """pocl adds these flags to each build, and quotes one that it does not know. Only a space ends a flag."""
    home = tmp_path / "Some\tUnusual\tPerson"
    private = [socket.gethostname(), getpass.getuser(), "192.0.2.7", "02:00:5e:10:00:01", "2001:db8::1"]
    private += ["0000:3b:00.0", "1324021045678", "someone@example.org", "/srv/secret"]
    flag = "\t".join(["-kept", f"{home}/cache", *private, "kept"])
    env = {"POCL_EXTRA_BUILD_FLAGS": flag, "HOME": home, "POCL_CACHE_DIR": tmp_path / "pocl"}
    result = anycl("survey", "-d", "pocl", *SMALL, env=env, traits="max_alloc=1M", status=1, timeout=600)
    assert all(detail in result.stdout for detail in [*private, str(home)])
    document = json.loads((tmp_path / "anycl-survey.json").read_text())
    assert re.search(r"kept(\t\[removed\]){10}\tkept", document["survey"]["verify"]["cases"][0]["message"])
    assert "[removed]" in document["benchmarks"][-1]["error_message"]
    for detail in [*private, str(tmp_path), "Unusual"]:
        assert not [text for text in strings_in(document) if re.search(rf"(?<![\w-]){re.escape(detail)}\b", text)]


def test_a_benchmark_that_dies_still_leaves_the_pose_and_the_checks(anycl, build_dir, device, tmp_path):
    command = [build_dir / "anycl", "survey", "--duration", "0", "--passes", "15", "-o", "a.json"]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE, text=True) as survey:
        next(line for line in survey.stdout if " passed, " in line)
        while not (workers := Path(f"/proc/{survey.pid}/task/{survey.pid}/children").read_text().split()):
            time.sleep(0.01)
        os.kill(int(workers[0]), signal.SIGKILL)
        assert survey.wait() == 1
    document = json.loads((tmp_path / "a.json").read_text())
    assert document["survey"]["pose"]["device"] and document["survey"]["verify"]["cases"]
    assert (document["context"]["device"], document["benchmarks"]) == (device["name"], [])
    assert re.search("failed the benchmark: .* crashed", anycl("compare", "--html", "-", "a.json").stdout)


def test_a_later_survey_is_refused(anycl, tmp_path):
    (tmp_path / "a.json").write_text(json.dumps({"benchmarks": [], "survey": {"format_version": 2}}))
    assert "a later anycl" in anycl("compare", "--html", "-", "a.json", status=1).stderr


@pytest.mark.parametrize(
    ("arguments", "status", "message"),
    [
        (["-d", "all"], 2, "one device"),
        (["-d", "name=absent"], 3, "absent"),
        (["-o", "-"], 2, "needs a file"),
        (["-o", "absent/card.json"], 1, "absent/card.json"),
        (["--duration", "soon"], 2, "--duration"),
    ],
)
def test_bad_usage_is_refused_at_once(posed, tmp_path, arguments, status, message):
    result = posed("discrete+cpu", "survey", *arguments, status=status)
    assert message in result.stderr and not result.stdout and not list(tmp_path.iterdir())
