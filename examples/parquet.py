"""Runs a query on a Parquet file, which pyarrow reads and streams into anycl.

Usage: python examples/parquet.py trips.parquet "SELECT city, avg(fare) FROM trips WHERE miles > 2 GROUP BY city"
"""

import sys

import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet
from libanycl import AnyclError, Context, Query


def main(path: str, sql: str) -> None:
    file = pyarrow.parquet.ParquetFile(path)
    stream = pa.RecordBatchReader.from_batches(file.schema_arrow, file.iter_batches())
    # A DuckDB relation, such as duckdb.read_parquet(path), serves as the stream just as well.
    with Context() as context, Query(sql) as query, context.upload(stream, query) as table, query.run(table) as result:
        batch = pa.record_batch(result.download())
    pyarrow.csv.write_csv(batch, sys.stdout.buffer)


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    try:
        main(*sys.argv[1:])
    except (AnyclError, OSError, pa.ArrowException) as error:
        sys.exit(str(error))
