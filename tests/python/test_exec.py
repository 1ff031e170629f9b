"""anycl exec: counting launches, and what passes through from the program."""


def test_launches_are_counted_and_the_output_is_the_programs(under):
    result = under("--require-kernels", run="basic add 3")
    assert result.stdout == "3\n"
    assert result.stderr == "anycl: 3 kernel launches, 0 findings\n"


def test_no_launch_fails_only_if_kernels_are_required(under):
    under(run="basic add 0")
    assert "no kernel was launched" in under("--require-kernels", run="basic add 0", status=1).stderr
