"""How the viewer treats its terminal."""

import os
import re
import shlex
import signal
import subprocess
from pathlib import Path

import pytest
from support import command
from support.pprof_builder import encode, named
from support.terminal import width
from support.tmux import SHOP, eventually, folded_file, view_command

USUAL_MODES = {"alternate_on": "0", "mouse_any_flag": "0", "cursor_flag": "1"}
COLOUR = r"\033\[(\d+;)*[34][0-8][;m]"


@pytest.fixture
def shop(tmp_path):
    return folded_file(tmp_path, SHOP)


def with_names(tmp_path, *names):
    path = tmp_path / "names.pb"
    path.write_bytes(encode(named(*(["main", name] for name in names))))
    return path


def assert_restored(pane):
    """The script has printed the terminal's settings before and after."""
    screen = pane.sees(r"(?s)^before \S+.*^after \S+")
    before, after = re.findall(r"^(?:before|after) (\S+)", screen, re.M)
    assert before == after
    assert {name: pane.state(name) for name in USUAL_MODES} == USUAL_MODES


def watched(path, first=""):
    around = 'echo "{} $(stty -g | cksum)"'
    return f"{first}\n{around.format('before')}; {view_command(path)}; echo status $?\n" + (
        around.format("after")
    )


def test_quitting_restores_the_terminal_and_reports(pane_with, shop):
    pane = pane_with(watched(shop))
    pane.selects("lex")
    assert pane.state("mouse_any_flag") == pane.state("alternate_on") == "1"
    pane.press("q").sees("^perfmill: 100 samples", "^status 0$")
    assert_restored(pane)


def test_ctrl_c_restores_the_terminal(pane_with, shop):
    pane = pane_with(watched(shop, "trap : INT"))
    pane.selects("lex")
    pane.press("C-c").sees(f"status {128 + signal.SIGINT}$")
    assert_restored(pane)


def test_ctrl_z_restores_the_terminal_and_fg_resumes(pane_with, shop):
    pane = pane_with(watched(shop, "set -m") + "; read -r _; fg")
    pane.selects("lex")
    assert_restored(pane.press("C-z"))
    pane.resize(60, 12).press("Enter").sees("▾ parse", without="total 50")
    assert pane.state("mouse_any_flag") == "1"
    pane.press("Up").selects("parse")


@pytest.mark.parametrize("first", [":", "trap '' HUP"])
def test_it_ends_when_the_terminal_goes_away(pane_with, shop, first):
    pane = pane_with(f"{first}; exec {view_command(shop)}")
    pane.selects("lex")
    status = Path(f"/proc/{pane.state('pane_pid')}/stat")
    pane.tmux("kill-pane")

    def state():
        try:
            return status.read_text().split()[2]
        except OSError:
            return "gone"

    eventually(state, lambda seen: seen in ("gone", "Z"))


def test_a_profile_on_standard_input(pane_with, shop):
    pane = pane_with(f"cat {shlex.quote(str(shop))} | {view_command('-')}")
    pane.sees("standard input")
    pane.press("Up").selects("parse")


def test_without_a_terminal(shop):
    done = command.perfmill("view", shop, status=1)
    assert done.stdout == b""
    assert re.fullmatch(r"perfmill: standard output: not a terminal; .*tree.*\n", done.stderr)


def test_without_a_keyboard(shop):
    ours, theirs = os.openpty()
    options = {"stdin": subprocess.DEVNULL, "stdout": theirs, "stderr": subprocess.PIPE}
    done = subprocess.run(view_command(shop), shell=True, start_new_session=True, **options)
    os.close(ours)
    os.close(theirs)
    assert done.returncode == 1
    assert done.stderr.startswith(b"perfmill: /dev/tty: cannot read keys")


@pytest.mark.parametrize("name, cause", [("dumb", "cannot move"), ("nonesuch", "unknown")])
def test_a_terminal_that_cannot_serve(viewer, shop, name, cause):
    viewer(shop, TERM=name).sees(f"^perfmill: TERM={name}: {cause}", "^status 1$")


def test_mouse_reports_in_the_newer_format(viewer, shop):
    pane = viewer(shop, TERM="xterm-256color", columns=300).press("4")
    pane.sees("▏open_log")
    pane.type("\033[<0;290;7M\033[<0;290;7m").sees("^ open_log$")
    pane.type("\033[<64;1;7M").sees("^ weight$")


def test_resizing(viewer, shop):
    pane = viewer(shop, LINES=24, COLUMNS=80)
    pane.resize(120, 40).sees(r"50 +50.0% █████ +50 +50.0% +lex", r"(.*\n){39} \? help")
    pane.resize(24, 4).sees(r"^ 50.0% +lex$", without="Tree")
    pane.resize(80, 24).sees("Instructions", "total 50")


@pytest.mark.parametrize(
    "env, has, lacks",
    [
        ({}, r"48;5;\d+m", None),
        ({"TERM": "screen"}, r"\033\[43m", "8;5;"),
        ({"NO_COLOR": "1"}, r"\033\[(0;)?7m", COLOUR),
        ({"TERM": "vt100"}, r"\033\[(0;)?7m", COLOUR),
    ],
)
def test_colours(viewer, shop, env, has, lacks):
    pane = viewer(shop, **env).press("4")
    pane.sees("▏render")
    screen = pane.text("-e")
    assert re.search(has, screen)
    assert not (lacks and re.search(lacks, screen))


def test_escapes_in_names_stay_text(viewer, tmp_path):
    name = "\033]2;owned\a\033[2J\x9b\u202e%s"
    pane = viewer(with_names(tmp_path, name), columns=120)
    shown = re.escape(r"\x1b]2;owned\x07\x1b[2J\x9b\u202e%s")
    for key, heading in zip("123456", ["callees", "callers", "1 of", "above", "back", "branch"]):
        pane.press(key).sees(shown, heading)
    assert "owned" not in pane.state("pane_title")


def test_wide_characters_fit(viewer, tmp_path):
    pane = viewer(with_names(tmp_path, "計算" * 40, "cafe\u0301"), columns=81)
    screen = pane.sees("計算?…算?計", "cafe\u0301  a.c")
    assert max(map(width, screen.replace("\u0301", "").splitlines())) <= 81
    (row,) = re.findall("▏計.*", pane.press("4").sees("▏cafe", "Enter zoom"))
    assert 37 <= width(row) <= 40
    pane.type("/算計").sees("/算計 +50.0% of all")
    pane.press("BSpace").sees("/算 +50.0% of all")


def test_a_locale_without_utf8(viewer, tmp_path):
    pane = viewer(with_names(tmp_path, "計é", "f<" + "x" * 99 + ">"), LC_ALL="C")
    assert pane.sees(r"100.0% ###### +- main", r"\\u8a08\\u00e9", "f<~>").isascii()
    assert pane.press("4").sees(r"^\|main").isascii()
