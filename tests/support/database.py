"""Databases that perfmill writes, and what they say."""

import json
import sqlite3
from contextlib import closing
from dataclasses import replace

from .inputs import Input
from .perf_event import USUAL_FIELDS, Event, Field, Pmu

TRACEPOINT = Event("", Pmu.TRACEPOINT, period=1, fields=USUAL_FIELDS | Field.RAW)


def tracepoint(name, config):
    return replace(TRACEPOINT, name=name, config=config)


def tracing_data(recording, formats):
    """formats is {id: [(declaration, offset, size, is_signed)]}."""

    def sized(text):
        return recording.pack("Q", len(text)) + text.encode()

    def fields(listed):
        return "".join(
            f"\tfield:{name};\toffset:{offset};\tsize:{size};\tsigned:{signed};\n"
            for name, offset, size, signed in listed
        )

    common = fields([("unsigned short common_type", 0, 2, 0)])
    data = b"\x17\x08Dtracing0.6\0" + recording.pack("2BI", recording.order == ">", 8, 4096)
    data += b"header_page\0" + sized("page") + b"header_event\0" + sized("event")
    data += recording.pack("2I", 0, 1) + b"system\0" + recording.pack("I", len(formats))
    for number, own in formats.items():
        head = f"name: event{number}\nID: {number}\nformat:\n"
        data += sized(f'{head}{common}\n{fields(own)}\nprint fmt: "%d", REC->x\n')
    return data


def convert(source, path, *options):
    source.run("convert", "-o", path, *options)
    return Input(path)


def ask(source, query, *options):
    """The rows from perfmill sql, as tuples."""
    output = source.run("sql", query, "--json", *options).stdout
    return json.loads(output, object_pairs_hook=lambda pairs: tuple(value for _, value in pairs))


def select(database, query):
    """The rows from SQLite itself, and so through the file's own views."""
    with closing(sqlite3.connect(database.path)) as connection:
        return connection.execute(query).fetchall()


def edit(database, script):
    with closing(sqlite3.connect(database.path)) as connection:
        connection.executescript(script)
