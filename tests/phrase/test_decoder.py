import math
import random

import kenlm
import numpy as np
import pytest

from smt_postedit import Editor, Pair
from smt_postedit.align.corpus import align_pairs
from smt_postedit.lm_adapt.arpa import write_arpa
from smt_postedit.lm_adapt.estimate import estimate
from smt_postedit.phrase.decoder import Weights
from smt_postedit.phrase.engine import SmtEngine
from smt_postedit.phrase.extraction import extract_table
from smt_postedit.phrase.filter import DEFAULT_THRESHOLD, rule_distances
from smt_postedit.phrase.table import SCORES, PhraseTable


def derivations(source, rules, weights):
    """Every output and its score without the language model, by brute force."""
    if not source:
        yield (), 0.0
        return
    options = [(old, new, scores) for old, new, scores, *_ in rules if source[: len(old)] == old]
    scored = [(old, new, np.dot(scores, weights.translation)) for old, new, scores in options]
    if not any(len(old) == 1 for old, *_ in options):
        scored.append((source[:1], source[:1], -100))
    for old, new, score in scored:
        for rest, more in derivations(source[len(old) :], rules, weights):
            yield new + rest, score + weights.phrase_penalty - weights.word_penalty * len(new) + more


@pytest.mark.parametrize("seed", range(30))
def test_the_decoder_agrees_with_brute_force_and_kenlm(seed, tmp_path):
    draw = random.Random(seed)

    def phrase(longest, letters="abcd"):
        return tuple(draw.choices(letters, k=draw.randint(1, longest)))

    lm = estimate([phrase(6) for _ in range(30)], draw.randint(2, 4))
    write_arpa(lm, tmp_path / "lm.arpa")
    oracle = kenlm.Model(str(tmp_path / "lm.arpa"))
    rules = [(phrase(2), phrase(2, "abcde"), [-draw.random(), -draw.random()], 1, 1) for _ in range(14)]
    weights = Weights((draw.random(), draw.random()), draw.uniform(0.1, 0.5), draw.uniform(-1, 1), draw.uniform(-1, 1))
    source = phrase(6, "abcdx")
    best = {}
    for output, score in derivations(source, rules, weights):
        total = score + weights.lm * math.log(10) * oracle.score(" ".join(output))
        best[" ".join(output)] = max(total, best.get(" ".join(output), -math.inf))
    ranked = [score for score in sorted(best.values(), reverse=True)[:3] if score > max(best.values()) - 5]

    engine = SmtEngine(PhraseTable.from_rows(rules), lm, weights)
    found = engine.nbest(" ".join(source), 3)[0][: len(ranked)]
    assert [score for _, score in found] == pytest.approx(ranked, abs=1e-3)
    assert [best[output] for output, _ in found] == pytest.approx(ranked, abs=1e-3)
    assert engine.nbest(" ".join(source), 1)[0][0][1] == pytest.approx(ranked[0], abs=1e-3)


def test_the_table_has_merges_splits_anchored_insertions_and_deletions():
    pairs = [("a non stop flight", "a nonstop flight"), ("the airfare", "the air fare"), ("go um home", "go home")]
    pairs += [("want fly", "want to fly"), ("want fly", "want fly")]
    table = extract_table(align_pairs([Pair(*pair) for pair in pairs], "en"))
    rules = dict(
        zip(zip(table.texts(table.sources), table.texts(table.targets), strict=True), table.scores, strict=True)
    )
    assert {("non stop", "nonstop"), ("airfare", "air fare"), ("um home", "home"), ("fly", "to fly")} <= set(rules)
    assert all(old and new for old, new in rules)
    direct = SCORES.index("direct phrase")
    assert math.exp(rules["want fly", "want to fly"][direct]) == pytest.approx(0.25 / 2)
    assert math.exp(rules["want fly", "want fly"][direct]) == pytest.approx(1.75 / 2)


@pytest.mark.parametrize(
    ("lang", "old", "new", "kept"),
    [
        ("ro", "ce", "aceste", False),
        ("ro", "cinci", "în jur de", False),
        ("ro", "noi", "norii", True),
        ("ro", "climatul logica", "climatologică", True),
        ("en", "see you on monday", "see you on august", False),
        ("en", "25", "twenty five", True),
        ("en", "one two eight decimal one five", "128.15", True),
    ],
)
def test_the_phonetic_filter(lang, old, new, kept):
    table = PhraseTable.from_rows([(old.split(), new.split(), [0], 1, 1)])
    assert (rule_distances(table, lang)[0] <= DEFAULT_THRESHOLD) == kept


def test_three_pairs_are_enough():
    pairs = [
        (text.format("nagel"), text.format("Nagle")) for text in ("ask doctor {}", "doctor {} is in", "bye doctor {}")
    ]
    result = Editor.train(pairs, engine="smt").correct("call <s> ||| doctor nagel now")
    assert result.text == "call <s> ||| doctor Nagle now"
    assert [(edit.old, edit.kind, edit.source) for edit in result.edits] == [("nagel", "name", "smt")]
