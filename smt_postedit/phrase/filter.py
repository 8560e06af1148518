"""The phonetic filter: a recogniser's error sounds like what was said, so a rule whose sides do not is noise."""

import numpy as np

from smt_postedit.align.errors import common_ends
from smt_postedit.compiled.hashing import combine, span_keys
from smt_postedit.compiled.jit import Array
from smt_postedit.compiled.ragged import ragged_bytes, slices, sums
from smt_postedit.phonetics.distance import default_costs, distances
from smt_postedit.phonetics.pronouncer import pronouncer
from smt_postedit.phrase.table import PhraseTable
from smt_postedit.text.spoken import can_start, readings, same_spoken

DEFAULT_THRESHOLD = 0.45  # where there is too little dev text to choose one
NO_FILTER = 9.0  # above every distance


def rule_distances(table: PhraseTable, lang: str) -> Array:
    """How unlike the changed words of each rule sound, from 0 to about 1. Written form alone is no difference.

    An insertion or a deletion is measured together with its anchor word.
    """
    edits = np.flatnonzero(~table.copies())
    sides = table.sources.take(edits), table.targets.take(edits)
    (front, back), shortest = common_ends(*sides[0], *sides[1]), np.minimum(sides[0].lengths, sides[1].lengths)
    anchored = (front + back == shortest) & (shortest > 0)
    front, back = front - (anchored & (front > 0)), back - (anchored & (front == 0))
    cores = [slices(side.values, side.offsets[:-1] + front, side.offsets[1:] - back) for side in sides]
    keys = combine(*(span_keys(core.values + 1, core.offsets[:-1], core.offsets[1:]) for core in cores))
    _, examples, core_of = np.unique(keys, return_index=True, return_inverse=True)
    cores = [core.take(examples) for core in cores]

    sounds = ragged_bytes(pronouncer(lang).pronounce(table.vocabulary))
    measured = distances(sounds.joined(*cores[0]), sounds.joined(*cores[1]), default_costs(lang))
    numeric = np.array([can_start(word, lang) or bool(readings(word, lang)) for word in table.vocabulary], bool)
    both = [sums(numeric[core.values], core.offsets[:-1], core.offsets[1:]) > 0 for core in cores]
    for row in np.flatnonzero(both[0] & both[1]).tolist():
        old, new = ([table.vocabulary[word] for word in core.row(row).tolist()] for core in cores)
        if same_spoken(old, new, lang):
            measured[row] = 0
    result = np.zeros(len(table), np.float32)
    result[edits] = measured[core_of]
    return result
