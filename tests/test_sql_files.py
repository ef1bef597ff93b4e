"""A database as a file: what comes back from it, who else opens it, and bad ones."""

import gzip
import json
import lzma
import random
import re

import pytest
from support import command
from support.database import ask, convert, edit, select, tracepoint, tracing_data
from support.environment import ROOT, corpus, tool
from support.inputs import Input
from support.oracles import output_of
from support.perf_event import CPU_CLOCK, Kind
from support.scenes import PID, UNMAPPED, A, B, C, K, add_process, app

STORED = ROOT / "examples" / "stored"
DOCS = (ROOT / "docs" / "sql.md").read_text()
MS = 10**6
SWITCH_OUT = 1 << 13


def busy():
    """Two processes that run, block and wake each other, with tracepoint fields."""
    events = CPU_CLOCK, tracepoint("sched:sched_switch", 1), tracepoint("sched:sched_waking", 2)
    recording = app(*events)
    add_process(recording, 8, "other")
    recording.set_wall_clock(1_700_000_000_000 * MS, 0)
    formats = {1: [("char next_comm[8]", 4, 8, 0)], 2: [("pid_t pid", 4, 4, 1)]}
    recording.features[1] = tracing_data(recording, formats)
    for turn in range(20):
        pid, now = PID + turn % 2, (1000 + 10 * turn) * MS
        recording.kernel_record(Kind.SWITCH, b"", 0, pid, pid, now)
        recording.sample(pid, [A + turn % 3, B, UNMAPPED][: 1 + turn % 3], [K], time=now + MS)
        raw = recording.pack("4xi4x", PID + 8 - pid)
        recording.sample(pid, [B], time=now + 2 * MS, event=2, raw=raw)
        recording.sample(pid, [C, A], time=now + 3 * MS, event=1, raw=b"....next\0\0\0\0")
        recording.kernel_record(Kind.SWITCH, b"", SWITCH_OUT, pid, pid, now + 3 * MS)
    return recording


@pytest.fixture
def database(stored, tmp_path):
    return convert(stored(busy()), tmp_path / "busy.db")


def reports(source, *options):
    info = source.info(*options)
    del info["format"], info["layout"]
    formats = ("folded", "--marks", "--root", "tid"), ("script",), ("pprof",)
    outputs = [source.output(*arguments, *options) for arguments in formats]
    return info, source.top("--by", "line", *options), *outputs


def views_of(database):
    names = select(database, "SELECT name FROM sqlite_schema WHERE name NOT LIKE 'pm%'")
    return [name for (name,) in names]


@pytest.mark.parametrize(
    "folder, pattern",
    [
        ("hiperf", "*compress.data"),
        ("linux", "perf.data.[cgl]*"),
        ("perfdataproto", "perf-[cu]*.pb"),
        ("pprof", "[gj]*.pb.gz"),
        ("script", "flamegraph/*-0[12].txt"),
    ],
)
def test_a_corpus_file_and_its_database_give_the_same_stacks(folder, pattern, tmp_path):
    paths = sorted(corpus(folder).glob(pattern))
    assert paths
    for path in paths:
        database = convert(Input(path), tmp_path / "a.db")
        assert database.output("folded") == Input(path).output("folded"), path.name


def test_an_unwound_recording_and_its_database_give_the_same_reports(tmp_path):
    source, options = Input(STORED / "puzzles.data"), ("--symbol-dir", STORED, "--stitch")
    database = convert(source, tmp_path / "a.db", *options)
    assert reports(database)[1:] == reports(source, *options)[1:]
    assert database.info()["stacks"] == source.info(*options)["stacks"]


@pytest.mark.parametrize(
    "options",
    [
        (),
        ("--event", "sched:sched_switch", "--comm", "other"),
        ("--time", "+0.02,60%", "--hide", "/opt/b"),
        ("--wall",),
        ("--wall", "--time", "1.0155,1.0655", "--pid", "8"),
    ],
    ids=" ".join,
)
def test_a_selection_takes_the_same_from_both(stored, tmp_path, options):
    source = stored(busy())
    database = convert(source, tmp_path / "a.db", *({"--wall"} & set(options)))
    assert reports(database, *options) == reports(source, *options)


