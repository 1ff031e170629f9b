"""NumPy columns as an Arrow record batch, and a batch as rows, for a host that has no Arrow library."""

import ctypes
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

Release = ctypes.CFUNCTYPE(None, ctypes.c_void_p)
BORROWED = Release(lambda _: None)
FORMATS = {"int8": b"c", "int32": b"i", "int64": b"l", "float64": b"g"}


class Schema(ctypes.Structure):
    pass


class Array(ctypes.Structure):
    pass


Schema._fields_ = [
    *[(name, ctypes.c_char_p) for name in ("format", "name", "metadata")],
    *[(name, ctypes.c_int64) for name in ("flags", "n_children")],
    ("children", ctypes.POINTER(ctypes.POINTER(Schema))),
    ("dictionary", ctypes.POINTER(Schema)),
    ("release", Release),
    ("private_data", ctypes.c_void_p),
]
Array._fields_ = [
    *[(name, ctypes.c_int64) for name in ("length", "null_count", "offset", "n_buffers", "n_children")],
    ("buffers", ctypes.POINTER(ctypes.c_void_p)),
    ("children", ctypes.POINTER(ctypes.POINTER(Array))),
    ("dictionary", ctypes.POINTER(Array)),
    ("release", Release),
    ("private_data", ctypes.c_void_p),
]


class Stream(ctypes.Structure):
    _fields_ = [
        *[(name, ctypes.CFUNCTYPE(ctypes.c_int, *[ctypes.c_void_p] * 2)) for name in ("get_schema", "get_next")],
        ("get_last_error", ctypes.c_void_p),
        ("release", Release),
        ("private_data", ctypes.c_void_p),
    ]


@dataclass
class Column:
    values: NDArray[Any]
    is_date: bool = False  # the values are days since 1970
    letters: str = ""  # the values are positions among these


def array_of(length: int, *buffers: NDArray[Any]) -> Array:
    addresses = (ctypes.c_void_p * (len(buffers) + 1))(None, *(buffer.ctypes.data for buffer in buffers))
    array = Array(length=length, n_buffers=len(addresses), buffers=addresses, release=BORROWED)
    array.kept_alive = buffers
    return array


def export_column(name: str, column: Column) -> tuple[Schema, Array]:
    schema = Schema(b"tdD" if column.is_date else FORMATS[column.values.dtype.name], name.encode(), release=BORROWED)
    array = array_of(len(column.values), column.values)
    if count := len(column.letters):
        offsets, text = np.arange(count + 1, dtype=np.int32), np.frombuffer(column.letters.encode(), np.uint8)
        schema.dictionary = ctypes.pointer(Schema(b"u", release=BORROWED))
        array.dictionary = ctypes.pointer(array_of(count, offsets, text))
    return schema, array


def export(columns: dict[str, Column]) -> tuple[Schema, Array]:
    schemas, arrays = zip(*(export_column(name, column) for name, column in columns.items()), strict=True)
    schema, batch = Schema(b"+s", release=BORROWED), array_of(arrays[0].length)
    schema.n_children = batch.n_children = len(columns)
    schema.children = (ctypes.POINTER(Schema) * len(columns))(*map(ctypes.pointer, schemas))
    batch.children = (ctypes.POINTER(Array) * len(columns))(*map(ctypes.pointer, arrays))
    return schema, batch


def values_of(schema: Schema, array: Array) -> list[Any]:
    """Of a column as anycl gives it, with no NULL: 64-bit numbers, or large strings in a dictionary."""
    element = {b"i": ctypes.c_int32, b"l": ctypes.c_int64, b"g": ctypes.c_double}[schema.format]
    values = list((element * array.length).from_address(array.buffers[1]))
    if not schema.dictionary:
        return values
    words = array.dictionary.contents
    ends = (ctypes.c_int64 * (words.length + 1)).from_address(words.buffers[1])
    return [ctypes.string_at(words.buffers[2] + ends[code], ends[code + 1] - ends[code]).decode() for code in values]


def take_rows(schema: Schema, batch: Array) -> list[tuple[Any, ...]]:
    """Releases both structs."""
    columns = [values_of(schema.children[i].contents, batch.children[i].contents) for i in range(batch.n_children)]
    schema.release(ctypes.byref(schema))
    batch.release(ctypes.byref(batch))
    return list(zip(*columns, strict=True))
