"""The tree command, and how it and top fit a terminal."""

import json
import random
import re
from collections import Counter

import pytest
from support import pprof
from support.environment import corpus, tool
from support.inputs import Input
from support.oracles import output_of
from support.pprof_builder import encode, named, profile_of
from support.terminal import on_terminal, width

PPROF_CORPUS = """cppbench.cpu_no_samples_type cppbench.heap go-allocs go-block go-cpu go-goroutine
go-heap go-mutex java.contention java.cpu large.cpu sample.cpu""".split()


def from_text(text):
    return Input(stdin=text.encode())


def tree(source, *options):
    return json.loads(source.run("tree", "--json", *options).stdout)


def paths(node, above=(), key=lambda node: node["name"]):
    """{path: (self, total)}"""
    found = {}
    for child in node["children"]:
        path = (*above, key(child))
        assert path not in found
        found |= {path: (child["self"], child["total"])} | paths(child, path, key)
    return found


def expected_paths(stacks, invert):
    selves, totals = Counter(), Counter()
    for stack, weight in stacks.items():
        stack = stack[::-1] if invert else stack
        selves[stack[:1] if invert else stack] += weight
        for depth in range(len(stack)):
            totals[stack[: depth + 1]] += weight
    return {path: (selves[path], total) for path, total in totals.items()}


def marked(node):
    return node["name"] + "*" * node["inlined"]


@pytest.mark.parametrize("invert", [False, True])
@pytest.mark.parametrize("seed", range(4))
def test_random_trees_and_searches(seed, invert):
    rng = random.Random(seed)
    frames = ["ab", "b", "c", "b+c", "c+Ab+b", "d"]
    stacks = [rng.choices(frames, k=rng.randint(1, 6)) for _ in range(60)]
    source, options = Input(stdin=encode(named(*stacks))), ["--invert"] * invert
    flat = Counter(tuple(";".join(stack).replace("+", ";*").split(";")) for stack in stacks)
    flat = {tuple(name.strip("*") + "*" * ("*" in name) for name in s): n for s, n in flat.items()}
    whole = expected_paths(flat, invert)
    assert paths(tree(source, *options), key=marked) == whole

    matches = [path for path in whole if "ab" in path[-1].lower()]
    ways = {path[: depth + 1] for path in matches for depth in range(len(path))}
    found = paths(tree(source, *options, "--search", "AB"), key=marked)
    assert found == {path: whole[path] for path in ways}


def pprof_traces(path, event):
    """The stacks that pprof prints, root first, with exact weights."""
    unit = {kind.type: kind.unit for kind in pprof.decode(path.read_bytes()).sample_types}[event]
    options = ["-symbolize=none", "-traces", f"-sample_index={event}", f"-unit={unit}"]
    stacks = Counter()
    for trace in output_of(tool("go"), "tool", "pprof", *options, path).split("---------+")[1:]:
        if found := re.search(r"^ *(-?\d+)[a-zA-Z]*   (\S.*)", trace, re.M | re.S):
            names = (line.strip() for line in found[2].split("\n"))
            stack = [name.replace(" (inline)", "*") for name in names if name.strip("-")]
            stacks[tuple(stack[::-1])] += int(found[1])
    return +stacks


@pytest.mark.parametrize("name", PPROF_CORPUS)
def test_tree_and_top_agree_with_pprof(name):
    source = Input(corpus("pprof") / f"{name}.pb.gz")
    ranking = source.top()
    stacks = pprof_traces(source.path, ranking["event"])
    assert ranking["total"] == stacks.total() > 0
    for invert in (False, True):
        ours = paths(tree(source, *["--invert"] * invert), key=marked)
        assert ours == expected_paths(stacks, invert)
    selves, totals = Counter(), Counter()
    for stack, weight in stacks.items():
        selves[stack[-1].rstrip("*")] += weight
        totals.update({frame.rstrip("*"): weight for frame in stack})
    rows = {row["name"]: (row["self"], row["total"]) for row in ranking["rows"]}
    assert rows == {function: (selves[function], total) for function, total in totals.items()}


def test_siblings_are_by_total_and_then_name_and_keep_their_sign():
    profile = named(["b"], ["a"], ["c"], ["d"])
    samples = [s._replace(values=(1, n)) for s, n in zip(profile.samples, (5, 5, -9, 0))]
    rows = tree(Input(stdin=encode(profile_of(samples))))["children"]
    assert [(row["name"], row["total"]) for row in rows] == [("c", -9), ("a", 5), ("b", 5)]


