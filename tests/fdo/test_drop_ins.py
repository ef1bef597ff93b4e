"""create_gcov, create_llvm_prof and sample_merger, with the command lines that their users have."""

import os
import subprocess

import pytest
from support.environment import BUILD, tool
from support.fdo import parse_counts, parse_gcov, parse_llvm
from support.oracles import output_of


@pytest.fixture
def run(tmp_path):
    def in_scratch(name, *args, status=0, **options):
        command = [BUILD / "compat" / name, *map(str, args)]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, **options)
        assert done.returncode == status, done.stderr
        return done

    return in_scratch


def inputs_of(program):
    return f"--binary={program.binary}", f"--profile={program.data}"


@pytest.mark.parametrize("version, gcc", [(1, 11), (2, 12), (3, 16)])
def test_command_of_gccs_own_build(traced, run, tmp_path, version, gcc):
    program = traced()
    flags = ["-binary", program.binary, "-gcov", "cc1.fda", "-profile", program.data]
    run("create_gcov", *flags, "-gcov_version", version)
    assert (tmp_path / "cc1.fda").read_bytes() == program.output("gcov", "--gcc-version", gcc)


def test_only_gccs_own_build_gets_an_empty_profile(traced, run, tmp_path):
    flags = [f"--binary={traced('g++-12').binary}", f"--profile={traced().data}", "-gcov_version=2"]
    assert "warning" in run("create_gcov", *flags, "-gcov", "lto1.fda").stderr
    assert parse_gcov((tmp_path / "lto1.fda").read_bytes()).functions == {}
    assert "no samples" in run("create_gcov", *flags, status=1).stderr
    assert not (tmp_path / "fbdata.afdo").exists()


@pytest.mark.parametrize("flag", ["--use_lbr=false", "--nouse_lbr", "-use_lbr=0"])
def test_use_lbr(traced, run, tmp_path, flag):
    run("create_gcov", *inputs_of(traced()), flag, "--logtostderr")
    assert (tmp_path / "fbdata.afdo").read_bytes() == traced().output("gcov", "--ignore-branches")


@pytest.mark.parametrize("format_name", ["extbinary", "binary"])
def test_command_of_the_kernels_recipe(traced, run, tmp_path, format_name):
    program, profdata = traced("clang-19"), tool("llvm-profdata-19")
    run("create_llvm_prof", *inputs_of(program), f"--format={format_name}", "--out=out")
    assert os.listdir(tmp_path) == ["out"] and b"work:" not in (tmp_path / "out").read_bytes()
    text = output_of(profdata, "merge", "--sample", "--text", tmp_path / "out", "-o", "-")
    assert parse_llvm(text.encode()) == parse_llvm(program.output("llvm"))


def test_binary_format_needs_llvm_profdata(traced, run):
    flags = [*inputs_of(traced()), "--format=extbinary", "--out=out"]
    done = run("create_llvm_prof", *flags, status=1, env={**os.environ, "PATH": "/nonexistent"})
    assert "llvm-profdata is missing" in done.stderr


def test_threshold_and_suffixes(traced, run, tmp_path):
    def functions(*flags):
        run("create_llvm_prof", *inputs_of(traced()), "--out=out", *flags)
        return set(parse_llvm((tmp_path / "out").read_bytes()))

    assert functions("--sample_threshold_frac=0.2") == {"work", "scaled"}
    assert "scaled.constprop.0" in functions("--suffix_elision_policy=selected")


def test_sample_merger_adds_to_its_output(traced, run, tmp_path):
    program, output = traced(), tmp_path / "data.txt"
    run("sample_merger", *inputs_of(program))
    assert output.read_bytes() == program.output("counts")
    (tmp_path / "once").write_bytes(output.read_bytes())
    run("sample_merger", "--profile=once", "--profiler=text")
    run("sample_merger", "--binary=gone/branchy", f"--profile={program.data};{program.data}")
    once, total = parse_counts(program.output("counts")), parse_counts(output.read_bytes())
    assert total.ranges == {key: 4 * count for key, count in once.ranges.items()}


def test_sample_merger_leaves_other_files_alone(traced, run, tmp_path):
    (tmp_path / "data.txt").write_text("notes\n")
    assert "not a count file" in run("sample_merger", *inputs_of(traced()), status=1).stderr


@pytest.mark.parametrize(
    "name, flag",
    [
        ("create_gcov", "--gcov_version=7"),
        ("create_gcov", "--use_lbr=perhaps"),
        ("create_gcov", "--colour"),
        ("create_llvm_prof", "--format=propeller"),
        ("create_llvm_prof", "--profiler=prefetch"),
    ],
)
def test_mistakes(traced, run, tmp_path, name, flag):
    done = run(name, *inputs_of(traced()), "--gcov=out", flag, status=1)
    assert len(done.stderr.splitlines()) == 1 and not os.listdir(tmp_path)
