from collections import Counter
from functools import cache
from math import log10

import numpy as np
import pocketsphinx
import pytest

from smt_postedit.compiled.hashing import word_hashes
from smt_postedit.compiled.ragged import ragged
from smt_postedit.lm_adapt.estimate import estimate, estimate_ids
from smt_postedit.lm_adapt.general import general_model, general_table, sphinx_file
from smt_postedit.lm_adapt.perplexity import load_kenlm, score_words
from smt_postedit.lm_adapt.table import score_word


def scores_by_ngram(model):
    return {
        tuple(model.vocabulary[number] for number in row): (probability, backoff)
        for ngrams, *scores in zip(model.ngrams(), model.probabilities, model.backoffs, strict=True)
        for row, probability, backoff in zip(ngrams.tolist(), *scores, strict=True)
    }


def textbook_kneser_ney(sentences, order):
    padded = [("<s>", *sentence, "</s>") for sentence in sentences]
    raw = Counter(s[i : i + n] for s in padded for n in range(1, order + 1) for i in range(len(s) - n + 1))
    preceded = Counter(ngram[1:] for ngram in raw)
    counts = {g: c if len(g) == order or g[0] == "<s>" else preceded[g] for g, c in raw.items() if g != ("<s>",)}

    @cache
    def discount(length, k):
        n = Counter(count for ngram, count in counts.items() if len(ngram) == length)
        return k and k - (k + 1) * n[1] / (n[1] + 2 * n[2]) * n[k + 1] / n[k]

    @cache
    def probability(ngram):
        if not ngram:
            return 1 / (1 + sum(len(g) == 1 for g in counts))
        siblings = [count for g, count in counts.items() if g[:-1] == ngram[:-1]]
        own = counts.get(ngram, 0)
        left_over = sum(discount(len(ngram), min(count, 3)) for count in siblings)
        return (own - discount(len(ngram), min(own, 3)) + left_over * probability(ngram[1:])) / sum(siblings)

    return {ngram: log10(probability(ngram)) for ngram in [*counts, ("<unk>",)]}


def test_probabilities_are_those_of_the_textbook(random_text):
    text = random_text(1, sentences=200, words=300)
    scores = {ngram: scores[0] for ngram, scores in scores_by_ngram(estimate(text, 3)).items() if ngram != ("<s>",)}
    assert scores == pytest.approx(textbook_kneser_ney(text, 3), abs=1e-5)


@pytest.mark.parametrize("order", range(2, 7))
def test_every_context_sums_to_one(order, random_text, context_sums):
    assert np.allclose(context_sums(estimate(random_text(order), order)), 1, atol=1e-4)


@pytest.mark.parametrize("text", [[["rain"]], [["rain", "then", "rain"]], [[]], [], [["<s>", "</s>", "<unk>"]]])
def test_tiny_and_odd_texts_give_sound_models(text, context_sums):
    assert np.allclose(context_sums(estimate(text, 4)), 1, atol=1e-4)


def test_counting_in_batches_changes_nothing(random_text):
    text = random_text(0, words=80)
    assert scores_by_ngram(estimate(iter(text), 4, batch_words=25)) == scores_by_ngram(estimate(text, 4))


def test_numbered_text_gives_the_same_model_without_unused_words(random_text):
    text = random_text(0)
    vocabulary = ["unused", "<s>", *(f"w{number}" for number in range(12))]
    ids = ragged([[vocabulary.index(word) for word in sentence] for sentence in text])
    assert scores_by_ngram(estimate_ids(ids, vocabulary, 3)) == scores_by_ngram(estimate(text, 3))


@pytest.mark.parametrize("order", [2, 3, 5])
def test_the_compiled_table_and_array_queries_score_as_kenlm_does(order, random_text):
    model, test = estimate(random_text(0), order), random_text(1, words=15)
    queries, table = load_kenlm(model), model.table()
    expected = [entry for sentence in test for entry in queries.full_scores(" ".join(sentence))]
    compiled = [
        score_word(table, hashes, max(0, position - order + 1), position)
        for hashes in (word_hashes(["<s>", *sentence, "</s>"]) for sentence in test)
        for position in range(1, len(hashes))
    ]
    scores, known = score_words(model, test)
    assert [score for score, _ in compiled] == pytest.approx([score for score, _, _ in expected], abs=1e-5)
    assert [length for _, length in compiled] == [0 if unknown else length for _, length, unknown in expected]
    assert scores == pytest.approx([score for score, _, _ in expected], abs=1e-5)
    assert known.tolist() == [not unknown for _, _, unknown in expected]
    assert not known.all()


def test_the_unpacked_general_model_scores_as_pocketsphinx_does():
    model = general_model()
    original = pocketsphinx.NGramModel.readfile(str(sphinx_file("en-us.lm.bin")))
    rng = np.random.default_rng(0)
    rows = [*rng.choice(model.ngrams()[2], 200).tolist(), *rng.integers(3, model.sizes[0], (200, 3)).tolist()]
    trigrams = [[model.vocabulary[number] for number in row] for row in rows]
    trigrams = [trigram for trigram in trigrams if not {"<s>", "</s>"} & set(trigram)]
    expected = [original.prob(trigram[::-1]) * log10(1.0001) for trigram in trigrams]
    assert score_words(model, trigrams)[0][2::4] == pytest.approx(expected, abs=1e-3)
    assert general_table("ro") is None