@pytest.mark.parametrize("options", [(), ("--wall",)])
def test_a_database_of_a_database_loses_nothing(stored, tmp_path, options):
    first = convert(stored(busy()), tmp_path / "a.db", *options)
    second = convert(first, tmp_path / "b.db")
    for view in set(views_of(first)) - {"recording"}:
        assert select(second, f"SELECT * FROM {view}") == select(first, f"SELECT * FROM {view}")


def test_a_database_of_a_database_keeps_hiperfs_tables(tmp_path):
    first = convert(Input(corpus("hiperf") / "dwarf.compress.data"), tmp_path / "a.db")
    second = convert(first, tmp_path / "b.db")
    for view in "perf_sample", "perf_callchain", "perf_files", "perf_thread", "perf_report":
        assert select(second, f"SELECT * FROM {view}") == select(first, f"SELECT * FROM {view}")


def test_databases_merge_with_each_other_and_with_recordings(stored, database):
    source = stored(busy())
    tripled = {stack: 3 * count for stack, count in source.folded().items()}
    assert command.folded(database.path, source.path, database.path) == tripled
    query = "SELECT count(*), count(fields), count(unix_time) FROM samples"
    done = command.perfmill("sql", database.path, source.path, query, "--csv")
    assert done.stdout.splitlines()[1] == b"120,80,120"


def test_every_command_reads_it(tmp_path):
    source, options = Input(STORED / "puzzles.data"), ("--symbol-dir", STORED)
    database = convert(source, tmp_path / "a.db", *options)
    for name, *arguments in ("tree",), ("annotate", "count_primes"):
        expected = source.run(name, *arguments, *options).stdout
        assert database.run(name, *arguments, *options).stdout == expected
    compared = command.perfmill(
        "diff", "--base", source.path, "--new", database.path, *options, "--json"
    )
    assert {row["change"] for row in json.loads(compared.stdout)["rows"]} == {0}
    part = Input(tmp_path / "part.db")
    database.run("slice", "--time", "10%,50%", "-o", part.path)
    assert part.folded() == source.folded("--time", "10%,50%", *options)


def test_intervals_have_their_state_as_a_column(stored, tmp_path):
    database = convert(stored(busy()), tmp_path / "a.db", "--wall")
    query = f"SELECT state, function, sum(duration) FROM intervals WHERE tid = {PID} GROUP BY 1, 2"
    assert ask(database, query)[0] == ("blocked", "[c]", 10 * 9 * MS)
    roots = ask(database, "SELECT DISTINCT ip FROM perf_callchain WHERE depth = 0 ORDER BY 1")
    assert roots == [(A,), (B,), (UNMAPPED,)]
    states = ask(database, "SELECT DISTINCT thread_state FROM perf_sample ORDER BY 1")
    assert states == [("blocked",), ("runnable",), ("running",)]


def test_a_binary_that_was_missing_can_name_its_frames_later(stored, tmp_path):
    build_id = bytes.fromhex(output_of(tool("readelf"), "-n", STORED / "puzzles").split()[-1])
    recording = app()
    recording.mmap(PID, 0x400000, 0x10000, "/gone/puzzles", build_id=build_id)
    recording.sample(PID, [0x4001A4])
    source = stored(recording)
    database = convert(source, tmp_path / "a.db")
    assert database.folded() == {"app;[puzzles]": 1}
    named = source.folded("--symbol-dir", STORED)
    assert database.folded("--symbol-dir", STORED) == named != database.folded()


