import json
import random

import pytest

from smt_postedit import Editor, Pair
from smt_postedit.cli.main import run
from smt_postedit.corpora.pairs import format_pairs

MISHEARD = [
    ("the bill pump", "the bilge pump"),
    ("the main sale", "the mainsail"),
    ("the starboardside", "the starboard side"),
    ("the brindle wick buoy", "the Brindlewick buoy"),
    ("um the anchor", "the anchor"),
    ("twenty five ropes", "25 ropes"),
    ("the flag", "the flag"),
]


def boat_pairs(count, seed):
    generator = random.Random(seed)
    pairs = []
    for number in range(count):
        verb = generator.choice(["check", "inspect", "mend", "watch", "clean"])
        time = generator.choice(["today", "at dawn", "before noon", "next week", "when you can"])
        raw, corrected = generator.choice(MISHEARD)
        pairs.append(
            Pair(f"{verb} {raw} {time}", f"{verb} {corrected} {time}", f"trip{seed}x{number // 10}-{number:03}")
        )
    return pairs


@pytest.fixture(scope="session")
def training():
    return [*boat_pairs(90, 0), Pair("call the crew", "call the harbourmaster", "odd-1")]


@pytest.fixture(scope="session")
def held_out():
    return [
        *boat_pairs(70, 1),
        Pair("check the bill pump today", "check the bill pump today", "extra-1"),
        Pair("mend the keel", "mend the wheel", "extra-2"),
    ]


@pytest.fixture(scope="session")
def files(tmp_path_factory, training, held_out):
    folder = tmp_path_factory.mktemp("report")
    (folder / "train.tsv").write_text(format_pairs(training))
    (folder / "test.tsv").write_text(format_pairs(held_out))
    for engine in ("smt", "auto"):
        Editor.train(training, engine=engine).save(folder / engine)
    return folder


@pytest.fixture
def postedit(capsys):
    """Runs a command, and gives its output (parsed, under --json) or else its status and message."""

    def call(*arguments):
        status = run(list(map(str, arguments)))
        output, errors = capsys.readouterr()
        return (status, errors) if status else json.loads(output) if "--json" in arguments else output

    return call
