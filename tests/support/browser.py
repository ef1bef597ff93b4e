"""Runs the tests in tests/browser, which drive Chromium from Node."""

import os
import subprocess

from .environment import ROOT, lacking, tool


def run_in_browser(script, pages):
    """Runs the tests of one file, such as "page.test.js", on the files in the folder pages."""
    if not (ROOT / "node_modules" / "playwright-core").is_dir():
        lacking("playwright-core, from npm ci")
    done = subprocess.run(
        [tool("node"), "--test-reporter=spec", ROOT / "tests" / "browser" / script],
        env={**os.environ, "CHROMIUM": tool("chromium"), "PAGES": str(pages)},
        capture_output=True,
        text=True,
        timeout=300,
    )
    assert done.returncode == 0, done.stdout + done.stderr
