"""What the database's tables say: trace_streamer's, clocks and tracepoint fields."""

import json
import struct
from dataclasses import replace

import pytest
from support import live
from support.database import ask, convert, select, tracepoint, tracing_data
from support.dialects import HiPerf, htrace, protobuf_field
from support.environment import corpus, tracing_recorder
from support.inputs import Input
from support.oracles import output_of
from support.perf_event import BIG, LITTLE, Event
from support.scenes import KERNEL_PATH, PID, UNMAPPED, A, B, C, K, add_process, app

LIBRARY, BASE = "/system/lib/liba.so", 0x50000
REALTIME, MONOTONIC, MONOTONIC_RAW, BOOTTIME, TAI = 0, 1, 4, 7, 11
USE_CLOCKID = 1 << 25
SECOND = 10**9


def test_the_corpus_has_the_expected_rows(tmp_path):
    folder = corpus("hiperf")
    for name, expected in json.loads((folder / "expected.json").read_text()).items():
        database = convert(Input(folder / name), tmp_path / "a.db")
        counts = {
            f"{table}_rows": select(database, f"SELECT count(*) FROM {table}")[0][0]
            for table in ("perf_sample", "perf_callchain", "perf_files", "perf_thread")
        }
        ((counts["distinct_callchains"], period),) = select(
            database, "SELECT count(DISTINCT callchain_id), sum(event_count) FROM perf_sample"
        )
        assert {**counts, "source": expected["tables"]["source"]} == expected["tables"], name
        assert period == sum(event["period_sum"] for event in expected["events"])
        leaves = select(
            database,
            """SELECT f.symbol, count(*), sum(event_count) FROM perf_sample s
            JOIN perf_callchain c ON c.callchain_id = s.callchain_id AND depth =
                (SELECT max(depth) FROM perf_callchain WHERE callchain_id = s.callchain_id)
            JOIN perf_files f ON f.file_id = c.file_id AND serial_id = symbol_id AND symbol = name
            GROUP BY f.symbol, f.path ORDER BY 2 DESC, 3 DESC, 1 LIMIT 5""",
        )
        top = expected["top_leaf_symbols"]
        assert leaves == [(leaf["symbol"], leaf["samples"], leaf["period_sum"]) for leaf in top]


def test_every_column_of_a_hiperf_recording(stored):
    recording = HiPerf()
    recording.features[193] = recording.string("app")
    recording.features[11] = recording.string("hiperf record")
    recording.comm(PID, "first")
    recording.comm(PID, "second")
    recording.mmap(PID, BASE, 0x1000, LIBRARY, 0x2000)
    recording.mmap(PID, 0x10000, 0x1000, "/unlisted")
    recording.list_file("/empty", [])
    symbols = [(0x3200, 0x10, "g"), (0x3100, 0x100, "f"), (0x3400, 8, "unused"), (0x3100, 1, "f")]
    recording.list_file(LIBRARY, symbols, 0x3040, 0x2040)
    recording.list_file(KERNEL_PATH, [(K, 0, "k")])
    stack = [BASE + 0x104, BASE + 0x208, BASE + 0x300, A]
    recording.sample(PID, stack, [K + 2], time=30, period=5)
    recording.sample(PID, [UNMAPPED], tid=9, time=10, period=6)
    recording.sample(PID, stack, [K + 2], time=30, period=7)
    source, kernel = stored(recording), K - 2**64
    assert ask(source, "SELECT * FROM perf_sample") == [
        (0, 1, 30, PID, 5, 0, 30, 0, "-"),
        (1, 2, 10, 9, 6, 0, 10, 0, "-"),
        (2, 1, 30, PID, 7, 0, 30, 0, "-"),
    ]
    assert [row[:9] for row in ask(source, "SELECT * FROM perf_callchain")] == [
        (0, 1, 0, A, 0, 0, -1, -1, f"@0x{A:x}"),
        (1, 1, 1, BASE + 0x300, 0, 0x3300, 1, -1, "liba.so@0x50300"),
        (2, 1, 2, BASE + 0x208, 0x3200, 8, 1, 1, "g"),
        (3, 1, 3, BASE + 0x104, 0x3100, 4, 1, 0, "f"),
        (4, 1, 4, kernel + 2, kernel, 2, 2, 0, "k"),
        (5, 2, 0, UNMAPPED, 0, 0, -1, -1, f"@0x{UNMAPPED:x}"),
    ]
    assert ask(source, "SELECT * FROM perf_files") == [
        (0, 0, -1, None, "/empty"),
        (1, 1, 0, "f", LIBRARY),
        (2, 1, 1, "g", LIBRARY),
        (3, 1, 2, "unused", LIBRARY),
        (4, 2, 0, "k", KERNEL_PATH),
    ]
    assert ask(source, "SELECT * FROM perf_thread") == [(0, PID, PID, "first")]
    assert ask(source, "SELECT * FROM perf_report") == [
        (0, "config_name", "hw-cpu-cycles"),
        (1, "workload_cmd", "app"),
        (2, "cmdline", "hiperf record"),
    ]
    assert ask(source, "SELECT * FROM trace_range") == [(10, 30)]


