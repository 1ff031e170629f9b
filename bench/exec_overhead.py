"""What `anycl exec` costs real programs: their wall time under each option, divided by their wall time alone.

Every variant runs once to fill the driver's cache, since a compiler's seconds would hide the cost. Then they take
turns, in a new order in each round, and the figure is the median of the rounds' ratios. "alone again" shows the noise.
"""

import argparse
import os
import random
import re
import statistics
import subprocess
import sys
import time
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
TOOL = str(Path(os.environ.get("ANYCL_BUILD", ROOT / "build")) / "anycl")
APPLICATIONS = ROOT / "tests" / "applications"
PROGRAMS = {
    "opencv": [sys.executable, str(APPLICATIONS / "opencv_filters.py"), "1024", "5"],
    "pyopencl": [sys.executable, str(APPLICATIONS / "pyopencl_algorithms.py"), "1000000", "4"],
    "ffmpeg": [str(APPLICATIONS / "ffmpeg_filters.sh"), "256", "10"],
    "clpeak": ["clpeak", "-p", "0", "-d", "0", "--kernel-latency"],
}
# Each variant's options, and the ratio that it aims for.
VARIANTS: dict[str, tuple[list[str] | None, float | None]] = {
    "alone": (None, None),
    "alone again": (None, None),
    "no option": ([], 1.02),  # --require-kernels changes only the exit status
    "--pose": (["--pose", "amd-rdna"], 1.02),
    "--profile": (["--profile"], 1.05),
    "--guard": (["--guard"], 1.3),
}


def run(name: str, options: list[str] | None) -> tuple[float, str]:
    """Returns the seconds, and the output without clpeak's measurements."""
    prefix = [] if options is None else [TOOL, "exec", *options, "--"]
    # OpenCV must use the device when it is alone too, even if that is a CPU.
    environment = {"OPENCV_OPENCL_DEVICE": ":ALL:0", **os.environ}
    start = time.perf_counter()
    result = subprocess.run(prefix + PROGRAMS[name], capture_output=True, text=True, env=environment, check=False)
    seconds = time.perf_counter() - start
    if result.returncode or "no kernel was launched" in result.stderr:
        sys.exit(f"{name} failed with {options}:\n{result.stderr}")
    return seconds, " ".join(re.findall(r"\b[0-9a-f]{32,}\b", result.stdout))


def measure(name: str, rounds: int) -> None:
    variants = list(VARIANTS)
    if len({run(name, VARIANTS[variant][0])[1] for variant in variants}) != 1:
        sys.exit(f"{name} gave different results")
    seconds: dict[str, list[float]] = {variant: [] for variant in variants}
    for _ in range(rounds):
        for variant in random.sample(variants, len(variants)):
            seconds[variant].append(run(name, VARIANTS[variant][0])[0])
    print(f"{name}: {statistics.median(seconds['alone']):.3f} s alone")
    for variant in variants[1:]:
        ratios = [under / alone for under, alone in zip(seconds[variant], seconds["alone"], strict=True)]
        low, median, high = statistics.quantiles(ratios, n=4)
        target = f", target {VARIANTS[variant][1]}" if VARIANTS[variant][1] else ""
        fastest = min(seconds[variant]) / min(seconds["alone"])
        spread = f"quartiles {low:.3f} to {high:.3f}, fastest runs {fastest:.3f}"
        print(f"  {variant:12} {median:.3f}  ({spread}{target})", flush=True)


def measure_fixed_cost() -> None:
    def milliseconds(command: list[str]) -> float:
        start = time.perf_counter()
        subprocess.run(command, capture_output=True, check=True)
        return 1e3 * (time.perf_counter() - start)

    added = [milliseconds([TOOL, "exec", "--", "true"]) - milliseconds(["true"]) for _ in range(101)]
    print(f"starting and reporting add {statistics.median(added):.1f} ms")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("programs", nargs="*", metavar="PROGRAM", help=f"some of {', '.join(PROGRAMS)}; default: all")
    parser.add_argument("--rounds", type=int, default=15)
    arguments = parser.parse_args()
    measure_fixed_cost()
    for name in arguments.programs or PROGRAMS:
        measure(name, arguments.rounds)


if __name__ == "__main__":
    main()
