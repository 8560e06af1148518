import numpy as np
import pytest

from smt_postedit.compiled.hashing import word_hashes
from smt_postedit.compiled.ragged import ragged_bytes
from smt_postedit.phonetics.distance import default_costs, distances
from smt_postedit.phonetics.pronouncer import pronouncer
from smt_postedit.retrieval.lexicon import common_sounds, lexicon
from smt_postedit.retrieval.sound_index import SoundIndex

COSTS = default_costs("en")


def said(words, lang="en"):
    return ragged_bytes(pronouncer(lang).pronounce(words))


@pytest.mark.parametrize("size", [10, 3000])
def test_it_finds_what_brute_force_finds(size):
    entries = said(lexicon("en").words(range(2000, 2000 + size)))
    chance = np.random.default_rng(0)
    queries = []
    for row in chance.integers(size, size=150):
        sounds = bytearray(entries.row(row).tobytes())
        place = chance.integers(len(sounds))
        sounds[place : place + chance.integers(2)] = bytes([chance.choice(entries.values)])
        queries.append(bytes(sounds))
    nearest = np.array([distances(ragged_bytes([query] * size), entries, COSTS).min() for query in queries])
    rows, found, apart = SoundIndex.build(entries).search(ragged_bytes(queries), COSTS, 3, 0.3)
    assert apart == pytest.approx(distances(ragged_bytes(queries).take(rows), entries.take(found), COSTS))
    assert (np.diff(rows + apart) >= 0).all() and apart.max() <= 0.3 and np.bincount(rows).max() <= 3
    best = np.full(len(queries), np.inf)
    np.minimum.at(best, rows, apart)
    assert np.isclose(best, nearest)[nearest <= 0.3].mean() >= 0.95


def test_each_query_may_have_its_own_limit():
    index = SoundIndex.from_arrays(SoundIndex.build(said(["bilge", "pump"])).arrays("x"), "x")
    rows, found, _ = index.search(said(["bill", "bill", "pump"]), COSTS, 2, np.array([0.05, 0.3, 0]))
    assert (rows.tolist(), found.tolist()) == ([1, 2], [0, 1])


def test_a_crowded_bucket_keeps_the_higher_priors():
    priors = np.zeros(1000, np.float32)
    priors[700] = 1
    assert 700 in SoundIndex.build(said(["pump"] * 1000), priors).search(said(["pump"]), COSTS, 200, 0)[1]


def test_empty_indexes_queries_and_pronunciations_match_nothing():
    odd = ragged_bytes([b"", b"\1\40" * 200])
    for entries, queries in (said([]), said(["pump"])), (said(["pump"]), said([])), (odd, odd):
        assert [len(part) for part in SoundIndex.build(entries).search(queries, COSTS, 5, 1.0)] == [0, 0, 0]


def test_the_lexicon_agrees_with_wordfreq():
    from wordfreq import zipf_frequency

    for lang, code, sample in ("en", "en", ["the", "bilge", "don't", "zentrafil"]), ("ro-RO", "ro", ["și", "țară"]):
        assert lexicon(lang).zipf(word_hashes(sample)) == pytest.approx(
            [zipf_frequency(w, code) for w in sample], abs=0.011
        )
    assert len(lexicon("sw")) == 0


def test_common_words_are_found_by_sound():
    _, rows, _ = common_sounds("ro").search(said(["propunare"], "ro"), default_costs("ro"), 1, 0.3)
    assert lexicon("ro").words(rows) == ["propunere"]
