"""Runs the perfmill command and parses what it prints."""

import json
import os
import subprocess

from .environment import BUILD

ISOLATED = {"PERF_BUILDID_DIR": "/nonexistent", "DEBUGINFOD_URLS": ""}


def perfmill(*args, status=0, env=None, **options):
    """Runs the command, away from the user's build-id cache and debuginfod servers."""
    done = subprocess.run(
        [BUILD / "perfmill", *map(str, args)],
        capture_output=True,
        timeout=120,
        env={**os.environ, **ISOLATED, **(env or {})},
        **options,
    )
    done.stderr = done.stderr.decode()
    assert done.returncode == status, done.stderr
    return done


def info(*args, **options):
    return json.loads(perfmill("info", "--json", *args, **options).stdout)


def top(*args, **options):
    return json.loads(perfmill("top", "--json", *args, **options).stdout)


def folded(*args, weight="samples", **options):
    """{"comm;root;...;leaf": weight}"""
    done = perfmill("convert", "-f", "folded", "-o", "-", "--weight", weight, *args, **options)
    lines = (line.rpartition(" ") for line in done.stdout.decode().split("\n") if line)
    return {stack: int(value) for stack, _, value in lines}
