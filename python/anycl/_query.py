"""A parsed query with its parameters."""

from __future__ import annotations

import datetime
import functools
from collections.abc import Sequence
from typing import Any

import numpy as np

from ._arrow import pointer_in
from ._errors import ArgumentError
from ._library import c_text, call, ffi, lib


class Query:
    uploads_all_used = True  # A table for it has every column that it names, even one that it turns out not to read.

    def __init__(self, text: str, parameters: Sequence[Any] = ()) -> None:
        self.text, self.parameters = text, tuple(parameters)
        self.handle = ffi.gc(call(lib.anycl_query_new, c_text(text)), lib.anycl_query_free)
        for number, value in enumerate(parameters, 1):
            self._bind(number, value)

    def __reduce__(self) -> tuple[object, ...]:
        return Query, (self.text, self.parameters)

    def _bind(self, number: int, value: Any) -> None:
        if isinstance(value, (bool, np.bool_, datetime.date, np.datetime64)):
            value = str(value)
        if isinstance(value, (int, np.integer)):
            call(lib.anycl_query_bind_integer, self.handle, number, int(value))
        elif isinstance(value, (float, np.floating)):
            call(lib.anycl_query_bind_real, self.handle, number, float(value))
        elif value is None or isinstance(value, str):
            call(lib.anycl_query_bind_text, self.handle, number, c_text(value))
        else:
            kind = type(value).__name__
            raise ArgumentError(f"${number} takes a number, text, a date or None, not {kind}; give a table by its name")

    @property
    def source(self) -> str:
        """What follows FROM."""
        return str(ffi.string(lib.anycl_query_source(self.handle)).decode(errors="surrogateescape"))

    def uses(self, column: str) -> bool:
        """Whether the query names a column, or has a star."""
        return bool(lib.anycl_query_uses(self.handle, column.encode(errors="surrogateescape")))

    def columns_read(self, schema: Any) -> list[str]:
        """Checks the query against a schema of pyarrow's, and returns exactly the columns that it reads."""
        reads = ffi.new("bool[]", len(schema) + 1)
        call(
            lib.anycl_query_reads,
            self.handle,
            pointer_in(schema.__arrow_c_schema__(), "ArrowSchema", b"arrow_schema"),
            reads,
        )
        return [name for position, name in enumerate(schema.names) if reads[position]]


@functools.lru_cache(maxsize=64)
def _without_parameters(text: str) -> Query:
    return Query(text)


def prepare(text: str, parameters: Sequence[Any] = ()) -> Query:
    """A query that nothing is bound to never changes, so it can be shared and need not be parsed again."""
    return Query(text, parameters) if parameters else _without_parameters(text)


def everything() -> Query:
    return prepare("SELECT * FROM t")
