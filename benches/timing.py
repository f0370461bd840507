"""Times whole processes, and shows how a command's cost grows with its input."""

import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path

REPO = Path(__file__).resolve().parent.parent


@dataclass(frozen=True)
class Bench:
    """What every case is given. A case runs in an empty folder of its own."""

    pwc: str
    peers: Path
    rounds: int

    @property
    def slow_rounds(self) -> int:
        """For commands that take seconds."""
        return max(1, self.rounds // 4)

    def peer(self, path: str) -> str:
        """A program that install-peers provides."""
        if not (self.peers / path).exists():
            sys.exit(f"{self.peers / path} is missing; run benches/install-peers")
        return str(self.peers / path)


@dataclass
class Subject:
    """A command, the text and exit status that prove it did its work, and what each run cost."""

    name: str
    argv: list[str]
    proof: str = "kind: JobSet"
    status: int = 0
    wall: list[float] = field(default_factory=list)
    cpu: list[float] = field(default_factory=list)
    peak_mib: float = 0.0

    def warm_up(self) -> None:
        """Checks the output, and takes peak memory through GNU time: a child of Python would report Python's."""
        run = subprocess.run(
            ["time", "--quiet", "--format=%M", "--output=peak", *self.argv],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            check=False,
        )
        if run.returncode != self.status or self.proof not in run.stdout:
            sys.exit(f"{self.name} failed (exit {run.returncode}):\n{run.stdout[-2000:]}")
        self.peak_mib = int(Path("peak").read_text()) / 1024

    def run(self) -> None:
        quiet = [(os.POSIX_SPAWN_OPEN, stream, os.devnull, os.O_RDWR, 0) for stream in (0, 1, 2)]
        environment = dict(os.environ)
        start = time.perf_counter()
        pid = os.posix_spawn(self.argv[0], self.argv, environment, file_actions=quiet)
        _, status, usage = os.wait4(pid, 0)
        self.wall.append(time.perf_counter() - start)
        self.cpu.append(usage.ru_utime + usage.ru_stime)
        if os.waitstatus_to_exitcode(status) != self.status:
            sys.exit(f"{self.name} failed while it was timed")

    @property
    def milliseconds(self) -> float:
        return statistics.median(self.wall) * 1000


def output(*argv: str) -> str:
    return subprocess.run(argv, stdout=subprocess.PIPE, text=True, check=True).stdout


def measure(subjects: list[Subject], rounds: int) -> None:
    """Takes turns, so that a busy moment slows every subject alike."""
    for subject in subjects:
        subject.warm_up()
    for _ in range(rounds):
        for subject in subjects:
            subject.run()


@dataclass(frozen=True)
class Growth:
    """`prepare` writes an input of the given size, and returns the command that reads it."""

    name: str
    size: int
    prepare: Callable[[int], Subject]


def compare_growth(cases: Iterable[Growth], rounds: int) -> None:
    """Prints what ten times the input costs. Linear work costs at most about ten times as much."""
    print(f"| Median of {rounds} | Size | Time, ms | At ten times the size | Ratio | Peak memory there, MiB |")
    print("|---|--:|--:|--:|--:|--:|")
    for case in cases:
        small, large = case.prepare(case.size), case.prepare(case.size * 10)
        measure([small, large], rounds)
        print(
            f"| {case.name} | {case.size:,} | {small.milliseconds:.1f} | {large.milliseconds:.1f} "
            f"| {large.milliseconds / small.milliseconds:.1f} | {large.peak_mib:.1f} |"
        )
