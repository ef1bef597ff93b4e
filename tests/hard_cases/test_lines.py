"""Files, lines and inline chains, which the catalog's stacks of names leave out."""

import re
from pathlib import PurePath

import pytest

from tests.support.oracles import inline_chains
from tests.support.recording import Recording

from .case import Scene
from .catalog import compilers, generated_code
from .workshop import PROGRAMS

ADDRESSES = 2000
BASE = 0x10_0000_0000
BUILDS = {case.name: case for case in compilers.CASES}


def sample_all_functions(workshop, binary):
    """Writes a recording with samples all over the code. Returns {file offset: ELF address}."""
    headers = workshop.output("readelf", "--wide", "--segments", binary)
    ((offset, start),) = re.findall(r"LOAD +(\w+) (\w+) .* R E ", headers)
    shift = int(offset, 16) - int(start, 16)
    symbols = re.findall(r"^(\w+) (\w+) [tTW] ", workshop.output("nm", "-S", binary), re.M)
    spans = sorted({(int(address, 16), int(size, 16)) for address, size in symbols})
    code = [address + at for address, size in spans for at in range(size)]
    addresses = {address + shift: address for address in code[:: 1 + len(code) // ADDRESSES]}

    recording = Recording()
    recording.add_build_id(str(binary), bytes.fromhex(workshop.build_id(binary)))
    recording.mmap(7, BASE, binary.stat().st_size, str(binary))
    for offset in addresses:
        recording.sample(7, [BASE + offset])
    recording.write(workshop.recording)
    return addresses


def outline(frames):
    """The outermost function is left out: its name may be any of its aliases."""
    places = [(PurePath(file).name, line) if line else None for _, file, line in frames]
    return places, [name for name, _, _ in frames[:-1]]


@pytest.mark.parametrize("case", BUILDS.values(), ids=BUILDS)
def test_inline_chains_agree_with_llvm_symbolizer(case, workshop):
    case.prepare(workshop)
    binary = workshop.folder / "program"
    addresses = sample_all_functions(workshop, binary)
    reference = inline_chains(workshop.tool("llvm-symbolizer-19"), binary, addresses.values())

    ours = {
        addresses[place.file_offset]: outline(
            [(function.system_name, function.file, line) for function, line, _ in place.lines]
        )
        for place in Scene(workshop).profile().locations
    }
    assert ours == {address: outline(frames) for address, frames in reference.items()}


def hot_frames(scene, thread, name):
    """The (file, line) of each frame with that name."""
    return [
        (PurePath(function.file).name, line)
        for sample in scene.profile("--comm", thread).samples
        for place in sample.locations
        for function, line, _ in place.lines
        if re.search(rf"\b{name}\b", function.name)
    ]


def test_a_reused_address_has_the_line_of_its_moment(workshop):
    generated_code.TOY_DUMP(workshop)
    assert set(hot_frames(Scene(workshop), "first", "first_code")) == {("script.toy", 11)}
    assert set(hot_frames(Scene(workshop), "second", "second_code")) == {("script.toy", 22)}


def test_nodes_jitdump_gives_the_lines_of_calls(workshop):
    """Not the files: Node 20 writes stray memory in place of their names."""
    generated_code.NODE_DUMP(workshop)
    source = (PROGRAMS / "chain.js").read_text().splitlines()
    for caller, callee in (("outer", "middle"), ("middle", "inner")):
        line = 1 + source.index(f"  return {callee}(steps) + 1;")
        assert {found for _, found in hot_frames(Scene(workshop), "hot", caller)} == {line}
