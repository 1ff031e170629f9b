"""anycl exec --check: whole programs under Oclgrind."""

import shlex
import shutil

import pytest

pytestmark = pytest.mark.skipif(not shutil.which("oclgrind"), reason="needs Oclgrind")

FAULTS = {
    "data race": "x[0] = get_global_id(0);",
    "out-of-bounds access": "x[get_global_id(0) + 1] = by;",
    "uninitialised read": "local float unset[1024]; x[get_global_id(0)] = unset[get_local_id(0)];",
}


@pytest.fixture
def faulty(subject, tmp_path):
    """The command of a program whose kernel has that fault on its line 2."""

    def command(fault):
        path = tmp_path / f"{fault}.cl"
        path.write_text(f"kernel void scale(global float *x, float by) {{\n    {FAULTS[fault]}\n}}\n")
        return [*subject("capture file"), path.name, ""]

    return command


@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_is_one_finding_with_its_line(under, faulty, fault):
    errors = under("--check", run=faulty(fault), status=1).stderr
    assert f".cl:2: {fault} in scale" in errors
    assert f"\n    {FAULTS[fault]}\n" in errors
    assert " 1 finding\n" in errors


def test_the_findings_of_every_process_are_kept(under, faulty):
    script = "; ".join(shlex.join(faulty(fault)) for fault in FAULTS)
    assert " 3 findings\n" in under("--check", run=["sh", "-c", script], status=1).stderr


def test_harmless_races_and_unset_values_are_no_findings(under, subject, tmp_path):
    (tmp_path / "k.cl").write_text(
        "kernel void scale(global float *x, float by) {\n"
        "    local float unset[1024], unused[1024];\n"
        "    unused[get_local_id(0)] = unset[get_local_id(0)];\n"
        "    x[1023] = by;\n"
        "}\n"
    )
    assert under("--check", run=[*subject("capture file k.cl"), ""]).stdout == "1\n"


def test_a_kind_can_be_skipped(under, faulty, tmp_path):
    result = under("--check", "--skip-check", "race", "--junit", "out.xml", run=faulty("data race"))
    assert "race check was turned off" in result.stderr
    assert "<skipped" in (tmp_path / "out.xml").read_text()


@pytest.mark.parametrize(
    ("scenario", "output"),
    [("kinds", "514\n"), ("aliases", "-2\n"), ("images", ""), ("linked", "33\n"), ("pieces", "7\n")],
)
def test_a_sound_program_has_no_finding(under, scenario, output):
    result = under("--check", run=f"capture {scenario}")
    assert result.stdout == output
    assert "warning" not in result.stderr


def test_without_oclgrind_the_program_is_not_run(under, tmp_path):
    result = under("--check", run="capture scale", env={"PATH": tmp_path}, status=1)
    assert "apt install oclgrind" in result.stderr
    assert not result.stdout
