import random

import pytest

from smt_postedit.cli.main import run
from smt_postedit.lm_adapt.perplexity import load_kenlm


@pytest.fixture
def random_text():
    def make(seed, sentences=60, words=12, first=0):
        rng = random.Random(seed)
        vocabulary = [f"w{number}" for number in range(first, first + words)]
        weights = [1 / rank for rank in range(1, words + 1)]
        return [rng.choices(vocabulary, weights, k=rng.randint(1, 8)) for _ in range(sentences)]

    return make


@pytest.fixture
def context_sums():
    """What KenLM's probabilities add up to after each context of a model, and after the empty one."""
    import kenlm

    def sums(model):
        queries = load_kenlm(model)
        totals = []
        for context in [[], *(row for ngrams in model.ngrams()[:-1] for row in ngrams.tolist())]:
            state = kenlm.State()
            queries.NullContextWrite(state)
            for number in context:
                queries.BaseScore(state, model.vocabulary[number], state := kenlm.State())
            totals.append(sum(10 ** queries.BaseScore(state, word, kenlm.State()) for word in model.vocabulary))
        return totals

    return sums


@pytest.fixture
def lm(capfd, tmp_path, monkeypatch):
    """Run `postedit lm` in an empty folder: its status, output and messages."""
    monkeypatch.chdir(tmp_path)
    return lambda *arguments: (run(["lm", *map(str, arguments)]), *capfd.readouterr())
