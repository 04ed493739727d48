"""Progress bars on standard error, which leaves standard output to results."""

from collections.abc import Iterator
from contextlib import contextmanager

import rich.console
import rich.progress

from mlcore.progress import Progress


class Bars(Progress):
    def __init__(self, display: rich.progress.Progress) -> None:
        self.display = display
        self.task = display.add_task("", visible=False)

    def stage(self, name: str, total: int) -> None:
        self.display.remove_task(self.task)
        self.task = self.display.add_task(name, total=total or None)

    def advance(self, steps: int = 1) -> None:
        self.display.advance(self.task, steps)

    def notice(self, text: str) -> None:
        self.display.console.print(text, markup=False, highlight=False, soft_wrap=True)


@contextmanager
def progress_bars() -> Iterator[Progress]:
    console = rich.console.Console(stderr=True)
    with rich.progress.Progress(
        rich.progress.TextColumn("{task.description}", markup=False),
        rich.progress.BarColumn(),
        rich.progress.MofNCompleteColumn(),
        rich.progress.TimeRemainingColumn(),
        console=console,
        transient=True,
        redirect_stdout=False,
        disable=not console.is_terminal,
    ) as display:
        yield Bars(display)
