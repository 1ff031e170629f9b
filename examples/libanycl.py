"""libanycl's queries from Python, with nothing but ctypes.

Data goes in and out through the Arrow PyCapsule interface, which pyarrow, DuckDB and Polars all speak. The library is
taken from the folder that ANYCL_BUILD names, by default build/.
"""

import ctypes
import functools
import os
from pathlib import Path
from typing import Any, Self

BUILD = Path(os.environ.get("ANYCL_BUILD", Path(__file__).resolve().parents[1] / "build"))
Handle = ctypes.c_void_p

ctypes.pythonapi.PyCapsule_GetPointer.restype = Handle
ctypes.pythonapi.PyCapsule_New.restype = ctypes.py_object


@functools.cache
def function(name: str, returns: Any = Handle) -> Any:
    found = ctypes.CDLL(str(BUILD / "libanycl.so"))[name]
    found.restype = returns
    return found


class Error(ctypes.Structure):
    _fields_ = [
        ("code", ctypes.c_int),
        ("cl_status", ctypes.c_int32),
        ("reserved", ctypes.c_uint64 * 7),
        ("message", ctypes.c_char * 1984),
    ]


class AnyclError(Exception):
    def __init__(self, error: Error) -> None:
        super().__init__(error.message.decode(errors="replace"))
        self.code: str = function("anycl_code_name", ctypes.c_char_p)(error.code).decode()


def call(name: str, *arguments: object) -> Handle:
    """Calls a function that takes an anycl_error last, and raises what it reports."""
    error = Error()
    result = function(name)(*arguments, ctypes.byref(error))
    if error.code:
        raise AnyclError(error)
    return Handle(result)


class Owned:
    """A handle that a `with` statement frees."""

    def __init__(self, handle: Handle, free: str) -> None:
        self._as_parameter_, self.free = handle, free

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        function(self.free, None)(self)


class Batch:
    """A record batch in host memory. Whoever imports it, as pyarrow.record_batch does, takes it over."""

    def __init__(self) -> None:
        self.schema, self.array = (ctypes.c_uint64 * 9)(), (ctypes.c_uint64 * 10)()

    def __arrow_c_array__(self, requested_schema: object = None) -> tuple[object, object]:
        capsule = ctypes.pythonapi.PyCapsule_New
        return capsule(self.schema, b"arrow_schema", None), capsule(self.array, b"arrow_array", None)


class Table(Owned):
    def __init__(self, handle: Handle) -> None:
        super().__init__(handle, "anycl_table_free")

    def download(self) -> Batch:
        batch = Batch()
        call("anycl_table_to_arrow", self, batch.schema, batch.array)
        return batch


class Query(Owned):
    def __init__(self, sql: str) -> None:
        super().__init__(call("anycl_query_new", sql.encode()), "anycl_query_free")

    def run(self, table: Table, *parameters: float | str | None, interpret: bool = False) -> Table:
        for number, value in enumerate(parameters, 1):
            place = ctypes.c_size_t(number)
            if isinstance(value, int):
                call("anycl_query_bind_integer", self, place, ctypes.c_int64(value))
            elif isinstance(value, float):
                call("anycl_query_bind_real", self, place, ctypes.c_double(value))
            else:
                call("anycl_query_bind_text", self, place, None if value is None else value.encode())
        return Table(call("anycl_query_interpret" if interpret else "anycl_query_run", self, table))


def address_in(capsule: object, name: bytes) -> Handle:
    return Handle(ctypes.pythonapi.PyCapsule_GetPointer(ctypes.py_object(capsule), name))


class Context(Owned):
    """The device that the selector names; by default, the one that ANYCL_DEVICE does, or the best."""

    def __init__(self, selector: str | None = None) -> None:
        super().__init__(call("anycl_open", selector.encode() if selector else None, None), "anycl_close")

    def upload(self, data: Any, only_for: Query | None = None) -> Table:
        """Takes one record batch or a stream of them. Given a query, it leaves out the columns that it doesn't name."""
        if hasattr(data, "__arrow_c_array__"):
            schema, array = data.__arrow_c_array__()
            addresses = address_in(schema, b"arrow_schema"), address_in(array, b"arrow_array")
            return Table(call("anycl_table_from_arrow", self, *addresses, only_for))
        stream = data.__arrow_c_stream__()
        return Table(call("anycl_table_from_arrow_stream", self, address_in(stream, b"arrow_array_stream"), only_for))
