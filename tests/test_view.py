"""The terminal viewer's screens, under tmux."""

import random
import re

import pytest
from support import command
from support.environment import ROOT, corpus
from support.pprof import ValueType
from support.pprof_builder import encode, named
from support.scenes import PID, A, B, C, app
from support.tmux import SHOP, eventually, folded_file

STORED = ROOT / "examples" / "stored"
PUZZLES = (STORED / "puzzles.data", "--symbol-dir", STORED, "--source-dir", ROOT / "examples")


@pytest.fixture
def shop(viewer, tmp_path):
    return viewer(folded_file(tmp_path, SHOP))


def rows(pane):
    """The words of each row of a tree or list."""
    return [line.split() for line in pane.text().splitlines()[3:-3] if line]


def test_opens_on_the_hot_path(shop):
    shop.sees(
        r"stacks.folded · weight: 100 in all",
        r"^ +90 +90.0% █████▍ +▾ serve$",
        r"^ +60 +60.0% ███▋ +10 +▾ parse$",
        r"^ +30 +30.0% █▊ +▸ render$",
        r"total 50 50.000%  self 50 50.000%",
        without="escape",
    )
    shop.selects("lex")


def test_opening_and_closing(shop):
    shop.press("Down", "Right").sees("▾ render", "escape")
    shop.press("Right").selects("escape")
    shop.press("Left", "Enter").sees("▸ render", without="escape")
    shop.press("Home", "+").sees("escape", "open_log")
    shop.press("End").selects(r" 10 +10.0%.* lex")
    shop.press("g", "-").sees("▸ shop", without="main")
    shop.press("p").selects(r"50.0%.* lex")


def test_the_inverted_tree_shows_callers(shop):
    shop.press("2").sees(r"60.0%.* 60 +▾ lex\n.*50.0%.*▸ parse\n.*10.0%.*▸ open_log")


def test_the_flat_list_agrees_with_top(viewer):
    path = corpus("pprof") / "go-cpu.pb.gz"
    pane = viewer(path, "--weight", "samples").press("3")
    pane.sees("function 1 of", "Enter callers")
    everything = command.top(path, "--weight", "samples")["rows"]
    shown = [(int(row[0]), row[-2]) for row in rows(pane)[:5]]
    assert shown == [(row["self"], row["name"]) for row in everything[:5]]
    pane.press("o").sees(r"^ +total +self")
    totals = sorted((row["total"] for row in everything), reverse=True)[:18]
    eventually(lambda: [int(row[0]) for row in rows(pane)], lambda seen: seen == totals)


def test_the_selection_is_kept_across_screens(shop):
    shop.press("3", "Down").selects("escape")
    for key in "124":
        shop.press(key).sees("^ escape$", "total 30 30.000%")
        shop.selects("escape")
    shop.press("Up", "Left", "3").selects("parse")
    shop.press("Tab", "1").selects("parse")


def test_the_flame_graph_has_true_widths_and_zooms(shop):
    shop.resize(100, 24).press("4").sees(r"^▏serve.{84}▏open_log", r"^▏parse.{54}▏render")
    shop.press("Up", "Right", "Enter").sees("zoomed to render", "^▏escape  30.0%", without="parse")
    shop.press("Escape").sees("▏parse", without="zoomed")


def test_the_flame_graph_zooms_to_a_thin_match(viewer, tmp_path):
    pane = viewer(folded_file(tmp_path, {"t;main;wide": 10000, "t;main;thin;needle": 1}))
    pane.press("4").sees("▏wide", without="thin")
    pane.type("/needle\r").sees("zoomed to thin", "▏needle")
    pane.press("Escape").sees(without="clear")
    pane.press("Escape").sees("▏wide", "^ main$")


def test_thin_frames_do_not_pass_for_self_time(viewer, tmp_path):
    thin = {f"t;main;thin{number}": 1 for number in range(500)}
    pane = viewer(folded_file(tmp_path, {"t;main;wide": 250, "t;main": 250} | thin))
    pane.press("4").sees("^▏wide.{15}░{40}$")


def test_search_narrows_with_each_key(shop):
    shop.type("/E").sees("/E +100.0% of all")
    shop.type("sc").sees("/Esc +30.0% of all", "render", "^ escape$", without="parse")
    shop.type("x").sees("no match")
    shop.press("C-u").type("lex\r").sees("60.0% of all", "open_log", "n next", without="render")
    shop.selects("50.0%")
    shop.press("n").selects("10.0%")
    shop.press("n", "N", "N").selects("50.0%")
    shop.press("3").sees("1 of 8 rows", without="parse")
    shop.press("Escape").sees("parse", without="/lex")


def test_search_finds_files_and_inlined_frames_are_marked(viewer):
    pane = viewer(corpus("pprof") / "go-cpu.pb.gz")
    pane.sees(r"cpu: 3.83 s in all, over \d", r"1.62 s +▸.*main.mix \(inlined\)  \w+.go$")
    pane.type("/RUNTIME/PROC.GO").sees(r"% of all", "runtime.main  proc.go")
    pane.press("Enter", "3").sees(r"\d of \d+ rows", "runtime.main", without="main.mix")


def test_switching_the_sample_type(viewer):
    pane = viewer(corpus("pprof") / "go-heap.pb.gz")
    pane.sees("inuse_space: 4.00 MiB in all", "224 B +main.churn")
    pane.press("e").sees("4172 +alloc_objects", "20.00 MiB +alloc_space")
    pane.type("/alloc_sp\r").sees("alloc_space: 20.00 MiB in all", "16.00 MiB +main.churn")
    pane.selects("main.retain")


