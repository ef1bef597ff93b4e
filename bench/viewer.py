"""Times the terminal viewer on a million samples: python3 -m bench.viewer

An action lasts from its key to the last byte that the viewer then writes to its terminal. Prints a
Markdown table of medians, and exits with 1 if a limit is missed.
"""

import os
import pty
import select
import statistics
import subprocess
import sys
import termios
import time
from collections import defaultdict
from pathlib import Path

from .markdown import print_table
from .project import PERFMILL, prepare
from .workloads import WORKLOADS, argument_parser

SIZE = (50, 200)  # rows and columns
FIRST_PICTURE = "first picture"
FIRST_PICTURE_LIMIT, ACTION_LIMIT = 1.0, 0.1  # seconds
PATIENCE = 60
ENTER, BACKSPACE, PAGE_DOWN, REPAINT = "\r", "\x7f", "\x06", "\x0c"

# In order. An action of several keys, or that is listed again, counts with its slowest key.
ACTIONS = [
    ("move", "kkjj"),
    ("open and close", "k" + ENTER * 2),
    ("open all", "g+"),
    ("move", PAGE_DOWN * 3 + "G" + "g"),
    ("hot path", "p"),
    ("inverted tree", "2"),
    ("open all", "g+"),
    ("move", PAGE_DOWN * 3 + "Gg"),
    ("search", "/alloc" + ENTER + "nnN" + BACKSPACE),
    ("flat list", "3"),
    ("order the list", "oo"),
    ("search", "/alloc" + ENTER + BACKSPACE),
    ("move", "G"),
    ("find a rare function", "12"),
    ("flat list", "3g"),
    ("source", "5"),
    ("instructions", "6"),
    ("flame graph", "4"),
    ("zoom", "k" + ENTER + BACKSPACE),
    ("search", "/e" + BACKSPACE + "page_fault" + ENTER + "nnN" + BACKSPACE),
    ("by line or function", "1L2L3L1L"),
    ("thread roots", "TT"),
    ("weight", "ww"),
    ("choose a thread", "tj" + ENTER + "tg" + ENTER),
    ("choose an event", "e" + ENTER),
    ("trust report and help", "7?q"),
]


def is_waiting(viewer: subprocess.Popen[bytes]) -> bool:
    return Path(f"/proc/{viewer.pid}/stat").read_text().split()[2] == "S"


def last_byte(viewer: subprocess.Popen[bytes], terminal: int, after: bytes = b"") -> float:
    """The time of the last output before the viewer waits for a key again."""
    output, last = b"", 0.0
    while not output or after not in output or not is_waiting(viewer):
        if not output and not select.select([terminal], [], [], PATIENCE)[0]:
            raise SystemExit("the viewer does not answer")
        while select.select([terminal], [], [], 0.02)[0]:
            output += os.read(terminal, 1 << 16)
            last = time.perf_counter()
    return last


def session(recording: Path) -> dict[str, float]:
    terminal, theirs = pty.openpty()
    termios.tcsetwinsize(theirs, SIZE)
    env = {**os.environ, "TERM": "xterm-256color", "LC_ALL": "C.UTF-8"}
    start = time.perf_counter()
    command = [str(PERFMILL), "view", "-q", str(recording)]
    with subprocess.Popen(command, stdin=theirs, stdout=theirs, env=env) as viewer:
        os.close(theirs)
        seconds = defaultdict(float, {FIRST_PICTURE: last_byte(viewer, terminal, b"quit") - start})
        for name, keys in ACTIONS:
            for key in keys:
                start = time.perf_counter()
                # Painting again makes sure of an answer, also to a key that changes nothing.
                os.write(terminal, (key + REPAINT).encode())
                seconds[name] = max(seconds[name], last_byte(viewer, terminal) - start)
        os.write(terminal, b"q")
    os.close(terminal)
    if viewer.returncode:
        raise SystemExit(f"the viewer ended with status {viewer.returncode}")
    return seconds


def main() -> int:
    parser = argument_parser(__doc__, choose_workloads=False)
    parser.add_argument("--repeats", type=int, default=5)
    arguments = parser.parse_args()
    prepare()
    recording = WORKLOADS["system"].recording(arguments.recordings)
    sessions = [session(recording) for _ in range(arguments.repeats)]
    rows = []
    for name in sessions[0]:
        seconds = statistics.median(one[name] for one in sessions)
        limit = FIRST_PICTURE_LIMIT if name == FIRST_PICTURE else ACTION_LIMIT
        times = {"time": f"{1000 * seconds:.0f} ms", "limit": f"{1000 * limit:.0f} ms"}
        rows.append({"action": name, **times, "met": "yes" if seconds <= limit else "NO"})
    print_table(rows)
    return any(row["met"] == "NO" for row in rows)


if __name__ == "__main__":
    sys.exit(main())
