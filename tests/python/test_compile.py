"""anycl compile, and running its bundles."""

import json

import pytest

SOURCE = '#include "word.h"\nkernel void fill(global word *out) { out[get_global_id(0)] = VALUE; }\n'
RUN = ("run", "k.anycl", "--global", 2, "--arg", "out=zeros:2", "--save", "out")


@pytest.fixture
def bundle(anycl, tmp_path):
    sources = {tmp_path / "k.cl": SOURCE, tmp_path / "word.h": "typedef short word;\n"}
    for path, text in sources.items():
        path.write_text(text)
    anycl("compile", "k.cl", "-D", "VALUE=7", "--output", "k.anycl")
    for path in sources:
        path.unlink()
    return tmp_path / "k.anycl"


def test_a_bundle_runs_alone_and_compiles_only_for_another_device(anycl, bundle, tmp_path):
    def probes(**options):
        """The typedef needs a probe whenever the source is compiled."""
        assert anycl(*RUN, "--trace", "trace.json", **options).stdout == "7\n7\n"
        return "probe" in json.dumps(json.loads((tmp_path / "trace.json").read_text()))

    assert not probes()
    assert probes(env={"ANYCL_TRAITS": "local_mem=1K"})
    assert anycl("run", bundle, "--list").stdout == "fill(global word *out /* short */)\n"
    assert "takes i16, not f32" in anycl("run", bundle, "--global", 1, "--arg", "out=f32:zeros:1", status=1).stderr


def test_a_bundle_cannot_be_changed(anycl, bundle):
    assert "fixed when it was made" in anycl(*RUN, "-D", "VALUE=8", status=1).stderr
    assert "cannot be joined" in anycl("run", bundle, bundle, "--list", status=1).stderr
    bundle.write_bytes(bundle.read_bytes()[:-1])
    assert "k.anycl is cut or damaged" in anycl(*RUN, status=1).stderr


def test_a_failed_build_keeps_the_old_bundle(anycl, tmp_path):
    (tmp_path / "k.cl").write_text("kernel void k(void) { missing; }")
    (tmp_path / "k.anycl").write_text("old")
    assert "k.cl:1:" in anycl("compile", "k.cl", "--output", "k.anycl", status=1).stderr
    assert (tmp_path / "k.anycl").read_text() == "old"
    anycl("compile", "k.cl", status=2)
