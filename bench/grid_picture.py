"""Draws a table from the benchmarks as an SVG: each cell is anycl's time divided by CUB's.

python bench/grid_picture.py TABLE.csv "NAME OF THE CARD" > PICTURE.svg
"""

import csv
import html
import math
import sys

CELL_WIDTH, CELL_HEIGHT, LABEL_WIDTH, GAP, HEADER_HEIGHT = 38, 18, 96, 14, 62
PANELS_ACROSS = 4
FASTER, SLOWER = (84, 158, 214), (232, 110, 56)

Cell = tuple[str, str, int]  # the operation, the keys and their count


def read_times(path: str) -> dict[str, dict[Cell, float]]:
    times: dict[str, dict[Cell, float]] = {}
    with open(path, newline="", encoding="utf-8") as table:
        for row in csv.DictReader(table):
            cell = (row["operation"], f"{row['type']} {row['input']}", int(row["count"]))
            times.setdefault(row["entrant"], {})[cell] = float(row["ms"])
    return times


def colour(ratio: float) -> str:
    """White for equal times, and the full colour from a factor of two on."""
    strength = min(1.0, abs(math.log2(ratio)))
    return "#" + "".join(f"{round(255 - (255 - part) * strength):02x}" for part in (FASTER if ratio < 1 else SLOWER))


def label(x: int, y: int, words: str, anchor: str = "middle") -> str:
    return f'<text x="{x}" y="{y}" text-anchor="{anchor}">{html.escape(words)}</text>'


def name_of(count: int) -> str:
    for base in (2, 10):
        exponent = round(math.log(count, base))
        if base**exponent == count:
            return f"{base}^{exponent}"
    return f"{count:,}"


def draw_band(top: int, title: str, ratios: dict[Cell, float]) -> tuple[list[str], int, int]:
    """A panel for each operation, side by side. Also returns where they end on the right and at the bottom."""
    operations = list(dict.fromkeys(operation for operation, _, _ in ratios))
    rows = list(dict.fromkeys(keys for _, keys, _ in ratios))
    counts = sorted({count for _, _, count in ratios})
    panel_width, first_row = len(counts) * CELL_WIDTH + GAP, top + HEADER_HEIGHT
    shapes = [f'<g font-size="14" font-weight="bold">{label(8, top + 20, title, "start")}</g>']
    shapes += [label(8, first_row + row * CELL_HEIGHT + 13, keys, "start") for row, keys in enumerate(rows)]
    for panel, operation in enumerate(operations):
        left = LABEL_WIDTH + panel * panel_width
        shapes.append(label(left + (panel_width - GAP) // 2, first_row - 22, operation))
        for column, count in enumerate(counts):
            x = left + column * CELL_WIDTH
            shapes.append(label(x + CELL_WIDTH // 2, first_row - 6, name_of(count)))
            for row, keys in enumerate(rows):
                ratio, y = ratios.get((operation, keys, count)), first_row + row * CELL_HEIGHT
                if ratio is None:
                    continue
                size = f'width="{CELL_WIDTH - 1}" height="{CELL_HEIGHT - 1}"'
                shapes.append(f'<rect x="{x}" y="{y}" {size} fill="{colour(ratio)}"/>')
                shapes.append(label(x + CELL_WIDTH // 2, y + 13, f"{ratio:.2f}"))
    return shapes, LABEL_WIDTH + len(operations) * panel_width, first_row + len(rows) * CELL_HEIGHT + GAP


def main() -> None:
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    times = read_times(sys.argv[1])
    peer = times.pop("CUB", None)
    if not peer:
        sys.exit(f"{sys.argv[1]} has no times of CUB")
    shapes: list[str] = []
    width = height = 0
    for entrant, own in times.items():
        if entrant != "anycl" and "=" not in entrant:
            continue  # another peer, and not anycl under other traits
        title = f"Time \N{DIVISION SIGN} CUB's on {sys.argv[2]}: {entrant}"
        ratios = {cell: ms / peer[cell] for cell, ms in own.items() if cell in peer}
        operations = list(dict.fromkeys(operation for operation, _, _ in ratios))
        for first in range(0, len(operations), PANELS_ACROSS):
            shown = {
                cell: ratio for cell, ratio in ratios.items() if cell[0] in operations[first : first + PANELS_ACROSS]
            }
            band, right, height = draw_band(height, "" if first else title, shown)
            shapes += band
            width = max(width, right)
    print(f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" font-family="sans-serif" ', end="")
    print('font-size="11"><rect width="100%" height="100%" fill="white"/>' + "".join(shapes) + "</svg>")


if __name__ == "__main__":
    main()
