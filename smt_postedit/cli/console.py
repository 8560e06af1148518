"""What every command shares: its Typer app, messages and progress bars."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

import typer

from smt_postedit.text.passages import Progress, no_progress


def new_app() -> typer.Typer:
    return typer.Typer(
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"]},
    )


def tell(message: str) -> None:
    """Messages go to standard error, since results go to standard output."""
    print(message, file=sys.stderr)


def emit(text: str) -> None:
    """Write a result as UTF-8, whatever the terminal's own encoding and line ends."""
    sys.stdout.buffer.write(text.encode())


@contextmanager
def progress_bars() -> Iterator[Progress]:
    """A bar for each stage, where standard error is a terminal."""
    if not sys.stderr.isatty():
        yield no_progress
        return
    from rich import console, markup, progress

    with progress.Progress(console=console.Console(stderr=True), transient=True, redirect_stdout=False) as bars:
        tasks: dict[str, progress.TaskID] = {}

        def update(stage: str, done: int, total: int) -> None:
            if stage not in tasks:
                tasks[stage] = bars.add_task(markup.escape(stage))
            bars.update(tasks[stage], completed=done, total=total)

        yield update