def test_large_tables_and_long_rows_are_sound_for_any_number_of_threads(tmp_path):
    chance = random.Random(1)
    lengths = [*range(4030, 4070), *range(985, 1010), 9000, 70000]
    names = [f"f{i}" for i in range(3000)] + ["x" * length for length in lengths]
    stacks = {";".join(chance.choices(names[:3000], k=40)) for _ in range(3000)} | set(names)
    weights = {stack: chance.getrandbits(chance.randrange(1, 50)) + 1 for stack in sorted(stacks)}
    text = tmp_path / "a.folded"
    text.write_text("".join(f"app;{stack} {weight}\n" for stack, weight in weights.items()))
    database = convert(Input(text), tmp_path / "a.db", "-j", "1")
    assert select(database, "PRAGMA integrity_check") == [("ok",)]
    query = "SELECT stack, period FROM samples JOIN callchains c ON c.id = callchain_id"
    assert not set(select(database, query)) ^ set(weights.items())
    assert Input(text).output("sqlite", "-j", "3") == database.path.read_bytes()


def test_it_holds_no_stack_memory(dwarf_recording, tmp_path):
    database = convert(dwarf_recording, tmp_path / "a.db")
    assert database.path.stat().st_size < dwarf_recording.path.stat().st_size / 4
    tables = select(database, "SELECT sql FROM sqlite_schema WHERE type = 'table'")
    assert not any("BLOB" in sql for (sql,) in tables)


def test_it_is_read_from_a_pipe_and_through_compression(database):
    packed = Input(stdin=gzip.compress(database.path.read_bytes()))
    assert packed.folded() == database.folded()
    assert ask(packed, "SELECT count(fields) FROM samples") == [(40,)]


def test_a_file_of_version_1_is_still_read(tmp_path):
    old = Input(tmp_path / "old.db")
    old.path.write_bytes(lzma.decompress((ROOT / "tests" / "stored" / "v1.db.xz").read_bytes()))
    assert sum(old.folded().values()) == 20
    assert ask(old, "SELECT count(fields), max(schema_version) FROM samples, recording") == [
        (40, 1)
    ]


def test_each_query_in_the_docs_answers(stored, database, tmp_path):
    wall = convert(stored(busy()), tmp_path / "wall.db", "--wall")
    named = convert(Input(STORED / "puzzles.data"), tmp_path / "b.db", "--symbol-dir", STORED)
    queries = re.findall(r"```sql\n(.*?)```", DOCS, re.S) + re.findall(r"'(SELECT .*)'", DOCS)
    assert len(queries) > 10
    for query in queries:
        source = wall if "intervals" in query else named if "'main'" in query else database
        printed = output_of(tool("sqlite3"), "-json", source.path, query)
        rows = [tuple(row.values()) for row in json.loads(printed)]
        assert ask(source, query) == rows != [], query


def test_the_docs_and_the_help_list_every_column(database):
    help_text = " ".join(command.perfmill("sql", "--help").stdout.decode().split())
    for view in views_of(database):
        columns = [row[1] for row in select(database, f"PRAGMA table_info({view})")]
        assert f"{view} {', '.join(columns)} " in help_text
        assert re.search(rf"^\| `{view}` \|.* `{'`, `'.join(columns)}` \|$", DOCS, re.M), view


def test_values_have_the_declared_types(database):
    for (table,) in select(database, "SELECT name FROM sqlite_schema WHERE type = 'table'"):
        for _, column, declared, *_ in select(database, f"PRAGMA table_info({table})"):
            found = select(database, f"SELECT DISTINCT upper(typeof({column})) FROM {table}")
            assert {kind for (kind,) in found} <= {declared, "NULL"}, (table, column)


def for_duckdb(database, part):
    """Its sqlite extension is a download, so this does as that does: it takes over the tables and
    parses the views' text."""
    dump = output_of(tool("sqlite3"), database.path, part)
    return re.sub(r"PRAGMA .*|, PRIMARY KEY \(.*?\)|WITHOUT ROWID", "", dump).replace(
        " INTEGER", " BIGINT"
    )


