"""All the edits proposed for a text, less those that cheap evidence rules out."""

import numpy as np

from smt_postedit.align.corpus import phrase_sounds
from smt_postedit.compiled.jit import Array
from smt_postedit.compiled.ragged import distinct, ragged_bytes, span_statistics
from smt_postedit.editor.candidates import Candidates, Proposal, merge
from smt_postedit.editor.knowledge import ORDER
from smt_postedit.editor.paths import Path, best_rivals
from smt_postedit.editor.proposers.memory import propose_memory
from smt_postedit.editor.proposers.numbers import propose_numbers
from smt_postedit.editor.proposers.rules import propose_rules
from smt_postedit.editor.proposers.sounds import propose_domain_sounds, propose_general_sounds
from smt_postedit.editor.proposers.spacing import propose_joins, propose_splits
from smt_postedit.editor.reading import GENERAL_ORDER, Reading
from smt_postedit.phonetics.distance import distances
from smt_postedit.phonetics.pronouncer import pronouncer
from smt_postedit.retrieval.lexicon import lexicon

_LEAST_SUSPICION = 0.08  # no rule or number form is tried on words that look safer than this
SUSPECT = 0.25  # nothing is guessed for words that look safer than this
_MEAN_SHARE = 0.7  # of that, which a phrase's mean suspicion must pass
_GAIN_PER_COST = 4  # log10 of language-model gain that makes up for one unit of phonetic cost
_LEAST_DOMAIN_FIT, _LEAST_FIT, _MOST_BEHIND = -4.0, -3.0, 4.0


def propose(reading: Reading, suspicion: Array, promising: Array) -> Candidates:
    """Guesses, which cost most, are made only on spans that hold one of the `promising` positions."""
    words, knowledge = reading.words, reading.knowledge
    doubtful = suspicion > _LEAST_SUSPICION
    proposals = [
        propose_rules(knowledge.sources, knowledge.rules, words, doubtful),
        propose_numbers(words, knowledge.lang, knowledge.counts, doubtful, reading.spellings),
        *_guesses(reading, suspicion, promising),
        reading.alternatives,
    ]
    return _plausible(reading, merge(proposals, words))


def _guesses(reading: Reading, suspicion: Array, promising: Array) -> list[Proposal]:
    words, knowledge = reading.words, reading.knowledge
    starts, ends = words.spans(0, 3, distinct(np.maximum(promising[:, None] + np.arange(-2, 2), 0)))
    gaps = starts == ends
    near = np.searchsorted(promising, ends + gaps) > np.searchsorted(promising, starts - gaps)
    starts, ends = starts[near], ends[near]
    lengths, (lowest, mean, _) = ends - starts, span_statistics(suspicion, starts, ends)
    suspect, short = mean > _MEAN_SHARE * SUSPECT, (lowest > SUSPECT) & (lengths <= 2)

    def spans(chosen: Array) -> tuple[Array, Array]:
        return starts[chosen], ends[chosen]

    return [
        propose_domain_sounds(knowledge.vocabulary, words, spans(suspect), knowledge.costs, knowledge.lang),
        propose_general_sounds(words, spans(short), knowledge.costs, knowledge.lang),
        *propose_memory(knowledge.memory, words, spans(short | (lengths == 0))),
        propose_splits(words, promising, knowledge.rarity),
        propose_joins(words, *spans(suspect & (lengths >= 2)), lexicon(knowledge.lang), reading.spellings),
    ]


def is_guess(edits: Candidates) -> Array:
    """Whether each edit comes from no rule, no class of numbers and no other hypothesis."""
    return (edits.evidence["rule"] == 0) & (edits.evidence["class"] == 0) & (edits.evidence["votes"] == 0)


def _is_loose_guess(edits: Candidates) -> Array:
    return is_guess(edits) & (edits.evidence["respaced"] == 0) & (edits.evidence["distance"] > 0.05)


def _plausible(reading: Reading, edits: Candidates) -> Candidates:
    """Add the evidence of sound and of the language models, cheapest first, dropping the guesses that it rules out."""
    knowledge, path = reading.knowledge, Path(reading.words)
    rows = np.flatnonzero(edits.evidence["class"] == 0)  # a number's forms sound the same
    heard = phrase_sounds(reading.words, edits.start[rows], edits.end[rows], knowledge.lang)
    hashes, offsets = edits.target.take(rows)
    words, word = np.unique(hashes, return_inverse=True)
    meant = ragged_bytes(pronouncer(knowledge.lang, rough=True).pronounce(reading.spell(words))).joined(word, offsets)
    sound = np.zeros((3, len(edits)), np.float32)
    sound[:, rows] = distances(heard, meant, knowledge.costs), heard.lengths, meant.lengths
    edits.evidence.update(zip(("distance", "old sounds", "new sounds"), sound, strict=True))
    edits.evidence["sound cost"] = sound[0] * np.maximum(sound[1], sound[2])

    gain, matched = path.lm_gains(edits, knowledge.lm, ORDER)
    edits.evidence.update({"domain gain": gain, "domain match": matched})
    hopeless = gain - _GAIN_PER_COST * edits.evidence["sound cost"] < _LEAST_DOMAIN_FIT
    edits = edits.take(np.flatnonzero(~(hopeless & _is_loose_guess(edits) & (edits.evidence["general"] == 0))))

    gain, matched = path.lm_gains(edits, reading.general_lm, GENERAL_ORDER)
    edits.evidence.update(
        {"general gain": gain, "general match": matched, "both gains": gain + edits.evidence["domain gain"]}
    )
    fit = edits.evidence["fit"] = edits.evidence["both gains"] - _GAIN_PER_COST * edits.evidence["sound cost"]
    guess = _is_loose_guess(edits)
    behind = best_rivals(*edits.cells, np.where(guess, fit, np.float32(-99)), -30.0) - fit
    return edits.take(np.flatnonzero(~guess | (fit > _LEAST_FIT) & (behind < _MOST_BEHIND)))
