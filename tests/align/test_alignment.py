import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from rapidfuzz.distance import Levenshtein

from smt_postedit import Pair
from smt_postedit.align.corpus import align_pairs
from smt_postedit.align.errors import word_errors
from smt_postedit.align.folds import assign_folds
from smt_postedit.align.rewrites import edits_from_rewrite
from smt_postedit.align.words import align_words
from smt_postedit.text.edits import apply_edits
from smt_postedit.text.tokens import words

seeded = settings(derandomize=True, deadline=None)
texts = st.lists(
    st.sampled_from(["a", "the", "The", "bill.", "bilge", "pump?", "um,", "25", "<s>", "|||"]), max_size=12
).map(" ".join)


@pytest.mark.parametrize(
    ("raw", "corrected", "blocks"),
    [
        ("the bill pump", "the uh bilge pump", [("", "uh"), ("bill", "bilge")]),
        ("rain near star no way today", "rain near stornoway today", [("star no way", "stornoway")]),
        ("climb to 340 now", "climb to three hundred forty now", [("340", "three hundred forty")]),
        ("see you", "", [("see", ""), ("you", "")]),
    ],
)
def test_blocks_follow_the_sounds(raw, corrected, blocks):
    old, new = raw.split(), corrected.split()
    found = align_words([old], [new])[0]
    assert [(" ".join(old[a:b]), " ".join(new[c:d])) for a, b, c, d in found] == blocks


@seeded
@given(st.lists(st.tuples(texts, texts), min_size=1, max_size=4))
def test_a_corpus_loses_no_word_and_matches_only_equal_ones(sides):
    corpus = align_pairs([Pair(*pair) for pair in sides], "en")
    heard, meant = corpus.matches
    assert np.array_equal(corpus.raw.hashes[heard], corpus.corrected.hashes[meant])
    assert np.array_equal(corpus.raw.sentence[heard], corpus.corrected.sentence[meant])
    kept = [corpus.corrected.keys[key] for key in corpus.corrected.key[corpus.corrected.is_word]]
    assert kept == [key for raw, corrected in sides if words(raw) for key in words(corrected)]


@seeded
@given(st.lists(st.integers(0, 3)), st.lists(st.integers(0, 3)))
def test_compiled_errors_agree_with_rapidfuzz(first, second):
    arrays = np.array(first, np.int64), np.array(second, np.int64), np.zeros(len(second) + 1, np.int64)
    assert word_errors(*arrays) == Levenshtein.distance(first, second)


@pytest.mark.parametrize(
    ("text", "rewritten", "expected"),
    [
        ('  "Bill  pump," he said.', "Bilge pump he said", '  "Bilge  pump," he said.'),
        ("It is, um, um, late.", "it is late", "It is, late."),
        ("We left.", "We left early", "We left early."),
        ("one (two) three", "x three", "one (two) three"),
        ("go to www.bill.org now", "go to bilge now", "go to www.bill.org now"),
        ("CHECK THE BILL PUMP", "check the bilge pump", "CHECK THE BILGE PUMP"),
        ("a non\tstop um\tb", "a nonstop b", "a non\tstop um\tb"),
        ("a\tum\tb", "a b", "a\t\tb"),
        ("at ten thirty", "at 10:30", "at 10:30"),
        ("请到中关春站", "请到中关村站", "请到中关村站"),
    ],
)
def test_rewrites_keep_punctuation_spacing_and_links(text, rewritten, expected):
    assert apply_edits(text, edits_from_rewrite(text, rewritten, "test")) == expected


@seeded
@given(texts, texts)
def test_any_rewrite_gives_edits_that_apply_and_add_no_other_word(text, rewritten):
    result = apply_edits(text, edits_from_rewrite(text, rewritten, "test"))
    assert set(words(result)) <= {*words(text), *words(rewritten)}


def test_folds_keep_documents_and_repeats_together():
    by_document = [Pair("a", f"s{i}", document=f"d{i % 10}") for i in range(100)]
    assert (
        len(set(zip(assign_folds(by_document, (), 5).tolist(), (p.document for p in by_document), strict=True))) == 10
    )
    repeated = [Pair("a", f"s{i % 50}") for i in range(100)]
    folds = assign_folds(repeated, [Pair("a", "new")], 5)
    assert np.array_equal(folds[:50], folds[50:])
    folds = assign_folds(repeated, [Pair("a", "s1")], 5)
    assert not np.array_equal(folds[:50], folds[50:])


@pytest.mark.parametrize(
    ("text", "rewritten", "expected"),
    [
        ("Ask Dr. Seed.", "ask Doctor Seed", "Ask Doctor Seed."),
        ("Ask the dr.", "ask the doctor", "Ask the doctor."),
        ("On Main St. We met.", "on Main Street we met", "On Main Street. We met."),
        ("Ask Ms. Seed.", "ask Mrs Seed", "Ask Mrs. Seed."),
    ],
)
def test_a_title_that_is_spelt_out_loses_its_stop(text, rewritten, expected):
    assert apply_edits(text, edits_from_rewrite(text, rewritten, "test")) == expected