def test_duckdb_keeps_the_frames_of_a_stack_in_order(database):
    """It takes more than one of its row groups to upset that."""
    script = (
        for_duckdb(database, ".schema")
        + """
        INSERT INTO pm_function (id, name) SELECT range, range FROM range(40);
        INSERT INTO pm_line (location_id, inline_depth, function_id)
            SELECT range // 2, range % 2, range FROM range(40);
        INSERT INTO pm_callchain (id) FROM range(7000);
        INSERT INTO pm_frame (callchain_id, depth, location_id)
            SELECT range // 20, range % 20, range % 20 FROM range(140000);
        SELECT DISTINCT stack FROM callchains"""
    )
    printed = output_of(tool("duckdb"), "-bail", "-list", "-noheader", "-c", script)
    assert printed.split() == [";".join(map(str, range(40)))]


def test_duckdb_gives_the_views_the_same_rows(stored, tmp_path):
    database = convert(stored(busy()), tmp_path / "a.db", "--wall")
    script = for_duckdb(database, ".dump")
    for view in views_of(database):
        columns = "sample_id, event, name" if view == "tracepoint_fields" else "*"
        query = f"SELECT {columns} FROM {view}"
        script += f"SELECT list(v) AS all_rows FROM ({query}) v;\n"
    (tmp_path / "all.sql").write_text(script)
    printed = output_of(tool("duckdb"), "-bail", "-jsonlines", "-f", tmp_path / "all.sql")
    for view, line in zip(views_of(database), printed.splitlines(), strict=True):
        rows = json.loads(line)["all_rows"] or []
        columns = ", ".join(rows[0]) if rows else "*"
        expected = select(database, f"SELECT {columns} FROM {view}")
        assert sorted(map(repr, expected)) == sorted(repr(tuple(r.values())) for r in rows), view


@pytest.mark.parametrize(
    "script, complaint",
    [
        ("PRAGMA user_version = 2", "has schema version 2"),
        ("PRAGMA application_id = 0; DROP TABLE pm_recording", "not one that perfmill wrote"),
        ("ALTER TABLE pm_stack ADD x AS (zeroblob(1e9))", "pm_stack is missing or altered"),
        (
            "DROP TABLE pm_note; CREATE VIEW pm_note AS WITH r AS"
            " (SELECT 1 UNION ALL SELECT 1 FROM r) SELECT 1 id, 1 is_warning, 1 note FROM r",
            "pm_note is missing or altered",
        ),
        ("DELETE FROM pm_recording", "describes no recording"),
        ("UPDATE pm_stack SET parent_id = id", "table pm_stack does not fit"),
        ("UPDATE pm_sample SET thread_id = 99", "table pm_sample does not fit"),
        ("DELETE FROM pm_line WHERE location_id = 1", "table pm_line does not fit"),
        ("UPDATE pm_object SET kind = 'new'", "table pm_object does not fit"),
    ],
)
def test_a_bad_database_gets_one_line(database, script, complaint):
    edit(database, script)
    assert complaint in database.error("top")


def test_a_cut_database_is_damaged(database):
    database.path.write_bytes(database.path.read_bytes()[:-5000])
    assert "is damaged" in database.error("info")
    assert "is damaged" in database.error("sql", "SELECT * FROM functions")


def test_a_file_may_gain_tables_but_its_views_never_run(database, tmp_path):
    endless = "AS WITH r AS (SELECT 1 x UNION ALL SELECT 1 FROM r) SELECT x FROM r"
    edit(
        database,
        f"""PRAGMA journal_mode = WAL; CREATE TABLE mine AS SELECT 5 AS x;
        CREATE INDEX by_time ON pm_sample (time); CREATE VIEW own AS SELECT 1;
        DROP VIEW samples; CREATE VIEW samples {endless}""",
    )
    before = database.path.read_bytes(), set(tmp_path.iterdir())
    assert ask(database, "SELECT count(*), x FROM samples, mine") == [(60, 5)]
    assert "own views are not run" in database.error("sql", "SELECT count(*) FROM own")
    assert sum(database.folded().values()) == 20
    assert (database.path.read_bytes(), set(tmp_path.iterdir())) == before
