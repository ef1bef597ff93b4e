"""32-bit x86, recorded by perf, and aarch64, from a program that samples itself under QEMU."""

import io
import struct
from dataclasses import replace
from typing import Iterator, NamedTuple

from tests.support.perf_event import CPU_CLOCK, USUAL_FIELDS, Field, Flag
from tests.support.recording import Recording

from ..case import PLAIN, PLAIN_STACK, Case, hot, recorded
from ..workshop import COMPILERS, FRAME_POINTERS, NO_CACHE, Program, Workshop

_PID = 7
_FP, _LR, _SP, _PC, _REGISTER_COUNT = 29, 30, 31, 32, 33
_ADDRESS_MASK = 2**48 - 1
_DUMP_SIZE = 2048

_AARCH64 = Program(
    ("self_sampling.c",), ("--target=aarch64-linux-gnu", "-fuse-ld=lld"), COMPILERS["Clang"]
)
_SIGNED = "-mbranch-protection=pac-ret"
# Without single steps, QEMU delivers signals only at branches.
_QEMU = ("qemu-aarch64", "-cpu", "max,pauth-impdef=on", "-L", "/usr/aarch64-linux-gnu")
_SINGLE_STEPS = {"QEMU_SINGLESTEP": "1", "QEMU_ONE_INSN_PER_TB": "1"}

_DWARF_EVENT = replace(
    CPU_CLOCK,
    fields=USUAL_FIELDS | Field.REGS_USER | Field.STACK_USER,
    flags=CPU_CLOCK.flags | Flag.EXCLUDE_CALLCHAIN_USER,
    user_registers=2**_REGISTER_COUNT - 1,
    stack_dump_size=_DUMP_SIZE,
)
_FRAME_POINTER_EVENT = replace(
    CPU_CLOCK, fields=USUAL_FIELDS | Field.REGS_USER, user_registers=1 << _LR
)


class _Snapshot(NamedTuple):
    registers: list[int]
    stack: bytes

    def frame_pointer_chain(self) -> list[int]:
        """As the kernel walks it, which strips the signatures."""
        chain, frame = [self.registers[_PC]], self.registers[_FP]
        while frame:
            frame, caller = struct.unpack_from("<2Q", self.stack, frame - self.registers[_SP])
            chain.append(caller & _ADDRESS_MASK)
        return chain


def _snapshots(output: bytes) -> Iterator[_Snapshot]:
    stream, head = io.BytesIO(output), struct.Struct(f"<{_REGISTER_COUNT + 1}Q")
    while words := stream.read(head.size):
        *registers, stack_size = head.unpack(words)
        yield _Snapshot(registers, stream.read(stack_size))


def _add_maps(workshop: Workshop, recording: Recording, maps: str) -> None:
    for span, permissions, offset, _, _, *path in (
        line.split(None, 5) for line in maps.splitlines()
    ):
        if "x" in permissions and path:
            start, end = (int(address, 16) for address in span.split("-"))
            recording.mmap(_PID, start, end - start, path[0], int(offset, 16))
            recording.add_build_id(path[0], bytes.fromhex(workshop.build_id(path[0])))


def _aarch64(name: str, dwarf: bool, *flags: str) -> Case:
    def recipe(workshop: Workshop) -> None:
        binary = workshop.build(_AARCH64.using(*flags))
        # One key in 128 signs a given address with zeros.
        for _ in range(5):
            done = workshop.run(*_QEMU, binary, environment=_SINGLE_STEPS)
            snapshots = list(_snapshots(done.stdout))
            if (_SIGNED in flags) == any(one.registers[_LR] > _ADDRESS_MASK for one in snapshots):
                break
        else:
            raise RuntimeError("QEMU did not sign return addresses as asked")

        recording = Recording(_DWARF_EVENT if dwarf else _FRAME_POINTER_EVENT)
        recording.set_machine("board.invalid", "6.1.0-arm64", "aarch64")
        recording.exec(_PID, "hot")
        _add_maps(workshop, recording, done.stderr.decode())
        for snapshot in snapshots:
            registers, stack = snapshot
            if dwarf:
                recording.sample(
                    _PID,
                    ip=registers[_PC],
                    registers=registers,
                    stack=stack.ljust(_DUMP_SIZE, b"\0"),
                    valid_stack=len(stack),
                )
            else:
                recording.sample(_PID, snapshot.frame_pointer_chain(), registers=[registers[_LR]])
        recording.write(workshop.recording)

    return Case(f"aarch64, {name}", recipe, hot(PLAIN_STACK, "main;outer;middle", "main;outer"))


_X86 = PLAIN.using("-m32")
CASES = [
    _aarch64("DWARF", True),
    _aarch64("DWARF, static, no frame pointers", True, "-static", "-fomit-frame-pointer"),
    _aarch64("DWARF, pointer authentication", True, _SIGNED),
    _aarch64("frame pointers and link register", False),
    _aarch64("frame pointers and signed link register", False, _SIGNED),
    *(
        Case(f"32-bit x86, DWARF, {name}", recorded(_X86.using(compiler=compiler)))
        for name, compiler in COMPILERS.items()
    ),
    Case("32-bit x86, DWARF, static", recorded(_X86.using("-static"))),
    Case("32-bit x86, frame pointers", recorded(_X86.using("-O0"), FRAME_POINTERS + NO_CACHE)),
]
