"""anycl against DuckDB on three aggregate queries: the SUM of a 4-arm CASE, and the shapes of TPC-H Q6 and Q1.

DuckDB has all cores and its table in memory, with the flags as ENUMs. anycl has the table on the device that
ANYCL_DEVICE names, and then in ordinary host memory, so that every run pays for the transfers. Both have the statement
prepared, and are timed until its rows are Python values. Different rows end the run.
"""

import argparse
import ctypes
import math
import statistics
import sys
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import duckdb
import numpy as np
from numpy.typing import NDArray
from numpy_arrow import Array, Column, Schema, Stream, export, take_rows

sys.path.append(str(Path(__file__).resolve().parents[1] / "examples"))
from libanycl import Owned, Query, Table, call, function

Rows = list[tuple[Any, ...]]
Block = dict[str, NDArray[Any]]

CASE_SUM = """
SELECT sum(CASE WHEN a < 100 THEN b * 2 WHEN a < 500 THEN a + b WHEN a < 900 THEN a - b ELSE 0 END) FROM t"""
Q6 = """
SELECT sum(price * discount) FROM t
WHERE shipdate >= DATE '1994-01-01' AND shipdate < DATE '1995-01-01'
  AND discount BETWEEN 0.05 AND 0.07 AND quantity < 24"""
Q1 = """
SELECT returnflag, linestatus, sum(quantity), sum(price), sum(price * (1 - discount)),
       sum(price * (1 - discount) * (1 + tax)), avg(quantity), avg(price), avg(discount), count(*)
FROM t WHERE shipdate <= DATE '1998-09-02' GROUP BY returnflag, linestatus ORDER BY returnflag, linestatus"""
CPU = 3  # ANYCL_CPU
LETTERS = {"returnflag": "ANR", "linestatus": "FO"}


def two_integers(rng: np.random.Generator, rows: int) -> Block:
    return {name: rng.integers(0, 1000, rows, np.int32) for name in "ab"}


def line_items(rng: np.random.Generator, rows: int) -> Block:
    """Seven years of shipments in no order. Those after the middle are open, and the earlier ones may be returned."""
    first, middle, last = np.array(["1992-01-02", "1995-06-17", "1998-12-01"], "datetime64[D]").astype(np.int32)
    shipdate = rng.integers(first, last + 1, rows, np.int32)
    quantity = rng.integers(1, 51, rows, np.int32).astype(np.float64)
    return {
        "shipdate": shipdate,
        "quantity": quantity,
        "price": quantity * rng.integers(90000, 210000, rows, np.int32) / 100,
        "discount": rng.integers(0, 11, rows, np.int32) / 100,
        "tax": rng.integers(0, 9, rows, np.int32) / 100,
        "returnflag": np.where(shipdate + 15 > middle, np.int8(1), 2 * rng.integers(0, 2, rows, np.int8)),
        "linestatus": (shipdate > middle).astype(np.int8),
    }


def generate(make: Callable[[np.random.Generator, int], Block], rows: int) -> dict[str, Column]:
    step = min(rows, 1 << 18)
    arrays = {name: np.empty(rows, sample.dtype) for name, sample in make(np.random.default_rng(0), 1).items()}

    def fill(start: int) -> None:
        for name, values in make(np.random.default_rng(start), step).items():
            arrays[name][start : start + step] = values

    with ThreadPoolExecutor() as pool:
        list(pool.map(fill, range(0, rows, step)))
    return {name: Column(values, name == "shipdate", LETTERS.get(name, "")) for name, values in arrays.items()}


def load_into_duckdb(columns: dict[str, Column]) -> duckdb.DuckDBPyConnection:
    def converted(name: str, column: Column) -> str:
        enum = f"ENUM {tuple(column.letters)}"
        arms = [f"WHEN {code} THEN '{letter}'::{enum}" for code, letter in enumerate(column.letters)]
        if arms:
            return f"CASE {name} {' '.join(arms)} END"
        return f"DATE '1970-01-01' + {name}" if column.is_date else name

    duck = duckdb.connect()
    duck.execute("SET enable_progress_bar = false")
    duck.register("arrays", {name: column.values for name, column in columns.items()})
    items = ", ".join(f"{converted(name, column)} AS {name}" for name, column in columns.items())
    return duck.execute(f"CREATE TABLE t AS SELECT {items} FROM arrays")


