"""Unit charts: the layout of bars against the same layout in NumPy, and a scatter's picture against datashader.

    python bench/chart.py [bars] [scatter] [command] [--rows 1e7]

The table has two normal f32 columns, x and y, and a column of five strings, which the peers get as codes.
"""

import argparse
import importlib
import io
import math
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import anycl
import numpy as np
from numpy.typing import NDArray

BUILD = Path(os.environ.get("ANYCL_BUILD", "build")).resolve()
NAMES = ["a", "b", "c", "d", "e"]
SIDE = 600  # of a picture, in pixels
UNITS = 2**24  # in the side of the unit square
ROUNDS, SLOW_MS = 9, 2000

Columns = dict[str, NDArray[Any]]


def resident_table(columns: Columns) -> anycl.Table:
    """The columns on the device, with the codes turned into their names."""
    arms = " ".join(f"WHEN {code} THEN '{name}'" for code, name in enumerate(NAMES[:-1]))
    query = f"SELECT x, y, CASE code {arms} ELSE '{NAMES[-1]}' END AS name FROM t"
    return anycl.sql(query, t=anycl.table(columns))


def race(title: str, entrants: dict[str, Callable[[], object]]) -> None:
    """Prints the first entrant's median time, and how many times longer each of the others took."""
    times: dict[str, list[float]] = {name: [] for name in entrants}
    for _ in range(1 + ROUNDS):
        for name, run in entrants.items():
            if len(times[name]) < 2 or times[name][-1] < SLOW_MS:
                start = time.perf_counter()
                run()
                times[name].append((time.perf_counter() - start) * 1000)
    ours, *theirs = ((name, statistics.median(taken[1:])) for name, taken in times.items())
    others = "".join(f" | {name} {ms:.4g} ms, {ms / ours[1]:.3g}x" for name, ms in theirs)
    print(f"{title:44} {ours[0]} {ours[1]:.4g} ms{others}", flush=True)


def numpy_keys(columns: Columns, role: str | None) -> tuple[NDArray[np.uint8], int]:
    """Each row's class and the number of classes. The bins of these normal numbers are 1 wide."""
    if role is None:
        return np.zeros(1, np.uint8), 1
    if role == "name":
        return columns["code"], len(NAMES)
    low, high = math.floor(columns[role].min()), math.ceil(columns[role].max())
    return (np.floor(columns[role]) - np.float32(low)).astype(np.uint8), high - low


def numpy_bars(columns: Columns, roles: dict[str, str], marks: NDArray[np.float32]) -> None:
    """The same layout as anycl's. A stable argsort of bytes is a radix sort."""
    bars, bar_count = numpy_keys(columns, roles["x"])
    colors, color_count = numpy_keys(columns, roles.get("color"))
    keys = bars * np.uint8(color_count) + colors if color_count > 1 else bars
    counts = np.bincount(keys, minlength=bar_count * color_count).reshape(bar_count, -1).sum(axis=1)
    ranks = np.empty(keys.size, np.uint32)
    ranks[np.argsort(keys, kind="stable")] = np.concatenate([np.arange(count, dtype=np.uint32) for count in counts])

    lefts, rights = (((np.arange(bar_count) + edge) / bar_count * UNITS).astype(np.int64) for edge in (0.075, 0.925))
    width, fullest = (rights - lefts).min(), counts.max()
    near = int(math.sqrt(fullest * width / UNITS))
    sides = {across: min(width / across, UNITS / math.ceil(fullest / across)) for across in range(near - 1, near + 3)}
    across = max(sides, key=lambda choice: sides[choice])
    side = np.float32(int(sides[across]) / UNITS)
    lefts += (rights - lefts - across * int(sides[across])) // 2

    lines = ranks // np.uint32(across)
    ranks -= lines * np.uint32(across)
    marks[:, 0] = ranks.astype(np.float32) * side + (lefts / UNITS).astype(np.float32).take(bars)
    marks[:, 1] = lines.astype(np.float32) * side
    marks[:, 2:].view(np.uint64)[:] = np.array([side, side]).view(np.uint64)


def anycl_bars(table: anycl.Table | Columns, roles: dict[str, str]) -> anycl.Array:
    marks = anycl.chart(table, "bar", x=roles["x"], color=roles.get("color")).marks()
    anycl.synchronize()
    return marks


