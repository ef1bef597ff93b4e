"""Defaults, exit statuses, errors, and care for the files that are already there."""

import os
import re
import resource
import signal

import pytest
from support import pprof
from support.command import perfmill
from support.scenes import PID, A, B, app

FOLDED = b"app;[b];[a] 1\n"


@pytest.fixture
def run(tmp_path):
    """Runs the command in a folder that holds only perf.data."""
    recording = app()
    recording.sample(PID, [A, B])
    recording.write(tmp_path / "perf.data")
    return lambda *args, **options: perfmill(*args, cwd=tmp_path, **options)


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir() if path.is_file()}


def assert_fails_in_one_line(run, *args, naming, **options):
    done = run(*args, status=1, **options)
    (line,) = done.stderr.splitlines()
    assert naming in line
    assert done.stdout == b""


def test_convert_makes_a_pprof_file_of_perf_data(run, tmp_path):
    assert run("convert").stdout == b""
    assert contents(tmp_path).keys() == {"perf.data", "profile.pb.gz"}
    assert pprof.decode(contents(tmp_path)["profile.pb.gz"]).totals()["samples"] == 1


@pytest.mark.parametrize(
    "name, compressed", [("x.pb.gz", True), ("x.pprof", True), ("x.pb", False)]
)
def test_pprof_endings(run, tmp_path, name, compressed):
    run("convert", "-o", name)
    assert pprof.decode(contents(tmp_path)[name], compressed).totals()["samples"] == 1


@pytest.mark.parametrize("options", ["x.folded", "x.collapsed", "x.pb -f folded"])
def test_folded_by_ending_or_by_name(run, tmp_path, options):
    run("convert", "-o", *options.split())
    assert contents(tmp_path)[options.split()[0]] == FOLDED


def test_the_report_goes_to_standard_error_unless_quiet(run):
    loud, quiet = run("convert", "-f", "folded"), run("convert", "-f", "folded", "-q")
    assert loud.stdout == quiet.stdout == FOLDED
    assert "1 sample" in loud.stderr
    assert quiet.stderr == ""


def test_version(run):
    assert re.fullmatch(rb"perfmill \d+\.\d+\.\d+\n", run("--version").stdout)


@pytest.mark.parametrize(
    "command, mentions",
    [([], "convert"), (["convert"], "--marks"), (["info"], "--json"), (["top"], "--focus")],
)
def test_help(run, command, mentions):
    assert mentions in run(*command, "--help").stdout.decode()


@pytest.mark.parametrize(
    "arguments",
    [
        "",
        "grind",
        "top --nonsense",
        "top --by",
        "top --by colour",
        "top -n many",
        "top -n -1",
        "top -j x",
        "top --marks",
        "top --weight heavy",
        "top --symbols some",
        "top --pid 1,x",
        "top --tid 9-3",
        "top --cpu 99999999999999999999",
        "top --time 5",
        "top --time x,y",
        "top --focus (",
        "top --hide [",
        "convert -f nonsense",
        "convert -o out.nonsense",
    ],
)
def test_wrong_usage(run, tmp_path, arguments):
    done = run(*arguments.split(), status=2)
    assert done.stderr and not done.stdout
    assert contents(tmp_path).keys() == {"perf.data"}


@pytest.mark.parametrize("command", ["convert", "info", "top"])
@pytest.mark.parametrize("name", ["absent.data", "junk.data", "folder"])
def test_an_input_that_is_no_recording(run, tmp_path, command, name):
    (tmp_path / "junk.data").write_bytes(bytes(range(256)))
    (tmp_path / "folder").mkdir()
    assert_fails_in_one_line(run, command, name, naming=name)


def test_an_empty_standard_input(run):
    assert_fails_in_one_line(run, "top", "-", naming="standard input", input=b"")


@pytest.mark.parametrize("option", ["--kallsyms", "--vmlinux"])
def test_an_absent_symbol_file(run, option):
    assert_fails_in_one_line(run, "top", option, "absent", naming="absent")


def test_an_output_in_an_absent_folder(run):
    assert_fails_in_one_line(run, "convert", "-o", "absent/x.pb", naming="absent/x.pb")


@pytest.mark.parametrize("command", ["convert -f folded", "convert -o - -f pprof", "top", "info"])
def test_a_full_standard_output_is_a_failure(run, command):
    def redirect():
        os.dup2(os.open("/dev/full", os.O_WRONLY), 1)

    options = {"naming": "No space", "preexec_fn": redirect}
    assert_fails_in_one_line(run, *command.split(), "-q", **options)


@pytest.mark.parametrize("output", ["perf.data", "./perf.data", "symbolic", "hard"])
def test_an_output_never_replaces_an_input(run, tmp_path, output):
    (tmp_path / "symbolic").symlink_to("perf.data")
    os.link(tmp_path / "perf.data", tmp_path / "hard")
    before = contents(tmp_path)
    assert_fails_in_one_line(run, "convert", "-f", "pprof", "-o", output, naming=output)
    assert contents(tmp_path) == before


@pytest.mark.parametrize("part", ["data", "data.0"])
def test_nor_a_part_of_a_directory(run, stored, part):
    recording = app()
    recording.sample(PID, [A])
    folder = stored(recording, "directory").path
    before = contents(folder)
    assert_fails_in_one_line(
        run, "convert", folder, "-f", "pprof", "-o", folder / part, naming=part
    )
    assert contents(folder) == before


@pytest.mark.parametrize("name", ["old.pb.gz", "new.pb.gz", "new.folded"])
def test_a_failed_write_leaves_the_folder_as_it_was(run, tmp_path, name):
    def allow_ten_bytes():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (10, 10))

    (tmp_path / "old.pb.gz").write_bytes(b"precious")
    before = contents(tmp_path)
    assert_fails_in_one_line(run, "convert", "-o", name, naming=name, preexec_fn=allow_ten_bytes)
    assert contents(tmp_path) == before


def test_an_output_replaces_an_older_one_and_obeys_the_umask(run, tmp_path):
    (tmp_path / "out.folded").write_bytes(b"a longer and older output\n")
    run("convert", "-o", "out.folded")
    run("convert", "-o", "new.folded", umask=0o027)
    assert contents(tmp_path)["out.folded"] == FOLDED
    assert (tmp_path / "new.folded").stat().st_mode & 0o777 == 0o640


def test_an_output_that_is_a_named_pipe_is_written_not_replaced(run, tmp_path):
    os.mkfifo(tmp_path / "out.folded")
    with open(os.open(tmp_path / "out.folded", os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        run("convert", "-o", "out.folded")
        assert reader.read() == FOLDED
