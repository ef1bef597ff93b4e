"""The annotate command: weights, instructions, and what it does without a binary."""

import shutil
import struct
from collections import Counter

import pytest
from support import live
from support.annotation import address, annotate, disassembly, perf_annotate, sampled_at
from support.command import perfmill
from support.environment import ROOT, recorder, tool
from support.inputs import Input
from support.oracles import inline_chains, output_of
from support.perf_event import Mode
from support.scenes import KERNEL_PATH, KERNEL_SIZE, KERNEL_START, PID, app
from support.terminal import on_terminal, width

TEXT = (live.PROGRAMS / "annotated.c").read_text().splitlines()


def line_that(comment):
    return next(number for number, line in enumerate(TEXT, 1) if line.endswith(f"// {comment}"))


@pytest.fixture(scope="module")
def program(tmp_path_factory):
    return live.build("annotated.c", tmp_path_factory.mktemp("annotate") / "annotated")


@pytest.fixture(scope="module")
def code(program):
    return disassembly(program)


@pytest.fixture(scope="module")
def recording(program):
    return live.record(program.with_name("perf.data"), live.DWARF, program)


@pytest.fixture(scope="module")
def bake(recording):
    (function,) = annotate(recording, "bake")
    return function


def starts(code, *symbols):
    return [min(place for place, one in code.items() if one.symbol == name) for name in symbols]


def test_instructions_have_the_samples_that_perf_annotate_gives_them(recording, bake):
    ours = {address(one): one["self"] for one in bake["instructions"]}
    assert ours == perf_annotate(recorder(), recording.path, "bake")
    assert sum(ours.values()) == bake["self"] + bake["inlined"] > 100


def test_lines_add_up_the_instructions_that_llvm_gives_them(program, bake):
    weights = {address(one): one["self"] for one in bake["instructions"]}
    chains = inline_chains(tool("llvm-symbolizer"), program, weights)
    for one in bake["instructions"]:
        assert [tuple(frame.values()) for frame in one["frames"]] == chains[address(one)]
    expected, found, path = Counter(), Counter(), []
    for place, chain in chains.items():
        expected[tuple(reversed(chain))] += weights[place]
    for line in bake["lines"]:
        path[line["depth"] :] = [(line["function"], line["file"], line["line"])]
        found[tuple(path)] += line["self"]
        assert line["text"] == TEXT[line["line"] - 1].expandtabs()
    assert +found == +expected
    calls = [("bake", "calls knead"), ("knead", "calls twist"), ("twist", "in twist")]
    file = str(live.PROGRAMS / "annotated.c")
    assert found[tuple((name, file, line_that(comment)) for name, comment in calls)] > 0


def test_the_whole_source_of_the_function_is_listed(bake):
    own = [line["text"] for line in bake["lines"] if not line["depth"]]
    first = next(index for index, line in enumerate(TEXT) if "void bake" in line)
    assert own == [line.expandtabs() for line in TEXT[first : TEXT.index("}", first) + 1]]
    assert bake["notes"] == []


@pytest.mark.parametrize("name", ["bake", "knead", "twist", "main"])
def test_sums_are_those_of_top(recording, name):
    (function,) = annotate(recording, name)
    (row,) = (row for row in recording.top("--weight", "samples")["rows"] if row["name"] == name)
    assert (function["self"], function["total"]) == (row["self"], row["total"])
    assert sum(line["total"] for line in function["lines"] if not line["depth"]) == row["total"]
    assert sum(one["total"] for one in function["instructions"]) == row["total"]


def test_a_call_has_its_callees_weight(recording, bake):
    (call,) = (one for one in bake["instructions"] if one["target"] == "rest")
    assert call["frames"][0]["line"] == line_that("calls rest")
    assert call["total"] - call["self"] == annotate(recording, "rest")[0]["total"] > 0


def test_branches_and_calls_have_objdumps_targets(code, bake):
    targets = {address(one): one["target"] for one in bake["instructions"]}
    assert targets == {place: code[place].target for place in targets}
    assert {"rest", "srand@plt", "bake.cold"} <= set(targets.values())


def test_a_call_through_the_offset_table_is_named(stored, tmp_path):
    binary = live.build("annotated.c", tmp_path / "direct", "-fno-plt")
    (function,) = annotate(stored(sampled_at(binary, [live.address_of(binary, "bake")])), "bake")
    assert "srand" in {one["target"] for one in function["instructions"]}


def test_a_function_that_is_only_inlined_has_its_instructions_in_each_caller(recording):
    (function,) = annotate(recording, "twist")
    assert {one["symbol"] for one in function["instructions"]} == {"bake", "rest"}
    assert {one["frames"][-1]["function"] for one in function["instructions"]} == {"twist"}
    assert b"inlined into rest" in recording.run("annotate", "twist").stdout


