"""Flame graphs, as still pictures and in a browser."""

import random
from collections import namedtuple
from xml.etree import ElementTree

import pytest
from support import scenes
from support.browser import run_in_browser
from support.command import perfmill
from support.environment import ROOT

SVG = "{http://www.w3.org/2000/svg}"
GRAPH_WIDTH = 1176
COLUMN = 6.63
Box = namedtuple("Box", "tip label classes x y width")

PLAIN = {"app;main;parse;lex": 30, "app;main;parse;parse;lex": 10, "app;main;run": 60}
AWKWARD = ['<script>alert("x")</script>', "]]>&amp", "a\x01\x1b\x85b", "\ufffe\uffff", "漢字" * 200]
BASE = {"app;main;kept": 40, "app;main;grown": 20, "app;main;old": 40}
NEW = {"app;main;kept": 40, "app;main;grown": 30, "app;main;added": 10}
DEEP = {";".join(["app", *(f"f{i}" for i in range(30000))]): 50, "app;shallow": 1}


def text_of(stacks):
    return "".join(f"{stack} {weight}\n" for stack, weight in stacks.items()).encode()


def draw(stacks, *args):
    return perfmill("convert", "-", "-f", "svg", *args, input=text_of(stacks)).stdout


def draw_diff(folder, base, new, *args):
    paths = [folder / f"{number}.folded" for number in range(len(base + new))]
    for path, stacks in zip(paths, base + new):
        path.write_bytes(text_of(stacks))
    sides = ["--base", *paths[: len(base)], "--new", *paths[len(base) :]]
    return perfmill("diff", *sides, "-o", "-", *args).stdout


def element(svg, name):
    return ElementTree.fromstring(svg).find(f".//*[@id='{name}']")


def boxes(svg):
    """By name; the last of each."""
    found = {}
    for group in element(svg, "frames"):
        if tip := group.findtext(f"{SVG}title"):
            place = (float(group.find(f"{SVG}rect").get(key)) for key in ("x", "y", "width"))
            label, classes = group.findtext(f"{SVG}text"), group.get("class").split()
            found[tip.rpartition(" (")[0]] = Box(tip, label, classes, *place)
    return found


def test_widths_follow_weights_and_callees_lie_under_their_caller():
    drawn = boxes(draw(PLAIN))
    main, run, lex = drawn["main"], drawn["run"], drawn["lex"]
    assert (main.width, run.width) == pytest.approx((GRAPH_WIDTH, 0.6 * GRAPH_WIDTH))
    assert run.x == main.x and lex.x + lex.width == pytest.approx(main.x + main.width, abs=0.1)
    assert drawn["all"].y < drawn["app"].y < main.y < run.y < lex.y
    assert (run.label, run.tip) == ("run", "run (60, 60.00%)")


def test_the_picture_says_what_it_shows():
    stored = ROOT / "examples" / "stored"
    args = ["convert", stored / "puzzles.data", "--symbol-dir", stored, "-f", "svg"]
    svg = perfmill(*args, "--title", "a <b>").stdout
    assert element(svg, "heading").text == "a <b>"
    assert "ms in all, over" in element(svg, "totals").text
    assert "samples, 0 lost" in element(svg, "trust").text
    assert "samples in all" in element(perfmill(*args, "--weight=samples").stdout, "totals").text
    assert perfmill(*args, "-j1").stdout == perfmill(*args, "-j3").stdout


def test_colours_tell_kinds_apart_and_depend_only_on_the_name():
    svg = draw({"app;main;helper_[i];script_[j];schedule_[k]": 1})
    drawn = boxes(svg)
    assert [drawn[name].classes[0][0] for name in ("main", "script", "schedule")] == list("njk")
    assert "inlined" in drawn["helper [inlined]"].classes
    assert {"native", "kernel", "generated", "inlined"} < set(element(svg, "legend").itertext())
    assert drawn["main"].classes == boxes(draw(PLAIN))["main"].classes


def test_labels_shrink_to_fit():
    name = "space::Table<std::pair<int, long>>::find(char const*)"
    labels = []
    for weight in (400, 150, 40, 24, 10):
        box = boxes(draw({f"app;{name}": weight, "app;other": 1000 - weight}))[name]
        assert len(box.label or "") * COLUMN < box.width
        labels.append(box.label)
    assert labels == [name, "space::Table<…>::find", "…find", "fi…", None]


def test_any_name_makes_well_formed_xml():
    drawn = boxes(draw({f"app;{name}": 1 for name in AWKWARD}))
    assert {*AWKWARD[:2], "a\ufffd\ufffd\ufffdb", "\ufffd\ufffd"} < set(drawn)


def test_negative_weights_take_room_and_do_not_cancel():
    drawn = boxes(draw({"app;main;up": 30, "app;main;down": -30}))
    assert drawn["up"].width == drawn["down"].width == GRAPH_WIDTH / 2
    assert [drawn[name].classes for name in ("up", "down", "main")] == [["g3"], ["s3"], ["e"]]


def test_a_profile_without_samples_says_so(stored):
    svg = stored(scenes.app()).run("convert", "-f", "svg").stdout
    assert element(svg, "empty").text == "No samples to draw." and boxes(svg) == {}


def test_a_very_deep_stack_shows_both_its_ends():
    drawn = boxes(draw(DEEP))
    assert {"f0", "f29999", "shallow"} < set(drawn) and len(drawn) == 20
    assert "[29984 more frames]" in drawn


def test_a_comparison_shows_what_has_gone(tmp_path):
    drawn = boxes(draw_diff(tmp_path, [BASE] * 3, [NEW] * 2))
    assert drawn["old"].width == drawn["kept"].width == pytest.approx(GRAPH_WIDTH / 3)
    labels = [drawn[name].label for name in ("old", "added", "grown", "kept")]
    assert labels == ["old gone", "added new", "grown +50%", "kept"]
    assert drawn["grown"].tip == "grown (20 to 30: +10, +10.00% of the base's total)"


def test_a_comparison_of_shares_has_equal_totals(tmp_path):
    drawn = boxes(draw_diff(tmp_path, [BASE], [NEW], "--normalize"))
    assert drawn["all"].tip.startswith("all (100 to 100: 0") and drawn["kept"].label == "kept +25%"


def test_means_of_less_than_one_still_add_up(tmp_path):
    runs = [{f"app;main;f{run}_{i}": 1 for i in range(100)} for run in range(3)]
    assert boxes(draw_diff(tmp_path, runs, runs))["main"].tip.startswith("main (100 to 100")


def test_in_a_browser(tmp_path):
    # Too many boxes to keep: needle is 10% of the weight, and none of its boxes is in the file.
    rng = random.Random(1)
    wide = {f"app;a{i % 200};b{i // 200}": 3 for i in range(30000)}
    wide |= {f"{stack};needle{rng.choice(['', ';pin'])}": 1 for stack in rng.sample([*wide], 10000)}
    pictures = {
        "plain": draw(PLAIN),
        "awkward": draw({f"app;{name}": 1 for name in AWKWARD}),
        "diff": draw_diff(tmp_path, [BASE], [NEW]),
        "tall": draw({"app" + ";again" * depth: 1 for depth in range(1, 300)}),
        "wide": draw(wide),
    }
    assert len(pictures["wide"]) < 600_000
    for name, svg in pictures.items():
        (tmp_path / f"{name}.svg").write_bytes(svg)
    run_in_browser("svg.test.js", tmp_path)
