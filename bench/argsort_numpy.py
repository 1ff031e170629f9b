"""anycl.argsort against NumPy's stable argsort, from an array on the host to a new array of int64 indices.

    python bench/argsort_numpy.py [--types u32 f64] [--inputs uniform] [--bits 20 25] [--csv FILE]

The keys are distributed as those of bench-sort_cpu, and the file has the same columns as its file.
"""

import argparse
import itertools
import statistics
import sys
import time
from pathlib import Path
from typing import Any

import anycl
import numpy as np
from numpy.typing import NDArray

TYPES = {"u32": np.uint32, "f32": np.float32, "u64": np.uint64, "f64": np.float64}
INPUTS = ["uniform", "narrow", "few", "sorted"]
ROUNDS, SLOW_MS = 5, 1000


def anycl_argsort(keys: NDArray[Any]) -> NDArray[Any]:
    return anycl.argsort(anycl.array(keys)).to_numpy()


def make_keys(type_name: str, kind: str, count: int) -> NDArray[Any]:
    random = np.random.default_rng(1)
    if kind == "narrow":
        return random.integers(0, 10**6, count).astype(TYPES[type_name])
    if kind == "few":
        return random.choice(make_keys(type_name, "uniform", 100), count)
    numbers = random.uniform(-1, 1, count) if type_name[0] == "f" else random.integers(0, 2**64, count, np.uint64)
    keys = numbers.astype(TYPES[type_name])
    return np.sort(keys) if kind == "sorted" else keys


def race(keys: NDArray[Any]) -> tuple[float, float]:
    """The median times in ms of anycl and of NumPy, which runs only once if it is slow."""
    anycl_argsort(keys)
    ours: list[float] = []
    theirs: list[float] = []
    for _ in range(ROUNDS):
        start = time.perf_counter()
        found = anycl_argsort(keys)
        ours.append((time.perf_counter() - start) * 1000)
        if not theirs or theirs[0] < SLOW_MS:
            start = time.perf_counter()
            expected = np.argsort(keys, kind="stable")
            theirs.append((time.perf_counter() - start) * 1000)
            if not np.array_equal(found, expected):
                sys.exit("failed: the indices differ from NumPy's")
            del expected
        del found
    return statistics.median(ours), statistics.median(theirs)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--types", nargs="+", choices=TYPES, default=list(TYPES))
    parser.add_argument("--inputs", nargs="+", choices=INPUTS, default=INPUTS)
    parser.add_argument("--bits", nargs="+", type=int, default=[20, 25], help="each count, as a power of two")
    parser.add_argument("--csv", type=Path, help="also write every time to this file")
    arguments = parser.parse_args()
    rows = ["operation,type,input,count,entrant,ms\n"]
    print(f"# NumPy {np.__version__}")
    for bits, type_name, kind in itertools.product(arguments.bits, arguments.types, arguments.inputs):
        ours, theirs = race(make_keys(type_name, kind, 2**bits))
        title = f"argsort {type_name} {kind} {2**bits}"
        print(f"{title:30} anycl {ours:.4g} ms | NumPy {theirs:.4g} ms, {theirs / ours:.3f}x", flush=True)
        rows += [f"{title.replace(' ', ',')},{name},{ms:.5g}\n" for name, ms in [("anycl", ours), ("NumPy", theirs)]]
    if arguments.csv:
        arguments.csv.write_text("".join(rows))


if __name__ == "__main__":
    main()
