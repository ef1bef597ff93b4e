"""Usage: seeds.py FOLDER

Makes a folder for each fuzzed parser, with the files that target.c reads and with seeds/ for the
one that it replaces. Prints each folder's name and that file's.
"""

import gzip
import lzma
import shutil
import struct
import subprocess
import sys
from pathlib import Path

import zstandard
from support.database import tracepoint, tracing_data
from support.dialects import HiPerf, Simpleperf, htrace
from support.environment import ROOT
from support.perf_event import (
    BIG,
    USUAL_FIELDS,
    USUAL_FLAGS,
    Context,
    Event,
    Field,
    Flag,
    Kind,
    Read,
)
from support.live import build_id_of
from support.pprof_builder import encode, every_field, field
from support.recording import Zstd
from support.scenes import KERNEL_START, PID, A, B, K, app
from support.tracer import BRANCHES

STORED = ROOT / "examples" / "stored"
CODE = 0x50000
MODULE = 0xFFFF_FFFF_C000_0000
KALLSYMS = f"{KERNEL_START:x} T _text\n{K:x} t __pfx_a\n{K + 9:x} T _etext\n{MODULE:x} t b\t[m]\n"
PERF_MAP = f"{CODE:x} 20 JS:*f a.js:1\n0x{CODE + 16:x} 0x40 g\n"
SCRIPT = b"""# ========
# captured on    : Sat Jan  2 00:00:10 2027
# event : name = cpu-clock, { sample_period, sample_freq } = 500, freq = 1
# sample duration :   2000.000 ms
w 1     7/8     [001] U     5.000000:        100 cpu-clock:
\t              20 _$LT$a..b$u20$$GT$::h0123456789abcdef+0x4
  a.h:2 (inlined)
\t              20 f(int)+0x4 (/a (deleted))
\t              40 La/B;::f->La/C;::g (/tmp/perf-7.map)

             app     8 a:b: NR (1, 2) ffffffff81448372 [unknown] ([kernel.kallsyms])
"""
FOLDED = b"app;[truncated];f_[s];g_[j];h_[i];read_[k] -3.0\nmain 1\n"


def scene(*events, **options):
    recording = app(*events, **options)
    recording.kernel_map(MODULE, 0x1000, "[m]")
    recording.mmap(PID, CODE, 0x1000, "//anon")
    recording.mmap(PID, 0x60000, 0x1000, f"/opt/jit-{PID}.dump")
    recording.add_build_id("/opt/a", b"12345678")
    recording.ksymbol(MODULE + 0x2000, 64, "bpf_prog")
    recording.fork(PID, 8)
    recording.finish_round()
    recording.lost(3)
    return recording


def plain(**options):
    recording = scene(**options)
    recording.sample(PID, [CODE + 4, CODE + 40, A], [K + 1, MODULE + 5])
    return recording


def perf_data_proto():
    def message(*fields):
        return b"".join(field(number, value) for number, value in fields)

    info = message((1, PID), (2, PID), (3, 5), (4, 1))
    sample = [(1, CODE), (2, PID), (3, PID), (4, 9), (5, CODE + 9), (6, 1), (11, CODE), (11, A)]
    sample += [(12, message((1, CODE + 8), (2, CODE))), (16, 66), (20, 1), (26, message((1, 3)))]
    events = [
        (4, message((1, PID), (2, PID), (3, b"app"), (6, info))),
        (2, message((1, PID), (3, CODE), (4, 0x1000), (6, b"/a"), (8, info), (17, b"abcd"))),
        (5, message((1, 8), (2, PID), (3, 8), (4, PID))),
        (24, message((1, 1), (2, b"/group"))),
        (25, message((1, MODULE), (2, 64), (3, 1), (5, b"bpf"))),
        (3, message(*sample)),
        (6, message((1, 1), (2, 4), (3, info))),
    ]
    return message(
        (1, message((1, message((1, 1), (4, 1000))), (2, 1))),
        *((2, message((1, message((2, 2))), event)) for event in events),
        (7, message((3, b"1234"), (4, b"/a"))),
        (10, message((2, b"cpu-clock"))),
        (13, message((3, message((1, b"5.4"))), (8, message((1, b"perf record"))))),
    )


