"""What others depend on: the installed tree after it was moved, the archives, and anycl as a subproject."""

import re
import shutil
import subprocess
import tarfile
from pathlib import Path

import pytest
from programs import output_of

ROOT = Path(__file__).resolve().parents[2]
HEADERS = sorted(path.name for path in (ROOT / "include/anycl").iterdir())
STRICT = ["-Wall", "-Wextra", "-Wpedantic", "-Wconversion", "-Wshadow", "-Werror"]

# Both C and C++. It runs a built-in, whose kernel must therefore be inside the library.
PROGRAM = """#include <anycl/anycl.h>
#include <stdio.h>
int main(void) {
    static anycl_error err;
    uint32_t number = 27;
    anycl_options options = ANYCL_OPTIONS_INIT;
    anycl_context *ctx = anycl_open(NULL, &options, &err);
    anycl_buffer *buffer = anycl_buffer_from(ctx, ANYCL_U32, &number, 1, &err);
    anycl_collatz(buffer, buffer, &err);
    anycl_read(buffer, &number, 1, &err);
    anycl_close(ctx);
    printf("%u%s", (unsigned)number, err.message);
    return err.code;
}
"""
SOURCES = {"C": "main.c", "CXX": "main.cpp"}


@pytest.fixture(scope="module")
def prefix(build_dir, tmp_path_factory):
    folder = tmp_path_factory.mktemp("installed")
    output_of("cmake", "--install", build_dir, "--prefix", folder / "first")
    return (folder / "first").rename(folder / "moved")


@pytest.fixture(scope="module")
def libraries(prefix):
    return next(prefix.rglob("libanycl.so")).parent


def build_consumers(folder, languages, finding, *options):
    """Builds PROGRAM in each language against each library, and returns the executables."""
    lines = ["cmake_minimum_required(VERSION 3.21)", f"project(consumer LANGUAGES {' '.join(languages)})", finding]
    programs = []
    for language in languages:
        (folder / SOURCES[language]).write_text(PROGRAM)
        for library in ("anycl", "anycl_static"):
            name = f"{language}-{library}"
            lines += [f"add_executable({name} {SOURCES[language]})", f"target_link_libraries({name} anycl::{library})"]
            programs.append(folder / "build" / name)
    (folder / "CMakeLists.txt").write_text("\n".join(lines))
    output_of("cmake", "-S", folder, "-B", folder / "build", *options)
    output_of("cmake", "--build", folder / "build", "--parallel", "2")
    return programs


def needs(binary):
    return re.findall(r"\(NEEDED\).*\[(.*)\]", output_of("readelf", "--dynamic", binary))


def test_the_installed_tree_refers_to_no_other_place(prefix, build_dir):
    for path in prefix.rglob("*"):
        if path.suffix in (".cmake", ".pc", ".h", ".1") and not path.name.startswith("libanycl"):
            assert not any(str(place) in path.read_text() for place in (ROOT, build_dir, prefix.parent)), path
    for binary in (prefix / "bin/anycl", next(prefix.rglob("libanycl.so"))):
        assert "PATH)" not in output_of("readelf", "--dynamic", binary)
    assert output_of(prefix / "bin/anycl", "collatz", "27") == "111\n"


def test_the_installed_tool_finds_the_installed_layer(prefix, subject):
    script = 'echo "$OPENCL_LAYERS"; "$@"'
    command = [prefix / "bin/anycl", "exec", "--require-kernels", "--", "sh", "-c", script, "sh"]
    assert output_of(*command, *subject("basic add 2")) == f"{next(prefix.rglob('libanycl-layer.so'))}\n2\n"


@pytest.mark.parametrize("language", SOURCES)
def test_find_package(prefix, tmp_path, language):
    finding = "find_package(anycl 0.1 REQUIRED)"
    shared, static = build_consumers(tmp_path, [language], finding, f"-DCMAKE_PREFIX_PATH={prefix}")
    assert output_of(shared) == output_of(static) == "111"
    assert "libanycl.so.0" in needs(shared) and "libanycl.so.0" not in needs(static)


@pytest.mark.parametrize(("compiler", "source"), [("cc", "main.c"), ("c++", "main.cpp")])
def test_pkg_config(libraries, tmp_path, compiler, source):
    def ask(*arguments):
        return output_of("pkg-config", *arguments, "anycl", PKG_CONFIG_PATH=libraries / "pkgconfig").split()

    (tmp_path / source).write_text(PROGRAM)
    command = [compiler, tmp_path / source, "-o", tmp_path / "program"]
    output_of(*command, *ask("--cflags", "--libs"), f"-Wl,-rpath,{libraries}")
    assert output_of(tmp_path / "program") == "111"
    output_of(*command, *(word.replace("-lanycl", "-l:libanycl.a") for word in ask("--cflags", "--libs", "--static")))
    assert output_of(tmp_path / "program") == "111"
    assert (libraries / f"libanycl.so.{ask('--modversion')[0]}").exists()


