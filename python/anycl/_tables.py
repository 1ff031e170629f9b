"""Tables: the results of queries, and data that stays on a device between them."""

from __future__ import annotations

import itertools
import warnings
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from . import _arrow, _devices, _sources
from ._array import Array
from ._creation import DeviceLike, array, device_of, empty
from ._devices import Device
from ._dtypes import BOOL, BY_CODE
from ._errors import ArgumentError, printable
from ._library import Handle, c_text, call, ffi, lib, text_of
from ._query import Query, everything

_SHOWN_ROWS, _SHOWN_CHARACTERS = 20, 40


class Table:
    """Named columns, from `anycl.sql` or `anycl.table`. Any library that takes the Arrow PyCapsule interface reads one.

    `device` is where it is kept, or None for host memory. A table never changes.
    """

    def __init__(self, *, result: Handle = None, resident: Handle = None, device: Device | None = None) -> None:
        self.device = device
        self._result, self._resident = result, resident
        self._is_from_query = False  # Any other table on a device may have columns that are absent or hidden.

    def _device_columns(self) -> list[Handle]:
        """A column of text that stands for times is followed by one with those, under the same name."""
        return list(
            itertools.takewhile(bool, (lib.anycl_table_column(self._resident, place) for place in itertools.count()))
        )

    def _run(self, query: Query) -> Table:
        assert self.device
        self.device._prepare_to_wait()
        result = resident(call(lib.anycl_query_run, query.handle, self._resident), self.device)
        result._is_from_query = True
        return result

    def _on_host(self, most_rows: int | None = None) -> Handle:
        if self._result is not None:
            return self._result
        rows = self
        if most_rows is not None or not self._is_from_query:
            rows = self._run(everything() if most_rows is None else Query("SELECT * FROM t LIMIT $1", [most_rows]))
        return ffi.gc(call(lib.anycl_result_download, rows._resident), lib.anycl_result_free)

    def __len__(self) -> int:
        if self._result is None:
            return int(lib.anycl_table_rows(self._resident))
        return sum(batch.length for batch in _arrow.batches_of(self._result))

    @property
    def columns(self) -> list[str]:
        """The names of the columns."""
        if self._result is not None:
            return [name for name, _ in _arrow.fields_of(self._result)]
        names = [text_of(column.name) for column in self._device_columns()]
        return names if self._is_from_query else [name for name, _ in itertools.groupby(names)]

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        return _arrow.capsule_of(self._on_host())

    def __reduce__(self) -> tuple[object, ...]:
        return from_result, (self.to_arrow(),)

    def to_arrow(self) -> Any:
        """A `pyarrow.Table`."""
        return _arrow.require("pyarrow", "to_arrow").table(self)

    def to_polars(self) -> Any:
        """A `polars.DataFrame`."""
        return _arrow.require("polars", "to_polars").DataFrame(self)

    def to_pandas(self) -> Any:
        """A `pandas.DataFrame`. Integers and booleans with NULLs take pandas's nullable types, and stay exact."""
        pandas, rows = _arrow.require("pandas", "to_pandas"), _arrow.require("pyarrow", "to_pandas").table(self)
        frame = rows.to_pandas(date_as_object=False)
        for position, column in enumerate(rows.columns):
            kind = str(column.type)
            if column.null_count and kind.startswith(("int", "uint", "bool")):
                nullable = "boolean" if kind == "bool" else kind.replace("u", "U").replace("i", "I")
                frame.isetitem(
                    position, column.to_pandas(types_mapper={column.type: pandas.api.types.pandas_dtype(nullable)}.get)
                )
        return frame

    def _first_rows(self, most_rows: int | None) -> tuple[list[str], list[NDArray[Any]]]:
        result = self._on_host(most_rows)
        names = [name for name, _ in _arrow.fields_of(result)]
        return names, [_arrow.column_of(result, place, most_rows or len(self)) for place in range(len(names))]

    def to_numpy(self) -> dict[str, NDArray[Any]]:
        """A NumPy array for each column, which is masked if the column has NULLs."""
        names, columns = self._first_rows(None)
        if len(set(names)) < len(names):
            raise ArgumentError(f"the columns {names} need distinct names; give them some with AS")
        return dict(zip(names, columns, strict=True))

    def to_list(self) -> list[tuple[Any, ...]]:
        """A tuple for each row, with None for NULL. Times have no zone and are in UTC, and are cut to microseconds."""
        return _as_rows(self._first_rows(None)[1])

    def array(self, name: str) -> Array:
        """A copy of a column of numbers or booleans that has no NULL, as an array on the table's device."""
        if self._resident is None:
            return table(self).array(name)
        column = next((column for column in self._device_columns() if text_of(column.name) == name), None)
        if column is None or column.kind not in (lib.ANYCL_COLUMN_NUMBER, lib.ANYCL_COLUMN_BOOLEAN):
            raise ArgumentError(f"the table has no column of numbers or booleans named {name!r}")
        if column.valid and not self._copied(column.valid, BOOL).all():
            raise ArgumentError(f"the column {name!r} has NULLs, which an array cannot hold; use coalesce or WHERE")
        return self._copied(column.values, BOOL if column.kind == lib.ANYCL_COLUMN_BOOLEAN else None)

    def _copied(self, buffer: Handle, dtype: Any) -> Array:
        copy = empty(len(self), dtype or BY_CODE[lib.anycl_buffer_type(buffer)], device=self.device)
        call(lib.anycl_copy, buffer, copy._buffer(writes=True))
        return copy

    def _cells(self) -> tuple[list[list[str]], str]:
        """The names and the first rows as text, and a line about the whole."""
        names, columns = self._first_rows(_SHOWN_ROWS)
        cells = [[_cell(value) for value in row] for row in [names, *_as_rows(columns)]]
        place = f" on {self.device.name}" if self.device else ""
        shown = f", of which {_SHOWN_ROWS} are shown" if len(self) > _SHOWN_ROWS else ""
        return cells, f"{len(self)} row{'' if len(self) == 1 else 's'}{place}{shown}"

    def __repr__(self) -> str:
        cells, summary = self._cells()
        widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
        return "\n".join([*("  ".join(map(str.rjust, row, widths)) for row in cells), f"({summary})"])

    def _repr_html_(self) -> str:
        from html import escape

        cells, summary = self._cells()
        tags = itertools.chain(["th"], itertools.repeat("td"))
        rows = (
            "".join(f"<{tag}>{escape(cell)}</{tag}>" for cell in row) for row, tag in zip(cells, tags, strict=False)
        )
        return f"<table>{''.join(f'<tr>{row}</tr>' for row in rows)}</table><p>{escape(summary)}</p>"


