"""anycl exec --device and --fail."""

import json
import re
from pathlib import Path

import pytest

pytestmark = pytest.mark.usefixtures("needs_pocl")

TWO_DEVICES = {"POCL_DEVICES": "pthread basic"}


@pytest.fixture
def seen(under, build_dir):
    """The devices that a program lists under a selector, on a machine of the tests' driver."""

    def list_devices(selector, machine, **variables):
        env = {"OCL_ICD_VENDORS": f"{build_dir}/test-driver/", "ANYCL_TEST_POSE": machine, **variables}
        result = under("--device", selector, run=[build_dir / "anycl", "devices", "--json"], env=env)
        return json.loads(result.stdout)

    return list_devices


@pytest.mark.parametrize(
    ("selector", "names"),
    [("cpu", ["C"]), ("gpu", ["B"]), ("name=Z,integrated", ["A"]), ("gpu+all", ["A", "B"])],
)
def test_the_program_sees_only_what_the_selector_chooses(seen, selector, names):
    devices = seen(selector, "integrated,name=A+cpu,name=C;discrete,name=B", ANYCL_DEVICE="2")
    assert sorted(device["name"] for device in devices) == names


def test_identical_devices_are_told_apart(seen):
    for address in ("0000:01:00.0", "0000:02:00.0"):
        assert [device["pci"] for device in seen(f"pci={address}", "discrete+discrete")] == [address]


def test_a_context_made_from_a_type_holds_the_chosen_device_alone(anycl, under):
    names = [device["name"] for device in json.loads(anycl("devices", "--json", env=TWO_DEVICES).stdout)]
    assert len(names) >= 2
    for index in (0, 1):
        assert under("--device", index, run="limits contexts", env=TWO_DEVICES).stdout == f"{names[index]};\n" * 2


def test_a_selector_that_fails_stops_the_run(under):
    unmatched = under("--device", "name=no such card", run=["echo", "started"], status=None)
    assert unmatched.returncode and "no device matches" in unmatched.stderr and unmatched.stdout == ""
    assert "has no key" in under("--device", "colour=red", run=["true"], status=2).stderr


def test_a_program_that_cannot_reach_the_chosen_device_is_a_finding(under, subject, build_dir):
    command = ["env", f"OCL_ICD_VENDORS={build_dir}/test-driver/", *subject("basic add 1")]
    assert "could not be given the device" in under("--device", "pocl", run=command, status=9).stderr


@pytest.mark.parametrize(
    ("faults", "statuses"),
    [
        (["clCreateBuffer"], [-4, -4, -4]),
        (["clCreateBuffer:2"], [0, -4, 0]),
        (["clCreateBuffer:2+"], [0, -4, -4]),
        (["clCreateBuffer:1=CL_OUT_OF_HOST_MEMORY", "clCreateBuffer:3=-1234"], [-6, 0, -1234]),
    ],
)
def test_the_chosen_calls_fail(under, faults, statuses):
    result = under(*[f"--fail={fault}" for fault in faults], run="limits buffers 4 4 4")
    assert list(map(int, result.stdout.split())) == statuses
    assert "--fail made clCreateBuffer give" in result.stderr and "nothing fail" not in result.stderr


@pytest.mark.parametrize(
    ("call", "status"),
    [
        ("clGetPlatformIDs", -1001),
        ("clGetDeviceIDs", -1),
        ("clCreateContext", -2),
        ("clBuildProgram", -11),
        ("clEnqueueNDRangeKernel", -5),
        ("clReleaseContext", -5),
    ],
)
def test_a_call_fails_with_a_status_that_suits_it(under, call, status):
    assert re.search(rf"{call}\b.* failed with {status}\n", under("--fail", call, run="basic add 1", status=9).stdout)


def test_calls_are_counted_across_processes(under, subject):
    once = " ".join(subject("limits buffers 4"))
    assert under("--fail", "clCreateBuffer:2", run=["sh", "-c", f"{once}; {once}; {once}"]).stdout == "0\n-4\n0\n"


def test_any_walks_through_a_programs_calls_until_none_is_left(under):
    struck = []
    while "nothing fail" not in (
        report := under("--fail", f"any:{len(struck) + 1}", run="limits buffers 4", status=None).stderr
    ):
        struck += [re.search(r"--fail made (\w+)", report)[1]]
    assert struck == [
        "clGetPlatformIDs",
        "clGetDeviceIDs",
        "clCreateContext",
        "clCreateCommandQueue",
        "clCreateBuffer",
        "clFinish",
    ]
    assert "the program made 6 such calls" in report


def test_every_call_of_the_opencl_header_that_can_fail_is_known(under):
    declared = set(re.findall(r"^(cl[A-Z]\w+)\(", Path("/usr/include/CL/cl.h").read_text(), re.MULTILINE))
    no_status = {"clSVMFree", "clGetExtensionFunctionAddress", "clGetExtensionFunctionAddressForPlatform"}
    calls = sorted(declared - no_status - {"clSetCommandQueueProperty", "clUnloadCompiler"})  # both gone since 1.2
    assert len(calls) > 100
    for first in range(0, len(calls), 32):
        under(*[f"--fail={call}" for call in calls[first : first + 32]], run=["true"])


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        ("clCreateBufer", "the nearest is clCreateBuffer"),
        ("clenqueuendrangekernel:2", "the nearest is clEnqueueNDRangeKernel"),
        ("clFinish:0", "counted from 1"),
        ("clFinish:two", "counted from 1"),
        ("clFinish:" + "9" * 30, "counted from 1"),
        ("clFinish=CL_SUCCESS", "is no OpenCL error"),
    ],
)
def test_a_mistaken_fault_is_refused_before_the_program_starts(under, fault, message):
    result = under("--fail", fault, run=["echo", "started"], status=2)
    assert message in result.stderr and result.stdout == ""