def measure(run: Callable[[], Rows]) -> tuple[float, Rows]:
    """The median in milliseconds after a run to warm up: of half a second of runs, and of three if they are short."""
    rows = run()
    times: list[float] = []
    while sum(times) < (1 if len(times) < 3 else 0.5):
        start = time.perf_counter()
        rows = run()
        times.append(time.perf_counter() - start)
    return 1000 * statistics.median(times), rows


def require_same(ours: Rows, theirs: Rows) -> None:
    pairs = [pair for row, other in zip(ours, theirs, strict=True) for pair in zip(row, other, strict=True)]
    if not pairs or not all(math.isclose(a, b, rel_tol=1e-9) if isinstance(b, float) else a == b for a, b in pairs):
        sys.exit(f"failed: anycl gives {ours}, and DuckDB {theirs}")


def race(title: str, query: Query, table: Table, scheduler: Owned, host: tuple[Schema, Array], peer: Any) -> None:
    def resident() -> Rows:
        schema, batch = Schema(), Array()
        with query.run(table) as result:
            call("anycl_table_to_arrow", result, ctypes.byref(schema), ctypes.byref(batch))
        return take_rows(schema, batch)

    def from_host() -> Rows:
        stream, schema, batch = Stream(), Schema(), Array()
        call("anycl_host_query", scheduler, query, *map(ctypes.byref, (*host, stream)))
        if stream.get_schema(*map(ctypes.byref, (stream, schema))) or stream.get_next(
            *map(ctypes.byref, (stream, batch))
        ):
            sys.exit("failed: reading the result")
        stream.release(ctypes.byref(stream))
        return take_rows(schema, batch)

    peer_ms, expected = measure(lambda: list(peer.execute("EXECUTE query").fetchall()))
    print(f"{title:<16} DuckDB {peer_ms:.4g} ms", end="")
    for name, run in (("resident", resident), ("from host memory", from_host)):
        ms, rows = measure(run)
        require_same(rows, expected)
        print(f" | {name} {ms:.4g} ms, {peer_ms / ms:.3g}x", end="", flush=True)
    print()


def compare(scheduler: Owned, columns: dict[str, Column], queries: dict[str, str]) -> None:
    host, context = export(columns), call("anycl_scheduler_context", scheduler)
    with ThreadPoolExecutor() as pool:
        loading = pool.submit(load_into_duckdb, columns)
        table = Table(call("anycl_table_from_arrow", context, *map(ctypes.byref, host), None))
    with table, loading.result() as duck:
        for title, sql in queries.items():
            with Query(sql) as query:
                race(title, query, table, scheduler, host, duck.execute(f"PREPARE query AS {sql}"))


class DeviceInfo(ctypes.Structure):
    """The start of anycl_device_info."""

    _fields_ = [("index_and_rank", ctypes.c_size_t * 2), ("device_class", ctypes.c_int), ("name", ctypes.c_char_p)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bits", type=int, help="2^BITS rows; by default 26 on a CPU and 28 elsewhere")
    bits = parser.parse_args().bits
    with Owned(call("anycl_scheduler_new", None, None), "anycl_scheduler_free") as scheduler:
        context = call("anycl_scheduler_context", scheduler)
        device = function("anycl_context_device", ctypes.POINTER(DeviceInfo))(context).contents
        bits = bits or (26 if device.device_class == CPU else 28)
        threads = duckdb.sql("SELECT current_setting('threads')").fetchall()[0][0]
        print(f"# {device.name.decode()}, 2^{bits} rows; DuckDB {duckdb.__version__} on {threads} threads")
        compare(scheduler, generate(two_integers, 1 << bits), {"SUM of the CASE": CASE_SUM})
        compare(scheduler, generate(line_items, 1 << bits), {"Q6": Q6, "Q1": Q1})


if __name__ == "__main__":
    main()
