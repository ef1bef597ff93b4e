"""Outside programs use the installed library."""

import re

import pytest

from support import command
from support.environment import ROOT, tool
from support.oracles import output_of

pytestmark = pytest.mark.install

RECORDING = ROOT / "examples/stored/puzzles.data"
PROJECT = """cmake_minimum_required(VERSION 3.16)
project(outside C)
find_package(perfmill 0.1 REQUIRED)
foreach(kind perfmill static)
  add_executable(${kind} "${EXAMPLE}")
  target_link_libraries(${kind} perfmill::${kind})
endforeach()
"""


@pytest.fixture
def libraries(prefix):
    (path,) = prefix.glob("**/libperfmill.a")
    return path.parent


def needs_shared_library(program):
    """Also checks that it works."""
    (event,) = command.info(RECORDING)["events"]
    assert output_of(program, RECORDING).startswith(f"{event['samples']} samples")
    return "[libperfmill.so.0]" in output_of(tool("readelf"), "-d", program)


def symbols(*args):
    return set(output_of(tool("nm"), "--defined-only", "--format=just-symbols", *args).split())


def test_find_package(prefix, tmp_path):
    (tmp_path / "CMakeLists.txt").write_text(PROJECT)
    example = prefix / "share/doc/perfmill/examples/top.c"
    settings = f"-DCMAKE_PREFIX_PATH={prefix}", f"-DEXAMPLE={example}"
    output_of("cmake", "-S", tmp_path, "-B", tmp_path, *settings)
    output_of("cmake", "--build", tmp_path)
    assert needs_shared_library(tmp_path / "perfmill")
    assert not needs_shared_library(tmp_path / "static")


@pytest.mark.parametrize("static", [False, True])
def test_pkg_config(libraries, tmp_path, monkeypatch, static):
    monkeypatch.setenv("PKG_CONFIG_LIBDIR", str(libraries / "pkgconfig"))
    asked, linking = (["--static"], "-static") if static else ([], f"-Wl,-rpath,{libraries}")
    flags = output_of(tool("pkg-config"), *asked, "--cflags", "--libs", "perfmill").split()
    output_of("cc", ROOT / "examples/top.c", *flags, linking, "-o", tmp_path / "top")
    assert needs_shared_library(tmp_path / "top") != static


def test_exports_are_exactly_what_the_headers_declare(prefix, libraries):
    header = output_of("cc", "-E", "-P", prefix / "include/perfmill.h")
    declared = set(re.findall(r"\b(pm_\w+)\(", header))
    assert symbols("-D", libraries / "libperfmill.so.0") == declared


def test_archive_has_no_other_names_and_no_bytecode(libraries):
    archive = libraries / "libperfmill.a"
    assert {name for name in symbols("-g", archive) if not name.startswith("pm_")} == set()
    assert b".gnu.lto_" not in archive.read_bytes()


@pytest.mark.parametrize("compiler, language", [("cc", "c99"), ("g++", "c++11")])
def test_header_is_strict_c_and_cxx(prefix, libraries, tmp_path, compiler, language):
    source = tmp_path / "version.c"
    source.write_text(
        "#include <perfmill.h>\n#include <stdio.h>\nint main(void) { puts(pm_version()); }\n"
    )
    strict = f"-std={language}", "-pedantic", "-Wall", "-Wextra", "-Werror"
    flags = f"-I{prefix}/include", f"-L{libraries}", "-lperfmill", f"-Wl,-rpath,{libraries}"
    output_of(tool(compiler), *strict, source, *flags, "-o", tmp_path / "version")
    expected = output_of(prefix / "bin/perfmill", "--version")
    assert "perfmill " + output_of(tmp_path / "version") == expected