def test_chains_are_shared_by_a_process_and_its_addresses(in_each_container):
    recording = app()
    add_process(recording, 8, "other")
    recording.fork(PID, PID, 70)
    recording.sample(PID, [A, B])
    recording.sample(PID, [A, B], tid=70)
    recording.sample(8, [A, B])
    recording.sample(PID, [A, UNMAPPED])
    recording.sample(PID, [A, UNMAPPED + 8])
    recording.mmap(PID, A - 0x100, 0x1000, "/opt/new")
    recording.sample(PID, [A, B])
    source = in_each_container(recording)
    query = "SELECT callchain_id, name FROM perf_sample JOIN perf_callchain USING (callchain_id)"
    old, new = f"a@0x{A:x}", f"new@0x{A:x}"
    leaves = [(1, old), (1, old), (2, old), (3, old), (4, old), (5, new)]
    assert sorted(ask(source, query + " WHERE depth = 1")) == leaves
    threads = ask(source, "SELECT thread_id, process_id, thread_name FROM perf_thread")
    assert threads == [(PID, PID, "app"), (8, 8, "other"), (70, PID, "app")]


def test_a_truncated_root_and_hidden_frames_are_in_no_chain(stored):
    recording = app(Event(max_stack=3))
    for stack in [A, B, C], [A, C], [A, B + 8, C]:
        recording.sample(PID, stack)
    source = stored(recording)
    query = "SELECT callchain_id, ip FROM perf_callchain"
    assert ask(source, query + " WHERE callchain_id = 1") == [(1, C), (1, B), (1, A)]
    assert ask(source, query, "--hide", "/opt/b") == [(1, C), (1, A)]


def test_addresses_and_symbols_of_an_unwound_stack(dwarf_recording, call_tree):
    query = """SELECT vaddr_in_file, ip - offset_to_vaddr, max(data LIKE '%call_tree.c')
        FROM perf_callchain JOIN data_dict d ON d.id = source_file_id WHERE name = 'main'
        GROUP BY 1, 2"""
    main = live.address_of(call_tree, "main")
    assert ask(dwarf_recording, query) == [(main, main, 1)]


def test_functions_are_those_of_top(dwarf_recording):
    rows = dwarf_recording.top()["rows"]
    expected = [(row["name"], row["self"], row["total"]) for row in rows]
    assert ask(dwarf_recording, "SELECT function, self, total FROM functions") == expected
    by_frames = """SELECT function, sum(period) FROM perf_sample s JOIN samples USING (id)
        GROUP BY function, object"""
    assert sorted(ask(dwarf_recording, by_frames)) == sorted(row[:2] for row in expected if row[1])


def on_clock(clock, *times):
    recording = HiPerf()
    flags = 0 if clock is None else USE_CLOCKID
    recording.events[0] = replace(recording.events[0], flags=flags, clockid=clock or 0)
    for time in times:
        recording.sample(PID, [A], time=time)
    return recording.as_file()


def with_snapshot(section, boot, real, monotonic, raw):
    clocks = struct.pack("<6Q", boot, real, 1, monotonic, 1, raw)
    return section[:60] + clocks + section[108:]


@pytest.mark.parametrize(
    "clock, trace, unix",
    [
        (REALTIME, 5 + 100 - 9000, 5),
        (MONOTONIC, 5 + 100 - 70, 5 + 9000 - 70),
        (MONOTONIC_RAW, 5 + 100 - 60, 5 + 9000 - 60),
        (BOOTTIME, 5, 5 + 9000 - 100),
        (TAI, 5, None),
        (None, 5, None),
    ],
)
def test_an_htrace_header_converts_clocks(clock, trace, unix):
    start = 50 * SECOND
    source = Input(stdin=with_snapshot(htrace(on_clock(clock, start + 5)), 100, 9000, 70, 60))
    query = "SELECT timeStamp, timestamp_trace, unix_time FROM perf_sample JOIN samples USING (id)"
    assert ask(source, query) == [(start + 5, start + trace, unix and start + unix)]


