"""Decodes what a page holds, without a browser."""

import base64
import itertools
import json
import re
import zlib
from collections import Counter
from typing import NamedTuple


class Sample(NamedTuple):
    microseconds: int
    stack: tuple[str, ...]  # the thread's name, then from the root
    tid: int
    period: int
    count: int


def _numbers(data):
    value = shift = 0
    for byte in data:
        value |= (byte & 0x7F) << shift
        shift += 7
        if byte < 0x80:
            yield ~(value >> 1) if value & 1 else value >> 1
            value = shift = 0


class Page:
    def __init__(self, content):
        self.text = content.decode()
        self.facts = json.loads(self._script("facts"))
        self._numbers = _numbers(zlib.decompress(base64.b64decode(self._script("samples") + "==")))
        stacks = self._stacks()
        self.samples = [self._samples(rows, stacks) for rows in self.facts["events"]["rows"]]
        assert next(self._numbers, None) is None

    def _script(self, name):
        return re.search(f'<script id="{name}"[^>]*>(.*?)</script>', self.text, re.S)[1]

    def _column(self, length):
        stored = list(itertools.islice(self._numbers, next(self._numbers)))
        return stored + stored[-1:] * (length - len(stored))

    def _stacks(self):
        names, functions = self.facts["functions"]["name"], self.facts["sites"]["function"]
        distances, labels = (self._column(self.facts["stackCount"]) for _ in range(2))
        stacks = [()]
        for distance, label in zip(distances[1:], labels[1:]):
            stacks.append((*stacks[-distance], names[functions[label // 2]]))
        return stacks

    def _samples(self, rows, stacks):
        steps, *rest = (self._column(rows) for _ in Sample._fields)
        tids = self.facts["threads"]["tid"]
        return [
            Sample(time, stacks[stack], tids[thread], period, count)
            for time, stack, thread, period, count in zip(itertools.accumulate(steps), *rest)
        ]

    def self_weights(self):
        """{function: period} for the main event."""
        weights = Counter()
        for sample in self.samples[self.facts["mainEvent"]]:
            weights[sample.stack[-1]] += sample.period
        return {name: weight for name, weight in weights.items() if weight}