def test_switching_the_thread(viewer, stored):
    recording = app()
    for tid, name, address, count in [(8, "worker", A, 3), (9, "worker", B, 2), (PID, "app", C, 1)]:
        recording.comm(PID, name, tid)
        for _ in range(count):
            recording.sample(PID, [address], tid=tid)
    pane = viewer(stored(recording).path).press("w")
    pane.press("t").sees(r"6 +100.0%.*all threads", r"5 +83.3%.*worker  2 threads", "worker  7/9")
    pane.press("Down", "Enter").sees(r"5 samples.*thread worker$", r"\[b\]", without=r"\[c\]")
    pane.press("t", "End", "Enter").sees(r"2 samples.*thread worker 9$", without=r"\[a\]")
    pane.press("t", "Home", "Enter", "T").sees(r"83.3%.*▾ worker", r"16.7%.*▸ app")


def test_lines_source_and_instructions(viewer):
    pane = viewer(*PUZZLES, columns=120).type("/count_primes\r")
    pane.press("L").sees("by line", "count_primes  puzzles.c:20")
    pane.press("s").selects(r"%.* 20 +count \+= is_prime\(number\);")
    pane.sees(r"%.*↳ if \(number % divisor == 0\)  puzzles.c:10 is_prime")
    pane.press("Enter").selects(r"35.5%.* 4001ce  testl +%edx, %edx")
    pane.press("Escape").selects("count_primes  puzzles.c:20")


def test_source_of_what_is_not_code(shop):
    shop.press("Home", "s").sees("this is not code")


def test_the_trust_report(viewer, stored):
    recording = app()
    recording.sample(PID, [A])
    recording.lost(3)
    pane = viewer(stored(recording).path)
    pane.sees("Trust!")
    pane.press("7").sees("1 sample, 3 lost", "/opt/a is missing", r"1 +missing +/opt/a")
    pane.resize(30, 24).sees(r"^ /opt/a is missing: 100.0% of\n   samples lack its names$")


def test_the_help_and_the_docs_list_the_same_keys(shop):
    keys = command.perfmill("view", "--help").stdout.decode().split("\nScreens:\n")[1]
    listed = re.findall(r"^  (\S+(?: \S+)?)  +(.*)$", keys.split("\nMouse:")[0], re.M)
    assert len(listed) > 30
    shop.resize(80, 60).press("?").sees(*(f"{re.escape(key)} +{text}" for key, text in listed))
    docs = (ROOT / "docs" / "view.md").read_text()
    assert [key for names, _ in listed for key in names.split(", ") if f"`{key}`" not in docs] == []
    shop.press("q").selects("lex")


def test_the_mouse(viewer, tmp_path):
    many = {f"shop;main;small{number:02}": 1 for number in range(40)}
    pane = viewer(folded_file(tmp_path, SHOP | many))
    pane.click("render").selects("▸ render")
    pane.click("render").sees("escape")
    pane.click("▾ render").sees(without="escape")
    pane.wheel(down=True).sees(r"callees\n.*▾ serve")
    pane.wheel(down=False).sees("▾ shop")
    pane.click("Flame").click("(?<=▏)parse").sees("^ parse$")
    pane.click("(?<=▏)parse").sees("zoomed to parse")
    pane.click("Flat").click("(?<= )total(?= +function)").sees("^ +total +self")


def test_negative_weights(viewer, tmp_path):
    profile = named(["main", "grew"], ["main", "shrank"], types=[ValueType("space", "bytes")])
    weights = zip(profile.samples, (3 << 20, -1 << 20))
    profile.samples = [sample._replace(values=(weight,)) for sample, weight in weights]
    (tmp_path / "diff.pb").write_bytes(encode(profile))
    pane = viewer(tmp_path / "diff.pb")
    pane.sees(r"3.00 MiB 150.0%.* grew", r"-1.00 MiB -50.0%.* shrank")
    pane.press("4").sees(r"^▏grew.{55}▏shrank  -50.0%")


def test_long_names_keep_what_tells_them_apart(viewer, tmp_path):
    method = "company::product::storage::engine::Table<a::Key, a::Value>::find(a::Key const&)"
    go = "example.com/company/product/internal/storage/engine.(*Table).Find"
    script = "JS:*find /home/someone/company/product/storage/engine/table.js:10:3"
    (tmp_path / "long.pb").write_bytes(encode(named([method], [go], [script])))
    pane = viewer(tmp_path / "long.pb")
    pane.sees(r" …product::storage::engine::Table<…>::find", r" ….*/engine.\(\*Table\).Find")
    pane.sees(r" JS:\*find /home.*….*table.js:10:3")


def test_deep_stacks(viewer, tmp_path):
    stack = ";".join(f"f{depth}" for depth in range(5000))
    pane = viewer(folded_file(tmp_path, {stack: 1}))
    pane.selects(" f4999$")
    pane.press("PPage").selects(" f4981$")
    pane.press("4", "End").selects("^▏f4999")
    pane.press("2", "+", "End").selects(" f0$")


@pytest.mark.parametrize("source", ["puzzles", "nothing"])
def test_any_keys_at_any_size(viewer, stored, source):
    pane = viewer(*(PUZZLES if source == "puzzles" else [stored(app()).path]))
    keys = [*"1234567?etTLwop+-nNgGhjkl/sa", "Enter", "BSpace", "NPage", "PPage", "Tab"]
    rng = random.Random(5)
    for size in [(1, 1), (2, 2), (9, 3), (20, 6), (47, 11), (200, 17), (80, 24)]:
        pane.resize(*size).press(*rng.choices(keys, k=60))
    pane.press("Enter", "1", "q").sees("^status 0$")