def test_a_sample_takes_the_last_snapshot_before_it(tmp_path):
    def message(boot, monotonic):
        details = (
            protobuf_field(1, clock) + protobuf_field(2, protobuf_field(1, seconds))
            for clock, seconds in ((1, boot), (4, monotonic))
        )
        result = b"".join(protobuf_field(6, detail) for detail in details)
        body = protobuf_field(1, b"ftrace-plugin") + protobuf_field(3, result)
        return struct.pack("<I", len(body)) + body

    recording = htrace(on_clock(MONOTONIC, *(second * SECOND for second in (5, 19, 20, 31))))
    trace = htrace(message(300, 30) + message(100, 10) + message(200, 20), 0) + recording
    database = convert(Input(stdin=trace), tmp_path / "a.db")
    for options in (), ("--pid", PID):
        times = ask(database, "SELECT trace_time / 1000000000 FROM samples", *options)
        assert times == [(95,), (109,), (200,), (301,)]


def test_only_clock_data_gives_a_recording_wall_time(in_each_container):
    recording = app()
    recording.sample(PID, [A], time=5 * SECOND)
    assert ask(in_each_container(recording), "SELECT unix_time FROM samples") == [(None,)]
    recording.set_wall_clock(1_700_000_000 * SECOND, 2 * SECOND)
    query = "SELECT unix_time, trace_time FROM samples"
    assert ask(in_each_container(recording), query) == [(1_700_000_003 * SECOND, 5 * SECOND)]


@pytest.mark.parametrize("order", [LITTLE, BIG])
def test_tracepoint_fields_and_states(stored, order):
    names = "sched:sched_switch", "sched:sched_waking", "other:undescribed"
    recording = app(*(tracepoint(name, 10 + i) for i, name in enumerate(names)), order=order)
    switch = [
        ("char comm[8]", 4, 8, 0),
        ("short small", 12, 2, 1),
        ("unsigned int large", 16, 4, 0),
        ("void * pointer", 20, 8, 0),
        ("__u8 address[4]", 28, 4, 0),
        ("__data_loc char[] path", 32, 4, 0),
        ("int beyond", 400, 4, 1),
        ("char again[sizeof(long)]", 4, 8, 0),
        ("const int __attribute__((user)) * odd", 16, 4, 0),
        ("[ damaged ]", 4, 4, 0),
    ]
    recording.features[1] = tracing_data(recording, {10: switch, 11: [("pid_t pid", 4, 4, 1)]})
    values = b'a"\xff\n\0xyz', -2, 2**32 - 1, K, b"\x7f\0\0\1", 5 << 16 | 36, b"/tmp"
    recording.sample(PID, [A], event=0, raw=recording.pack("4x8sh2xIQ4sI8s", *values))
    for event in 1, 2:
        recording.sample(PID, [A], event=event, raw=recording.pack("4xi4x", 12))
    source = stored(recording)
    rows = ask(source, "SELECT state, fields FROM samples")
    assert [state for state, _ in rows] == ["Suspend", "Running", "-"]
    assert json.loads(rows[0][1]) == {
        "comm": 'a"\ufffd\n',
        "small": -2,
        "large": 2**32 - 1,
        "pointer": K - 2**64,
        "address": [127, 0, 0, 1],
        "path": "/tmp",
        "beyond": None,
        "again": 'a"\ufffd\n',
        "odd": 2**32 - 1,
    }
    later = ask(source, "SELECT * FROM tracepoint_fields WHERE sample_id > 0")
    assert later == [(1, "sched:sched_waking", "pid", 12)]


def test_live_tracepoints_agree_with_perf(tmp_path):
    perf = tracing_recorder()
    options = ("-e", "sched:sched_process_exec", "-g")
    program = ("/bin/sh", "-c", "/bin/true")
    source = live.record(tmp_path / "perf.data", options, *program)
    text = """SELECT printf('filename=%s pid=%d old_pid=%d', json_extract(fields, '$.filename'),
        json_extract(fields, '$.pid'), json_extract(fields, '$.old_pid'))
        FROM samples ORDER BY time"""
    printed = output_of(perf, "script", "-i", source.path, "-F", "trace").splitlines()
    assert [line for (line,) in ask(source, text)] == [line.strip() for line in printed] != []
    files = "SELECT value FROM tracepoint_fields WHERE name = 'filename' ORDER BY 1"
    assert ask(live.record_stream(options, *program), files) == [("/bin/sh",), ("/bin/true",)]
