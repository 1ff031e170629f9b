"""An ordinary PyOpenCL program: runs array arithmetic, a sum and a scan on COUNT numbers ROUNDS times, checks them
against NumPy, and prints their digests. A third argument, `sort`, adds a filter and a radix sort, which are slow to
compile.
"""

import hashlib
import sys

import numpy as np
import pyopencl as cl
import pyopencl.algorithm
import pyopencl.array


def main(count: int, rounds: int, sorts: bool) -> None:
    # Intel's runtime invalidates a context that only its queue still holds.
    context = cl.create_some_context(interactive=False)
    queue = cl.CommandQueue(context)
    numbers = np.random.default_rng(1).integers(0, 1000, count, dtype=np.int32)
    expected = {"scaled": 3 * numbers + 1, "sum": numbers.sum(dtype=np.int32), "scan": numbers.cumsum(dtype=np.int32)}
    if sorts:
        sort = cl.algorithm.RadixSort(context, "int *keys", key_expr="keys[i]", sort_arg_names=["keys"])
        expected |= {"filter": numbers[numbers > 500], "sort": np.sort(numbers)}
    for _ in range(rounds):
        array = cl.array.to_device(queue, numbers)
        results = {"scaled": (3 * array + 1).get(), "sum": cl.array.sum(array).get()}
        results["scan"] = cl.array.cumsum(array).get()
        if sorts:
            kept, kept_count, _ = cl.algorithm.copy_if(array, "ary[i] > 500")
            results["filter"] = kept.get()[: kept_count.get()]
            results["sort"] = sort(array, key_bits=10)[0][0].get()
    for name, result in results.items():
        np.testing.assert_array_equal(result, expected[name])
        print(name, hashlib.sha256(result.tobytes()).hexdigest())


if __name__ == "__main__":
    main(int(sys.argv[1]), int(sys.argv[2]), sys.argv[3:] == ["sort"])
