"""Runs the terminal viewer under a tmux server of the test's own."""

import os
import re
import shlex
import subprocess
import tempfile
import time

import pytest

from .environment import BUILD, tool

PATIENCE = 60  # seconds; only a failing test waits this long
ENVIRONMENT = {
    "TERM": "tmux-256color",
    "LC_ALL": "C.UTF-8",
    "NO_COLOR": "",
    "PERF_BUILDID_DIR": "/nonexistent",
    "DEBUGINFOD_URLS": "",
}
_CLICK, _RELEASE, _WHEEL_UP, _WHEEL_DOWN = 0, 3, 64, 65


SHOP = {
    "shop;main;serve;parse;lex": 50,
    "shop;main;serve;parse": 10,
    "shop;main;serve;render;escape": 30,
    "shop;main;open_log;lex": 10,
}


def folded_file(folder, stacks):
    path = folder / "stacks.folded"
    path.write_text("".join(f"{stack} {weight}\n" for stack, weight in stacks.items()))
    return path


def view_command(*args, **env):
    """For a shell."""
    settings = (f"{name}={value}" for name, value in {**ENVIRONMENT, **env}.items())
    return shlex.join(["env", *settings, str(BUILD / "perfmill"), "view", *map(str, args)])


def eventually(look, is_right):
    """Looks until it is right, and returns what it saw."""
    deadline, pause = time.monotonic() + PATIENCE, 0.002
    while not is_right(seen := look()):
        assert time.monotonic() < deadline, f"still sees:\n{seen}"
        time.sleep(pause := min(pause * 2, 0.1))
    return seen


class Server:
    def __init__(self, socket):
        self.command = [tool("tmux"), "-u", "-f", "/dev/null", "-S", socket]
        self(
            "start-server", ";", "set", "-g", "exit-empty", "off", ";", "set", "-g", "status", "off"
        )

    def __call__(self, *args):
        env = {**os.environ, "LC_ALL": "C.UTF-8"}
        return subprocess.check_output(
            [*self.command, *map(str, args)], env=env, timeout=PATIENCE
        ).decode()


class Pane:
    """A terminal that runs a script, and stays when that ends."""

    def __init__(self, server, script, columns, rows):
        self.server = server
        create = ("new-session", "-d", "-P", "-F", "#{pane_id}", "-x", columns, "-y", rows)
        self.id = server(*create, "sh", "-c", f"{script}\nread -r _").strip()

    def tmux(self, command, *args):
        return self.server(command, "-t", self.id, *args)

    def text(self, *options):
        return self.tmux("capture-pane", "-p", *options)

    def state(self, name):
        return self.tmux("display-message", "-p", f"#{{{name}}}").strip()

    def sees(self, *patterns, without=None):
        """Waits for a screen that has all the patterns, and returns it."""

        def is_right(screen):
            found = [re.search(pattern, screen, re.M) for pattern in patterns]
            return all(found) and not (without and re.search(without, screen, re.M))

        return eventually(self.text, is_right)

    def selects(self, pattern):
        """Waits for the terminal's cursor to be on a row with the pattern."""

        def look():
            *rows, y = self.text(
                ";", "display-message", "-t", self.id, "-p", "#{cursor_y}"
            ).splitlines()
            return rows, int(y)

        eventually(look, lambda seen: re.search(pattern, seen[0][seen[1]]))

    def press(self, *keys):
        self.tmux("send-keys", *keys)
        return self

    def type(self, text):
        return self.press("-l", text)

    def resize(self, columns, rows):
        self.tmux("resize-window", "-x", columns, "-y", rows)
        return self

    def _report_mouse(self, button, x, y):
        report = b"\033[M" + bytes([32 + button, 33 + x, 33 + y])
        return self.press("-H", *report.hex(" ").split())

    def click(self, pattern):
        """Clicks where the pattern first starts."""
        screen = self.sees(pattern)
        above = screen[: re.search(pattern, screen, re.M).start()].split("\n")
        place = len(above[-1]), len(above) - 1
        return self._report_mouse(_CLICK, *place)._report_mouse(_RELEASE, *place)

    def wheel(self, down):
        return self._report_mouse(_WHEEL_DOWN if down else _WHEEL_UP, 0, 5)


@pytest.fixture
def pane_with():
    """Starts a script in a terminal."""
    with tempfile.TemporaryDirectory() as folder:  # tmp_path may be too long for a socket
        server = Server(f"{folder}/socket")
        yield lambda script, columns=80, rows=24: Pane(server, script, columns, rows)
        server("kill-server")


@pytest.fixture
def viewer(pane_with):
    """Starts the viewer, and waits until it has drawn or ended."""

    def start(*args, columns=80, **env):
        pane = pane_with(f"{view_command(*args, **env)}; echo status $?", columns)
        pane.sees("q quit|^status")
        return pane

    return start
