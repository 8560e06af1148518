"""The rules that need no context, for tools that only take find-and-replace lists."""

from typing import NamedTuple

import numpy as np

from smt_postedit.align.corpus import align_pairs
from smt_postedit.align.spellings import learn_spellings
from smt_postedit.compiled.hashing import word_hashes
from smt_postedit.editor.editor import Editor
from smt_postedit.editor.engines import teaching
from smt_postedit.editor.vetoes import Vetoes
from smt_postedit.phrase.extraction import extract_table
from smt_postedit.phrase.filter import DEFAULT_THRESHOLD
from smt_postedit.phrase.table import SCORES
from smt_postedit.report.rules import Keys, Rule, occurrences, table_rules
from smt_postedit.retrieval.lexicon import lexicon
from smt_postedit.text.edits import Edit
from smt_postedit.text.errors import InputError
from smt_postedit.text.kinds import risk_of
from smt_postedit.text.spoken import number_values
from smt_postedit.text.tokens import is_opaque, join_words, words

_PRECISION, _RIGHT_SHARE = 0.9, 0.05
_FEWEST = 3


class Replacement(NamedTuple):
    heard: str
    new: str


def _corrections_needed(zipfs: list[float]) -> float:
    """The commoner some words are in the language, the likelier they are to be right somewhere else."""
    expected = sum(zipfs) - 6 * (len(zipfs) - 1)  # a rough Zipf frequency for the phrase
    return _FEWEST * 4 ** max(min(expected, *zipfs) - 3, 0)


def _holds(phrase: Keys, parts: set[Keys]) -> bool:
    return any(phrase[start:end] in parts for end in range(len(phrase) + 1) for start in range(end))


def safe_replacements(editor: Editor) -> list[Replacement]:
    """The model's explicit replacements, and then the learnt rules that are safe wherever their words stand.

    Such a rule was seen in several sentences and nearly always applied, its sides sound alike, it changes no value,
    unit or negation, and its raw words are in no listed term and hardly ever in corrected text.
    """
    if not editor.pairs:
        raise InputError("This model holds no pairs, so no rule can be shown to be safe. Train one on pairs.")
    # Repeats of a sentence say nothing about other contexts.
    distinct = {tuple(words(pair.corrected)): pair for pair in teaching(editor.pairs)}
    corpus, vetoes = align_pairs(list(distinct.values()), editor.lang), Vetoes(editor.vetoes)
    table = extract_table(corpus)
    zipfs = dict(zip(table.vocabulary, lexicon(editor.lang).zipf(word_hashes(table.vocabulary)).tolist(), strict=True))

    def is_reliable(rule: Rule) -> bool:
        (old, new), core = rule.sides, rule.sides.core
        text = join_words(old)
        return (
            rule.count >= _corrections_needed([zipfs[key] for key in old])
            and rule.count >= _PRECISION * (rule.seen or 0)
            and all(core)
            and not number_values(core.old, editor.lang)  # it may be part of a longer number
            and not any(map(is_opaque, (*old, *new)))
            and not risk_of(*core, editor.lang)
            and not vetoes.forbid(Edit(0, len(text), text, join_words(new)), text)
        )

    table = table.take(np.flatnonzero(table.counts >= _FEWEST))
    rules = table_rules(table, -table.scores[:, SCORES.index("phonetic")], DEFAULT_THRESHOLD)
    rules = [rule for rule in rules if rule.status == "kept" and is_reliable(rule)]
    in_corrected = occurrences(corpus.written, (rule.sides.old for rule in rules))
    listed = editor.terms.term_list if editor.terms else None
    explicit = [Replacement(item.heard, item.new) for item in listed.replacements] if listed else []
    terms = "\n".join(f" {' '.join(words(term.text))} " for term in listed.terms) if listed else ""
    taken, safe = {tuple(words(item.heard)) for item in explicit}, []
    for rule in sorted(rules, key=lambda rule: len(rule.sides.old)):
        old = rule.sides.old
        rarely_right = in_corrected[old] <= _RIGHT_SHARE * rule.count
        if rarely_right and not _holds(old, taken) and f" {' '.join(old)} " not in terms:
            taken.add(old)
            safe.append(rule)
    spellings = learn_spellings(corpus.written)
    for rule in sorted(safe, key=lambda rule: -rule.count):
        forms, joiners = spellings.write(rule.sides.new)
        explicit.append(Replacement(join_words(rule.sides.old), "".join(map(str.__add__, ["", *joiners], forms))))
    return explicit
