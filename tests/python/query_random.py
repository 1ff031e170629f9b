"""Random tables, and random well-typed expressions over them."""

import datetime
import math

import numpy as np
import pyarrow as pa

INTEGERS = {
    "TINYINT": pa.int8(),
    "SMALLINT": pa.int16(),
    "INTEGER": pa.int32(),
    "BIGINT": pa.int64(),
    "UTINYINT": pa.uint8(),
    "USMALLINT": pa.uint16(),
    "UINTEGER": pa.uint32(),
    "UBIGINT": pa.uint64(),
}
FLOATS = {"FLOAT": pa.float32(), "DOUBLE": pa.float64()}
WORDS = ["", "a", "ab", "abc", "b", "Bee", "it's", "naïve", "50%", "a_c", "a string of over twelve bytes", "日本"]
PATTERNS = ["a%", "%b%", "_", "%", "a_c", "%e", "na_ve", "__", "%a%c", ""]
STRING_LAYOUTS = [pa.string(), pa.large_string(), pa.string_view(), pa.dictionary(pa.int8(), pa.string())]
TIME_PARTS = ["year", "quarter", "month", "week", "day", "dayofweek", "isodow", "dayofyear", "hour", "minute", "second"]
TIME_UNITS = ["year", "quarter", "month", "week", "day", "hour", "minute", "second"]
ROUGH_FUNCTIONS = ["exp", "ln", "log2", "log10", "cbrt", "sin", "cos", "atan", "tanh", "asin"]
EPOCH = datetime.date(1970, 1, 1)


