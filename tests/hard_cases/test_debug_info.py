"""What perfmill says and does when debug info is out of its reach."""

import re
from dataclasses import replace

from .case import INLINED, INLINED_STACK, PLAIN_STACK, Scene, reworked
from .catalog.debug_info import SERVER, SPLIT, in_package, on_server
from .verdict import Verdict, judge

FIRST_TO_READ_PACKAGES = (0, 191)


def verdicts(scene, true_stack):
    return {judge(stack, true_stack) for stack in scene.stacks("--comm", "hot")}


def test_an_old_elfutils_names_the_version_that_reads_packages(workshop):
    reworked(SPLIT["Clang, DWARF 5"], in_package)(workshop)
    scene = Scene(workshop)
    version = workshop.output("pkg-config", "--modversion", "libdw")
    if tuple(map(int, version.split("."))) >= FIRST_TO_READ_PACKAGES:
        assert verdicts(scene, INLINED_STACK) == {Verdict.RIGHT}
        return
    assert verdicts(scene, PLAIN_STACK) == {Verdict.RIGHT}
    (warning,) = scene.info()["warnings"]
    assert re.search(r"\.dwp.*0\.191", warning)
    assert warning in scene.perfmill("top", "-q").stderr.decode()


def test_lost_dwo_files_get_a_warning(workshop):
    workshop.record(workshop.build(SPLIT["GCC, DWARF 5"]))
    for part in workshop.folder.glob("*.dwo"):
        part.unlink()
    assert verdicts(Scene(workshop), PLAIN_STACK) == {Verdict.RIGHT}
    (warning,) = Scene(workshop).info()["warnings"]
    assert ".dwo" in warning


def test_debuginfod_is_asked_only_if_the_environment_names_it(workshop):
    told = Scene(workshop, reworked(INLINED, on_server)(workshop))
    untold = replace(told, hints=replace(told.hints, environment={}))

    def requests():
        metrics = told.run("curl", "--silent", f"{SERVER}/metrics").stdout.decode()
        counts = re.findall(r'^http_requests_total\{type="debuginfo"\} (\d+)', metrics, re.M)
        return int(counts[0])

    before = requests()
    assert verdicts(untold, PLAIN_STACK) == {Verdict.NAMELESS}
    assert requests() == before
    assert verdicts(told, INLINED_STACK) == {Verdict.RIGHT}
    assert requests() > before
