"""Runs the built tool. ANYCL_BUILD names the build folder, by default build/."""

import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("ANYCL_BUILD", ROOT / "build")).resolve()

# ci/test builds the Python package there. Programs that the tests start find it too.
sys.path.insert(0, str(BUILD / "package"))
os.environ["PYTHONPATH"] = os.pathsep.join(filter(None, [sys.path[0], os.environ.get("PYTHONPATH")]))

# A shell starts a background job with SIGINT ignored, which the tool would inherit. A handler is not inherited.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session")
def build_dir():
    return BUILD


@pytest.fixture
def anycl(tmp_path):
    """Call with the command's arguments. It runs in tmp_path, and must exit with `status` (None for any).

    The cache on disk is off unless `env` names one, since pocl has its own. `traits` come on top of ANYCL_TRAITS.
    """

    def run(*arguments, status=0, stdin=None, env=None, timeout=120, traits=None, **options):
        if traits:
            env = {**(env or {}), "ANYCL_TRAITS": ",".join(filter(None, [os.environ.get("ANYCL_TRAITS"), traits]))}
        result = subprocess.run(
            [BUILD / "anycl", *map(str, arguments)],
            cwd=tmp_path,
            input=stdin if isinstance(stdin, bytes) else (stdin or "").encode(),
            env={**os.environ, "ANYCL_CACHE_DIR": os.devnull, **{k: str(v) for k, v in (env or {}).items()}},
            capture_output=True,
            timeout=timeout,
            check=False,
            **options,
        )
        result.stdout = result.stdout.decode(errors="replace")
        result.stderr = result.stderr.decode(errors="replace")
        assert status is None or result.returncode == status, result.stderr
        return result

    return run


@pytest.fixture
def needs_pocl(anycl):
    if anycl("devices", "--device", "pocl", status=None).returncode:
        pytest.skip("needs pocl")


@pytest.fixture(scope="session")
def device(build_dir):
    listed = subprocess.run([build_dir / "anycl", "devices", "--json"], capture_output=True, check=True)
    return next(device for device in json.loads(listed.stdout) if device["default"])


@pytest.fixture
def needs_fp64(device):
    if not device["traits"]["fp64"]:
        pytest.skip("needs fp64")


@pytest.fixture
def unlike_rusticl(device):
    """Call with something that the test needs and that Mesa 22's rusticl lacks, to skip the test there."""

    def need(what):
        if device["platform"] == "rusticl":
            pytest.skip(f"needs {what}")

    return need


@pytest.fixture
def needs_timestamps(unlike_rusticl):
    unlike_rusticl("the device's timestamps")


@pytest.fixture
def needs_long_loops(unlike_rusticl):
    unlike_rusticl("loops of over 65,535 iterations")


@pytest.fixture
def subject():
    """Turns "basic add 3" into the command that runs that scenario of tests/exec/basic.c."""

    def command(line):
        name, *arguments = line.split()
        return [str(BUILD / "exec-subjects" / f"subject-{name}"), *arguments]

    return command


@pytest.fixture
def under(anycl, subject):
    """Call with options of `anycl exec`, and with `run`: a scenario as for `subject`, or any command as a list."""

    def run_under(*options, run, **settings):
        return anycl("exec", *options, "--", *(subject(run) if isinstance(run, str) else run), **settings)

    return run_under
