"""perfmill sql: its arguments, and how it prints."""

import csv
import io
import json

import pytest
from support import command
from support.database import ask, convert
from support.scenes import PID, A, B, app


@pytest.fixture(params=["recording", "database"])
def source(request, stored, tmp_path):
    recording = app()
    recording.sample(PID, [A, B], period=1500)
    recording.sample(PID, [B], period=25)
    made = stored(recording)
    return convert(made, tmp_path / "a.db") if request.param == "database" else made


def test_a_table_aligns_numbers_right_and_text_left(source):
    query = "SELECT function, period AS p, '界' || char(27) AS text, NULL AS none FROM samples"
    assert source.run("sql", query).stdout.decode().splitlines() == [
        "function     p  text    none",
        "[a]       1500  界\\x1b",
        "[b]         25  界\\x1b",
    ]


def test_csv_stays_text(source):
    values = """'=1+1', ' @x', '-', -1, 1.5, 'a,"b"', '', NULL, char(10, 155), x'00ff'"""
    text = source.run("sql", f"SELECT {values}", "--csv").stdout.decode()
    heading, row = csv.reader(io.StringIO(text))
    assert heading[3] == "'-1"
    assert row == ["'=1+1", "' @x", "-", "-1", "1.5", 'a,"b"', "", "", "\\x0a\\x9b", "00ff"]
    assert ',"",,' in text


def test_json_keeps_types_and_mends_text(source):
    query = "SELECT -9223372036854775807, 0.5, NULL, '=\"', CAST(x'61ff0062' AS TEXT), 1e999"
    assert ask(source, query) == [(1 - 2**63, 0.5, None, '="', "a\ufffd\ufffdb", None)]
    assert ask(source, "SELECT * FROM samples WHERE 0") == []


def test_json_has_no_key_twice(source):
    text = source.run("sql", "SELECT 1 AS id, 2 AS x, 3 AS id", "--json").stdout
    assert json.loads(text) == [{"id": 1, "x": 2, "id:3": 3}]


def test_regexp_takes_the_patterns_of_focus(source):
    query = r"SELECT function REGEXP '(?i)^\[A', 'b' REGEXP function, NULL REGEXP '' FROM samples"
    assert ask(source, query) == [(1, 0, None), (0, 1, None)]
    assert "REGEXP: missing closing" in source.error("sql", "SELECT 'a' REGEXP '('")


def test_a_query_may_start_with_a_comment(source):
    assert ask(source, "-- from a file\nSELECT 1;\n") == [(1,)]


def test_intervals_need_wall(source):
    assert "without --wall" in source.error("sql", "SELECT count(*) FROM Intervals")
    assert ask(source, "WITH intervals AS (SELECT id FROM events) SELECT * FROM intervals") == [
        (0,)
    ]


def test_labels_are_added_on_request(source):
    query = "SELECT DISTINCT name, number FROM labels"
    assert ask(source, query, "--labels", "pid") == [("pid", PID)]


COUNTING = "WITH r(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM r WHERE n < 50000) "


def test_a_long_result_is_whole_or_absent(source):
    lines = source.run("sql", COUNTING + "SELECT n FROM r").stdout.split()
    assert lines[1:] == [b"%d" % n for n in range(1, 50001)]
    failing = "SELECT abs(-9223372036854775807 - n / 50000) FROM r"
    assert "integer overflow" in source.error("sql", COUNTING + failing, "--csv")


def test_a_query_changes_nothing(source, tmp_path):
    before = source.path.read_bytes(), set(tmp_path.iterdir())
    other = tmp_path / "other"
    for query in "DELETE FROM pm_note", f"VACUUM INTO '{other}'", f"ATTACH '{other}' AS o", "":
        assert "give a SELECT" in source.run("sql", query, status=2).stderr
    assert "several" in source.run("sql", "SELECT 1; DROP TABLE pm_note", status=2).stderr
    assert (source.path.read_bytes(), set(tmp_path.iterdir())) == before


def test_mistakes_get_one_line(source):
    assert "no such column: nothing_" in source.error("sql", "SELECT nothing_ FROM samples")
    assert "needs a query" in source.run("sql", status=2).stderr
    assert "choose one" in source.run("sql", "SELECT 1", "--csv", "--json", status=2).stderr


def test_the_selection_applies(source):
    assert ask(source, "SELECT period FROM samples; -- all", "--ignore", "/opt/a") == [(25,)]
    assert ask(source, "SELECT function FROM functions", "--hide", "/opt/a") == [("[b]",)]


def test_the_input_is_perf_data_unless_named(source, tmp_path):
    source.path.rename(tmp_path / "perf.data")
    done = command.perfmill("sql", "SELECT count(*) AS n FROM perf_sample", cwd=tmp_path)
    assert done.stdout == b"n\n2\n"


def test_binaries_are_read_only_if_the_query_needs_names(stored):
    recording = app()
    recording.sample(PID, [A])
    source = stored(recording)
    assert "/opt/a" not in source.run("sql", "SELECT tid, time FROM samples").stderr
    assert "/opt/a" in source.run("sql", "SELECT function FROM samples").stderr
