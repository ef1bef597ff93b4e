"""The profiles for Clang and GCC: what they hold, and that the compilers apply them."""

import re

import pytest
from support.command import perfmill
from support.environment import tool
from support.fdo import block_counts, overlap_with_profgen, parse_gcov, parse_llvm
from support.inputs import Input
from support.live import CLOCK, PROGRAMS, address_of, build_id_of, record
from support.oracles import output_of
from support.perf_event import Mode
from support.recording import Recording
from support.scenes import KERNEL_START, PID

SOURCE = PROGRAMS / "branchy.c"
ROUNDS = 2 * 120


def about(calls):
    """The stacks overlap by one branch in 31, which thus counts twice."""
    return pytest.approx(calls * 1.04, rel=0.05)


def offset(function, comment):
    """Of the line with a comment, from the line whose comment names the function."""
    lines = [line.partition("// ")[2] for line in SOURCE.read_text().splitlines()]
    return lines.index(comment) - lines.index(function)


def llvm(program, *args):
    return parse_llvm(program.output("llvm", *args))


def gcov(program, *args):
    return parse_gcov(program.output("gcov", *args))


@pytest.mark.parametrize("compiler", ["gcc-12", "clang-19"])
@pytest.mark.parametrize(
    "parse", [llvm, lambda program: gcov(program, "--gcc-version", 13).functions]
)
def test_lines_inlined_calls_heads_and_targets(traced, compiler, parse):
    functions = parse(traced(compiler))
    work = functions["work"]
    stir = work.callee(offset("work", "calls mix"), "mix").callee(
        offset("mix", "calls stir"), "stir"
    )
    assert stir.line(offset("stir", "stirs")) == ROUNDS
    assert stir.line(offset("stir", "every fourth")) == ROUNDS / 4
    assert work.line(offset("work", "never")) == 0
    calls = {"often": about(ROUNDS * 2 / 3), "seldom": about(ROUNDS / 3)}
    assert work.calls(offset("work", "indirect")) == calls
    assert functions["often"].head == calls["often"]
    assert functions["scaled"].head == about(ROUNDS)
    # Only libc calls this one.
    assert functions["compare"].head == max(functions["compare"].lines.values()) > 50
    assert set(functions) == {"main", "work", "often", "seldom", "scaled", "compare"}


def test_totals_count_bytes(traced):
    program = traced()
    start = address_of(program.binary, "often")
    executed = program.trace.executed_in(program.binary)
    last = max(at for at in executed if start <= at < address_of(program.binary, "seldom"))
    assert llvm(program)["often"].total == executed[start] * (last - start + 1)


@pytest.mark.parametrize("dwarf", [(), ("-gdwarf-4",)], ids=["dwarf5", "dwarf4"])
@pytest.mark.parametrize("compiler", ["gcc-12", "clang-19", "g++-12", "clang++-19"])
def test_overlap_with_llvm_profgen(traced, tmp_path, compiler, dwarf):
    program = traced(compiler, *dwarf)
    for name in "perf", "llvm-profgen-19", "llvm-profdata-19":
        tool(name)
    profile = program.write(tmp_path / "ours.prof")
    assert overlap_with_profgen(program.binary, program.data, profile) >= 95


@pytest.mark.parametrize("flag", ["-no-pie", "-fuse-ld=lld", "-gz", "-gsplit-dwarf", "-gdwarf-4"])
def test_layout_and_kind_of_debug_info_do_not_matter(traced, flag):
    def lines(program):
        return {name: node.all_lines() for name, node in llvm(program).items()}

    assert lines(traced("gcc-12", flag)) == lines(traced())


def test_aliases_get_the_body_but_constructors_only_once(traced):
    functions = llvm(traced("gcc-12", "-DWITH_ALIAS"))
    assert functions["twin"] == functions["often"]
    functions = llvm(traced("g++-12"))
    assert "_ZN6SquareC2Ei" in functions and "_ZN6SquareC1Ei" not in functions


def test_line_with_two_calls_counts_both_only_for_clang(traced):
    program, measure = traced("g++-12"), "_Z7measureRK5Shape"
    assert gcov(program).functions[measure].line(2) == 60
    assert llvm(program)[measure].line(2) == about(2 * 60)


def test_flow_sensitive_discriminators_stay_whole(traced):
    functions = llvm(traced("clang-19", "-mllvm", "-enable-fs-discriminator"))
    assert max(at[1] for node in functions.values() for at, _ in node.all_lines()) > 255


