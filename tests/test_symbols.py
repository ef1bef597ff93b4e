"""Names, files, lines and inlined frames of real programs."""

import re
import shutil

import pytest
from support import live
from support.environment import recorder, tool
from support.oracles import inline_chains, output_of
from support.scenes import sample_in


@pytest.fixture(scope="module")
def overloads(tmp_path_factory):
    """The program and its recording."""
    folder = tmp_path_factory.mktemp("overloads")
    binary = live.build("overloads.cc", folder / "overloads", "-no-pie")
    return binary, live.record(folder / "perf.data", live.DWARF, binary)


def assert_chains_are_llvms(source, binary):
    segments = output_of(tool("readelf"), "--segments", "--wide", binary)
    load_address = int(re.search(r"LOAD +0x0+ (\w+)", segments)[1], 16)
    ours = {
        load_address
        + place.file_offset: [
            (line.function.system_name, line.function.file, line.line) for line in place.lines
        ]
        for place in source.pprof().locations
        if place.path == str(binary) and place.lines[0].function.file
    }
    assert any(len(chain) > 1 for chain in ours.values())
    assert ours == inline_chains(tool("llvm-symbolizer"), binary, ours)


def functions_in(source, binary, *options):
    return {row["name"] for row in source.top(*options)["rows"] if row["object"] == str(binary)}


def test_inline_chains_of_c(dwarf_recording, call_tree):
    assert_chains_are_llvms(dwarf_recording, call_tree)


def test_inline_chains_of_cpp(overloads):
    binary, source = overloads
    assert_chains_are_llvms(source, binary)


def test_cpp_names_keep_their_arguments_except_in_folded_stacks(overloads):
    binary, source = overloads
    assert functions_in(source, binary) >= {
        "mill::feed(int)",
        "mill::feed(double)",
        "mill::Stone<int>::grind(int) const",
        "mill::Stone<double>::turn(double) const",
    }
    ending = ";main;mill::feed;mill::Stone<int>::grind;mill::Stone<int>::turn_[i]"
    assert any(stack.endswith(ending) for stack in source.folded("--marks"))


def test_levels_of_detail(dwarf_recording, call_tree):
    full, names, none = (
        functions_in(dwarf_recording, call_tree, "--symbols", level)
        for level in ("full", "names", "none")
    )
    assert {"main", "spin"} <= names <= full
    assert {"stir", "stir_often", "sort_letters"} <= full - names
    assert none == {"[call_tree]"}
    assert dwarf_recording.places("--symbols", "none") == dwarf_recording.places()


def test_a_stripped_program_and_its_debug_file(tmp_path, call_tree):
    binary, debug_file = tmp_path / "call_tree", tmp_path / "call_tree.debug"
    output_of(tool("objcopy"), "--only-keep-debug", call_tree, debug_file)
    output_of(
        tool("objcopy"), "--strip-all", f"--add-gnu-debuglink={debug_file}", call_tree, binary
    )
    source = live.record(tmp_path / "perf.data", live.DWARF, binary, 40)
    assert {"main", "spin", "stir_often"} <= functions_in(source, binary)
    assert source.objects()[str(binary)]["status"] == "ok"

    debug_file.unlink()
    assert not {"main", "spin", "stir_often"} & functions_in(source, binary)
    assert source.objects()[str(binary)]["status"] == "no-symbols"


def test_a_program_without_debug_info(tmp_path, call_tree):
    binary = tmp_path / "call_tree"
    output_of(tool("objcopy"), "--strip-debug", call_tree, binary)
    source = live.record(tmp_path / "perf.data", live.DWARF, binary, 40)
    assert {"main", "spin", "stir_often"} & functions_in(source, binary) == {"main", "spin"}
    assert source.objects()[str(binary)]["status"] == "no-debug-info"


def test_perfs_cache_stands_in_for_a_removed_program(tmp_path, call_tree):
    binary, cache = shutil.copy(call_tree, tmp_path / "call_tree"), tmp_path / "cache"
    source = live.record(tmp_path / "perf.data", live.DWARF, binary, 40)
    before = source.folded()
    output_of(recorder(), "--buildid-dir", cache, "buildid-cache", "--add", binary)
    binary.unlink()
    assert source.objects()[str(binary)]["status"] == "missing"
    assert source.folded("--buildid-dir", cache) == before


def test_build_ids_are_the_files_own(dwarf_recording, call_tree):
    entry = dwarf_recording.objects()[str(call_tree)]
    assert (entry["build_id"], entry["file"]) == (live.build_id_of(call_tree), str(call_tree))


@pytest.mark.parametrize(
    "symbol, name",
    [
        ("_ZN4mill5grindEPKci", "mill::grind"),
        ("_ZN4mill5grind17h0123456789abcdefE", "mill::grind"),
        ("_ZN4mill14Stone$LT$T$GT$4turn17h0123456789abcdefE", "mill::Stone<T>::turn"),
        ("_RNvCs1234_4mill5grind", "mill::grind"),
        ("_Znot_mangled", "_Znot_mangled"),
    ],
)
def test_cpp_and_rust_manglings(stored, tmp_path, symbol, name):
    library = live.build("one_function.c", tmp_path / "lib.so", "-shared", f"-DNAME={symbol}")
    source = stored(sample_in(library, symbol, build_id=bytes.fromhex(live.build_id_of(library))))
    assert source.folded() == source.folded("--symbols", "names") == {f"app;{name}": 1}
    assert [function.system_name for function in source.pprof().functions] == [symbol]


def test_debug_info_in_a_dwarf_5_supplement(tmp_path):
    binary = live.build("call_tree.c", tmp_path / "app")
    source = live.record(tmp_path / "perf.data", live.DWARF, binary, 20)
    expected, sibling = source.folded(), shutil.copy(binary, tmp_path / "sibling")
    output_of(tool("dwz"), "--dwarf-5", "--multifile", tmp_path / "common", binary, sibling)
    assert source.folded() == expected and any("stir_often" in stack for stack in expected)
    (tmp_path / "common").unlink()
    assert "common" in source.run("top").stderr