def race_bars(columns: Columns) -> None:
    resident = resident_table(columns)
    expected = np.empty((columns["x"].size, 4), np.float32)
    for roles in [{"x": "x"}, {"x": "x", "color": "name"}, {"x": "name"}]:
        race(
            f"bars of {', coloured by '.join(roles.values())}, resident",
            {"anycl": partial(anycl_bars, resident, roles), "NumPy": partial(numpy_bars, columns, roles, expected)},
        )
        if not np.array_equal(anycl_bars(resident, roles).to_numpy(), expected):
            sys.exit("failed: the marks differ from NumPy's")
    race(
        "bars of x, from and to the host",
        {
            "anycl": lambda: anycl_bars({"x": columns["x"]}, {"x": "x"}).to_numpy(),
            "NumPy": lambda: numpy_bars(columns, {"x": "x"}, np.empty_like(expected)),
        },
    )


def anycl_picture(table: anycl.Table | Columns, color: str | None) -> NDArray[Any]:
    return anycl.chart(table, "scatter", x="x", y="y", color=color).pixels(SIDE, SIDE).to_numpy()


def datashader_picture(frame: Any, color: str | None) -> NDArray[Any]:
    """Linear shading is its quickest."""
    datashader = importlib.import_module("datashader")
    counts = datashader.Canvas(SIDE, SIDE).points(frame, "x", "y", datashader.by(color) if color else None)
    return np.asarray(datashader.transfer_functions.shade(counts, how="linear"))


def as_png(draw: Callable[[], NDArray[Any]]) -> None:
    pixels = draw().view(np.uint8).reshape(SIDE, SIDE, 4)
    importlib.import_module("PIL.Image").fromarray(pixels).save(io.BytesIO(), "png", compress_level=1)


def check_centres(pictures: list[NDArray[Any]]) -> None:
    """The two choose their ranges and shades differently, but each must show the normal cloud near its middle."""
    for picture in pictures:
        inked = picture.view(np.uint8).reshape(SIDE, SIDE, 4)[..., 3] > 0
        if not inked[SIDE // 2 - 20 : SIDE // 2 + 20, SIDE // 2 - 20 : SIDE // 2 + 20].all() or inked.mean() > 0.6:
            sys.exit("failed: a picture does not show the points")


def race_scatters(columns: Columns) -> None:
    pandas, dask = importlib.import_module("pandas"), importlib.import_module("dask.dataframe")
    frame = pandas.DataFrame(
        {"x": columns["x"], "y": columns["y"], "name": pandas.Categorical.from_codes(columns["code"], NAMES)}
    )
    parts = dask.from_pandas(frame, npartitions=len(os.sched_getaffinity(0))).persist()
    resident = resident_table(columns)

    def entrants(table: anycl.Table | Columns, color: str | None) -> dict[str, Callable[[], NDArray[Any]]]:
        return {
            "anycl": partial(anycl_picture, table, color),
            "datashader": partial(datashader_picture, frame, color),
            "with Dask": partial(datashader_picture, parts, color),
        }

    for title, each in {
        "scatter, resident, to pixels": entrants(resident, None),
        "scatter coloured by name, resident, to pixels": entrants(resident, "name"),
        "scatter, from the host to pixels": entrants({"x": columns["x"], "y": columns["y"]}, None),
    }.items():
        check_centres([run() for run in each.values()])
        race(title, {**each})
    race("scatter, from the host to a PNG", {name: partial(as_png, run) for name, run in each.items()})


def race_commands(columns: Columns) -> None:
    """Whole processes, from .npy files to a PNG file."""
    script = (
        "import datashader as ds, numpy as np, pandas as pd\n"
        "frame = pd.DataFrame({name: np.load(name + '.npy', mmap_mode='r') for name in 'xy'}, copy=False)\n"
        f"ds.tf.shade(ds.Canvas({SIDE}, {SIDE}).points(frame, 'x', 'y'), how='linear').to_pil().save('theirs.png')"
    )
    with tempfile.TemporaryDirectory() as folder:
        for name in "xy":
            np.save(Path(folder, name), columns[name])
        commands = {
            "anycl": [str(BUILD / "anycl"), "chart", ".", "--x", "x", "--y", "y", "--output", "ours.png"],
            "datashader": [sys.executable, "-c", script],
        }
        race(
            "scatter, a whole process",
            {name: partial(subprocess.run, command, cwd=folder, check=True) for name, command in commands.items()},
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=["bars", "scatter", "command"])
    parser.add_argument("--rows", type=float, default=1e7)
    arguments = parser.parse_args()
    random, rows = np.random.default_rng(1), int(arguments.rows)
    columns: Columns = {name: random.standard_normal(rows, np.float32) for name in "xy"}
    columns["code"] = random.integers(0, len(NAMES), rows, np.uint8)
    print(f"# {rows:,} rows; NumPy {np.__version__}")
    if "bars" in arguments.parts:
        race_bars(columns)
    if "scatter" in arguments.parts:
        race_scatters(columns)
    if "command" in arguments.parts:
        race_commands(columns)


if __name__ == "__main__":
    main()
