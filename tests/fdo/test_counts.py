"""Counts of real programs, count files, and which recorded file is the binary."""

import shutil
import struct

import pytest
from support.command import perfmill
from support.environment import corpus, tool
from support.fdo import parse_counts
from support.inputs import Input
from support.live import CLOCK, build_id_of, record
from support.oracles import output_of
from support.scenes import PID, app

LAYOUTS = [(), ("-no-pie",), ("-fuse-ld=lld",)]


def sample_merger(binary, data, output):
    options = [f"--binary={binary}", f"--profile={data}", f"--output_file={output}"]
    output_of(tool("sample_merger"), *options)
    return output.read_bytes()


@pytest.mark.parametrize("flags", LAYOUTS)
def test_equal_to_sample_merger(traced, tmp_path, flags):
    program = traced("gcc-12", *flags)
    theirs = sample_merger(program.binary, program.data, tmp_path / "theirs")
    assert program.output("counts") == theirs
    assert all(parse_counts(theirs))


def test_plain_samples_equal_sample_merger(call_tree, tmp_path):
    source = record(tmp_path / "perf.data", CLOCK[:4], call_tree, 30)
    ours = source.run("fdo", "--binary", call_tree, "-f", "counts").stdout
    assert ours == sample_merger(call_tree, source.path, tmp_path / "theirs")


@pytest.mark.parametrize("name, binary", [("perf.data.branch-4.14", "ld-2.23.so")])
def test_hardware_branches_equal_sample_merger(tmp_path, name, binary):
    data = corpus("linux") / name
    ours = perfmill("fdo", data, "--match", binary, "-f", "counts").stdout
    assert ours == sample_merger(binary, data, tmp_path / "theirs")
    assert parse_counts(ours).ranges


def test_ranges_give_each_instruction_its_true_count(traced):
    program = traced()
    ranges = parse_counts(program.output("counts")).ranges
    executed = program.trace.executed_in(program.binary)
    counted = {
        offset: sum(count for (begin, end), count in ranges.items() if begin <= offset <= end)
        for offset in executed
    }
    # No branch leads to the entry point, so the run up to the first one is in no range.
    (entry,) = struct.unpack_from("<Q", program.binary.read_bytes(), 24)
    first_branch = program.trace.branches[0][0] - program.trace.maps[0].start
    counted |= {
        at: 1 for at in executed if entry <= at <= first_branch + program.trace.maps[0].offset
    }
    assert counted == executed and len(executed) > 100


def test_recordings_and_count_files_merge(traced, tmp_path):
    program = traced()
    once = program.write(tmp_path / "once.counts")
    zipped = program.write(tmp_path / "once.gz", "-f", "counts")
    thrice = parse_counts(program.output("counts", once, zipped))
    tripled = [{key: 3 * n for key, n in part.items()} for part in parse_counts(once.read_bytes())]
    assert list(thrice) == tripled
    assert perfmill("fdo", once, "-f", "counts").stdout == once.read_bytes()
    for format_name in "llvm", "gcov":
        again = perfmill("fdo", once, "--binary", program.binary, "-f", format_name)
        assert again.stdout == program.output(format_name)


@pytest.mark.parametrize(
    "text",
    [
        "1\n1a-2b:5\n1\n1c:7\n1\n2b->1a:3",
        "\ufeff1\r\n1A-2B:5\r\n\r\n 1 \r\n0x1c: 7\r\n1\r\n0x2b -> 0x1a:3\r\n",
        "2\n1a-2b:2\n1a-2b:3\n1\n1c:7\n1\n2b->1a:3\nremarks\n",
    ],
)
def test_count_file_spellings(text):
    done = Input(stdin=text.encode()).run("fdo", "-f", "counts")
    assert done.stdout == b"1\n1a-2b:5\n1\n1c:7\n1\n2b->1a:3\n"
    assert ("is not used" in done.stderr) == ("remarks" in text)