def recordings():
    yield (STORED / "puzzles.data").read_bytes()
    yield from (plain().as_file(), plain(order=BIG).as_pipe(), plain().as_pipe(Zstd()))
    counted = Event(fields=USUAL_FIELDS | Field.READ, read_format=Read.GROUP | Read.ID)
    group = scene(counted, counted)
    group.sample(PID, [A], counts=[10, 100])
    yield group.as_file()
    deferred = scene(Event(flags=USUAL_FLAGS | Flag.DEFER_CALLCHAIN))
    deferred.sample(PID, kernel=[K], chain=[Context.KERNEL, K, Context.USER_DEFERRED, 1])
    deferred.deferred_chain(PID, 1, [A, B])
    yield deferred.as_file()
    traced = scene(tracepoint("a:b", 1))
    fields = [("char comm[4]", 4, 4, 0), ("__data_loc u16[] list", 8, 4, 0), ("int x", 12, 4, 1)]
    traced.features[1] = tracing_data(traced, {1: fields})
    traced.sample(PID, [A], raw=traced.pack("4x4s2Hi4x", b"ab", 12, 4, -1))
    yield traced.as_file()
    switched = scene(Event(flags=USUAL_FLAGS | 1 << 26))  # context_switch
    switched.sample(PID, [A])
    for misc in 0x2000, 0:  # out, and in again
        switched.kernel_record(Kind.SWITCH, b"", misc=misc, pid=PID)
    yield switched.as_file()
    for arch, registers, size in ("x86_64", 0x1C0, 12 * 1024), ("aarch64", 0xF << 29, 32):
        fields = USUAL_FIELDS | Field.REGS_USER | Field.STACK_USER
        dumped = scene(Event(fields=fields, user_registers=registers, stack_dump_size=size))
        dumped.set_machine("nowhere.invalid", "0", arch)
        values = [0x7010, B, 0x7000, A] if arch == "aarch64" else [0x7010, 0x7000, A]
        dumped.sample(PID, registers=values, stack=bytes(size))
        yield dumped.as_file()


def dialects():
    hiperf = HiPerf()
    hiperf.mmap(PID, CODE, 0x1000, "/lib/a.so")
    hiperf.list_file("/lib/a.so", [(0, 8, "f"), (8, 0, "g")], build_id="abcd")
    hiperf.unique_sample(PID, [CODE + 4, CODE + 40])
    yield from (hiperf.as_file(), htrace(b"x", 0) + htrace(hiperf.as_file()))
    for protobuf in False, True:
        simpleperf = Simpleperf(protobuf=protobuf)
        simpleperf.kernel_map(0, 2**64 - 1, "[kernel.kallsyms]")
        simpleperf.mmap(PID, CODE, 0x1000, "/lib/a.so")
        simpleperf.move_to_init_map()
        simpleperf.list_file("/lib/a.so", Simpleperf.ELF, [(0, 8, "f")], 0, 0)
        simpleperf.kernel_symbols(KALLSYMS, split=protobuf)
        simpleperf.own_record(Simpleperf.EVENT_IDS, simpleperf.words(1, 0, 9))
        simpleperf.sample(PID, [CODE + 4], [K + 1])
        yield simpleperf.as_file()


def jitdump():
    def record(kind, body):
        return struct.pack("<IIQ", kind, 16 + len(body), 1) + body

    lines = struct.pack("<3Q2I", CODE, 1, CODE, 7, 0) + b"a.js\0"
    load = struct.pack("<2I4Q", PID, PID, CODE, CODE, 16, 1) + b"f\0" + bytes(16)
    move = struct.pack("<2I5Q", PID, PID, CODE, CODE, CODE + 32, 16, 1)
    header = struct.pack("<6I2Q", 0x4A695444, 1, 40, 62, 0, PID, 0, 0)
    return header + record(2, lines) + record(0, load) + record(1, move)


