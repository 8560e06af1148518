import numpy as np
import pytest

from smt_postedit.lm_adapt.estimate import estimate
from smt_postedit.lm_adapt.mix import cased_alike, fit_weights, mix
from smt_postedit.lm_adapt.perplexity import perplexity, score_words


@pytest.mark.parametrize(("orders", "shift"), [((2, 2), 0), ((3, 3), 5), ((2, 5), 5), ((4, 3), 50)])
def test_every_context_of_a_mix_sums_to_one(orders, shift, random_text, context_sums):
    parts = [estimate(random_text(0), orders[0]), estimate(random_text(1, first=shift), orders[1])]
    mixed = mix(parts, [3, 7])
    assert mixed.order == max(orders)
    assert np.allclose(context_sums(mixed), 1, atol=1e-4)


def test_an_unnormalised_part_still_gives_a_normalised_mix(random_text, context_sums):
    inflated = estimate(random_text(0), 3)
    for probabilities in inflated.probabilities:
        probabilities *= 0.5
    assert np.allclose(context_sums(mix([inflated, estimate(random_text(1), 3)], [0.9, 0.1])), 1, atol=1e-3)


def test_listed_ngrams_get_the_interpolated_probability(random_text):
    text = random_text(0)
    parts = [estimate(text, 3), estimate(random_text(1), 2)]
    first, second, mixed = (10 ** score_words(model, text)[0] for model in [*parts, mix(parts, [0.3, 0.7])])
    assert mixed == pytest.approx(0.3 * first + 0.7 * second, rel=1e-4)


@pytest.mark.parametrize("seed", range(6))
def test_a_fitted_mix_is_no_worse_than_either_part(seed, random_text):
    parts = [estimate(random_text(seed, 300), 3), estimate([s[::-1] for s in random_text(seed + 10, 60 * 3**seed)], 2)]
    held_out = random_text(seed + 20)
    best = min(perplexity(part, held_out).perplexity for part in parts)
    assert perplexity(mix(parts, fit_weights(parts, held_out)), held_out).perplexity <= best * 1.00001


def test_weights_find_the_proportions_of_the_held_out_text(random_text):
    parts = [estimate(random_text(0), 2), estimate(random_text(1, first=50), 2)]
    held_out = random_text(2, 300) + random_text(3, 100, first=50)
    assert fit_weights(parts, held_out) == pytest.approx([0.75, 0.25], abs=0.05)
    assert fit_weights(parts, []) == [0.5, 0.5]


def test_a_model_in_capitals_shares_its_words():
    parts = cased_alike([estimate([["rain", "later"]], 2), estimate([["RAIN", "NOW"]], 2)])
    assert mix(parts, [1, 1]).vocabulary[3:] == ["rain", "later", "now"]
