"""Unit charts: one mark for each row of a table."""

from __future__ import annotations

import os
import warnings
from pathlib import Path
from typing import Any, Literal, get_args

import numpy as np

from . import _tables
from ._array import Array
from ._creation import DeviceLike, empty
from ._devices import Device
from ._errors import ArgumentError, Error
from ._library import Handle, c_string, call, ffi, lib, passing_on_warnings
from ._query import Query

Kind = Literal["grid", "bar", "density", "scatter", "strips", "treemap"]  # In the order of anycl_chart_kind, from 1.
_MOST_NOTEBOOK_SVG_MARKS = 2000


class _ColumnsOfChart(Query):
    """A query that only says which columns the chart may read."""

    uploads_all_used = False

    def __init__(self, options: Handle) -> None:
        self.handle = ffi.gc(call(lib.anycl_chart_query, options), lib.anycl_query_free)


class Chart:
    """A chart that has been laid out on a device, from `anycl.chart`. A notebook shows it as a picture."""

    def __init__(self, handle: Handle, device: Device, width: int | None, title: str | None, font: str | None) -> None:
        self._handle, self.device = ffi.gc(handle, lib.anycl_chart_free), device
        self._style = {"width": width or 0, "title": c_string(title), "font": c_string(font)}
        self._info = lib.anycl_chart_describe(handle)

    def __repr__(self) -> str:
        return f"<anycl.Chart: {get_args(Kind)[self._info.kind - 1]}, with {self._info.marks} marks>"

    def marks(self) -> Array:
        """For each row of the table, its mark's least x and y, width and height in the unit square, or else NaNs."""
        rectangles = empty((self._info.rows, 4), np.float32, device=self.device)
        call(lib.anycl_chart_marks, self._handle, rectangles._buffer(writes=True), ffi.NULL)
        return rectangles

    def pixels(self, width: int, height: int) -> Array:
        """The marks alone, with no axes: rows of pixels from the top, each with red, green, blue and an opacity."""
        picture = empty((height, width, 4), np.uint8, device=self.device)
        call(lib.anycl_chart_draw, self._handle, picture._buffer(writes=True), width)
        return picture

    def _picture(self, picture_format: int) -> bytes:
        size = ffi.new("size_t *")
        self.device._prepare_to_wait()
        with passing_on_warnings() as sink:
            style = ffi.new("io_chart_style *", {**self._style, "warnings": sink})
            data = ffi.gc(
                call(lib.anycl_binding_picture, self._handle, picture_format, style, size), lib.anycl_binding_free
            )
        return bytes(ffi.buffer(data, size[0]))

    def to_png(self) -> bytes:
        """The picture, as the bytes of a PNG file."""
        return self._picture(lib.IO_CHART_PNG)

    def to_svg(self) -> str:
        """The picture, with its labels as text."""
        return self._picture(lib.IO_CHART_SVG).decode()

    def save(self, path: str | os.PathLike[str]) -> None:
        """Writes the picture to a .png or an .svg file, or the marks to an .npy file."""
        file, suffix = Path(path), Path(path).suffix.lower()
        if suffix not in (".png", ".svg", ".npy"):
            raise ArgumentError(f"a chart is saved as .png, .svg or .npy, not as {file.name!r}")
        if suffix != ".npy":
            file.write_bytes(self._picture(lib.IO_CHART_PNG if suffix == ".png" else lib.IO_CHART_SVG))
            return
        rectangles = self.marks().to_numpy()
        with file.open("wb") as stream:
            np.save(stream, rectangles)

    def _repr_png_(self) -> bytes | None:
        try:
            return self.to_png()
        except Error:  # There may be no font, which an SVG can do without.
            return None

    def _repr_svg_(self) -> str | None:
        """Many marks would make a notebook large and slow."""
        return self.to_svg() if self._info.marks <= _MOST_NOTEBOOK_SVG_MARKS or not self._repr_png_() else None


def chart(
    data: Any,
    kind: Kind | None = None,
    *,
    x: str | None = None,
    y: str | None = None,
    color: str | None = None,
    size: str | None = None,
    sort: str | None = None,
    facet: str | None = None,
    where: str | None = None,
    bins: int | None = None,
    aspect: float = 1,
    title: str | None = None,
    width: int | None = None,
    font: str | os.PathLike[str] | None = None,
    device: DeviceLike = None,
) -> Chart:
    """Lays out a chart with one mark for each row of `data`, which is anything that `anycl.table` takes.

    The arguments are the options of `anycl chart`, which docs/charts.md describes. Each role, and `where`, is the name
    of a column or an SQL expression.
    """
    kinds = (None, *get_args(Kind))
    if kind not in kinds:
        raise ArgumentError(f"a chart's kind is one of {', '.join(get_args(Kind))}, not {kind!r}")
    roles = {"x": x, "y": y, "color": color, "size": size, "sort": sort, "facet": facet, "where": where}
    fields = {role: c_string(text) for role, text in roles.items()}
    fields |= {"struct_size": ffi.sizeof("anycl_chart_options"), "kind": kinds.index(kind), "bins": bins or 0}
    options = ffi.new("anycl_chart_options *", {**fields, "aspect": aspect})
    table = _tables.upload(data, _ColumnsOfChart(options), device)
    assert table.device
    table.device._prepare_to_wait()
    handle = call(lib.anycl_chart_new, table._resident, options)
    made = Chart(handle, table.device, width, title, None if font is None else os.fspath(font))
    for role in ("x", "y"):
        if roles[role] and not getattr(made._info, role):
            warnings.warn(f"this kind of chart has no use for {role}", stacklevel=2)
    return made
