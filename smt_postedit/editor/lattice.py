"""All the edits proposed for a text, and the evidence for each."""

import numpy as np

from smt_postedit.align.corpus import span_sounds
from smt_postedit.align.errors import row_errors
from smt_postedit.compiled.hashing import combine, look_up, span_keys
from smt_postedit.compiled.jit import Array, jit
from smt_postedit.compiled.ragged import Ragged, ragged_bytes
from smt_postedit.editor.candidates import Candidates, merge
from smt_postedit.editor.counts import Context, chance, read_counts
from smt_postedit.editor.knobs import P
from smt_postedit.editor.knowledge import ORDER
from smt_postedit.editor.paths import Path, best_rivals, best_set
from smt_postedit.editor.proposers.memory import propose_memory
from smt_postedit.editor.proposers.numbers import propose_numbers
from smt_postedit.editor.proposers.rules import propose_rules
from smt_postedit.editor.proposers.sounds import propose_domain_sounds, propose_general_sounds
from smt_postedit.editor.proposers.spacing import propose_joins, propose_splits
from smt_postedit.editor.reading import ABSENT, GENERAL_ORDER, Features, Reading
from smt_postedit.phonetics.distance import distances
from smt_postedit.phonetics.pronouncer import pronouncer
from smt_postedit.retrieval.lexicon import lexicon

_PATH_CHANCE = 0.3  # an edit at least this likely is assumed when its neighbours are judged
_CLASSES = ("class", "broad class")
_LETTER_COSTS = (1 - np.eye(256)).astype(np.float32)


def propose(reading: Reading, suspicion: Array, gate: float) -> Candidates:
    """Sounds and past sentences are looked up only around words whose suspicion passes the gate."""
    words, knowledge = reading.words, reading.knowledge
    starts, ends = words.spans(0, 3)
    lengths = ends - starts
    lowest, mean, highest = span_statistics(suspicion, starts, ends)
    suspect = (highest > gate) & (mean > gate * 0.7)
    beside = (lengths == 0) & (np.maximum(suspicion[starts - 1], suspicion[starts]) > gate)

    def spans(chosen: Array) -> tuple[Array, Array]:
        return starts[chosen], ends[chosen]

    heard = words.hashes, reading.sounds
    proposals = [
        propose_rules(knowledge.sources, knowledge.rules, words),
        propose_numbers(words, knowledge.lang, reading.spellings),
        propose_domain_sounds(knowledge.vocabulary, *heard, spans(suspect), knowledge.costs),
        propose_general_sounds(knowledge.lang, *heard, spans((lowest > gate) & (lengths <= 2)), knowledge.costs),
        *propose_memory(knowledge.memory, words, spans(beside | (lowest > gate) & (lengths <= 2))),
        propose_splits(words, np.flatnonzero(suspicion > gate), knowledge.rarity),
        propose_joins(words, *spans((lowest > gate) & (lengths >= 2)), lexicon(knowledge.lang)),
        reading.alternatives,
    ]
    edits = _plausible(reading, merge(proposals, words))
    nearby = span_statistics(
        suspicion, edits.start - (edits.start == edits.end), np.maximum(edits.end, edits.start + 1)
    )[2]
    edits.evidence["gate"] = np.where(_is_guess(edits), nearby, 1)  # about the highest gate that lets it through
    return edits


def _is_guess(edits: Candidates) -> Array:
    return (edits.evidence["rule"] == 0) & (edits.evidence["class"] == 0) & (edits.evidence["votes"] == 0)