def test_by_line_splits_a_function_and_files_are_searched(dwarf_recording):
    by_line = paths(
        tree(dwarf_recording, "--by", "line", "--invert", "--depth", 1),
        key=lambda node: (
            node["name"],
            node["object"],
            node["file"],
            node["line"],
            node["inlined"],
        ),
    )
    lines = Counter()
    for (key,), (self_cost, _) in by_line.items():
        lines[key[:4]] += self_cost
    rows = dwarf_recording.top("--by", "line")["rows"]
    assert lines == {
        (r["name"], r["object"], r["file"], r["line"]): r["self"] for r in rows if r["self"]
    }
    assert any("main" in path for path in paths(tree(dwarf_recording, "--search", "CALL_TREE.C")))


def test_threads_on_top():
    source = from_text("".join(f"{comm} 1 1.0: 5 cycles:\n\t1 f (/a)\n\n" for comm in "xyy"))
    assert paths(tree(source, "--per-thread")) == {
        ("x",): (0, 5),
        ("x", "f"): (5, 5),
        ("y",): (0, 10),
        ("y", "f"): (10, 10),
    }


def test_the_text_shows_chains_branches_and_what_is_left_out():
    source = from_text("a;b;c;d 600\na;b;c;e;f 388\na;b;c;g 4\na;b;c;h 4\ni 4\n")
    assert source.run("tree").stdout.decode().split("\n") == [
        "weight: 1000 in all",
        "total          self         function, then callees",
        "  996  99.6%                a",
        "  996  99.6%                ↳ b",
        "  996  99.6%                ↳ c",
        "  600  60.0%    600  60.0%    ├ d",
        "  388  38.8%                  ├ e",
        "  388  38.8%    388  38.8%    │ ↳ f",
        "    8   0.8%                  └ 2 smaller",
        "",
    ]


def test_a_very_deep_stack_takes_a_line_a_frame():
    source = from_text(";".join(["f", "g"] * 10000) + " 1\n")
    assert len(source.run("tree").stdout) < 20000 * 40


@pytest.fixture
def long_names(tmp_path):
    path, name = tmp_path / "long.folded", "std::map<" + "k<int>, " * 20 + "v>::at"
    deep = [f"名前{number}" * 9 for number in range(30)]
    stacks = [[*deep[:depth], f"leaf\x1b[31m{depth}"] for depth in range(30)] + [[name]]
    path.write_text("".join(";".join(stack) + " 1\n" for stack in stacks))
    return path


@pytest.mark.parametrize("command", ["top", "tree"])
@pytest.mark.parametrize("columns", [60, 80, 133])
def test_rows_fit_the_terminal(long_names, command, columns):
    printed = on_terminal(columns, command, long_names, *["-n0"] * (command == "top"), NO_COLOR="1")
    assert max(map(width, printed.split("\n"))) <= columns
    assert "std::map<…>::at" in printed and "\x1b" not in printed


@pytest.mark.parametrize("command", ["top", "tree"])
def test_only_a_terminal_gets_colour(long_names, command):
    assert "\x1b[0m" in on_terminal(80, command, long_names)
    piped = Input(long_names).run(command).stdout.decode()
    assert "\x1b" not in piped and "…" not in piped


def test_the_first_field_of_folded_stacks_counts_as_a_frame():
    source = from_text("main 5\nmain;work 3\nmain;main;work 2\nworker;work 1\n")

    def costs(*options):
        return {row["name"]: (row["self"], row["total"]) for row in source.top(*options)["rows"]}

    assert costs() == {"main": (5, 10), "work": (6, 6), "worker": (0, 1)}
    assert costs("--focus", "^worker") == {"work": (1, 1), "worker": (0, 1)}
    assert costs("--ignore", "main") == {"work": (1, 1), "worker": (0, 1)}
    assert "worker" not in costs("--hide", "worker")
    roots = [(node["name"], node["self"], node["total"]) for node in tree(source)["children"]]
    assert roots == [("main", 5, 10), ("worker", 0, 1)]


@pytest.mark.parametrize(
    "command", ["top", "tree --invert", "annotate b", "info", "convert -f svg"]
)
def test_sums_past_64_bits_are_survived(command, tmp_path):
    weights = [2**62, 2**62, 2**63 - 1, -(2**63), 2**62]
    path = tmp_path / "huge.folded"
    path.write_text(
        "".join(f"t;[truncated];f{i};b {n}\nt;b;f{i} {n}\n" for i, n in enumerate(weights))
    )
    name, *options = command.split()
    assert Input(path).run(name, *options, *["-o", "-"] * (name == "convert")).stdout