def test_shared_library_and_kernel(traced, stored, tmp_path):
    for name, start, flags in ("lib.so", 0, ["-shared"]), ("vmlinux", KERNEL_START, ["-static"]):
        binary, source = tmp_path / name, tmp_path / "unit.c"
        source.write_text("volatile int n;\nvoid _text(void) {}\nvoid hot(void)\n{\n\tn++;\n}\n")
        flags += ["-nostdlib", "-fPIC", "-e_text", "-Wl,--build-id"]
        flags += [f"-Wl,-Ttext={start:#x}"] if start else []
        output_of(tool("gcc-12"), "-O1", "-g", *flags, source, "-o", binary)
        recording, build_id = Recording(), bytes.fromhex(build_id_of(binary))
        if start:
            base = 0x2A0_0000
            recording.kernel_map(start + base, 0x1000, "[kernel.kallsyms]_text", start + base)
            recording.add_build_id("[kernel.kallsyms]", build_id, Mode.KERNEL)
        else:
            base = 0x7F00_0000_0000
            recording.mmap(PID, base, 0x4000, "/lib/lib.so.1", build_id=build_id)
        for _ in range(20):
            recording.sample(PID, ip=base + address_of(binary, "hot"), misc=0)
        data, counts = stored(recording).path, tmp_path / "hot.counts"
        perfmill("fdo", data, "--binary", binary, "-o", counts)
        for path in data, counts:
            functions = parse_llvm(perfmill("fdo", path, "--binary", binary, "-f", "llvm").stdout)
            assert list(functions) == ["hot"]
            assert functions["hot"].line(2) == functions["hot"].head == 20


def test_debug_info_is_needed_and_may_be_separate(traced, tmp_path):
    program, stripped = traced(), tmp_path / "stripped"
    output_of(tool("objcopy"), "--strip-all", program.binary, stripped)
    for format_name in "llvm", "gcov":
        line = Input(program.data).error("fdo", "--binary", stripped, "-f", format_name)
        assert "no debug info" in line
    debug = tmp_path / "stripped.debug"
    output_of(tool("objcopy"), "--only-keep-debug", program.binary, debug)
    done = perfmill(
        "fdo", program.data, "--binary", stripped, "-f", "llvm", "--symbol-dir", tmp_path
    )
    assert done.stdout == program.output("llvm")
    assert "no code" in Input(program.data).error("fdo", "--binary", debug, "-f", "llvm")


def test_missing_split_debug_info_is_named(traced):
    program = traced("clang-19", "-gsplit-dwarf")
    for part in program.binary.parent.glob("*.dwo"):
        part.unlink()
    assert ".dwo files are gone" in program.run("-f", "llvm", status=1).stderr


def test_too_few_samples(traced):
    binary = traced().binary
    few = Input(stdin=f"0\n1\n{address_of(binary, 'work'):x}:10\n0\n".encode())
    assert "too few samples" in few.error("fdo", "--binary", binary, "-f", "llvm")


def test_head_is_estimated_from_the_entry_block(traced):
    program = traced()
    executed = program.trace.executed_in(program.binary)
    lines = "".join(f"{at:x}:{count}\n" for at, count in executed.items())
    plain = Input(stdin=f"0\n{len(executed)}\n{lines}0\n".encode())
    done = plain.run("fdo", "--binary", program.binary, "-f", "llvm")
    functions = parse_llvm(done.stdout)
    assert (functions["often"].head, functions["scaled"].head) == (ROUNDS * 2 / 3, ROUNDS)
    assert 2 <= functions["work"].head < ROUNDS / 4
    assert "estimated head counts" in done.stderr


def test_names_stay_names(traced, tmp_path):
    program, renamed = traced(), tmp_path / "renamed"
    output_of(tool("objcopy"), "--redefine-sym=often=#a\n 1: b:2", program.binary, renamed)
    profile = tmp_path / "out.prof"
    perfmill("fdo", program.data, "--binary", renamed, "-o", profile)
    shown = output_of(tool("llvm-profdata-19"), "show", "--sample", profile)
    assert len(re.findall("^Function: ", shown, re.M)) == len(llvm(program))


# ---- gcov


