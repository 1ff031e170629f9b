"""Queries through the shared library, with their results as pyarrow data."""

import pyarrow as pa
from libanycl import Query


def answer(sql, table, *parameters, interpret=False):
    with Query(sql) as query, query.run(table, *parameters, interpret=interpret) as result:
        batch = pa.record_batch(result.download())
    batch.validate(full=True)
    return batch
