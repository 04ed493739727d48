"""Keeps child processes running, and takes them all along when it stops."""

import contextlib
import ctypes
import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import click

GRACE_SECONDS = 8
STEADY_SECONDS = 30
PR_SET_PDEATHSIG = 1


@dataclass
class Child:
    name: str
    command: list[str]
    descriptors: tuple[int, ...] = ()
    environment: dict[str, str] = field(default_factory=dict)
    process: subprocess.Popen | None = field(default=None, init=False)
    start_at: float = field(default=0.0, init=False)
    pause: float = field(default=0.0, init=False)

    def tend(self) -> None:
        """Start the child if it is due, and notice if it has died."""
        now = time.monotonic()
        if self.process is None and now >= self.start_at:
            self.start_at = now
            self.process = subprocess.Popen(
                self.command,
                env=os.environ | self.environment,
                stdin=subprocess.DEVNULL,
                pass_fds=self.descriptors,
                process_group=0,
                preexec_fn=_end_with_parent(),
            )
        elif self.process and (status := self.process.poll()) is not None:
            self.kill()
            # One that keeps dying at once is tried less and less often.
            self.pause = 0 if now - self.start_at > STEADY_SECONDS else min(self.pause * 2 or 0.25, 10)
            self.start_at = now + self.pause
            click.echo(f"The {self.name} stopped (status {status}); starting it again.", err=True)

    def kill(self) -> None:
        """End whatever is left of its process group."""
        if self.process:
            with contextlib.suppress(ProcessLookupError, PermissionError):
                os.killpg(self.process.pid, signal.SIGKILL)
            self.process.wait()
            self.process = None


def _end_with_parent() -> Callable[[], object] | None:
    """On Linux the children stop even when the supervisor gets SIGKILL."""
    if sys.platform != "linux":
        return None
    prctl = ctypes.CDLL(None).prctl
    return lambda: prctl(PR_SET_PDEATHSIG, signal.SIGTERM)


def supervise(children: Sequence[Child]) -> None:
    """Run until SIGINT, SIGTERM or SIGHUP. The first child, which the others may need, stops last."""
    stopping = threading.Event()
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:  # nohup
            signal.signal(number, lambda *_: stopping.set())
    try:
        while not stopping.is_set():
            for child in children:
                child.tend()
            time.sleep(0.1)
    finally:
        _stop(children[1:])
        _stop(children[:1])


def _stop(children: Sequence[Child]) -> None:
    running = [child.process for child in children if child.process]
    for process in running:
        process.terminate()
    deadline = time.monotonic() + GRACE_SECONDS
    for process in running:
        with contextlib.suppress(subprocess.TimeoutExpired):
            process.wait(max(0, deadline - time.monotonic()))
    for child in children:
        child.kill()
