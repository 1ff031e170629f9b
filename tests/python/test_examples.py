"""The examples print what they should, and the consumer project works against an installed tree that was moved."""

import os
import shutil
import subprocess
from collections import Counter
from pathlib import Path

import pytest

EXAMPLES = Path(__file__).resolve().parents[2] / "examples"
LETTERS = Counter("the same kernel gives the same answer on every device".replace(" ", ""))


def output_of(*words, **variables):
    env = {**os.environ, "ANYCL_CACHE_DIR": os.devnull, **variables}
    result = subprocess.run(words, env=env, capture_output=True, text=True, timeout=120, check=False)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("hello", "2.5 5 7.5 10\n"),
        ("chain", f"{3**10} {2 * 3**10} {3**11}\n"),
        ("atomics", "".join(f"{letter} {count}\n" for letter, count in sorted(LETTERS.items()))),
        ("filter", "0 0 0 0 0\n0 1 2 1 0\n0 2 4 2 0\n0 1 2 1 0\n0 0 0 0 0\n"),
    ],
    ids=["hello", "chain", "atomics", "filter"],
)
def test_an_example_prints_its_result(build_dir, name, expected):
    assert output_of(build_dir / "examples" / f"example-{name}") == expected


@pytest.fixture(scope="module")
def prefix(build_dir, tmp_path_factory):
    folder = tmp_path_factory.mktemp("installed")
    output_of("cmake", "--install", build_dir, "--prefix", folder / "first")
    return (folder / "first").rename(folder / "moved")


def test_the_consumer_project_embeds_and_tests_its_kernels(prefix, tmp_path):
    source, build = shutil.copytree(EXAMPLES / "consumer", tmp_path / "a project"), tmp_path / "build"
    output_of("cmake", "-S", source, "-B", build, f"-DCMAKE_PREFIX_PATH={prefix}")
    output_of("cmake", "--build", build)
    assert "0 tests failed out of 4" in output_of("ctest", "--test-dir", build, "--output-on-failure")
    (source / "expected.txt").write_text("1\n3.5\n6\n9\n")
    assert subprocess.run(["ctest", "--test-dir", build, "-R", "right"], capture_output=True, check=False).returncode
    shutil.rmtree(source)
    assert output_of(build / "consumer") == "11 22\n"


def test_pkg_config_and_the_manual_page(prefix, tmp_path):
    folder = next(prefix.rglob("anycl.pc")).parent
    flags = output_of("pkg-config", "--cflags", "--libs", "anycl", PKG_CONFIG_PATH=str(folder)).split()
    output_of("cc", EXAMPLES / "hello.c", "-o", tmp_path / "hello", *flags, f"-Wl,-rpath,{folder.parent}")
    assert output_of(tmp_path / "hello") == "2.5 5 7.5 10\n"
    assert ".SS layout\n" in next(prefix.rglob("anycl.1")).read_text()
