"""Runs commands and takes their figures. Times are in nanoseconds."""

import json
import os
import subprocess
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

Command = Sequence[object]
Figures = dict[str, float]


def run(command: Command) -> str:
    """Raises CalledProcessError, which holds the command's messages."""
    words = [str(word) for word in command]
    return subprocess.run(words, capture_output=True, text=True, check=True).stdout


def figures(command: Command) -> Figures:
    """What the command prints as JSON, and as `process_ns` how long it lived."""
    start = time.perf_counter_ns()
    printed = run(command)
    return {"process_ns": time.perf_counter_ns() - start, **json.loads(printed)}


def in_turns(rounds: int, *commands: Command) -> list[list[Figures]]:
    """The runs of each command. Taking turns, they all meet the same drift of the machine."""
    turns = [[figures(command) for command in commands] for _ in range(rounds)]
    return [list(runs) for runs in zip(*turns, strict=True)]


def least(runs: Sequence[Figures], name: str) -> float:
    return min(one[name] for one in runs)


def start_up(command: Command, line: str) -> Figures:
    """The time from spawning a command until it answers a line, and its peak memory by then.

    The peak is read while the command waits for more. That of a process which has ended would
    include the memory that it had before exec, which is this interpreter's.
    """
    words, pipe = [str(word) for word in command], subprocess.PIPE
    start = time.perf_counter_ns()
    with subprocess.Popen(words, stdin=pipe, stdout=pipe, stderr=pipe, text=True) as process:
        assert process.stdin and process.stdout
        print(line, file=process.stdin, flush=True)
        process.stdout.readline()
        elapsed = time.perf_counter_ns() - start
        status = Path(f"/proc/{process.pid}/status").read_text()
        messages = process.communicate()[1]
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, words, stderr=messages)
    return {"ns": elapsed, "bytes": 1024 * int(status.split("VmHWM:")[1].split()[0])}


@contextmanager
def on_cores(count: int) -> Iterator[None]:
    """Keeps this process and those it starts to so many cores."""
    allowed = os.sched_getaffinity(0)
    os.sched_setaffinity(0, sorted(allowed)[-count:])
    try:
        yield
    finally:
        os.sched_setaffinity(0, allowed)
