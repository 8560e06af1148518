"""What a recogniser gets wrong, from a model or a phrase table, and what the model does about it on a test set."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from smt_postedit.align.confusions import count_confusions
from smt_postedit.align.corpus import Corpus, align_pairs
from smt_postedit.align.rewrites import differences
from smt_postedit.align.spellings import learn_spellings
from smt_postedit.align.words import align_words
from smt_postedit.compiled.hashing import word_hashes
from smt_postedit.compiled.jit import Array
from smt_postedit.compiled.ragged import ragged_bytes
from smt_postedit.compiled.words import read_words
from smt_postedit.editor.editor import Editor
from smt_postedit.editor.engines import teaching
from smt_postedit.editor.policy import Policy
from smt_postedit.phonetics.distance import default_costs
from smt_postedit.phonetics.pronouncer import pronouncer
from smt_postedit.phrase.engine import SmtEngine
from smt_postedit.phrase.extraction import MAX_BLOCKS, extract_table
from smt_postedit.phrase.filter import DEFAULT_THRESHOLD, NO_FILTER, rule_distances
from smt_postedit.phrase.table import SCORES, PhraseTable
from smt_postedit.report.marking import mark_in_context, whole_words
from smt_postedit.report.outcomes import correct_pairs, edit_gains
from smt_postedit.report.rules import (
    CONTEXT,
    EXAMPLES,
    Rule,
    Sides,
    classify,
    corpus_rules,
    table_rules,
    table_sides,
)
from smt_postedit.retrieval.lexicon import lexicon
from smt_postedit.scoring.error_rates import LineErrors, line_errors
from smt_postedit.text.edits import Correction, Edit
from smt_postedit.text.errors import InputError
from smt_postedit.text.kinds import FILLERS
from smt_postedit.text.passages import Pair
from smt_postedit.text.tokens import words

NO_RULE, NOT_CHOSEN, FILTERED, INTRODUCED = "no rule", "rule not chosen", "rule filtered", "left by an edit"
_RARE_WORD, _RARE_NAME = 2.5, 4.3  # Zipf frequencies below which a word, or a capitalised one, is worth listing


@dataclass
class Tested:
    """The errors before and after editing, each remaining mistake with its cause, and edits that were no rule."""

    before: LineErrors
    after: LineErrors
    remaining: Counter[tuple[Sides, str]]
    unlisted: list[Rule]


@dataclass
class Analysis:
    """`corrections` are the smallest distinct ones. They are the `rules` too, unless those are a table's entries."""

    rules: list[Rule]
    corrections: list[Rule]
    lang: str
    entries: dict[Sides, Rule]  # of the phrase table, in which an insertion or a deletion has words around it
    corpus: Corpus | None = None
    listed: set[str] = field(default_factory=set)
    tested: Tested | None = None

    @property
    def rows(self) -> list[Rule]:
        """The rules, and any other edits that were made on the test set."""
        return [*self.rules, *(self.tested.unlisted if self.tested else ())]

    def confusions(self) -> list[tuple[str, str, int, float]]:
        """(said, heard, count, share of that phoneme's confusions), from rules whose sides sound alike."""
        alike = [rule for rule in self.corrections if sounds_alike(rule) and not (rule.form_only or rule.is_run)]
        speaker, counts = pronouncer(self.lang), np.zeros((256, 256), np.int64)
        keys = list({key for rule in alike for side in rule.sides for key in side})
        sounds = dict(zip(keys, speaker.pronounce(keys), strict=True))
        by_count: dict[int, list[Sides]] = {}
        for rule in alike:
            by_count.setdefault(max(rule.count, 1), []).append(rule.sides)
        for count, group in by_count.items():
            heard, meant = (ragged_bytes([b"".join(map(sounds.__getitem__, s[i])) for s in group]) for i in (0, 1))
            counts += count * count_confusions(heard, meant, default_costs(self.lang))
        np.fill_diagonal(counts, 0)
        symbols = ["∅", *speaker.symbols(bytes(range(1, 256)))]
        cells = sorted(zip(*np.nonzero(counts), strict=True), key=lambda cell: -counts[cell])
        return [(symbols[b], symbols[a], int(counts[a, b]), 100 * counts[a, b] / counts[:, b].sum()) for a, b in cells]

    def terms(self) -> list[tuple[str, int, int | None, str]]:
        """Names and rare words that were misheard more than once: (term, times missed, times said, heard as)."""
        missed: dict[str, Counter[str]] = {}
        for rule in self.corrections:
            old, new = rule.sides
            if len(new) == 1 and old and not rule.is_run and new[0] not in self.listed | FILLERS:
                missed.setdefault(new[0], Counter())[" ".join(old)] += rule.count
        forms, said = {}, {}
        if self.corpus:
            corrected = self.corpus.corrected
            forms = learn_spellings(self.corpus.written).forms
            said = dict(zip(corrected.keys, np.bincount(corrected.key).tolist(), strict=False))
        terms = []
        for key, zipf in zip(missed, lexicon(self.lang).zipf(word_hashes(list(missed))).tolist(), strict=True):
            count, form = missed[key].total(), forms.get(key, key)
            rare = zipf < (_RARE_WORD if form.islower() else _RARE_NAME)
            if count > 1 and rare and len(key) > 2 and key[0].isalpha() and "'" not in key:
                terms.append((form, count, said.get(key), ", ".join(old for old, _ in missed[key].most_common(4))))
        return sorted(terms, key=lambda term: -term[1])


