"""Runs the command with a terminal as its standard output."""

import os
import pty
import subprocess
import termios
import unicodedata

from .environment import BUILD


def on_terminal(columns, *args, **env):
    """What it prints there."""
    ours, theirs = pty.openpty()
    termios.tcsetwinsize(theirs, (24, columns))
    command = [BUILD / "perfmill", *map(str, args), "-q"]
    env = {**os.environ, "TERM": "xterm", "NO_COLOR": "", **env}
    with subprocess.Popen(command, stdout=theirs, env=env) as process, open(
        ours, "rb", 0
    ) as screen:
        os.close(theirs)
        printed = b""
        try:
            while piece := screen.read(65536):
                printed += piece
        except OSError:  # how a terminal tells that its other end has closed
            pass
    assert process.returncode == 0
    return printed.decode().replace("\r\n", "\n")


def width(line):
    return sum(1 + (unicodedata.east_asian_width(character) in "WF") for character in line)
