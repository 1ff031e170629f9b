"""The package among the rest of a process: threads, the collector, exit, signals, forks, and a missing driver."""

import os
import signal
import subprocess
import sys
import textwrap
import time
from concurrent.futures import ThreadPoolExecutor

import anycl
import numpy as np
import pytest

TWICE = "kernel void twice(global float *x) { x[get_global_id(0)] *= 2; }"
SLOW = "kernel void slow(global uint *x, ulong n) { for (ulong i = 0; i < n; i++) *x = *x * *x + 7; }"


def command(script):
    return [
        sys.executable,
        "-c",
        f"import anycl, numpy as np\nTWICE, SLOW = {TWICE!r}, {SLOW!r}\n{textwrap.dedent(script)}",
    ]


def run(script, **environment):
    done = subprocess.run(
        command(script), env=os.environ | environment, capture_output=True, text=True, timeout=120, check=False
    )
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout.strip()


def test_threads_share_a_device_a_kernel_and_their_inputs():
    shared, twice = anycl.array(np.arange(1000, dtype=np.float32)) + 10, anycl.Program(TWICE).twice

    def work(number):
        for _ in range(50):
            own = shared + number
            twice(len(own), own)
            assert own.tolist()[-1] == 2 * (1009 + number)
            assert anycl.sql("SELECT sum(x) FROM t", t={"x": [number, 1]}).to_list() == [(number + 1,)]

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(work, range(4)))


def test_objects_may_go_in_any_order_or_live_past_the_end():
    assert run("""
        import gc, pyarrow as pa
        x, kernel = anycl.array([1, 2], np.float32), anycl.Program(TWICE).twice
        view, lazy, table = x[1:], x + 10, anycl.table({"x": x})
        cycle = [x, table, anycl.sql("SELECT * FROM t", t=table)]
        cycle.append(cycle)
        rows, capsule = pa.table(cycle[2]), cycle[2].__arrow_c_stream__()
        del x, table, cycle
        gc.collect()
        kernel(1, view)
        print(view.tolist(), lazy.tolist(), rows["x"].to_pylist())
        kernel(2, lazy)
    """) == "[4.0] [11.0, 12.0] [1.0, 2.0]"  # fmt: skip


def test_use_after_a_fork_raises():
    assert run("""
        import os, warnings
        warnings.simplefilter("ignore")
        x = anycl.array([1, 2])
        if os.fork() == 0:
            for use in (x.tolist, lambda: x + 1, lambda: anycl.sql("SELECT * FROM t", t={"x": [1]}), anycl.synchronize):
                try:
                    use()
                except anycl.ForkError:
                    print("raised", end=" ", flush=True)
            del x
        else:
            print(os.wait()[1], x.tolist())
    """) == "raised raised raised raised 0 [1, 2]"  # fmt: skip


@pytest.mark.parametrize(
    "script",
    [
        """
        x, slow = anycl.ones(1, np.uint32), anycl.Program(SLOW).slow
        slow(1, x, 1)
        x.tolist()
        slow(1, x, 10**11 if x.device.kind == "cpu" else 10**9)
        __import__("threading").Timer(0.3, lambda: print("waiting", flush=True)).start()
        x.tolist()
        """,
        """
        import subprocess
        endless = subprocess.Popen(["yes", "1"], stdout=subprocess.PIPE)
        anycl.sql("SELECT count(*) FROM t", t={"x": [1]})
        __import__("threading").Timer(0.3, lambda: print("waiting", flush=True)).start()
        anycl.sql(f"SELECT count(*) FROM '/dev/fd/{endless.stdout.fileno()}'")
        """,
    ],
    ids=["kernel", "query"],
)
def test_ctrl_c_ends_a_wait_during_which_other_threads_run(script, needs_long_loops):
    with subprocess.Popen(command(script), stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as child:
        try:
            assert child.stdout.readline() == "waiting\n"
            time.sleep(0.1)
            child.send_signal(signal.SIGINT)
            assert child.wait(30) == -signal.SIGINT
        finally:
            child.kill()
        assert child.stderr.read().splitlines()[-1] == "KeyboardInterrupt"


def test_with_no_driver_importing_works_and_the_first_use_says_what_to_install(tmp_path):
    script = "try:\n    anycl.array([1])\nexcept anycl.NoDeviceError as error:\n    print(error)"
    assert "pocl" in run(script, OCL_ICD_VENDORS=str(tmp_path), OCL_ICD_FILENAMES="", ANYCL_DEVICE="")
    (tmp_path / "libOpenCL.so.1").touch()
    assert "OpenCL is not installed" in run(script, LD_LIBRARY_PATH=str(tmp_path))


def test_a_device_is_one_object_however_it_is_chosen():
    default = anycl.device()
    assert anycl.device(default.index) is default and default in anycl.devices()
    with anycl.device(traits="fp64=0") as other:
        x = anycl.ones(2, np.float32)
        with pytest.raises(anycl.UnsupportedError, match="fp64"):
            x.astype(np.float64)
    assert x.device is other and anycl.device() is default
    with pytest.raises(anycl.ArgumentError, match="move one with"):
        x + anycl.ones(2, np.float32)
    assert anycl.array(x, device=default).device is default
