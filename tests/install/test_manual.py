"""The man pages say what the help does, and the completions work in their shells."""

import re
import shlex

import pytest

from support import command
from support.environment import tool
from support.oracles import output_of

pytestmark = pytest.mark.install

# What is typed, and what Tab makes of it.
COMPLETIONS = [
    ("perfmill ann", "perfmill annotate"),
    ("perfmill --ver", "perfmill --version"),
    ("perfmill top rec", "perfmill top recording.data"),
    ("perfmill tree --inv", "perfmill tree --invert"),
    ("perfmill top --by th", "perfmill top --by thread"),
    ("perfmill top --by=ob", "perfmill top --by=object"),
    ("perfmill convert -f fo", "perfmill convert -f folded"),
    ("perfmill fdo -f g", "perfmill fdo -f gcov"),
    ("perfmill info --symbol-dir sy", "perfmill info --symbol-dir symbols/"),
    ("perfmill diff --base a --new rec", "perfmill diff --base a --new recording.data"),
    ("perfmill record -q -- sha512s", "perfmill record -q -- sha512sum"),
]
# How to start each with the completions of an installation, and no user's settings.
SHELLS = {
    "bash": ("--norc", "PS1='> '; . /usr/share/bash-completion/bash_completion"),
    "zsh": (
        "-f",
        "PS1='> '; fpath+=$XDG_DATA_DIRS/zsh/site-functions; autoload compinit; compinit -uD",
    ),
    "fish": ("", "function fish_prompt; echo '> '; end; set fish_autosuggestion_enabled 0"),
}


def help_of(*name):
    return command.perfmill(*name, "--help").stdout.decode()


def test_pages_have_every_word_of_the_help(prefix):
    def words(page):
        path = prefix / f"share/man/man1/{page}.1"
        text = output_of(tool("mandoc"), "-Tascii", path)
        return set(re.sub(".\b", "", text).lower().split())

    names = re.findall(r"^  (\w+)  ", help_of(), re.M)
    assert len(names) >= 12
    assert {f"perfmill-{name}(1)" for name in names} <= words("perfmill")
    for name in names:
        told = re.sub(r"^Usage:|:$|print this$", "", help_of(name), flags=re.M)
        assert set(told.lower().split()) - words(f"perfmill-{name}") == set()


@pytest.mark.parametrize("shell", SHELLS)
def test_completion(prefix, tmp_path, pane_with, shell):
    (tmp_path / "recording.data").touch()
    (tmp_path / "system.data").touch()
    (tmp_path / "symbols").mkdir()
    # Without it, fish starts on completions for every man page of the machine.
    (tmp_path / ".local/share/fish/generated_completions").mkdir(parents=True)
    option, setup = SHELLS[shell]
    settings = f"HOME={tmp_path}", f"XDG_DATA_DIRS={prefix}/share", f"PATH={prefix}/bin:/usr/bin"
    start = shlex.join(["env", "-i", "-C", str(tmp_path), "TERM=xterm", *settings, tool(shell)])
    pane = pane_with(f"{start} {option}", columns=200)
    pane.type(f"{setup}; echo re''ady").press("Enter").sees(r"^ready\n>")
    for typed, completed in COMPLETIONS:
        pane.type(typed).press("Tab").sees(f"^> {completed} *$")
        pane.press("C-u")
