from functools import cache

import numpy as np
import pytest
from rapidfuzz.distance import Levenshtein

from smt_postedit.compiled.ragged import ragged_bytes
from smt_postedit.phonetics.distance import default_costs, distances
from smt_postedit.phonetics.pronouncer import pronouncer


def apart(heard, meant, lang="en"):
    sides = (ragged_bytes([b"".join(pronouncer(lang).pronounce(text.split()))]) for text in (heard, meant))
    return distances(*sides, default_costs(lang))[0]


def random_rows(seed):
    chance = np.random.default_rng(seed)
    return [chance.integers(1, 6, chance.integers(1, 9), np.uint8).tobytes() for _ in range(200)]


def test_unit_costs_give_levenshtein():
    heard, meant = random_rows(0), random_rows(1)
    found = distances(ragged_bytes(heard), ragged_bytes(meant), 1 - np.eye(256, dtype=np.float32))
    assert found == pytest.approx(list(map(Levenshtein.normalized_distance, heard, meant)))


def test_any_costs_agree_with_recursion():
    costs = np.random.default_rng(0).random((256, 256), np.float32)

    @cache
    def cheapest(a, b):
        ways = [costs[a[0], 0] + cheapest(a[1:], b)] if a else []
        ways += [costs[0, b[0]] + cheapest(a, b[1:])] if b else []
        return min(ways + ([costs[a[0], b[0]] + cheapest(a[1:], b[1:])] if a and b else []), default=0)

    heard, meant = random_rows(2), random_rows(3)
    expected = [cheapest(a, b) / max(len(a), len(b)) for a, b in zip(heard, meant, strict=True)]
    assert distances(ragged_bytes(heard), ragged_bytes(meant), costs) == pytest.approx(expected, abs=1e-5)


def test_nothing_sounds_like_an_empty_pronunciation():
    assert distances(ragged_bytes([b"", b"\1"]), ragged_bytes([b"", b""]), default_costs()).tolist() == [1, 1]


def test_romanian_mishearings_are_nearer_than_rewrites():
    assert max(apart("noi", "norii", "ro"), apart("climatul logica", "climatologică", "ro")) <= 0.25
    assert min(apart("ce", "aceste", "ro"), apart("cinci", "în jur de", "ro")) >= 0.5


def test_similar_sounds_cost_less():
    assert 0 == apart("night", "knight") < apart("pat", "bat") < apart("pat", "rat") < apart("monday", "friday")
    assert apart("kviler", "hviler", "no") < 0.2 < apart("ikke", "alltid", "no")
