from pathlib import Path

import pytest

from smt_postedit import Editor
from smt_postedit.corpora.pairs import read_pairs

WEATHER = Path(__file__).parents[2] / "examples" / "weather"


@pytest.fixture(scope="session")
def weather():
    return {split: read_pairs(WEATHER / f"{split}.tsv") for split in ("train", "dev", "test")}


@pytest.fixture(scope="session", params=["auto", "smt"])
def editor(request, weather):
    return Editor.train(weather["train"], dev=weather["dev"], engine=request.param)


@pytest.fixture(scope="session")
def boat_pairs():
    wrong = ["the {} pump failed", "check the {} pump", "is the {} pump on", "a new {} pump", "our {} pump hums"]
    right = ["send me the bill", "the bill was high", "we paid the bill", "the fuel pump is fine"]
    return [(text.format("bill"), text.format("bilge")) for text in wrong] + [(text, text) for text in right]