def test_a_cold_part_joins_its_function_unless_it_is_named(stored, program, code):
    source = stored(sampled_at(program, *zip(starts(code, "bake", "bake.cold", "bake.cold"))))
    (whole,), (part,) = annotate(source, "bake"), annotate(source, "bake.cold")
    assert (whole["self"], part["self"]) == (3, 2)
    assert {one["symbol"] for one in whole["instructions"]} == {"bake", "bake.cold"}
    assert {one["symbol"] for one in part["instructions"]} == {"bake.cold"}
    assert [line["self"] for line in whole["lines"] if line["line"] == line_that("is cold")] == [2]


def test_recursion_counts_once(stored, program, code):
    call = next(place for place, one in code.items() if one.target == "rest")
    source = stored(sampled_at(program, [call, call + 5, call + 5]))
    (function,) = annotate(source, "bake")
    for rows in function["lines"], function["instructions"], [function]:
        assert [(row["self"], row["total"]) for row in rows if row["total"]] == [(1, 1)]


def test_a_stub_is_annotated(stored, program, code):
    (function,) = annotate(stored(sampled_at(program, starts(code, "srand@plt"))), "srand@plt")
    assert (function["instructions"][0]["mnemonic"], function["self"]) == ("jmpq", 1)


def test_intel_syntax(recording, bake):
    (function,) = annotate(recording, "bake", "--syntax", "intel")
    assert any("%" in one["operands"] for one in bake["instructions"])
    assert not any("%" in one["operands"] for one in function["instructions"])


@pytest.mark.parametrize("cpu", ["i386", "aarch64"])
def test_other_cpus(stored, tmp_path, cpu):
    binary = tmp_path / cpu
    flags = ["-O2", "-g", "-nostdlib", "-fuse-ld=lld", "-static-pie", "-Wl,-e,main,--build-id"]
    source = ROOT / "examples" / "puzzles.c"
    output_of(tool("clang-19"), f"--target={cpu}-linux-gnu", *flags, source, "-o", binary)
    code = disassembly(binary, "llvm-objdump")
    (function,) = annotate(stored(sampled_at(binary, starts(code, "place_queens"))), "place_queens")
    expected = {
        place: one.target
        for place, one in code.items()
        if one.symbol == "place_queens" and not one.mnemonic.startswith(("nop", "int3"))
    }
    found = {address(one): one["target"] for one in function["instructions"]}
    assert expected.items() <= found.items() and found.keys() <= code.keys()
    assert "place_queens" in found.values()


def assembled(folder, text):
    (folder / "a.s").write_text(f".text\n.globl f\n.type f, @function\nf:\n{text}\n.size f, .-f\n")
    flags = ["-shared", "-nostdlib", "-Wl,--build-id"]
    output_of(tool("gcc"), *flags, folder / "a.s", "-o", folder / "a.so")
    return folder / "a.so"


def test_instructions_that_capstone_lacks_keep_their_size(stored, tmp_path):
    text = """kmovd %ecx, %k2; vpcmpub $4, 0x1234(%rdi,%rax), %ymm18, %k1{%k2}; vzeroupper
        vpternlogd $0xfe, 64(%rsp), %zmm1, %zmm2; vptestnmb 8(%rip), %zmm1, %k0
        vpshufd $1, %zmm1, %zmm2; vaddph %zmm1, %zmm2, %zmm3; kortestd %k0, %k1; ret"""
    binary = assembled(tmp_path, text)
    code = disassembly(binary)
    (function,) = annotate(stored(sampled_at(binary, starts(code, "f"))), "f")
    assert list(map(address, function["instructions"])) == list(code)
    assert "no debug info" in function["notes"][-1] and function["lines"] == []


def test_the_listing_is_in_step_again_at_the_sample_after_data(stored, tmp_path):
    binary = assembled(tmp_path, "nop; .byte 0x06, 0xb8; here: xor %eax, %eax; nop; nop; ret")
    here = live.address_of(binary, "here")
    (function,) = annotate(stored(sampled_at(binary, [here])), "f")
    sampled = [(address(one), one["mnemonic"]) for one in function["instructions"] if one["self"]]
    assert sampled == [(here, "xorl")]


def test_pprof_has_instructions_only_from_the_binary_of_its_build_id(stored, program, tmp_path):
    copy = shutil.copy(program, tmp_path / "copy")
    recorded = stored(sampled_at(copy, [live.address_of(copy, "bake")]))
    profile = Input(stdin=recorded.output("pprof"))
    (expected,) = annotate(recorded, "bake")
    assert annotate(profile, "bake") == [expected] and expected["instructions"]

    live.build("annotated.c", copy, "-O1")
    (mismatched,) = annotate(profile, "bake")
    assert mismatched["instructions"] == [] and mismatched["lines"][1]["self"] == 1
    assert "is not the file that was recorded" in mismatched["notes"][0]
    assert "no function of this name" in recorded.error("annotate", "bake")

    copy.unlink()
    assert "is missing" in annotate(profile, "bake")[0]["notes"][0]
    (tmp_path / "symbols").mkdir()
    shutil.copy(program, tmp_path / "symbols" / "copy")
    assert annotate(profile, "bake", "--symbol-dir", tmp_path / "symbols") == [expected]


