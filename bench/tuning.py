"""`anycl run --vary` against Kernel Tuner, on the matrix product of matrix_product.cl and the device of ANYCL_DEVICE.

Each tuner tries the whole space, from empty compiler caches, and checks every variant against NumPy's product. anycl's
time is that of its whole process; Kernel Tuner's leaves out starting Python and importing. Then anycl searches a tenth
of the space with each of ten seeds. Finally all the winners are timed again together, to compare them fairly.
"""

import argparse
import json
import multiprocessing
import os
import statistics
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np

Variant = dict[str, int]

KERNEL = Path(__file__).resolve().with_name("matrix_product.cl")
SPACE = {"LX": [8, 16, 32], "LY": [4, 8, 16], "WX": [1, 2, 4, 8], "WY": [1, 2, 4, 8], "DEPTH": [8, 16, 32]}
RESTRICTIONS = ["64 <= LX * LY <= 256", "(LX * WX + LY * WY) * DEPTH * 4 <= 32768"]
SEEDS = range(10)
RETIMINGS = 3
RELATIVE_TOLERANCE = 1e-5  # Kernel Tuner's, which is fixed


def absolute_tolerance(size: int) -> float:
    return 1e-4 * size / 4  # an element of the product is about size / 4


def write_matrices(folder: Path, size: int) -> None:
    a, b = np.random.default_rng(0).random((2, size, size), np.float32)
    for name, matrix in {"a": a, "b": b, "c": a.astype(np.float64) @ b}.items():
        np.save(folder / f"{name}.npy", matrix.astype(np.float32))


def empty_caches(folder: Path) -> None:
    for variable in ("POCL_CACHE_DIR", "CUDA_CACHE_PATH", "XDG_CACHE_HOME", "ANYCL_CACHE_DIR"):
        os.environ[variable] = tempfile.mkdtemp(dir=folder)


def tune_with_anycl(tool: str, folder: Path, size: int, *options: str) -> Any:
    """Gives the T4 document. Every variant must be right."""
    command = [tool, "run", str(KERNEL), "--global", f"{size}//WX,{size}//WY", "--local", "LX,LY", *options]
    command += [f"--vary={name}={','.join(map(str, values))}" for name, values in SPACE.items()]
    command += [f"--restrict={restriction}" for restriction in RESTRICTIONS]
    command += [f"--arg=size={size}", f"--arg=a={folder}/a.npy", f"--arg=b={folder}/b.npy"]
    command += [f"--arg=c=poison:{size * size}", f"--expect=c={folder}/c.npy", "--tuning-json=-"]
    command += [f"--atol={absolute_tolerance(size)}", f"--rtol={RELATIVE_TOLERANCE}"]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode or any(not result["correctness"] for result in json.loads(done.stdout)["results"]):
        raise SystemExit(done.stderr)
    return json.loads(done.stdout)


def tune_with_kernel_tuner(
    folder: Path, size: int, device_name: str, narrower: list[str]
) -> tuple[float, int, Variant]:
    """Gives the seconds, the number of variants and the best. Call it in a new process, which reads the environment."""
    import kernel_tuner
    import pyopencl

    platform, device = next(
        (platform, device)
        for platform, listed in enumerate(pyopencl.get_platforms())
        for device, found in enumerate(listed.get_devices())
        if found.name.strip() == device_name
    )
    a, b, c = (np.load(folder / f"{name}.npy") for name in "abc")
    start = time.perf_counter()
    results, _ = kernel_tuner.tune_kernel(
        "multiply",
        KERNEL.read_text(),
        (size, size),
        [np.int32(size), a, b, np.zeros_like(c)],
        SPACE,
        restrictions=RESTRICTIONS + narrower,
        block_size_names=["LX", "LY"],
        grid_div_x=["LX", "WX"],
        grid_div_y=["LY", "WY"],
        answer=[None, None, None, c],
        atol=absolute_tolerance(size),
        lang="OpenCL",
        platform=platform,
        device=device,
        quiet=True,
    )
    seconds = time.perf_counter() - start
    timed = [result for result in results if isinstance(result.get("time"), float)]
    best = min(timed, key=lambda result: result["time"])
    return seconds, len(timed), {name: int(best[name]) for name in SPACE}