def test_version_follows_the_gcc(traced):
    program = traced()
    assert program.output("gcov") == program.output("gcov", "--gcc-version", 12)
    profiles = {gcc: gcov(program, "--gcc-version", gcc) for gcc in (11, 12, 13, 15, 16)}
    assert [profile.version for profile in profiles.values()] == [1, 2, 2, 2, 3]
    assert profiles[11].functions == profiles[12].functions
    assert profiles[13].functions == profiles[15].functions == profiles[16].functions
    for gcc, expected in (12, False), (13, True):
        lines = gcov(traced("clang-19"), "--gcc-version", gcc).functions["scaled"].lines
        assert any(discriminator for _, discriminator in lines) == expected
    assert "--gcc-version" in traced("clang-19").run("-f", "gcov", status=1).stderr


def test_summary_and_times(traced):
    profile = gcov(traced(), "--gcc-version", 16)
    functions = profile.functions.values()
    counts = [count for node in functions for _, count in node.all_lines()]
    heads = [node.head for node in functions]
    assert profile.summary == (sum(counts), max(counts), max(heads), len(counts), len(heads))
    assert len(profile.cutoffs) == 16
    for cutoff, least, taken in profile.cutoffs:
        hot = [count for count in counts if count >= least]
        assert len(hot) == taken
        assert sum(hot) >= sum(counts) * cutoff // 10**6 > sum(hot) - least * hot.count(least)
    assert 0 < profile.times["compare"] < profile.times["work"]


def test_lines_equal_create_gcov(traced, tmp_path):
    program, theirs = traced("gcc-12", "-gdwarf-4"), tmp_path / "theirs.afdo"
    options = [f"--binary={program.binary}", f"--profile={program.data}", f"--gcov={theirs}"]
    output_of(tool("create_gcov"), *options, "--gcov_version=1")
    for name, node in parse_gcov(theirs.read_bytes()).functions.items():
        ours = gcov(program, "--gcc-version", 13).functions[name]
        assert {line for line in ours.all_lines() if line[1]} == {
            line for line in node.all_lines() if line[1]
        }


# ---- The compilers


@pytest.fixture(scope="module")
def sampled(traced, tmp_path_factory):
    """Makes a real recording, without branch stacks."""
    folder = tmp_path_factory.mktemp("sampled")
    options = (*CLOCK[:2], "-F", "10000")
    return lambda compiler: record(folder / compiler, options, traced(compiler).binary, 4_000_000)


def test_gcc_applies_it(traced, tmp_path):
    profile = traced().write(tmp_path / "ours.afdo")
    counts = block_counts(tool("gcc-12"), SOURCE, profile, "work")
    assert {ROUNDS, ROUNDS / 4, 0} <= set(counts)


def test_gcc_applies_plain_samples(traced, sampled, tmp_path):
    profile = tmp_path / "ours.afdo"
    sampled("gcc-12").run("fdo", "--binary", traced().binary, "-o", profile)
    functions = parse_gcov(profile.read_bytes()).functions
    assert all(node.head > 1 for node in functions.values())
    hottest = max(functions["scaled"].lines.values())
    assert max(block_counts(tool("gcc-12"), SOURCE, profile, "scaled")) >= hottest > 1


def clang_with(profile):
    """The IR, and the counts that Clang says it has applied."""
    remarks = profile.with_suffix(".yaml")
    flags = ["-O2", "-g", "-fdebug-info-for-profiling", f"-fprofile-sample-use={profile}"]
    flags += [
        f"-foptimization-record-file={remarks}",
        "-foptimization-record-passes=sample-profile",
    ]
    ir = output_of(tool("clang-19"), *flags, "-S", "-emit-llvm", SOURCE, "-o", "-")
    return ir, {int(n) for n in re.findall(r"NumSamples: +'(\d+)'", remarks.read_text())}


def test_clang_applies_it(traced, tmp_path):
    program = traced("clang-19")
    ir, applied = clang_with(program.write(tmp_path / "ours.prof"))
    assert {ROUNDS, ROUNDS / 4} <= applied
    assert f'"function_entry_count", i64 {llvm(program)["scaled"].head + 1}}}' in ir
    assert "branch_weights" in ir


def test_clang_applies_plain_samples(traced, sampled, tmp_path):
    profile = tmp_path / "ours.prof"
    sampled("clang-19").run("fdo", "--binary", traced("clang-19").binary, "-o", profile)
    scaled = parse_llvm(profile.read_bytes())["scaled"]
    ir, applied = clang_with(profile)
    assert applied & set(scaled.lines.values()) - {0}
    assert f'"function_entry_count", i64 {scaled.head + 1}}}' in ir