def _as_rows(columns: list[NDArray[Any]]) -> list[tuple[Any, ...]]:
    return list(
        zip(
            *((column.astype("M8[us]") if column.dtype == "M8[ns]" else column).tolist() for column in columns),
            strict=True,
        )
    )


def _cell(value: object) -> str:
    text = "NULL" if value is None else printable(str(value)).replace("\n", "\\n").replace("\t", "\\t")
    return text if len(text) <= _SHOWN_CHARACTERS else text[: _SHOWN_CHARACTERS - 1] + "…"


def resident(handle: Handle, device: Device) -> Table:
    return Table(resident=ffi.gc(handle, lib.anycl_table_free), device=device)


def from_result(rows: Any) -> Table:
    """A table in host memory from what another's `to_arrow` gave. It needs no device."""
    collected = call(lib.anycl_result_collect, _arrow.stream_of_tables([rows]))
    return Table(result=ffi.gc(collected, lib.anycl_result_free))


def is_dict_of_numbers(data: object) -> bool:
    def is_numbers(column: Any) -> bool:
        return type(column) in (Array, np.ndarray) and column.dtype.kind in "biuf"

    return (
        isinstance(data, Mapping)
        and bool(data)
        and (any(isinstance(column, Array) for column in data.values()) or all(map(is_numbers, data.values())))
    )


def _from_arrays(columns: Mapping[str, Any], device: DeviceLike) -> Table:
    target = device_of(columns.values()) if device is None else _devices.device(device)
    arrays = {name: array(column, device=target) for name, column in columns.items()}
    shapes = {column.shape for column in arrays.values()}
    if len(shapes) > 1 or len(shape := shapes.pop()) != 1:
        raise ArgumentError(
            f"columns have one axis and one length, not { ({name: x.shape for name, x in arrays.items()}) }"
        )
    made = resident(call(lib.anycl_table_new, target._context, shape[0]), target)
    for name, column in arrays.items():
        kind = lib.ANYCL_COLUMN_BOOLEAN if column.dtype == BOOL else lib.ANYCL_COLUMN_NUMBER
        # Asking to write makes the memory the table's alone, so that later changes to the array do not reach it.
        values = column.astype(np.float32) if column.dtype == np.float16 else column
        call(lib.anycl_table_add, made._resident, c_text(name), kind, values._buffer(writes=True), ffi.NULL)
    return made


def upload(data: Any, query: Query, device: DeviceLike) -> Table:
    """A table on the device with at least the columns that the query names."""
    if isinstance(data, Table) and data.device and (device is None or _devices.device(device) is data.device):
        return data
    if is_dict_of_numbers(data):
        return _from_arrays(data, device)
    target, source = _devices.device(device), _sources.as_arrow(data, query)
    if isinstance(source, _sources.CSV):
        return _sources.read_file(  # type: ignore[no-any-return]
            source,
            lambda *file: resident(
                call(lib.anycl_binding_upload_file, target._context, query.handle, query.uploads_all_used, *file),
                target,
            ),
        )
    return resident(
        call(lib.anycl_table_from_arrow_stream, target._context, _arrow.stream_of(source), query.handle), target
    )


def table(data: Any, *, device: DeviceLike = None) -> Table:
    """Puts a table on a device, where it stays between queries, as do their results.

    `data` is anything that `anycl.sql` reads. A column of a type that anycl lacks gives a warning, and cannot be used.
    """
    uploaded = upload(data, everything(), device)
    for column in uploaded._device_columns():
        if column.kind == lib.ANYCL_COLUMN_ABSENT:
            warnings.warn(f"the column {text_of(column.name)!r} has a type that anycl lacks", stacklevel=2)
    return uploaded