def sounds_alike(rule: Rule) -> bool:
    return all(rule.sides.core) and rule.distance is not None and rule.distance <= DEFAULT_THRESHOLD


def analyse_table(table: PhraseTable, distances: Array, lang: str, threshold: float) -> Analysis:
    """Of a phrase table alone. A correction's count is that of its commonest entry."""
    rules = table_rules(table, distances, threshold)
    classify(rules, {table.vocabulary[word] for word in np.unique(table.sources.values).tolist()}, lang)
    corrections: dict[Sides, Rule] = {}
    for rule in rules:
        core = rule.sides.core
        if core not in corrections or (rule.status == "kept" and corrections[core].status != "kept"):
            count = corrections[core].count if core in corrections else rule.count
            corrections[core] = Rule(core, count, None, rule.status, rule.distance, rule.form_only, rule.restores)
    return Analysis(rules, list(corrections.values()), lang, _by_sides(rules))


def analyse(editor: Editor, test: Sequence[Pair] = (), phrases: bool = False) -> Analysis:
    """Of a model. With `phrases`, the rules are the phrase table's entries, each with its words of context."""
    engine = editor.engine if isinstance(editor.engine, SmtEngine) else None
    if not editor.pairs and not engine:
        raise InputError("This model holds no pairs, so it has no rules. Train one on pairs.")
    if phrases and (not engine or engine.name != "smt"):
        raise InputError("Only a model of the smt engine, with our tokeniser, has phrases to list. Drop --phrases.")
    if engine and not editor.pairs:
        distances, phrases = rule_distances(engine.table, editor.lang), engine.name == "smt"
        analysis = analyse_table(engine.table, distances, editor.lang, engine.threshold)
        analysis.rules = analysis.rules if phrases else analysis.corrections
    else:
        analysis = _analyse_pairs(align_pairs(teaching(editor.pairs), editor.lang), engine, phrases)
    if editor.terms:
        analysis.listed = {key for term in editor.terms.term_list.terms for key in words(term.text)}
    if test:
        _test(analysis, editor, test, engine if phrases else None)
    return analysis


def _analyse_pairs(corpus: Corpus, engine: SmtEngine | None, phrases: bool) -> Analysis:
    corrections, heard = corpus_rules(corpus), set(corpus.raw.keys)
    classify(corrections, heard, corpus.lang)
    whole, threshold = extract_table(corpus), engine.threshold if engine else NO_FILTER
    entries = table_rules(whole, -whole.scores[:, SCORES.index("phonetic")], threshold)
    if engine:
        removed = [rule for rule in entries if rule.status == "filtered"]
        entries = [*table_rules(engine.table, engine.distances, threshold), *removed]
        statuses = {part: rule.status for rule in reversed(entries) for part in _parts(rule.sides)}
        for rule in corrections:
            rule.status = statuses.get(rule.sides, "rare")
    if phrases:
        classify(entries, heard, corpus.lang)
        examples = {rule.sides: rule.examples for rule in corrections}
        for rule in entries:
            rule.examples = examples.get(rule.sides.core, []).copy()
    rules = sorted(entries, key=lambda rule: -rule.count) if phrases else corrections
    return Analysis(rules, corrections, corpus.lang, _by_sides(entries), corpus)


def _by_sides(rules: Sequence[Rule]) -> dict[Sides, Rule]:
    return {rule.sides: rule for rule in reversed(rules)}


def _parts(sides: Sides) -> set[Sides]:
    return {sides.core, *(Sides(sides.old[start:end], new) for start, end, new in differences(*sides))}


def _edit_sides(text: str, edit: Edit) -> Sides:
    start, end, new = whole_words(text, edit)
    sides = Sides(tuple(words(text[start:end])), tuple(words(new)))
    return sides.core if sides.old != sides.new else sides


