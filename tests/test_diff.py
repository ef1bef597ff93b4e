"""perfmill diff, on made-up runs. tests/unit/diff_test.c measures the rates of its errors."""

import itertools
import json
import math
import random
import statistics
from pathlib import Path

import pytest
from support import pprof_builder, scenes
from support.command import perfmill
from support.environment import ROOT
from support.perf_event import USUAL_FIELDS, Event, Field
from support.pprof import ValueType
from support.recording import Recording

PROGRAM = {f"f{i}": 4000 // (i + 2) for i in range(30)}
TOTAL = sum(PROGRAM.values())


@pytest.fixture
def runs(tmp_path):
    """Writes a file of folded stacks for each {function: weight}."""
    paths = (tmp_path / f"{number}.folded" for number in itertools.count())

    def write(costs):
        path = next(paths)
        path.write_text("".join(f"app;main;{name} {cost}\n" for name, cost in costs.items()))
        return path

    return lambda *all_costs: list(map(write, all_costs))


@pytest.fixture
def noisy(runs):
    """Five runs of a program, with sampling noise and a little drift."""
    rng = random.Random(1)

    def run(program):
        pace = rng.gauss(1, 0.01)
        return {name: round(rng.gauss(pace * cost, cost**0.5)) for name, cost in program.items()}

    return lambda program: runs(*(run(program) for _ in range(5)))


def run_diff(base, new, *args, **options):
    return perfmill("diff", "--base", *base, "--new", *new, *args, **options)


def diff(base, new, *args, **options):
    return json.loads(run_diff(base, new, "--json", *args, **options).stdout)


def significant(report):
    return [row["name"] for row in report["rows"] if row["significant"]]


def changes(report):
    return {row["name"]: row["change"] for row in report["rows"]}


def test_equal_builds_pass(noisy):
    report = diff(noisy(PROGRAM), noisy(PROGRAM), "--fail-above", 0)
    assert report["judged"] and not report["regression"] and significant(report) == []
    assert all(row["low"] < 0 < row["high"] for row in report["rows"])


def test_a_slowdown_comes_first_and_fails_only_above_the_limit(noisy):
    base, new = noisy(PROGRAM), noisy(PROGRAM | {"f7": PROGRAM["f7"] + TOTAL // 10})
    report = diff(base, new, "--fail-above", 5, status=3)
    assert significant(report) == [report["rows"][0]["name"]] == ["f7"]
    assert report["rows"][0]["low"] < TOTAL / 10 < report["rows"][0]["high"]
    sizes = [abs(row["change"]) for row in report["rows"]]
    assert sizes == sorted(sizes, reverse=True)
    run_diff(base, new, "--fail-above", 15)
    run_diff(base, new)
    run_diff(new, base, "--fail-above", 0)


def test_growth_that_no_function_shows_alone_fails_too(noisy):
    flat = {f"f{i}": 100 for i in range(400)}
    base, new = noisy(flat), noisy(dict.fromkeys(flat, 106))
    report = diff(base, new, "--fail-above", 3, status=3)
    assert significant(report) == [] and report["total"]["significant"]


def test_shares_leave_out_what_changes_all_alike(noisy):
    base, new = noisy(PROGRAM), noisy({name: 2 * cost for name, cost in PROGRAM.items()})
    assert len(significant(diff(base, new))) == len(PROGRAM)
    report = diff(base, new, "--normalize", "--fail-above", 0)
    assert report["unit"] == "percent" and significant(report) == []
    assert sum(row["new"] for row in report["rows"]) == pytest.approx(100)


def test_the_interval_of_the_total_is_welchs(runs):
    base, new = [9000, 10000, 11000, 12000, 13000], [14000, 15000, 16000, 17000, 18000]
    report = diff(*(runs(*({"f": 1000 * cost} for cost in side)) for side in (base, new)))
    error = 1000 * math.sqrt(2 * statistics.variance(base) / 5)
    total = report["total"]
    assert (total["base"], total["new"], total["change"]) == (11e6, 16e6, 5e6)
    assert total["high"] - 5e6 == pytest.approx(3.8325 * error, rel=1e-4)  # t(8) at 99.5%


def test_runs_that_agree_by_chance_prove_nothing(runs):
    report = diff(runs(*[{"f": 20, "g": 900}] * 3), runs(*[{"f": 23, "g": 900, "h": 1}] * 3))
    assert significant(report) == []
    assert {row["name"]: row["tested"] for row in report["rows"]} == dict(f=True, g=True, h=False)


def test_a_function_that_some_runs_lack_costs_nothing_in_them(runs):
    report = diff(runs({"f": 9}, {"f": 9, "g": 6}, {"f": 9}), runs({"f": 9, "h": 4}, {"f": 9}))
    assert changes(report) == pytest.approx({"h": 2, "g": -2, "f": 0})


def test_growth_within_the_noise_passes_with_a_warning(runs):
    base, new = runs({"f": 1000}, {"f": 1400}), runs({"f": 1200}, {"f": 1800})
    assert "25.0% of the base's total is within the noise" in (
        run_diff(base, new, "--fail-above", 5).stderr
    )


def test_one_run_is_too_few_to_judge(runs):
    base, new = runs({"f": 1000}, {"f": 9000})
    assert b"Too few runs to judge" in perfmill("diff", base, new).stdout
    report = diff([base], [new, new])
    (row,) = report["rows"]
    assert not report["judged"]
    assert (row["change"], row["low"], row["high"], row["significant"]) == (8000, None, None, False)
    done = perfmill("diff", "-q", base, new, "--fail-above", 5, status=1)
    assert "too few runs to judge (1 base, 1 new)" in done.stderr


def test_a_selection_without_samples_does_not_pass(noisy):
    done = run_diff(noisy(PROGRAM), noisy(PROGRAM), "--focus", "typo", "--fail-above", 5, status=1)
    assert "no samples to judge" in done.stderr


def test_clones_and_hashes_match_but_overloads_stay_apart(runs):
    rust = "_ZN3app3run17h{}E".format
    base = {"f.isra.0": 5, "f.cold": 2, rust(16 * "a"): 3, "g(int)": 1, "g(long)": 8}
    new = {"f.constprop.1": 7, "app::run::h" + 16 * "b": 3, "g(int)": 8, "g(long)": 1}
    expected = {"g(int)": 7, "g(long)": -7, "app::run": 0, "f": 0}
    assert changes(diff(runs(base), runs(new))) == expected


def test_names_match_without_arguments_if_a_run_has_none(runs):
    assert changes(diff(runs({"g(int)": 1, "g(long)": 8}), runs({"g": 9}))) == {"g": 0}


@pytest.mark.parametrize("ending", ["pb.gz", "folded", "txt"])
def test_a_recording_equals_its_conversions(tmp_path, ending):
    stored = ROOT / "examples" / "stored"
    recording, converted = stored / "puzzles.data", tmp_path / f"converted.{ending}"
    perfmill("convert", recording, "--symbol-dir", stored, "-o", converted)
    for pair in itertools.permutations([recording, converted]):
        report = diff(pair[:1], pair[1:], "--symbol-dir", stored)
        assert report["unit"] == "nanoseconds" and len(report["rows"]) > 1
        assert set(changes(report).values()) == {0}


def test_a_function_matches_in_binaries_of_other_paths_and_ids(tmp_path):
    for name in ("old", "new"):
        profile = pprof_builder.encode(pprof_builder.named(["main", "work"]))
        other = profile.replace(b"/opt/app", f"/{name}/{name}".encode())
        (tmp_path / name).write_bytes(other.replace(b"abcdef", name.encode().hex().encode()))
    assert changes(diff([tmp_path / "old"], [tmp_path / "new"])) == {"work": 0}


def test_code_without_names_matches_in_programs_of_other_names(stored):
    paths = []
    for name in ("old", "new"):
        recording = Recording()
        recording.comm(scenes.PID, name, time=0)
        recording.mmap(scenes.PID, 0x400000, scenes.MAP_SIZE, f"/opt/{name}", time=0)
        recording.sample(scenes.PID, [0x400100])
        paths.append(stored(recording).path)
    assert changes(diff(paths[:1], paths[1:])) == {"[old]": 0}


def test_other_events_and_units_are_refused(tmp_path, runs, stored):
    recording = scenes.app()
    recording.sample(scenes.PID, [scenes.A], period=10**6)
    time, heap = stored(recording).path, tmp_path / "heap.pb"
    heap.write_bytes(
        pprof_builder.encode(pprof_builder.named(["f"], types=[ValueType("space", "bytes")]))
    )
    for other in (heap, *runs({"f": 1})):
        (line,) = perfmill("diff", time, other, status=1).stderr.splitlines()
        assert line.startswith(f"perfmill: {other}: measures ") and str(time) in line


@pytest.mark.parametrize(
    "args", ["", "a", "a b c", "- -", "--base a", "a --new b", "a b -o x.pb.gz", "a b -o - --json"]
)
def test_wrong_usage(args):
    assert len(perfmill("diff", *args.split(), status=2).stderr.splitlines()) == 1


def test_the_graph_never_replaces_a_run(runs):
    base, new = runs({"f": 1}, {"f": 2})
    done = perfmill("diff", base, new, "-f", "svg", "-o", base, status=1)
    assert "is also an input" in done.stderr and Path(base).read_text() == "app;main;f 1\n"


def test_names_stay_text_in_the_table(runs):
    table = perfmill("diff", *runs({"f": 1}, {"\x1b[2Jf": 2})).stdout
    assert b"\x1b" not in table and b"\\x1b[2Jf" in table


def test_each_file_of_a_directory_or_list_is_a_run(tmp_path):
    for side, costs in (("old", [10, 20, 30]), ("new", [20, 20])):
        (tmp_path / side).mkdir()
        for run, cost in enumerate(costs):
            (tmp_path / side / f"{run}.folded").write_text(f"app;f {cost}\n")
    (tmp_path / "list").write_text("new/0.folded\nnew/1.folded\nnew/none.folded\n")
    report = diff(["old"], ["@list"], "--keep-going", cwd=tmp_path)
    assert (report["base_runs"], report["new_runs"], changes(report)) == (3, 2, {"f": 0})
    assert "new/none.folded" in run_diff(["old"], ["@list"], cwd=tmp_path, status=1).stderr
    none = run_diff(["old"], ["none"], "--keep-going", cwd=tmp_path, status=1)
    assert "--new: none of its runs" in none.stderr


@pytest.mark.parametrize("order, dump_size", [("<", 4096), (">", 16384)])
def test_self_costs_need_no_stacks(in_each_container, tmp_path, order, dump_size):
    start = Field.IDENTIFIER | Field.ADDR | Field.ID | Field.STREAM_ID | Field.CPU
    event = Event("e", fields=USUAL_FIELDS | start | Field.STACK_USER, stack_dump_size=dump_size)
    recording = scenes.app(event, order=order)
    for i in range(60):
        user, kernel = [(scenes.A, scenes.B)[i % 2], scenes.C], [scenes.K] * (i % 3 == 0)
        recording.sample(scenes.PID, user, kernel, period=i, stack=bytes(dump_size))
        recording.comm(scenes.PID, "app")
    source = in_each_container(recording)
    (tmp_path / "none.folded").touch()

    def against_nothing(*options):
        done = run_diff([tmp_path / "none.folded"], [source.path], *options, input=source.stdin)
        return changes(json.loads(done.stdout)), done.stderr

    costs, said = against_nothing("--json")
    assert costs == {"[a]": 600, "[b]": 600, "[[kernel.kallsyms]]": 570}
    assert "60 samples, 0 lost\n" in said
    costs, said = against_nothing("--json", "--focus", "/opt/c")
    assert sum(costs.values()) == 1770 and "of stacks complete" in said


def test_a_change_past_64_bits_keeps_its_sign(runs):
    assert b" +1.38e+19 " in run_diff(runs({"f": -(2**63)}), runs({"f": 2**62})).stdout
