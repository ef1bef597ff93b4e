"""The outcome of comparing many things with a reference."""

from collections import Counter
from dataclasses import dataclass, field

FAILED = "too low"


@dataclass
class Tally:
    title: str
    required: float = 1.0  # the share that must agree
    agreed: int = 0
    harmless_kind: str = ""  # a kind of difference that is no fault of perfmill's
    differences: Counter[str] = field(default_factory=Counter)  # by kind
    examples: dict[str, str] = field(default_factory=dict)  # the first of each kind

    def differ(self, kind: str, example: str, count: int = 1) -> None:
        self.differences[kind] += count
        self.examples.setdefault(kind, example)

    def compare(self, kind: str, subject: str, ours: object, theirs: object) -> None:
        if ours == theirs:
            self.agreed += 1
        else:
            self.differ(kind, f"{subject}: {ours} here, {theirs} there")

    @property
    def total(self) -> int:
        return self.agreed + self.differences.total()

    @property
    def verdict(self) -> str:
        needed = self.required * self.total
        if self.agreed >= needed:
            return "ok"
        return (
            "explained" if self.agreed + self.differences[self.harmless_kind] >= needed else FAILED
        )
