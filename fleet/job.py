"""Merges a fleet's recordings into one profile, counts for each build id and a table of stacks."""

import argparse
import json
import math
import sys
from pathlib import Path
from typing import Any, Iterable, Iterator
from urllib.parse import unquote

from py4j.protocol import Py4JJavaError
from pyspark import RDD, StorageLevel
from pyspark.sql import Row, SparkSession
from pyspark.sql import functions as sql
from pyspark.sql.types import ArrayType, StringType

import tasks
from storage import Recording, Storage
from tasks import Fetched, Info, Note, Part, Refusal, Rows, Settings

COLUMNS = """host string, build_id string, time timestamp, recording string, program string,
    comm string, event string, unit string, stack array<string>, leaf_object string,
    leaf_build_id string, samples long, period long"""
SELECTION = ("event", "comm")
MOST_IN_BATCH = 1000
NOTES_SHOWN = 20
OBJECTS_SHOWN = 3


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    add = parser.add_argument
    add("inputs", nargs="+", metavar="INPUT", help="a recording, a directory of them, or @LIST")
    add("-o", "--output", required=True, metavar="DIR", help="the directory to create")
    add("--keep-going", action="store_true", help="skip recordings that cannot be read")
    add("--symbol-dir", action="append", default=[], metavar="DIR", help="a symbol store")
    add("--symbols", choices=("full", "names", "none"), default="full", help="as in perfmill")
    add("--event", metavar="NAME", help="only this event")
    add("--comm", metavar="NAME,...", help="only threads with these names")
    add("--batch-mb", type=int, default=4000, metavar="N", help="the most input for one task")
    add("--fan-in", type=int, default=32, metavar="N", help="how many parts one merge takes")
    arguments = parser.parse_intermixed_args()
    if arguments.batch_mb < 1 or arguments.fan_in < 2:
        parser.error("--batch-mb must be at least 1, and --fan-in at least 2")
    if not all(name.removeprefix("@") for name in (*arguments.inputs, arguments.output)):
        parser.error("a path is empty")
    return arguments


def make_settings(spark: SparkSession, storage: Storage, arguments: argparse.Namespace) -> Settings:
    mounted, shipped = [], []
    for uri, path in map(storage.folder, arguments.symbol_dir):
        if path:
            mounted.append(path)
        else:
            spark.sparkContext.addFile(uri, recursive=True)
            shipped.append(unquote(Path(uri).name))
    given = vars(arguments)
    return Settings(
        keep_going=arguments.keep_going,
        threads=int(spark.sparkContext.getConf().get("spark.task.cpus", "1")),
        selection=[f"--{name}={given[name]}" for name in SELECTION if given[name] is not None],
        symbols=arguments.symbols,
        mounted_stores=mounted,
        shipped_stores=shipped,
    )