def integer_values(rng, dtype, rows, extremes):
    limits = np.iinfo(dtype)
    edges = [limits.min, limits.min + 1, limits.max, limits.max - 1, limits.max // 2, 0]
    least = max(limits.min, -9)
    return [rng.choice(edges) if rng.random() < extremes else rng.randint(least, 11) for _ in range(rows)]


def float_values(rng, dtype, rows, extremes):
    limits = np.finfo(dtype)
    edges = [math.nan, math.inf, -math.inf, -0.0, limits.max, limits.min, limits.smallest_subnormal, 2.0**31, 2.0**63]
    usual = [lambda: rng.randint(-12, 20) / 2, lambda: rng.uniform(-20, 100)]
    return [rng.choice(edges) if rng.random() < extremes else rng.choice(usual)() for _ in range(rows)]


def with_nulls(rng, values, dtype):
    """The bytes under each NULL are the type's greatest value, on which most operations would fail."""
    mask = np.array([rng.random() < 0.2 for _ in values])
    data = np.array(values, dtype=dtype)
    data[mask] = np.iinfo(dtype).max if data.dtype.kind in "iu" else math.nan
    validity = pa.array(~mask).buffers()[1]
    return pa.Array.from_buffers(pa.from_numpy_dtype(dtype), len(data), [validity, pa.py_buffer(data.tobytes())])


def random_table(rng, rows):
    """Each number has a plain column of small values, and one with NULLs and extremes, whose name ends in _x.

    The table is cut into chunks that start in the middle of a byte of their bitmaps.
    """
    total = rows + 3
    columns = {"id": pa.array(range(-3, rows), pa.int32())}
    for name, arrow_type in (INTEGERS | FLOATS).items():
        dtype = pa.array([], arrow_type).to_numpy().dtype
        make = integer_values if name in INTEGERS else float_values
        columns[f"c_{name}"] = pa.array(np.array(make(rng, dtype, total, 0), dtype=dtype))
        columns[f"c_{name}_x"] = with_nulls(rng, make(rng, dtype, total, 0.1), dtype)

    def sometimes_null(make):
        return [None if rng.random() < 0.15 else make() for _ in range(total)]

    for suffix, span in (("", 800), ("_x", 700000)):
        columns[f"c_BOOLEAN{suffix}"] = pa.array(sometimes_null(lambda: rng.random() < 0.5), pa.bool_())
        days = sometimes_null(lambda span=span: rng.randint(-span, span))
        columns[f"c_DATE{suffix}"] = pa.array(days, pa.int32()).cast(pa.date32())
        unit, per_second = rng.choice([("s", 1), ("ms", 1000)]) if suffix else ("us", 10**6)
        most = span * 86400 * per_second
        moments = sometimes_null(lambda most=most: rng.randint(-most, most))
        columns[f"c_TIMESTAMP{suffix}"] = pa.array(moments, pa.int64()).cast(pa.timestamp(unit))
        words = rng.sample(WORDS, 7)
        strings = pa.array(sometimes_null(lambda words=words: rng.choice(words)), pa.string())
        columns[f"c_VARCHAR{suffix}"] = strings.cast(rng.choice(STRING_LAYOUTS))
    whole = pa.record_batch(columns)
    cut = rng.randrange(rows)
    return pa.Table.from_batches([whole.slice(3, cut), whole.slice(3 + cut)])


def quoted(text):
    return "'" + text.replace("'", "''") + "'"


class Expressions:
    """Makes SQL of six kinds: integer, real, boolean, date, timestamp and string.

    It keeps away from the documented differences: a literal such as 2.5 stands only beside a float or in a comparison,
    and functions whose last places may differ stand only at the top of an expression.
    """

    def __init__(self, rng):
        self.rng = rng

    def column(self, *types):
        return f"c_{self.rng.choice(types)}{self.rng.choice(['', '_x'])}"

    def pick(self, *makers):
        return self.rng.choice(makers)()

    def literal(self, kind):
        rng = self.rng
        if kind == "integer":
            return f"({rng.choice([0, 1, 2, 3, 5, 7, 10, -1, -2, -7, 100, 127, 300, 70000, 2**31 - 1, 3 * 10**9])})"
        if kind == "real":
            return f"({rng.choice(['0.5e0', '-2.25e0', '1e3', '0e0', '1e-3', 'CAST(1.5 AS FLOAT)', '3e38'])})"
        if kind == "timestamp":
            return f"TIMESTAMP '{EPOCH + datetime.timedelta(rng.randint(-800, 800))} {rng.randrange(24):02}:30:00'"
        if kind == "date":
            return f"DATE '{EPOCH + datetime.timedelta(rng.randint(-800, 800))}'"
        return quoted(rng.choice([*WORDS, "aa", "zz"])) if kind == "string" else rng.choice(["TRUE", "FALSE"])

    def leaf(self, kind):
        types = {"integer": INTEGERS, "real": FLOATS, "string": ["VARCHAR"]}
        return self.column(*types.get(kind, [kind.upper()]))

    def operand(self, kind, depth):
        return self.literal(kind) if self.rng.random() < 0.3 else self.of(kind, depth)

    def of(self, kind, depth):
        if depth <= 0:
            return self.leaf(kind)
        own = self.rng.random() < (0.3 if kind == "string" else 0.7)
        return f"({getattr(self, kind)(depth - 1) if own else self.choice(kind, depth - 1)})"

    def choice(self, kind, depth):
        rng = self.rng
        first, second = self.of(kind, depth), self.operand(kind, depth - 1)
        third = rng.choice(["NULL", self.literal(kind), self.leaf(kind)])
        subject = rng.choice(["integer", "string"])
        return self.pick(
            lambda: f"CASE WHEN {self.of('boolean', depth)} THEN {first} ELSE {second} END",
            lambda: f"CASE WHEN {self.boolean(0)} THEN {second} WHEN {self.boolean(0)} THEN {first} END",
            lambda: (
                f"CASE {self.leaf(subject)} WHEN {self.literal(subject)} THEN {third} "
                f"WHEN {self.leaf(subject)} THEN {second} ELSE {first} END"
            ),
            lambda: f"coalesce({first}, {third}, {second})",
            lambda: f"nullif({first}, {second})",
            lambda: f"{rng.choice(['least', 'greatest'])}({second}, {first}, {third})",
        )

    def long_case(self, kind):
        """Enough arms for a loop, in a few shapes whose constants differ."""
        rng = self.rng
        subject = rng.choice(["integer", "string", "date"])
        operand, results = self.of(subject, 1), [self.of(kind, 1), "NULL", None, None]
        simple, extra = rng.random() < 0.5, self.boolean(0)
        tests = [""] if simple else [f"{self.leaf(subject)} = ", f"{extra} AND {self.leaf(subject)} > "]
        arms = [
            f"WHEN {rng.choice(tests)}{self.literal(subject)} THEN {rng.choice(results) or self.literal(kind)}"
            for _ in range(18)
        ]
        return f"CASE {operand if simple else ''} {' '.join(arms)} ELSE {self.leaf(kind)} END"

    def integer(self, depth):
        rng = self.rng
        a, b = self.of("integer", depth), self.operand("integer", depth)
        a, b = rng.choice([(a, b), (b, a)])
        return self.pick(
            lambda: f"{a} {rng.choice('+-*')} {b}",
            lambda: f"{a} {rng.choice('+-*')} {b}",
            lambda: f"{a} {rng.choice(['//', '%'])} {b}",
            lambda: f"{rng.choice(['-', 'abs'])}({self.of('integer', depth)})",
            lambda: (
                f"CAST({self.of(rng.choice(['integer', 'real', 'boolean']), depth)} AS {rng.choice(list(INTEGERS))})"
            ),
            lambda: f"{rng.choice(TIME_PARTS)}({self.of(rng.choice(['date', 'timestamp']), depth)})",
            lambda: f"date_diff('{rng.choice(TIME_UNITS)}', {self.of('timestamp', depth)}, {self.leaf('timestamp')})",
            lambda: f"{rng.choice(['length', 'strlen'])}({self.of('string', depth)})",
            lambda: f"round({self.of('integer', depth)} // 2, {rng.randint(-2, 1)})",  # DuckDB's wraps at the extremes
            lambda: f"{self.of('date', depth)} - {self.operand('date', depth)}",
        )

    def real(self, depth):
        rng = self.rng
        a, b = self.of("real", depth), self.operand(rng.choice(["real", "integer"]), depth)
        return self.pick(
            lambda: f"{a} {rng.choice(['+', '-', '*', '/', '//', '%'])} {b}",
            lambda: f"{b} {rng.choice('+-*/')} {a}",
            lambda: f"{a} {rng.choice('+-*')} {rng.choice(['2.5', '0.1', '100.25'])}",
            lambda: f"{self.of('integer', depth)} / {self.operand('integer', depth)}",
            lambda: f"{rng.choice(['-', 'abs', 'floor', 'ceil', 'round', 'sqrt'])}({a})",
            lambda: f"round({a}, {rng.randint(-1, 3)})",
            lambda: f"CAST({self.of(rng.choice(['integer', 'real']), depth)} AS {rng.choice(list(FLOATS))})",
        )

    def boolean(self, depth):
        rng = self.rng
        kind = rng.choice(["integer", "integer", "real", "date", "timestamp", "string", "boolean"])
        other = rng.choice(["integer", "real"]) if kind in ("integer", "real") else kind
        if kind == "timestamp" and rng.random() < 0.3:
            other = "date"
        a, negation = self.of(kind, depth), rng.choice(["", "NOT "])
        sides = rng.sample([a, self.operand(other, depth)], 2)
        items = [self.literal(kind) for _ in range(rng.choice([1, 3, 12]))] + rng.choice([[], [], ["NULL"]])
        return self.pick(
            lambda: f" {rng.choice(['=', '<>', '<', '<=', '>', '>='])} ".join(sides),
            lambda: f" {rng.choice(['=', '<>', '<', '<=', '>', '>='])} ".join(sides),
            lambda: f"{negation}{self.of('boolean', depth)} {rng.choice(['AND', 'OR'])} {self.of('boolean', depth)}",
            lambda: f"{a} IS {negation}NULL",
            lambda: f"{a} {negation}IN ({', '.join(items)})",
            lambda: f"{a} {negation}BETWEEN {self.operand(other, 0)} AND {self.operand(kind, 0)}",
            lambda: (
                f"{self.of('string', depth)} {negation}{rng.choice(['LIKE', 'ILIKE'])} {quoted(rng.choice(PATTERNS))}"
            ),
            lambda: f"CAST({self.of(rng.choice(['integer', 'real']), depth)} AS BOOLEAN)",
            lambda: (
                f"c_INTEGER * 0.1 + 0.2 {rng.choice(['=', '<', '>='])} {rng.choice(['0.3', '0.1 * 7', '1.1 - 0.3'])}"
            ),
        )

    def date(self, depth):
        return self.pick(
            lambda: (
                f"{self.of('date', depth)} {self.rng.choice('+-')} {self.column('TINYINT', 'SMALLINT', 'UTINYINT')}"
            ),
            lambda: f"{self.of('timestamp', depth)}::date",
        )

    def timestamp(self, depth):
        rng = self.rng
        start, unit = self.of(rng.choice(["timestamp", "timestamp", "date"]), depth), rng.choice(TIME_UNITS)
        return self.pick(
            lambda: f"date_trunc('{unit}', {start})",
            lambda: f"{start} {rng.choice('+-')} INTERVAL {rng.randint(1, 40)} {unit}",
            lambda: f"{start} + INTERVAL '2 days 03:00:00'",
        )

    def string(self, depth):
        rng, text = self.rng, self.of("string", depth)
        return self.pick(
            lambda: f"{rng.choice(['lower', 'upper', 'trim', 'ltrim', 'rtrim'])}({text})",
            lambda: f"substr({text}, {rng.randint(-3, 4)}{rng.choice(['', ', 0', ', 2', ', 9'])})",
            lambda: f"trim({text}, 'ab')",
            lambda: f"{rng.choice(['dayname', 'monthname'])}({self.of('date', depth)})",
        )

    def any(self):
        """An expression, and whether its values are exact."""
        rng = self.rng
        if rng.random() < 0.06:
            operand = self.of(rng.choice(["integer", "real"]), 1)
            return rng.choice(
                [f"{rng.choice(ROUGH_FUNCTIONS)}({operand})", f"power({operand}, {self.leaf('real')})"]
            ), False
        kind = rng.choice(["integer"] * 3 + ["real"] * 2 + ["boolean"] * 3 + ["date", "timestamp", "string"])
        return self.long_case(kind) if rng.random() < 0.03 else self.of(kind, rng.choice([1, 1, 2, 2, 3])), True

    def aggregate(self):
        """Sums of floats are of small values, so that the order of adding hardly matters."""
        rng = self.rng
        kind = rng.choice(["integer", "real", "boolean", "date", "timestamp", "string"])
        small = [self.column("TINYINT", "UTINYINT"), rng.choice(["c_DOUBLE", "c_INTEGER"])]
        only = f" FILTER (WHERE {self.boolean(0)})" if rng.random() < 0.2 else ""
        spread = rng.choice(["stddev", "stddev_pop", "variance", "var_pop"])
        return self.pick(
            lambda: (f"{rng.choice(['min', 'max', 'count'])}({self.of(kind, 1)}){only}", True),
            lambda: (f"sum({self.of(rng.choice(['integer', 'boolean']), 1)}){only}", True),
            lambda: (f"avg({self.of('integer', 1)}){only}", False),
            lambda: (f"{rng.choice(['sum', 'avg'])}(least(abs({self.of('real', 1)}), 1e6))", False),
            lambda: (f"count(*){only} * 2 - count({self.leaf(kind)})", True),
            lambda: (f"count(DISTINCT {self.of(kind, 1)}){only}", True),
            lambda: (f"sum(DISTINCT {small[0]})", True),
            lambda: (f"{spread}({rng.choice(small)}){only}", False),
            lambda: (f"2 + {rng.choice(['corr', 'covar_pop', 'covar_samp'])}({small[0]}, {small[1]})", False),
            lambda: (f"median({rng.choice(small)}){only}", False),
            lambda: (
                f"quantile_{rng.choice(['cont', 'disc'])}({rng.choice(small)}, {rng.choice([0, 0.25, 0.9, 1])})",
                False,
            ),
        )

    def key(self, few):
        if few:
            return self.of(self.rng.choice(["string", "boolean"]), 1)
        return self.of(self.rng.choice(["integer", "real", "date", "timestamp", "string"]), self.rng.choice([0, 1]))

    def direction(self):
        return self.rng.choice(["", " DESC"]) + self.rng.choice(["", "", " NULLS FIRST"])

    def limit(self):
        return self.rng.choice(["", f" LIMIT {self.rng.randint(1, 60)}", f" LIMIT 20 OFFSET {self.rng.randint(0, 30)}"])
