"""The stacks that perf script and samply show for a hard case.

Each gets those of the case's hints that it has an option for.
"""

import json
import re
import urllib.parse
from collections import Counter
from typing import Any, Iterator

from tests.hard_cases.case import Scene
from tests.hard_cases.verdict import NO_NAME, Stack

_PERF_END_MARK = 16 * "f"  # the address after the last frame of a stack that perf could not finish
_SAMPLY_PLACEHOLDER = re.compile(r"(0x|fun_)[0-9a-f]+")


def perf_script(scene: Scene) -> Counter[Stack]:
    paths = {"--symfs": scene.hints.sysroot, "--kallsyms": scene.hints.kallsyms}
    options = [f"{option}={path}" for option, path in paths.items() if path]
    command = ["perf", "script", "--inline", "-F", "comm,ip,sym", *options]
    text = scene.run(*command, "-i", scene.workshop.recording).stdout.decode(errors="replace")
    stacks: Counter[Stack] = Counter()
    for thread, *lines in map(str.splitlines, text.strip().split("\n\n")):
        shown = [line.removesuffix(" (inlined)").split(None, 1) for line in reversed(lines)]
        names = [name for address, name in shown if address != _PERF_END_MARK]
        frames = tuple(NO_NAME if name == "[unknown]" else name for name in names)
        stacks[Stack(thread.strip(), frames, len(frames) < len(shown))] += 1
    return stacks


def _start_samply(scene: Scene) -> str:
    """Imports the recording. Returns the URL of the local server that names its addresses."""
    roots = [root for root in (scene.hints.sysroot, scene.hints.symbol_dir) if root]
    folders = {path.parent for root in roots for path in root.rglob("*")}
    variables = {**scene.hints.environment, "SAMPLY_USE_DEBUGINFOD": "1"}
    server, viewer_url = scene.workshop.start(
        *scene.hints.launcher,
        *("env", *(f"{name}={value}" for name, value in variables.items())),
        *("sh", "-c", 'exec "$@" 2>samply.log', "sh"),
        scene.workshop.tool("samply"),
        *("import", scene.workshop.recording, "--no-open", "-o", "samply.json"),
        *(f"--symbol-dir={folder}" for folder in sorted(folders)),
    )
    scene.workshop.clean_up.callback(server.kill)
    return urllib.parse.unquote(viewer_url.partition("symbolServer=")[2].strip())


def _frame_names(scene: Scene, url: str, libraries: Any, thread: Any) -> Iterator[list[str]]:
    """For each of the thread's frames its functions, outermost first, as the viewer gets them."""
    frames, functions = thread["frameTable"], thread["funcTable"]
    resources = [functions["resource"][function] for function in frames["func"]]
    places = {
        frame: [thread["resourceTable"]["lib"][resource], frames["address"][frame]]
        for frame, resource in enumerate(resources)
        if resource >= 0
    }
    modules = [[library["debugName"], library["breakpadId"]] for library in libraries]
    question = json.dumps({"memoryMap": modules, "stacks": [list(places.values())]})
    (scene.workshop.folder / "question").write_text(question)
    reply = scene.run("curl", "--silent", "--data", "@question", f"{url}/symbolicate/v5").stdout
    answers = dict(zip(places, json.loads(reply)["results"][0]["stacks"][0]))

    for frame, function in enumerate(frames["func"]):
        if functions["isJS"][function] and frames["address"][frame] < 0:
            yield []  # a label that repeats the next frame's name
            continue
        answer = answers.get(frame, {})
        outermost = answer.get("function", thread["stringArray"][functions["name"][function]])
        inlined = (inline.get("function", NO_NAME) for inline in answer.get("inlines", [])[::-1])
        yield [NO_NAME if _SAMPLY_PLACEHOLDER.fullmatch(outermost) else outermost, *inlined]


def samply(scene: Scene) -> Counter[Stack]:
    """samply keeps only a thread's last name, so the names at each sample's time come from perf."""
    listing = scene.run("perf", "script", "-F", "comm,time", "--ns", "-i", scene.workshop.recording)
    moments = re.findall(r"(\S.*?) +(\d+)\.(\d{9}):", listing.stdout.decode())
    thread_names = {int(seconds + fraction): name for name, seconds, fraction in moments}
    first = min(thread_names)

    url = _start_samply(scene)
    profile = json.loads((scene.workshop.folder / "samply.json").read_bytes())
    stacks: Counter[Stack] = Counter()
    for thread in profile["threads"]:
        names = list(_frame_names(scene, url, profile["libs"], thread))
        paths: dict[int | None, tuple[str, ...]] = {None: ()}
        table = thread["stackTable"]
        for stack, (caller, frame) in enumerate(zip(table["prefix"], table["frame"])):
            paths[stack] = (*paths[caller], *names[frame])
        for stack, milliseconds in zip(thread["samples"]["stack"], thread["samples"]["time"]):
            time = round(milliseconds * 1e6)
            # Times count from the first sample, if the header says when that was.
            stacks[Stack(thread_names.get(time) or thread_names[first + time], paths[stack])] += 1
    return stacks
