import lightgbm
import numpy as np
from hypothesis import example, given, settings
from hypothesis import strategies as st

from smt_postedit.compiled.forest import fit_forest
from smt_postedit.compiled.hashing import RANGE, look_up, make_table, word_hash, word_hashes
from smt_postedit.compiled.words import read_words
from smt_postedit.text.tokens import tokenize


def test_hashes_never_change():
    # Stored models and indexes are keyed by them.
    assert word_hash("bilge") == 4840927881583716915


def test_a_table_finds_its_keys_and_no_others():
    keys = word_hashes(map(str, range(2000)))
    table = make_table(RANGE, keys[:1000], start=np.arange(1, 1001))
    assert look_up(table, keys)["start"].tolist() == [*range(1, 1001), *[0] * 1000]


@settings(derandomize=True, deadline=None)
@given(st.lists(st.text(), max_size=5))
@example(["<s> Hello. There,  you\u00a0two", "", "...", "a\nb"])
def test_word_arrays_agree_with_the_tokeniser(passages):
    words = read_words(passages)
    positions = words.passage_positions()
    for index, passage in enumerate(passages):
        offset = words.passage_starts[index]
        found = [
            (words.keys[words.key[p]], words.start[p] - offset, words.end[p] - offset) for p in positions.row(index)
        ]
        assert found == tokenize(passage)


def test_a_forest_predicts_as_lightgbm_does(monkeypatch):
    boosters, train = [], lightgbm.train
    monkeypatch.setattr(lightgbm, "train", lambda *arguments: boosters.append(train(*arguments)) or boosters[-1])
    rows = np.random.default_rng(0).random((500, 4), np.float32).round(1)
    targets = 1.0 * (rows[:, 0] * rows[:, 1] > 0.2)
    first = fit_forest(rows, targets, trees=5)
    both = fit_forest(rows, targets, trees=5, base=first)
    assert np.allclose(first.predict(rows), boosters[0].predict(rows), atol=1e-5)
    assert np.allclose(both.log_odds(rows), sum(b.predict(rows, raw_score=True) for b in boosters), atol=1e-5)
