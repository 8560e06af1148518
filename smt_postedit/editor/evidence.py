"""The features by which a proposed edit is judged."""

import numpy as np

from smt_postedit.align.errors import row_errors
from smt_postedit.compiled.hashing import combine, look_up, span_keys
from smt_postedit.compiled.jit import Array
from smt_postedit.compiled.ragged import ragged_bytes, span_statistics
from smt_postedit.editor.candidates import Candidates
from smt_postedit.editor.counts import Context, chance, read_counts
from smt_postedit.editor.knowledge import ORDER
from smt_postedit.editor.letters import LETTER_COSTS, letters, pattern_keys
from smt_postedit.editor.paths import Path, best_rivals, best_set
from smt_postedit.editor.reading import ABSENT, GENERAL_ORDER, Features, Reading
from smt_postedit.phonetics.distance import distances

_PATH_CHANCE = 0.3  # an edit at least this likely is assumed when its neighbours are judged
_CLASSES = ("class", "broad class")


def screening_features(reading: Reading, suspicion: Array, edits: Candidates) -> Features:
    """What can be told of each edit alone."""
    words, known = reading.words, reading.features
    start, end, target = edits.start, edits.end, edits.target
    first, last = target.offsets[:-1], target.offsets[1:]
    features = {name: values for name, values in edits.evidence.items() if name not in _CLASSES}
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
    return features | {name: known[name][start] for name in known if name.startswith(("sentence ", "window "))}


def _count_features(reading: Reading, edits: Candidates) -> Features:
    counts, spans = reading.knowledge.counts, (reading.words.hashes, edits.start, edits.end)
    sources = span_keys(*spans)
    seen, changed = read_counts(counts, sources, *spans)
    made, hits = read_counts(counts, combine(sources, edits.target_keys), *spans)
    spread = hits - made
    features = {"rule rate": chance(seen, made, 0), "change rate": chance(seen, changed, 0.4)}
    rates = np.where(seen > 0, made / (seen + 1), ABSENT)
    features["best rule rate"] = rates.max(axis=0)
    for context in list(Context)[: len(seen)]:
        features[f"rule rate {context.name}"] = rates[context]
    features["made"], features["seen"] = made[Context.ANY], seen[Context.ANY]
    features["made in context"], features["seen in context"] = made[1:3].sum(axis=0), seen[1:3].sum(axis=0)
    features["spread"], features["spread rate"] = spread[Context.ANY], spread[Context.ANY] / (made[Context.ANY] + 1)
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


def context_features(reading: Reading, edits: Candidates, features: Features, odds: Array) -> tuple[Features, Path]:
    """What the other edits tell of each, given the screen's log-odds; and the likeliest path, which is assumed."""
    words, sentence = reading.words, reading.words.sentence[edits.start]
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
        "sentence edits": np.bincount(sentence[chosen], chances[chosen], len(words.bounds))[sentence],
    }
    domain, added["path domain match"] = path.lm_gains(edits, reading.knowledge.lm, ORDER)
    general, _ = path.lm_gains(edits, reading.general_lm, GENERAL_ORDER)
    added |= {"path domain gain": domain, "path general gain": general, "path gains": domain + general}
    added["path fit"] = features["fit"] - features["both gains"] + domain + general
    added["gain lead"] = added["path fit"] - best_rivals(starts, ends, added["path fit"], -30.0)
    distinct, word = np.unique(edits.target.values, return_inverse=True)
    old = words.spelt(edits.start, edits.end, letters)
    new = ragged_bytes(letters(reading.spell(distinct))).joined(word, edits.target.offsets)
    added["letter distance"] = distances(old, new, LETTER_COSTS)
    added["letter cost"] = added["letter distance"] * np.maximum(old.lengths, new.lengths)
    added["pattern"] = look_up(reading.knowledge.patterns, pattern_keys(old, new))["seen"]
    for name in ("written", "zipf"):
        added[f"{name} before"], added[f"{name} after"] = (
            reading.features[name][at] for at in (edits.start - 1, edits.end)
        )
    added["words before"], added["words after"] = (
        edits.start - words.bounds[sentence],
        words.bounds[sentence + 1] - edits.end,
    )
    return added, path