def _plausible(reading: Reading, edits: Candidates) -> Candidates:
    """Add the sound and language-model evidence, and drop the guesses that it already rules out."""
    heard = span_sounds(reading.sounds, edits.start, edits.end)
    distinct, word = np.unique(edits.target.values, return_inverse=True)
    spoken = pronouncer(reading.knowledge.lang).pronounce(spell(reading, distinct))
    meant = _joined(ragged_bytes(spoken), word, edits.target)
    distance = distances(heard, meant, reading.knowledge.costs)
    cost = distance * np.maximum(heard.lengths, meant.lengths)
    evidence = edits.evidence
    evidence |= {"distance": distance, "sound cost": cost, "old sounds": heard.lengths, "new sounds": meant.lengths}
    evidence |= _lm_features(reading, Path(reading.words), edits, cost, "")
    fit = evidence["gain less cost"]
    guess = _is_guess(edits)
    behind = best_rivals(*edits.cells, np.where(guess, fit, np.float32(-99)), -30.0) - fit
    return edits.take(np.flatnonzero(~guess | (fit > P("fit", -4)) & (behind < P("behind", 5))))


def spell(reading: Reading, hashes: Array) -> list[str]:
    """The keys of proposed words."""
    known, general = reading.knowledge.spellings, lexicon(reading.knowledge.lang)
    rows = look_up(general.table, hashes)["row"].tolist()
    found = (known.get(word) or reading.spellings.get(word) for word in hashes.tolist())
    return [key or general.words([row])[0] for key, row in zip(found, rows, strict=True)]


def screening_features(reading: Reading, suspicion: Array, edits: Candidates) -> Features:
    """What can be told of each edit alone."""
    words, known = reading.words, reading.features
    start, end, target = edits.start, edits.end, edits.target
    first, last = target.offsets[:-1], target.offsets[1:]
    features = {name: values for name, values in edits.evidence.items() if name not in (*_CLASSES, "gate")}
    features |= {"old words": end - start, "new words": last - first, "growth": last - first - end + start}
    features["size"] = row_errors(*target, words.hashes, start, end)
    features |= _count_features(reading, edits)

    for name, values in (("suspicion", suspicion), ("confidence", known["confidence"]), ("dissent", known["dissent"])):
        features[f"least {name}"], features[f"mean {name}"], _ = span_statistics(values, start, end)
    features["suspicion before"], features["suspicion after"] = suspicion[start - 1], suspicion[end]
    distinct, word = np.unique(target.values, return_inverse=True)
    for name, values in reading.word_facts(distinct).items():
        side = 1 if name == "lean" else 0
        features[f"old {name}"] = span_statistics(known[name], start, end)[side]
        features[f"new {name}"] = span_statistics(values[word], first, last)[side]
    features["zipf gain"] = features["new zipf"] - features["old zipf"]
    said = reading.said_before(target.values, np.repeat(start, last - first))
    features["new repeated"] = span_statistics(said.astype(np.float32), first, last)[0]
    features["old repeated"] = span_statistics(known["repeated"].astype(np.float32), start, end)[0]
    edge = np.where(last > first, np.append(target.values, 0)[first], words.hashes[start])
    features["echo"] = (edge == words.hashes[start - 1]) | (edge == words.hashes[end])
    features["shape"] = known["shape"][start]
    features["mark before"] = known["mark"][start - 1]
    features["mark after"] = np.where(words.is_word[end], known["mark"][end - 1], ABSENT)
    features["mark inside"] = span_statistics(known["mark"], start, np.maximum(end - 1, start))[2]
    for name in (
        "sentence length",
        "sentence error rate",
        "sentence lean",
        "window length",
        "window lean",
        "window unknown",
    ):
        features[name] = known[name][start]
    return features


def _joined(pieces: Ragged, rows: Array, groups: Ragged) -> Ragged:
    values, offsets = pieces.take(rows)
    return Ragged(values, offsets[groups.offsets])