@pytest.mark.parametrize("format_name", ["script", "folded"])
def test_text_has_sums_and_says_what_it_lacks(recording, bake, format_name):
    text = Input(stdin=recording.output(format_name, "--weight", "samples"))
    (function,) = annotate(text, "bake")
    assert (function["total"], function["instructions"]) == (bake["total"], [])
    assert "no build id" in function["notes"][0]


def test_a_stripped_binary_has_no_instructions(stored, program, code, tmp_path):
    output_of(tool("strip"), program, "-o", tmp_path / "bare")
    (function,) = annotate(stored(sampled_at(tmp_path / "bare", starts(code, "bake"))), "[bare]")
    assert function["instructions"] == [] and "no symbol" in function["notes"][0]


def test_the_kernel_needs_its_image(stored, tmp_path):
    linking = f"-Ttext={KERNEL_START:#x},--defsym=_text=schedule,-e,0,--build-id=0x{'6b' * 20}"
    flags = ["-DNAME=schedule", "-nostdlib", "-static", f"-Wl,{linking}"]
    vmlinux = live.build("one_function.c", tmp_path / "vmlinux", *flags)
    start = KERNEL_START + 0x2A0_0000
    (tmp_path / "kallsyms").write_text(f"{start:x} T _text\n{start:x} T schedule\n")
    recording = app(kernel=False)
    recording.kernel_map(start, KERNEL_SIZE, KERNEL_PATH + "_text", start)
    recording.add_build_id(KERNEL_PATH, b"\x6b" * 20, Mode.KERNEL)
    recording.sample(PID, kernel=[start])
    (named,) = annotate(stored(recording), "schedule", "--kallsyms", tmp_path / "kallsyms")
    assert named["instructions"] == [] and "--vmlinux" in named["notes"][0]
    (function,) = annotate(stored(recording), "schedule", "--vmlinux", vmlinux)
    first = function["instructions"][0]
    assert (address(first), first["self"]) == (KERNEL_START, 1) and function["lines"]


def test_generated_code_comes_from_its_jitdump(stored, tmp_path):
    def load(number, start, name, code):
        body = struct.pack("<Q2I4Q", 1, PID, PID, start, start, len(code), number) + name + code
        return struct.pack("<2I", 0, 8 + len(body)) + body

    call_0x2000 = b"\xe8" + struct.pack("<i", 0x2000 - 0x1006)
    dump = struct.pack("<6I2Q", 0x4A695444, 1, 40, 62, 0, PID, 0, 0)
    dump += load(0, 0x2000, b"callee\0", b"\xc3")
    dump += load(1, 0x1000, b"JS:*hot /app/a.js:1:2\0", b"\x90" + call_0x2000 + b"\xeb\xf9")
    (tmp_path / f"jit-{PID}.dump").write_bytes(dump)
    recording = app()
    recording.mmap(PID, 0x1000, 0x2000, "//anon")
    recording.mmap(PID, 0x8000, 0x1000, f"/gone/jit-{PID}.dump")
    recording.sample(PID, [0x2000, 0x1006])
    (function,) = annotate(stored(recording), "hot", "--symbol-dir", tmp_path)
    assert [(address(one), one["target"], one["total"]) for one in function["instructions"]] == [
        (0x1000, "", 0),
        (0x1001, "callee", 1),
        (0x1006, "JS:*hot /app/a.js:1:2+0x1", 0),
    ]


@pytest.mark.parametrize("columns", [40, 80])
def test_rows_fit_the_terminal(recording, columns):
    printed = on_terminal(columns, "annotate", recording.path, "bake", NO_COLOR="1")
    assert max(map(width, printed.splitlines()[1:])) <= columns and "\x1b" not in printed


def test_only_a_terminal_gets_colour(recording):
    assert "\x1b[0m" in on_terminal(80, "annotate", recording.path, "bake")
    assert b"\x1b" not in recording.run("annotate", "bake").stdout


def test_long_stretches_without_samples_are_left_out(stored, tmp_path):
    binary = assembled(tmp_path, ".fill 100, 1, 0x90")
    source = stored(sampled_at(binary, [live.address_of(binary, "f") + 50]))
    short, whole = (source.run("annotate", "f", *all_).stdout.decode() for all_ in ([], ["--all"]))
    assert (short.count("nop"), whole.count("nop")) == (9, 100)
    assert "46 instructions without" in short and "45 instructions without" in short


def test_the_input_may_be_left_out_but_not_the_function(recording):
    folder = recording.path.parent
    assert b"calls knead" in perfmill("annotate", "bake", "--show", "lines", cwd=folder).stdout
    for arguments in [], ["perf.data"], ["perf.data", ""]:
        assert "needs a function" in perfmill("annotate", *arguments, cwd=folder, status=2).stderr