def batches_of(recordings: list[Recording], most_bytes: int, slots: int) -> list[list[Recording]]:
    """Large, since each symbolizes anew, but enough to keep all slots busy."""
    most_bytes = min(most_bytes, sum(recording.size for recording in recordings) // slots)
    batches: list[list[Recording]] = []
    size = 0
    for recording in recordings:
        size += recording.size
        if not batches or size > most_bytes or len(batches[-1]) == MOST_IN_BATCH:
            batches.append([])
            size = recording.size
        batches[-1].append(recording)
    return batches


def convert(spark: SparkSession, settings: Settings, batches: list[list[Recording]]) -> "RDD[Any]":
    def convert_batch(number: int, rows: Iterable[Row]) -> Iterator[Part | Rows | Note]:
        return tasks.convert(settings, number, (Fetched(row.name, *row.local) for row in rows))

    spark.udf.registerJavaFunction("perfmill_fetch", "perfmill.Fetch", ArrayType(StringType()))
    named = [[(recording.name, recording.uri) for recording in batch] for batch in batches]
    return (
        spark.sparkContext.parallelize(named, len(named))
        .flatMap(lambda batch: batch)
        .toDF("name string, uri string")
        .selectExpr("name", "perfmill_fetch(uri) AS local")
        .rdd.mapPartitionsWithIndex(convert_batch)
        .persist(StorageLevel.DISK_ONLY)
    )


def only(kind: type, results: "RDD[Any]") -> "RDD[Any]":
    return results.filter(lambda result: isinstance(result, kind))


def merge_in_tree(settings: Settings, parts: "RDD[Part]", fan_in: int) -> "RDD[Part]":
    """Leaves one part for each file. treeReduce() would take them two at a time, and one file."""
    width, slots = parts.getNumPartitions(), parts.context.defaultParallelism
    while width > 1:
        width = math.ceil(width / fan_in)
        parts = (
            parts.keyBy(lambda part: (part.file, part.number // fan_in))
            .groupByKey(max(width, slots))
            .map(lambda group: tasks.merge(settings, *group))
        )
    return parts


def write_parts(settings: Settings, parts: "RDD[Part]", storage: Storage, output: str) -> Info:
    """Returns the profile's description, which is empty if there is no profile."""
    info: Info = {}
    finished = parts.map(lambda part: tasks.finish(settings, part))
    for part, described in finished.toLocalIterator(prefetchPartitions=True):
        storage.write(f"{output}/{part.file}", part.content)
        info |= described
    return info


def write_table(rows: "RDD[Rows]", path: str) -> None:
    # A row's recording is an alias, unless a pprof input had a label of that name.
    name = sql.coalesce(sql.try_element_at("names", "recording"), "recording")
    table = (
        rows.toDF("lines string, names map<string, string>")
        .select("names", sql.explode(sql.split("lines", "\n")).alias("line"))
        .select(
            "names", sql.inline(sql.array(sql.from_json("line", COLUMNS, {"mode": "FAILFAST"})))
        )
    )
    table.withColumn("recording", name).drop("names").write.parquet(path, compression="zstd")


def say(message: str) -> None:
    shown = "".join(character if character.isprintable() else "?" for character in message)
    print(f"perfmill: {shown}", file=sys.stderr)


def report(total: int, notes: list[Note], info: Info) -> bytes:
    """Tells the user, and returns the same in full as JSON."""
    skipped = [{"recording": note.skipped, "error": note.message} for note in notes if note.skipped]
    warnings = sorted({note.message for note in notes if not note.skipped})
    lines = [f"skipped {entry['error']}" for entry in skipped] + warnings
    for line in lines[:NOTES_SHOWN]:
        say(f"warning: {line}")
    if lines[NOTES_SHOWN:]:
        say(f"warning: and {len(lines) - NOTES_SHOWN} more, which report.json lists")
    for event in info["events"]:
        say(f"{event['samples']} samples of {event['name']}")
    nameless = [one for one in info["objects"] if one["status"] == "missing" and one["samples"]]
    for one in nameless[:OBJECTS_SHOWN]:
        say(f"{one['path']} is missing, with {one['samples']} samples; see --symbol-dir")
    read = total - len(skipped)
    say(f"{read} of {total} recordings read, {len(skipped)} skipped")
    whole = {"read": read, "skipped": skipped, "warnings": warnings}
    whole |= {key: info[key] for key in ("events", "objects")}
    return json.dumps(whole, indent=2).encode()


def run(spark: SparkSession, arguments: argparse.Namespace) -> None:
    context, storage = spark.sparkContext, Storage(spark)
    listed = storage.recordings(arguments.inputs)
    notes = [Note(f"{one.name}: {one.problem}", one.name) for one in listed if one.problem]
    recordings = [recording for recording in listed if not recording.problem]
    if notes and not (arguments.keep_going and recordings):
        raise Refusal(notes[0].message)

    with storage.new_folder(arguments.output) as output:
        context.addPyFile(tasks.__file__)
        settings = make_settings(spark, storage, arguments)
        batches = batches_of(recordings, arguments.batch_mb * 10**6, context.defaultParallelism)
        results = convert(spark, settings, batches)
        notes += only(Note, results).collect()
        if sum(bool(note.skipped) for note in notes) == len(listed):
            raise Refusal(next(note.message for note in notes if note.skipped))
        merged = merge_in_tree(settings, only(Part, results), arguments.fan_in)
        info = write_parts(settings, merged, storage, output)
        if not info:
            raise Refusal(f"--event {arguments.event}: no recording has it; see perfmill info")
        write_table(only(Rows, results), f"{output}/stacks.parquet")
        storage.write(f"{output}/report.json", report(len(listed), notes, info))


def main() -> int:
    arguments = parse_arguments()
    with SparkSession.builder.appName("perfmill").getOrCreate() as spark:
        spark.sparkContext.setLogLevel(spark.sparkContext.getConf().get("spark.log.level", "ERROR"))
        try:
            run(spark, arguments)
        except (Refusal, Py4JJavaError) as error:
            refusal = error if isinstance(error, Refusal) else Refusal.within(str(error))
            if not refusal:
                raise
            spark.stop()  # first, so that Spark's log does not bury the cause
            say(refusal.args[0])
            return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