def counts():
    """Count files, one of which covers the stored program, and branch stacks."""
    size = (STORED / "puzzles").stat().st_size
    yield b"1\n1a-2b:5\n1\n0x1c: 7\r\n1\n2b->1a:3\n"
    offsets = range(0, min(size, 0x1400), 16)
    ranges = "".join(f"{at:x}-{at + 20:x}:9\n" for at in offsets)
    branches = "".join(f"{at + 4:x}->{at:x}:9\n" for at in offsets)
    yield f"{len(offsets)}\n{ranges}0\n{len(offsets)}\n{branches}".encode()
    traced = app(BRANCHES)
    traced.sample(PID, [A], [K], branches=[(A + 9, B), (A + 9, A), (K, A), (0, 0)])
    yield traced.as_file()


def built_as_stored(scratch, *arguments):
    """A binary that passes for the one in the stored recording."""
    linking = f"-Wl,--build-id=0x{build_id_of(STORED / 'puzzles')},-z,noseparate-code"
    command = ["gcc", "-static", "-nostdlib", "-ffreestanding", linking, *arguments]
    subprocess.run([*command, "-o", scratch], check=True)
    return scratch.read_bytes()


def binaries(scratch):
    def changed(*options):
        subprocess.run(["objcopy", *options, STORED / "puzzles", scratch], check=True)
        return scratch.read_bytes()

    yield (STORED / "puzzles").read_bytes()
    yield from (changed(f"--compress-debug-sections={way}") for way in ("zlib", "zlib-gnu", "zstd"))
    yield changed("--remove-section=.eh_frame*")
    symbols = scratch.with_suffix(".xz")
    symbols.write_bytes(lzma.compress(changed("--strip-debug"), preset=0))
    yield changed("--strip-all", f"--add-section=.gnu_debugdata={symbols}")
    sources = STORED.parent / "puzzles.c", STORED / "start.S"
    yield built_as_stored(scratch, "-O2", "-gdwarf-4", "-fno-asynchronous-unwind-tables", *sources)


def prepare(folder, replaced, seeds, recording):
    (folder / "seeds").mkdir(parents=True, exist_ok=True)
    (folder / "perf.data").write_bytes(recording)
    (folder / "kallsyms").write_text(KALLSYMS)
    shutil.copy(STORED / "puzzles", folder)
    for number, seed in enumerate(seeds):
        (folder / "seeds" / f"seed-{number}").write_bytes(seed)
    print(folder.name, replaced)


def main(root):
    built, stored = plain().as_file(), (STORED / "puzzles.data").read_bytes()
    scratch = root / "scratch"
    inputs = {
        "recording": recordings(),
        "dialects": dialects(),
        "protobuf": [perf_data_proto(), encode(every_field()), encode(every_field(), id_step=7)],
        "text": [SCRIPT, FOLDED],
        "compressed": [
            gzip.compress(built),
            lzma.compress(FOLDED, preset=0),
            zstandard.compress(FOLDED),
        ],
        "database": [lzma.decompress((ROOT / "tests" / "stored" / "v1.db.xz").read_bytes())],
        "counts": counts(),
    }
    for name, seeds in inputs.items():
        prepare(root / name, "perf.data", seeds, built)
    prepare(root / "list", "list", [b"\xef\xbb\xbffirst\r\n\n first \nabsent"], built)
    (root / "list" / "first").write_bytes(built)
    prepare(root / "binary", "puzzles", binaries(scratch), stored)
    rules = built_as_stored(scratch, "-s", Path(__file__).with_name("frames.S"))
    prepare(root / "cfi", "puzzles", [rules], stored)
    prepare(root / "kallsyms", "kallsyms", [KALLSYMS.encode()], built)
    prepare(root / "perf-map", f"perf-{PID}.map", [PERF_MAP.encode()], built)
    prepare(root / "jitdump", f"jit-{PID}.dump", [jitdump()], built)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