def _entries_used(engine: SmtEngine, pairs: Sequence[Pair], done: Sequence[Correction]) -> list[list[Sides | None]]:
    """For each edit, the entry on the decoder's path that made it."""
    text, entries = read_words([pair.raw for pair in pairs]), table_sides(engine.table)
    positions, rules = engine.fired(text)
    starts = text.start[positions].tolist()
    used = []
    for offset, correction in zip(text.passage_starts.tolist(), done, strict=False):
        # A deletion may take the space or the comma before its word with it.
        places = (offset + edit.start + len(edit.old) - len(edit.old.lstrip(" ,;:")) for edit in correction.edits)
        found = (entries[rules[max(bisect_right(starts, place) - 1, 0)]] if starts else None for place in places)
        used.append(
            [entry if e.source == engine.name else None for e, entry in zip(correction.edits, found, strict=True)]
        )
    return used


def _unlisted(analysis: Analysis, sides: Sides, written: str) -> Rule:
    """For an edit that only recases, that training made only within a longer run, or that it never made."""
    if sides.shape == "case":
        return Rule(sides, recased=written)
    entry = analysis.entries.get(sides)
    return Rule(sides, entry.count, entry.seen, is_run=True) if entry else Rule(sides, status="unseen")


def _test(analysis: Analysis, editor: Editor, pairs: Sequence[Pair], entries_of: SmtEngine | None) -> None:
    done = correct_pairs(editor, pairs, Policy(suggest=True))
    gains = edit_gains(pairs, [correction.edits for correction in done])
    entries: list[list[Sides | None]] = [[None] * len(line) for line in gains]
    if entries_of:
        entries = _entries_used(entries_of, pairs, done)
    known, unseen = _by_sides(analysis.rules), []
    for pair, correction, line_gains, line_entries in zip(pairs, done, gains, entries, strict=True):
        for edit, gain, entry in zip(correction.edits, line_gains, line_entries, strict=True):
            sides = entry or _edit_sides(pair.raw, edit)
            if sides not in known:
                unseen.append(known.setdefault(sides, _unlisted(analysis, sides, whole_words(pair.raw, edit)[2])))
            rule = known[sides]
            rule.fired += 1
            rule.helped, rule.hurt = rule.helped + max(gain, 0), rule.hurt + max(-gain, 0)
            if len(rule.examples) < EXAMPLES:
                rule.examples.append(mark_in_context(pair.raw, *whole_words(pair.raw, edit), CONTEXT))
    classify(unseen, set(analysis.corpus.raw.keys) if analysis.corpus else set(), analysis.lang)
    references = [pair.corrected for pair in pairs]
    before, after = (line_errors(side, references) for side in ([p.raw for p in pairs], [c.text for c in done]))
    analysis.tested = Tested(before, after, _remaining(analysis, pairs, done), unseen)


def _mistakes(texts: Sequence[str], references: Sequence[list[str]], lang: str) -> list[list[list[Sides]]]:
    """Each line's mistakes, each as its sides alone and then with a few words of context."""
    heard = list(map(words, texts))
    return [
        [
            [
                Sides(tuple(old[a - left : b + right]), (*old[a - left : a], *new[c:d], *old[b : b + right]))
                for left in range(min(a + 1, MAX_BLOCKS))
                for right in range(MAX_BLOCKS - left)
            ]
            for a, b, c, d in blocks
        ]
        for old, new, blocks in zip(heard, references, align_words(heard, references, lang), strict=True)
    ]


def _remaining(analysis: Analysis, pairs: Sequence[Pair], done: Sequence[Correction]) -> Counter[tuple[Sides, str]]:
    references = [words(pair.corrected) for pair in pairs]
    before = _mistakes([pair.raw for pair in pairs], references, analysis.lang)
    after = _mistakes([correction.text for correction in done], references, analysis.lang)
    remaining: Counter[tuple[Sides, str]] = Counter()
    for pair, correction, earlier, left in zip(pairs, done, before, after, strict=True):
        suggested = {_edit_sides(pair.raw, edit) for edit in correction.suggestions}
        old = {contexts[0] for contexts in earlier}
        for contexts in left:
            sides, statuses = (
                contexts[0],
                {analysis.entries[wider].status for wider in contexts if wider in analysis.entries},
            )
            cause = (
                NOT_CHOSEN
                if "kept" in statuses or sides in suggested
                else FILTERED
                if "filtered" in statuses
                else NO_RULE
            )
            remaining[sides, cause if sides in old else INTRODUCED] += 1
    return remaining