def test_fetch_content_needs_only_the_librarys_dependencies_and_no_sources_afterwards(tmp_path):
    origin = tmp_path / "origin"
    for name in ("cl", "cmake", "include", "src"):
        shutil.copytree(ROOT / name, origin / name)
    shutil.copy(ROOT / "CMakeLists.txt", origin)
    git = ["git", "-C", origin, "-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    for arguments in ("init --initial-branch=main", "add .", "commit --no-gpg-sign --message=anycl"):
        output_of(*git, *arguments.split())
    finding = f"""include(FetchContent)
        FetchContent_Declare(anycl GIT_REPOSITORY {origin.as_uri()} GIT_TAG main)
        FetchContent_MakeAvailable(anycl)"""
    programs = build_consumers(tmp_path, list(SOURCES), finding)

    build = tmp_path / "build"
    cache = (build / "CMakeCache.txt").read_text()
    assert not re.findall(r"^(PNG|ZLIB|CJSON|CSV|CRITERION|CPACK)_", cache, re.M)
    assert "CMAKE_BUILD_TYPE:STRING=\n" in cache, "the parent's choice is left alone"
    included = "".join(path.read_text() for path in build.rglob("*.o.d"))
    assert "/xxhash.h" in included and not re.findall(r"/usr/\S*/(png|cJSON|csv|criterion)\.h", included)
    output_of("cmake", "--install", build, "--prefix", tmp_path / "prefix")
    assert not (tmp_path / "prefix").exists()
    shutil.rmtree(origin)
    shutil.rmtree(build / "_deps/anycl-src")
    assert [output_of(program) for program in programs] == ["111"] * 4


def test_the_example_project_embeds_and_tests_its_kernels(prefix, tmp_path):
    source, build = shutil.copytree(ROOT / "examples/consumer", tmp_path / "a project"), tmp_path / "build"
    output_of("cmake", "-S", source, "-B", build, f"-DCMAKE_PREFIX_PATH={prefix}")
    output_of("cmake", "--build", build)
    assert "0 tests failed out of 4" in output_of("ctest", "--test-dir", build, "--output-on-failure")
    (source / "expected.txt").write_text("1\n3.5\n6\n9\n")
    assert subprocess.run(["ctest", "--test-dir", build, "-R", "right"], capture_output=True, check=False).returncode
    shutil.rmtree(source)
    assert output_of(build / "consumer") == "11 22\n"


def test_the_tarball_and_the_deb_hold_the_installed_tree(prefix, build_dir, tmp_path):
    if not shutil.which("dpkg-shlibdeps"):
        pytest.skip("needs dpkg-dev")
    output_of("cpack", "--config", build_dir / "CPackConfig.cmake", "-B", tmp_path)
    [tarball], [deb] = tmp_path.glob("*.tar.gz"), tmp_path.glob("*.deb")
    installed = {str(path.relative_to(prefix)) for path in prefix.rglob("*") if not path.is_dir()}
    with tarfile.open(tarball) as archive:
        assert {member.name.split("/", 1)[1] for member in archive if not member.isdir()} == installed
    output_of("dpkg-deb", "--extract", deb, tmp_path / "root")
    usr = tmp_path / "root/usr"
    assert {str(path.relative_to(usr)) for path in usr.rglob("*") if not path.is_dir()} == installed
    assert output_of(usr / "bin/anycl", "collatz", "27") == "111\n"
    depends = output_of("dpkg-deb", "--field", deb, "Depends")
    assert all(name in depends for name in ("libopencl1", "libpng", "libcjson", "libcsv", "zlib1g"))


def test_the_manual_page_renders_cleanly_and_has_every_commands_help(prefix, anycl):
    if not shutil.which("groff"):
        pytest.skip("needs groff")
    arguments = ["groff", "-man", "-ww", "-Tascii", "-P-cbou", prefix / "share/man/man1/anycl.1"]
    page = subprocess.run(arguments, capture_output=True, text=True, check=True)
    assert not page.stderr
    commands = re.findall(r"^  (\w+)  ", anycl("--help").stdout, re.M)
    assert "run" in commands
    for command in commands:
        assert " ".join(anycl(command, "--help").stdout.split()) in " ".join(page.stdout.split())


@pytest.mark.parametrize("header", HEADERS)
@pytest.mark.parametrize("compiler", ["cc -xc -std=c11", "c++ -xc++ -std=c++11"])
def test_a_header_compiles_alone(prefix, tmp_path, header, compiler):
    lines = [f"#include <anycl/{header}>"] * 2
    for name in re.findall(r"#define (ANYCL_\w*OPTIONS)_INIT", (prefix / "include/anycl" / header).read_text()):
        lines.append(f"{name.lower()} initial_{name} = {name}_INIT;")
    arguments = [
        *compiler.split(),
        *STRICT,
        f"-I{prefix}/include",
        "-fsyntax-only",
        "-MD",
        "-MF",
        tmp_path / "used",
        "-",
    ]
    output_of(*arguments, stdin="\n".join(lines) + "\n")
    assert ("CL/cl.h" in (tmp_path / "used").read_text()) == (header == "opencl.h")


def defined_in(library, scope):
    return sorted(re.findall(r"^\w+ \w (\S+)$", output_of("nm", scope, "--defined-only", library), re.M))


def test_the_exported_symbols_are_those_of_the_list_and_of_the_headers(prefix, libraries):
    """A name may be added to the list, and never removed."""
    exported = defined_in(libraries / "libanycl.so", "--dynamic")
    assert exported == Path(__file__).with_name("exported_symbols.txt").read_text().split()
    headers = "".join(path.read_text() for path in (prefix / "include/anycl").iterdir())
    assert exported == sorted(re.findall(r"^ANYCL_API [^(;]*\b(\w+)\(", headers, re.M))


def test_the_library_is_a_good_guest(libraries):
    assert [name for name in defined_in(libraries / "libanycl.a", "--extern-only") if name[:6] != "anycl_"] == []
    shared = libraries / "libanycl.so"
    assert {name.split(".")[0] for name in needs(shared)} <= {
        "libOpenCL",
        "libc",
        "libm",
        "libpthread",
        "ld-linux-x86-64",
    }
    used = set(re.findall(r"U (\w+)", output_of("nm", "--dynamic", "--undefined-only", shared)))
    assert "calloc" in used and not used & {"stdout", "stderr", "printf", "puts", "perror", "exit", "_exit", "abort"}