def test_sums_do_not_wrap():
    text = f"0\n3\n1:{2**63 - 1}\n1:{2**63 - 1}\n1:5\n0\n"
    done = Input(stdin=text.encode()).run("fdo", "-f", "counts")
    assert parse_counts(done.stdout).addresses == {(1,): 2**63 - 1}


@pytest.mark.parametrize(
    "text, cause",
    [
        ("1\n1-2:3\n0\n", "ends before its branches"),
        ("99999999999999\n1-2:3\n", "ends before its ranges"),
        ("0\n1\n1-2:3\n0\n", "line 3 is not ADDRESS:COUNT"),
        ("1\n1-2:3\n4-5:6\n0\n0\n", "line 3 is not a number of lines"),
        ("0\n1\n1:-3\n0\n", "line 3"),
        ("0\n0\n0\n", "has no samples"),
        ("main;work 5\n", "is folded"),
        ("", "is empty"),
        ("<html>\n", "is not a recording or a count file"),
    ],
)
def test_bad_count_file(text, cause):
    assert cause in Input(stdin=text.encode()).error("fdo", "-f", "counts")


# ---- Matching


def with_maps(*maps):
    """The first has one sample at offset 1, the second two at offset 2, and so on."""
    recording = app()
    for number, (path, build_id) in enumerate(maps, 1):
        recording.mmap(PID, number << 24, 0x1000, path, build_id=build_id)
        for _ in range(number):
            recording.sample(PID, [(number << 24) + number])
    return recording


def test_build_id_decides_and_name_only_where_there_is_none(traced, stored):
    binary = traced().binary
    own = bytes.fromhex(build_id_of(binary))
    maps = [("/x/renamed", own), ("/y/branchy", b"other"), ("/z/branchy", b""), ("/xbranchy", b"")]
    done = stored(with_maps(*maps)).run("fdo", "--binary", binary, "-f", "counts")
    assert parse_counts(done.stdout).addresses == {(1,): 1, (3,): 3}
    assert "2 samples are left out, as they are of other builds" in done.stderr
    assert f"4 of 10 samples matched {binary}, by name" in done.stderr


@pytest.mark.parametrize("format_name", ["counts", "llvm", "gcov", "bolt"])
@pytest.mark.parametrize(
    "recorded, cause", [("/y/branchy", "wrong build id"), ("/y/else", "has no samples in")]
)
def test_empty_profile_is_an_error(traced, stored, tmp_path, format_name, recorded, cause):
    output = tmp_path / "out"
    source = stored(with_maps((recorded, b"other")))
    line = source.error("fdo", "--binary", traced().binary, "-f", format_name, "-o", output)
    assert cause in line and recorded in line
    assert not output.exists()


def test_replaced_file_does_not_match_by_name(traced, stored):
    source = stored(with_maps(("/y/branchy (deleted)", b"")))
    options = "--binary", traced().binary, "-f", "counts"
    assert "has been replaced" in source.error("fdo", *options)
    assert source.run("fdo", *options, "--match", "branchy").stdout == b"0\n1\n1:1\n0\n"


def test_output_replaces_neither_input_nor_binary(traced, tmp_path):
    binary = shutil.copy(traced().binary, tmp_path / "copy")
    data = shutil.copy(traced().data, tmp_path)
    for output in binary, data:
        line = Input(data).error("fdo", "--binary", binary, "-f", "counts", "-o", output)
        assert "is also an input" in line


def test_wrong_usage(traced):
    program = traced()
    assert "--binary" in perfmill("fdo", program.data, "-f", "counts", status=2).stderr
    assert "--binary" in perfmill("fdo", program.data, "-f", "llvm", status=2).stderr
    assert "needs a format" in program.run(status=2).stderr
    assert "counts, llvm, gcov, bolt" in program.run("-f", "pprof", status=2).stderr
    assert "--gcc-version" in program.run("-f", "gcov", "--gcc-version", 2, status=2).stderr
    assert "not an ELF" in Input(program.data).error("fdo", "--binary", program.data, "-f", "llvm")
