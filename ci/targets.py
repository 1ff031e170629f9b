"""Compiles the built-in kernels for GPUs that are not here, and checks that they fit.

Usage: python3 ci/targets.py FOLDER. The folder has a capture of `anycl verify` under each pose, as ci/poses leaves
them. Each fault is printed, and any makes the exit status 1.
"""

import json
import os
import re
import subprocess
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

CLANG = ["clang-15", "-x", "cl", "-cl-std=CL1.2", "-o", "-", "-"]
DEVICE_LIBRARIES = "/usr/lib/x86_64-linux-gnu/amdgcn/bitcode"


@dataclass
class Outcome:
    faults: list[str] = field(default_factory=list)
    registers: int = 0
    local_bytes: int = 0


def run(command: list[str], given: bytes) -> bytes:
    return subprocess.run(command, input=given, capture_output=True, check=True).stdout


def compile_for_amd(processor: str, lanes: int, source: str) -> Outcome:
    """The back end itself refuses a kernel that needs more local memory than the processor has."""
    source = re.sub(r"(#define ANYCL_DEVICE_SUB_GROUP) \d+", rf"\1 {lanes}", source)
    # A pose cannot offer the sub-groups that the real driver has.
    source = source.replace("#define ANYCL_SUB_GROUPS 0", "#define ANYCL_SUB_GROUPS 1")
    target = ["-target", "amdgcn-amd-amdhsa", f"-mcpu={processor}", f"--rocm-device-lib-path={DEVICE_LIBRARIES}"]
    assembly = run([*CLANG, *target, "-O3", "-S"], source.encode()).decode()
    outcome = Outcome()
    for kernel in assembly.split("\n  - .a")[1:]:
        facts = dict(re.findall(r"^    \.(\w+): +(\S+)$", kernel, re.MULTILINE))
        outcome.registers = max(outcome.registers, int(facts["vgpr_count"]))
        outcome.local_bytes = max(outcome.local_bytes, int(facts["group_segment_fixed_size"]))
        if int(facts["vgpr_spill_count"]):
            outcome.faults.append(f"{facts['name']} spills {facts['vgpr_spill_count']} vector registers")
    if "sort_pass" in assembly and "ds_bpermute" not in assembly:
        outcome.faults.append("the sort does not use AMD's shuffle instruction")
    return outcome


def compile_to_spirv(local_limit: int, has_addresses: bool, source: str) -> Outcome:
    # Without optimisation, the code is what the source says, and SPIR-V has a form for all of it.
    target = [*CLANG, "-target", "spir64", "-O0", "-emit-llvm"]
    run(
        ["spirv-val", "-"],
        run(["llvm-spirv-15", "--spirv-max-version=1.2", "-o", "-"], run([*target, "-c"], source.encode())),
    )
    code = run([*target, "-S", "-fno-discard-value-names"], source.encode()).decode()
    # Clang fills the rest of a partly initialised array in a loop of its own, which optimisation removes.
    code = re.sub(r"^ *%arrayinit\.done.*$", "", code, flags=re.MULTILINE)
    outcome = Outcome(local_bytes=declared_local_bytes(source))
    if outcome.local_bytes > local_limit:
        outcome.faults.append(f"a kernel takes {outcome.local_bytes} bytes of local memory")
    if not has_addresses and re.search(r"\b(ptrtoint|inttoptr)\b|\bicmp \w+ (ptr |[^,]*\*)", code):
        outcome.faults.append("it uses the value of a pointer, which Vulkan does not have")
    return outcome


def declared_local_bytes(source: str) -> int:
    """SPIR-V leaves the layout to the driver, so this takes the one that AMD's back end makes."""
    target = ["-target", "amdgcn-amd-amdhsa", "-mcpu=gfx1030", "-nogpulib", "-O1", "-S"]
    sizes = re.findall(rb"\.group_segment_fixed_size: +(\d+)", run([*CLANG, *target], source.encode()))
    return max(map(int, sizes))


def try_source(compiler: Callable[[str], Outcome], source: str) -> Outcome:
    try:
        return compiler(source)
    except subprocess.CalledProcessError as error:
        return Outcome([f"{error.cmd[0]} failed:\n{error.stderr.decode()}"])


def read_program(launch: Path) -> str:
    defines = json.loads((launch / "launch.json").read_text()).get("defines", [])
    return (
        "".join(f"#define {define.replace('=', ' ', 1)}\n" for define in defines) + (launch / "source.cl").read_text()
    )


def check_target(name: str, capture: Path, compiler: Callable[[str], Outcome]) -> bool:
    programs = {read_program(path.parent): path for path in sorted(capture.glob("*/source.cl"))}
    if not programs:
        sys.exit(f"{capture} has no captured kernels")
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        outcomes = list(pool.map(partial(try_source, compiler), programs))
    for path, outcome in zip(programs.values(), outcomes, strict=True):
        for fault in outcome.faults:
            print(f"{name}: {path}: {fault}")
    registers = max(outcome.registers for outcome in outcomes)
    most = f"{registers} vector registers and " if registers else ""
    most += f"{max(outcome.local_bytes for outcome in outcomes)} bytes of local memory"
    print(f"{name}: {len(programs)} programs, with at most {most}")
    return not any(outcome.faults for outcome in outcomes)


def main() -> int:
    folder = Path(sys.argv[1])
    passed = [
        check_target("gfx90a", folder / "amd-rdna", partial(compile_for_amd, "gfx90a", 64)),
        check_target("gfx1030", folder / "amd-rdna", partial(compile_for_amd, "gfx1030", 32)),
        check_target("SPIR-V for Intel", folder / "intel-igpu", partial(compile_to_spirv, 64 << 10, True)),
        check_target("SPIR-V for Vulkan", folder / "clvk", partial(compile_to_spirv, 32 << 10, False)),
    ]
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())
