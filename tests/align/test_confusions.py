import numpy as np

from smt_postedit.align.confusions import count_confusions, learn_costs
from smt_postedit.compiled.ragged import ragged_bytes
from smt_postedit.phonetics.distance import feature_costs
from smt_postedit.phonetics.inventory import IDS, encode


def sounds(*words):
    return ragged_bytes([encode(word) for word in words])


def test_counts_follow_the_cheapest_alignment():
    counts = count_confusions(sounds("bat", "pats", "", "at"), sounds("pat", "pat", "s", "pat"), feature_costs())
    names = {number: symbol for symbol, number in IDS.items()}
    found = {(names[a], names[b]): counts[a, b] for a, b in np.argwhere(counts)}
    assert found == {
        ("b", "p"): 1,
        ("p", "p"): 1,
        ("a", "a"): 3,
        ("t", "t"): 3,
        ("s", ""): 1,
        ("", "s"): 1,
        ("", "p"): 1,
    }


def test_a_common_confusion_gets_cheaper_in_its_own_direction_only():
    base, rhotic, lateral = feature_costs(), IDS["r"], IDS["l"]
    costs = learn_costs(sounds(*["lampera", "lastika"] * 50), sounds(*["rampera", "rastika"] * 50), base)
    assert costs[lateral, rhotic] < base[lateral, rhotic] - 0.3
    assert costs[rhotic, lateral] >= base[rhotic, lateral]
    assert costs.dtype == np.float32 and not costs.diagonal().any()


def test_few_pairs_and_rewrites_change_little():
    base = feature_costs()
    assert abs(learn_costs(sounds("lampa"), sounds("rampa"), base) - base).max() < 0.05
    assert (learn_costs(sounds(*["mmm"] * 99), sounds(*["kastor"] * 99), base) == base).all()
    assert (learn_costs(sounds(), sounds(), base) == base).all()
