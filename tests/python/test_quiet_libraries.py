"""src/io and src/check serve other front ends than the tool, so they never print or end the process."""

import re
import subprocess

import pytest

FORBIDDEN = re.compile(
    r"stdout|stderr|(__)?v?d?printf(_chk)?|puts|putchar(_unlocked)?|perror|psignal|v?(err|warn)x?|error(_at_line)?"
    r"|exit|_exit|_Exit|quick_exit|abort|raise|kill|__assert_fail|cli_\w+"
)
# It hands out the standard streams to a caller that names them as an output.
ALLOWED = {("output.c.o", "stdout"), ("output.c.o", "stderr")}


def forbidden_uses(*files):
    listed = subprocess.run(["nm", "--undefined-only", "-A", *files], capture_output=True, text=True, check=True)
    uses = re.findall(r"([^:/\n]+): +U (\w+)", listed.stdout)
    assert uses
    return {use for use in uses if FORBIDDEN.fullmatch(use[1])}


@pytest.mark.parametrize("library", ["libanycl_io.a", "libanycl_check.a"])
def test_the_library_neither_prints_nor_exits(build_dir, library):
    assert forbidden_uses(build_dir / library) <= ALLOWED


@pytest.mark.parametrize("call", ['printf("%d", n)', 'fputs("x", stderr)', 'puts("x")', "exit(n)", "assert(n)"])
def test_the_check_sees_a_planted_call(tmp_path, call):
    headers = "".join(f"#include <{name}.h>\n" for name in ("assert", "stdio", "stdlib"))
    (tmp_path / "planted.c").write_text(f"{headers}void planted(int n) {{ {call}; }}\n")
    subprocess.run(["cc", "-O2", "-c", "planted.c"], cwd=tmp_path, check=True)
    assert forbidden_uses(tmp_path / "planted.o")
