"""Timing one query in anycl and in DuckDB, which has all cores, and checking that both give the same rows.

In memory, both have the statement prepared, and are timed until the result is Arrow data on the host. From a file,
anycl is timed as a whole process, and DuckDB as a new connection in a Python that has already loaded it.
"""

import contextlib
import ctypes
import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import duckdb
import numpy as np
import pyarrow as pa

sys.path.append(str(Path(__file__).resolve().parents[1] / "examples"))
from libanycl import BUILD, Owned, Query, Table, address_in, call, function

CPU = 3  # ANYCL_CPU


class DeviceInfo(ctypes.Structure):
    """The start of anycl_device_info."""

    _fields_ = [("index_and_rank", ctypes.c_size_t * 2), ("device_class", ctypes.c_int), ("name", ctypes.c_char_p)]


def measure(run: Callable[[], object]) -> float:
    """The median in milliseconds after a run to warm up: of a quarter of a second of runs, and of three unless slow."""
    run()
    times: list[float] = []
    while sum(times) < (2 if len(times) < 3 else 0.25):
        start = time.perf_counter()
        run()
        times.append(time.perf_counter() - start)
    return 1000 * statistics.median(times)


def same_column(ours: Any, theirs: Any) -> bool:
    if pa.types.is_null(ours.type):
        return bool(theirs.null_count == len(theirs))
    if pa.types.is_floating(ours.type) or pa.types.is_floating(theirs.type):
        left, right = (column.cast(pa.float64(), safe=False).to_numpy() for column in (ours, theirs))
        return bool(np.allclose(left, right, rtol=1e-9, atol=1e-12, equal_nan=True))
    kind = pa.large_string() if pa.types.is_dictionary(ours.type) else ours.type
    return bool(ours.cast(kind).equals(theirs.cast(kind)))


def same_rows(ours: Any, theirs: Any) -> bool:
    return ours.shape == theirs.shape and all(map(same_column, ours.columns, theirs.columns))


def connect() -> duckdb.DuckDBPyConnection:
    return duckdb.connect().execute("SET enable_progress_bar = false")


class Device:
    """The device that ANYCL_DEVICE names. It prints what is being compared."""

    def __init__(self) -> None:
        self.scheduler = Owned(call("anycl_scheduler_new", None, None), "anycl_scheduler_free")
        self.context = call("anycl_scheduler_context", self.scheduler)
        info = function("anycl_context_device", ctypes.POINTER(DeviceInfo))(self.context).contents
        self.is_cpu = info.device_class == CPU
        threads = duckdb.sql("SELECT current_setting('threads')").fetchall()[0][0]
        print(f"# {info.name.decode()}; DuckDB {duckdb.__version__} on {threads} threads", flush=True)

    def upload(self, data: Any) -> Table:
        stream = data.__arrow_c_stream__()
        return Table(
            call("anycl_table_from_arrow_stream", self.context, address_in(stream, b"arrow_array_stream"), None)
        )

    def run_in_place(self, query: Query, table: Table) -> None:
        with query.run(table):
            call("anycl_finish", self.context)

    def run_from_host(self, query: Query, batch: Any) -> Any:
        schema, array = batch.__arrow_c_array__()
        stream = (ctypes.c_uint64 * 5)()
        addresses = address_in(schema, b"arrow_schema"), address_in(array, b"arrow_array")
        call("anycl_host_query", self.scheduler, query, *addresses, stream)
        return pa.RecordBatchReader._import_from_c(ctypes.addressof(stream)).read_all()


def run_resident(query: Query, table: Table) -> Any:
    with query.run(table) as result:
        return pa.table(pa.record_batch(result.download()))


@contextlib.contextmanager
def loaded(device: Device, data: Any, name: str = "t") -> Iterator[tuple[Table, duckdb.DuckDBPyConnection]]:
    """The data on the device, and in a table of DuckDB's own."""
    with device.upload(data) as table, connect() as duck:
        duck.register("data", data)
        yield table, duck.execute(f"CREATE TABLE {name} AS FROM data")


def time_duckdb(duck: duckdb.DuckDBPyConnection, sql: str) -> float:
    duck.execute(f"PREPARE query AS {sql}")
    return measure(lambda: duck.execute("EXECUTE query").to_arrow_table())


def duckdb_from_file(sql: str) -> Any:
    with connect() as duck:
        return duck.execute(sql).to_arrow_table()


@dataclass
class Process:
    output: bytes
    peak_megabytes: float


def run_tool(sql: str, watch_memory: bool = False) -> Process:
    """The peak comes from /proc, since a child's resource usage would start from this process's own."""
    command = [str(BUILD / "anycl"), "query", sql]
    if not watch_memory:
        return Process(subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout, 0)
    peak = 0
    with subprocess.Popen([*command, "--output", os.devnull]) as process:
        while process.poll() is None:
            time.sleep(0.002)
            lines = Path(f"/proc/{process.pid}/status").read_text().splitlines()
            peak = max([peak, *(int(line.split()[1]) for line in lines if line.startswith("VmHWM"))])
    if process.returncode:
        sys.exit(f"failed: {sql}")
    return Process(b"", peak / 1000)


def require(holds: bool, what: str) -> None:
    if not holds:
        sys.exit(f"failed: anycl and DuckDB differ in {what}")