def _count_features(reading: Reading, edits: Candidates) -> Features:
    counts, spans = reading.knowledge.counts, (reading.words.hashes, edits.start, edits.end)
    sources = span_keys(*spans)
    seen, changed = read_counts(counts, sources, *spans)
    made = read_counts(counts, combine(sources, edits.target_keys), *spans)[0]
    features = {"rule rate": chance(seen, made, 0), "change rate": chance(seen, changed, 0.4)}
    rates = np.where(seen > 0, made / (seen + 1), ABSENT)
    features["best rule rate"] = rates.max(axis=0)
    for context in list(Context)[: len(seen)]:
        features[f"rule rate {context.name}"] = rates[context]
    features["made"], features["seen"] = made[Context.ANY], seen[Context.ANY]
    features["made in context"], features["seen in context"] = made[1:3].sum(axis=0), seen[1:3].sum(axis=0)
    features["share of changes"] = made[Context.ANY] / (changed[Context.ANY] + 1)
    features["net rate"] = features["rule rate"] + features["change rate"]
    forms = np.flatnonzero(edits.evidence["class"])
    spans = spans[0], edits.start[forms], edits.end[forms]
    rate: float | Array = 0.1
    for name in _CLASSES[::-1]:
        seen, right = read_counts(counts, edits.evidence[name][forms], *spans)
        rate = chance(seen, right, rate)
        for label, values in ((f"{name} rate", rate), (f"{name} made", right[Context.ANY])):
            features[label] = np.full(len(edits), ABSENT, np.float32)
            features[label][forms] = values
    return features


def _lm_features(reading: Reading, path: Path, edits: Candidates, sound_cost: Array, prefix: str) -> Features:
    before, after, matched = path.lm_scores(edits, reading.knowledge.lm, ORDER)
    general = path.lm_scores(edits, reading.general_lm, GENERAL_ORDER)
    both = after - before + general[1] - general[0]
    features = {"domain gain": after - before, "domain match": matched, "general gain": general[1] - general[0]}
    features |= {"general match": general[2], "both gains": both, "gain less cost": both - 4 * sound_cost}
    return {prefix + name: values for name, values in features.items()}


def context_features(reading: Reading, edits: Candidates, features: Features, odds: Array) -> tuple[Features, Path]:
    """What the other edits tell of each, given the screen's log-odds; and the likeliest path, which is assumed."""
    words = reading.words
    chances = 1 / (1 + np.exp(-odds))
    chosen = best_set(edits, features["size"] * (chances - _PATH_CHANCE))
    path = Path(words, edits.take(chosen))
    on_path = np.zeros(len(edits), bool)
    on_path[chosen] = True
    rival = best_rivals(*edits.cells, odds, -9.0)
    starts, ends = edits.cells
    added = {
        "screen": odds,
        "on path": on_path,
        "lead": odds - rival,
        "neighbour": best_rivals(starts, ends + 2, odds, -9.0),
        "changed before": path.covered[edits.start - 1],
        "changed after": path.covered[edits.end],
        "sentence edits": np.bincount(words.sentence[edits.start[chosen]], chances[chosen], len(words.bounds))[
            words.sentence[edits.start]
        ],
    }
    added |= _lm_features(reading, path, edits, features["sound cost"], "path ")
    added["gain lead"] = added["path gain less cost"] - best_rivals(starts, ends, added["path gain less cost"], -30.0)
    distinct, word = np.unique(edits.target.values, return_inverse=True)
    old = span_sounds(_letters(words.keys).take(words.key), edits.start, edits.end)
    new = _joined(_letters(spell(reading, distinct)), word, edits.target)
    added["letter distance"] = distances(old, new, _LETTER_COSTS)
    added["letter cost"] = added["letter distance"] * np.maximum(old.lengths, new.lengths)
    return added, path


def _letters(keys: list[str]) -> Ragged:
    return ragged_bytes([key.encode("utf-16-le", "replace")[::2] for key in keys])  # the low byte tells letters apart


def span_statistics(values: Array, starts: Array, ends: Array) -> Array:
    """Rows of the lowest, mean and highest value in each span; ABSENT for an empty one."""
    return _span_statistics(np.ascontiguousarray(values, np.float32), starts, ends)


@jit
def _span_statistics(values: Array, starts: Array, ends: Array) -> Array:
    results = np.full((3, len(starts)), ABSENT, np.float32)
    for span in range(len(starts)):
        if ends[span] > starts[span]:
            lowest = total = highest = values[starts[span]]
            for position in range(starts[span] + 1, ends[span]):
                value = values[position]
                lowest, total, highest = min(lowest, value), total + value, max(highest, value)
            results[0, span], results[1, span], results[2, span] = lowest, total / (ends[span] - starts[span]), highest
    return results
