"""What goes into a page. test_page_in_browser.py tests what it does."""

import random
import re
from collections import Counter

import pytest
from support.command import perfmill
from support.environment import corpus
from support.inputs import Input
from support.page import Page
from support.perf_event import Event
from support.scenes import PID, A, B, C, add_filler, add_process, app


def page_of(profile, *args):
    return Page(profile.output("html", *args))


def self_weights(profile):
    weights = Counter()
    for row in profile.top()["rows"]:
        weights[row["name"]] += row["self"]
    return {name: weight for name, weight in weights.items() if weight}


def test_every_sample_keeps_its_time_stack_thread_and_weight(stored):
    chance = random.Random(5)
    recording = app(Event("cycles"), Event("instructions"))
    add_process(recording, 9, "other")
    names = {A: "[a]", B: "[b]", C: "[c]", PID: "app", 9: "other"}
    times = [0, *chance.sample(range(1, 10**9), 400)]
    expected = [[], []]
    for time in times:
        pid, event = chance.choice([PID, 9]), chance.randrange(2)
        period = chance.choice([1, 1, 1, 1, 63, 64, 2**40])
        stack = chance.choices([A, B, C], k=chance.randint(1, 5))
        recording.sample(pid, stack, time=10**9 + 1000 * time, event=event, period=period)
        frames = tuple(names[part] for part in (pid, *reversed(stack)))
        expected[event].append((time, frames, pid, period, 1))
    assert page_of(stored(recording)).samples == [sorted(samples) for samples in expected]


def test_a_live_recording_agrees_with_top(dwarf_recording):
    page = page_of(dwarf_recording)
    assert page.self_weights() == self_weights(dwarf_recording)
    assert any(sample.stack[-3:] == ("spin", "stir_often", "stir") for sample in page.samples[0])


@pytest.mark.parametrize("name", ["go-heap", "go-cpu", "java.contention", "cppbench.heap"])
def test_a_pprof_input_agrees_with_top(name):
    profile = Input(corpus("pprof") / f"{name}.pb.gz")
    assert page_of(profile).self_weights() == self_weights(profile)


def test_names_cannot_end_their_script_or_open_a_comment(with_names):
    name = "</script><!--<script>\x1b[31m\"'\\"
    page = page_of(with_names([name]), "--title", name)
    assert page.self_weights() == {name: 1} and page.facts["title"] == name
    assert re.findall("</?script|<!--|\x1b", page.text) == ["<script", "</script"] * 3


def test_it_refers_to_nothing_else(with_names):
    text = page_of(with_names(["main"])).text
    assert "default-src 'none'" in text
    assert re.findall(r'(?:src|href)="([^"]*)"|https?:|url\(|@import', text) == ["data:,"]


def test_it_holds_no_names_of_samples_that_were_left_out(with_names):
    profile = with_names(["main", "public_work"], ["main", "secret_work"])
    text = page_of(profile, "--ignore", "secret").text
    assert "public_work" in text and "secret_work" not in text


def test_source_text_is_there_only_on_request(dwarf_recording):
    comment = "keeps the calls from becoming jumps"
    assert comment not in page_of(dwarf_recording).text
    assert page_of(dwarf_recording, "--source").text.count(comment) == 1


def test_a_missing_source_folder_leaves_no_page(dwarf_recording, tmp_path):
    options = ["--source", "--source-dir", tmp_path / "absent", "-o", tmp_path / "x.html"]
    assert "absent" in perfmill("convert", dwarf_recording.path, *options, status=1).stderr
    assert not list(tmp_path.iterdir())


@pytest.mark.threads
def test_it_does_not_depend_on_the_number_of_workers(stored, dwarf_recording):
    recording = app()
    for stack in ([A], [B, A], [C, B, A]):
        recording.sample(PID, stack)
        add_filler(recording, 1)
    for profile in (stored(recording), dwarf_recording):
        assert profile.output("html", "-j", 1) == profile.output("html", "-j", 4)
