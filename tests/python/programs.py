"""Runs programs other than the tool."""

import os
import subprocess


def output_of(*arguments, stdin="", **variables):
    """The standard output of a program that must succeed, with these variables added to its environment."""
    env = {**os.environ, "ANYCL_CACHE_DIR": os.devnull, **{name: str(value) for name, value in variables.items()}}
    result = subprocess.run(arguments, input=stdin, env=env, capture_output=True, text=True, timeout=600, check=False)
    assert result.returncode == 0, f"exit status {result.returncode}\n{result.stdout}{result.stderr}"
    return result.stdout
