"""The entry point. Only the module of the command that runs is imported, so that start-up is quick."""

import gc
import os
import sys
from importlib import import_module

from smt_postedit.text.errors import PosteditError

# Each command is the Typer `app` of the module named beside it.
COMMANDS = {
    "Everyday": {
        "train": ("train", "Learn a model from past corrections."),
        "correct": ("correct", "Correct a transcript, a folder or standard input."),
        "score": ("score", "Measure transcripts against their references."),
        "apply": ("apply", "Make the suggested edits that a person kept."),
        "learn": ("learn", "Add corrections to a model, or forget some."),
        "veto": ("veto", "Forbid an edit."),
    },
    "Names": {
        "index": ("index", "Index a catalog of names."),
        "resolve": ("resolve", "Find the catalog entries for misheard names."),
    },
    "Analysis": {
        "rules": ("rules", "Show what a recogniser gets wrong."),
        "compare": ("compare", "Compare models and systems on one test set."),
        "select": ("select", "Rank raw text by what correcting it would teach."),
    },
    "More": {
        "serve": ("serve", "Run the HTTP service."),
        "lm": ("lm", "Train, mix, evaluate and adapt n-gram language models."),
        "simulate": ("simulate", "Corrupt names as a recogniser would."),
        "export": ("export", "Write a model for Moses, or as find-and-replace rules."),
        "import": ("import_model", "Read a Moses model."),
    },
}


def overview() -> str:
    lines = ["Usage: postedit COMMAND [ARGS]...", "", "Correct the output of a speech recogniser."]
    for group, commands in COMMANDS.items():
        lines += ["", f"{group}:", *(f"  {name:<10}{summary}" for name, (_, summary) in commands.items())]
    return "\n".join([*lines, "", "postedit COMMAND --help describes a command. --version prints the version."])


def run(arguments: list[str]) -> int:
    """Run a command line and return its exit status."""
    name = arguments[0] if arguments else "--help"
    if name in ("--help", "-h"):
        print(overview())
        return 0
    if name == "--version":
        print(import_module("smt_postedit").__version__)
        return 0
    modules = {name: module for commands in COMMANDS.values() for name, (module, _) in commands.items()}
    try:
        if name not in modules:
            raise PosteditError(f"There is no command {name!r}. postedit --help lists the commands.")
        try:
            import_module(f"smt_postedit.cli.{modules[name]}").app(arguments[1:], prog_name=f"postedit {name}")
        finally:
            sys.stdout.flush()
    except SystemExit as stop:
        return stop.code if isinstance(stop.code, int) else 0
    except BrokenPipeError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except KeyboardInterrupt:
        return 130
    except (PosteditError, OSError) as error:
        named = isinstance(error, OSError) and error.filename
        message = f"{error.filename}: {error.strerror}." if isinstance(error, OSError) and named else error
        print(f"postedit: {message}", file=sys.stderr)
        return 2
    return 0


def main() -> None:
    # The matrices here are tiny, and starting BLAS's threads costs more than they save.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.set_threshold(100_000, 20, 20)  # few cycles are made, and looking for them takes a quarter of the time
    sys.exit(run(sys.argv[1:]))