def condition(variant: Variant) -> str:
    return " and ".join(f"{name}=={variant[name]}" for name in SPACE)


def print_slowdowns(tool: str, folder: Path, size: int, winners: dict[str, list[Variant]]) -> None:
    any_winner = " or ".join({condition(variant) for variants in winners.values() for variant in variants})
    samples: dict[str, list[float]] = {}
    for _ in range(RETIMINGS):
        for result in tune_with_anycl(tool, folder, size, f"--restrict={any_winner}")["results"]:
            samples.setdefault(condition(result["configuration"]), []).extend(result["times"]["runtimes"])
    times = {variant: statistics.median(runtimes) for variant, runtimes in samples.items()}
    best = min(times, key=times.__getitem__)
    print(f"The best takes {times[best]:.4g} ms, with {best}. Each winner's time, divided by that:")
    for name, variants in winners.items():
        ratios = sorted(times[condition(variant)] / times[best] for variant in variants)
        each = f" at the median of {' '.join(f'{ratio:.3f}' for ratio in ratios)}" if len(ratios) > 1 else ""
        print(f"  {name}: {statistics.median(ratios):.3f}{each}")


def compare(arguments: argparse.Namespace, folder: Path, device_name: str, size: int) -> None:
    write_matrices(folder, size)
    narrower = [f"--restrict={restriction}" for restriction in arguments.restrict]
    empty_caches(folder)
    start = time.perf_counter()
    whole = tune_with_anycl(arguments.tool, folder, size, *narrower)
    seconds, count = time.perf_counter() - start, len(whole["results"])
    print(f"{count} variants of a {size} x {size} product on {device_name}\nanycl: {seconds:.1f} s", flush=True)
    if arguments.json:
        arguments.json.write_text(json.dumps(whole))
    winners = {"the whole space": [whole["metadata"]["best"]]}
    searches = [[f"--tries={count // 10}", f"--seed={seed}"] for seed in SEEDS if not arguments.no_search]
    for options in searches:
        found = tune_with_anycl(arguments.tool, folder, size, *narrower, *options)["metadata"]["best"]
        winners.setdefault(f"searches of {count // 10} variants", []).append(found)
    if not arguments.no_peer:
        warm = dict(os.environ)
        empty_caches(folder)
        with multiprocessing.get_context("spawn").Pool(1) as process:
            peer_seconds, peer_count, peer_best = process.apply(
                tune_with_kernel_tuner, (folder, size, device_name, arguments.restrict)
            )
        os.environ.update(warm)
        print(f"Kernel Tuner: {peer_seconds:.1f} s for {peer_count}; anycl takes {seconds / peer_seconds:.2f} of that")
        winners["Kernel Tuner"] = [peer_best]
    print_slowdowns(arguments.tool, folder, size, winners)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tool", default=f"{os.environ.get('ANYCL_BUILD', 'build')}/anycl", help="the anycl to run")
    parser.add_argument("--size", type=int, help="a multiple of 256 (default: 512 on a CPU, and otherwise 2048)")
    parser.add_argument("--restrict", action="append", default=[], help="narrow the space, as by DEPTH==16")
    parser.add_argument("--no-peer", action="store_true", help="leave out Kernel Tuner")
    parser.add_argument("--no-search", action="store_true", help="leave out the searches")
    parser.add_argument("--json", type=Path, help="keep anycl's results for the whole space")
    arguments = parser.parse_args()
    devices = json.loads(subprocess.run([arguments.tool, "devices", "--json"], capture_output=True, check=True).stdout)
    device = next(device for device in devices if device["default"])
    with tempfile.TemporaryDirectory() as folder:
        compare(arguments, Path(folder), device["name"], arguments.size or (512 if device["class"] == "cpu" else 2048))


if __name__ == "__main__":
    main()
