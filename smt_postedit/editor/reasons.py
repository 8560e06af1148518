"""Why an edit was made, in words that a person can check."""

import numpy as np

from smt_postedit.align.rewrites import Change
from smt_postedit.compiled.hashing import combine, span_keys
from smt_postedit.compiled.jit import Array
from smt_postedit.editor.chooser import Judged
from smt_postedit.editor.counts import Context, read_counts

# In order of precedence: the evidence that shows a source, its name, and its reason.
_SOURCES = (
    ("class made", "number", "forms like this were written this way {:.0f} times"),
    ("votes", "n-best", "{:.0%} of the recogniser's hypotheses have it"),
    ("respaced", "spacing", "the same letters, spaced as they usually are"),
    ("sound", "sound", "sounds alike, is in the corrected text, and fits better here"),
    ("general", "sound", "sounds alike, and is likelier here"),
    ("wide memory", "memory", "the corrected text has it between the same words {:.0f} times"),
    ("memory", "memory", "the corrected text has it between the same words {:.0f} times"),
    ("size", "number", "another way to write the same thing"),
)


def explain(judged: Judged, rows: Array) -> list[Change]:
    edits, words, features = judged.edits.take(rows), judged.reading.words, judged.features
    counts, spans = judged.reading.knowledge.counts, (words.hashes, edits.start, edits.end)
    sources = span_keys(*spans)
    seen, made = (read_counts(counts, keys, *spans)[0] for keys in (sources, combine(sources, edits.target_keys)))
    context = np.argmax((made / (seen + 2))[: Context.BOTH + 1], axis=0)
    seen, made = (np.take_along_axis(table, context[None], 0)[0].astype(int) for table in (seen, made))
    evidence = np.array([features[name][rows] for name, _, _ in _SOURCES], np.float32)
    source = np.argmax(evidence > 0, axis=0)
    amount = np.take_along_axis(evidence, source[None], 0)[0]
    # A word that sounds the same and that the user never writes is a matter of spelling, such as "okay" for "OK".
    respelt = (
        (features["distance"][rows] == 0) & (features["old written"][rows] == 0) & (features["old zipf"][rows] > 3)
    )
    respelt &= (features["class rate"][rows] < 0) & (features["made"][rows] > 2)
    neighbours = words.key[edits.start - 1], words.key[edits.end]
    columns = edits.start, edits.end, judged.confidence[rows], context, made, seen, source, amount, respelt, *neighbours

    changes = []
    for (_, new), row in zip(
        judged.phrases(rows), zip(*(column.tolist() for column in columns), strict=True), strict=True
    ):
        start, end, confidence, where, times, cases, index, value, is_spelling, left, right = row
        if times:
            name, reason = "rule", f"corrected this way {times} of {cases} times"
            if where & Context.LEFT:
                reason += f" after '{words.keys[left]}'" if left else " at a sentence's start"
            if where & Context.RIGHT:
                reason += " and" * (where == Context.BOTH)
                reason += f" before '{words.keys[right]}'" if right > 1 else " at a sentence's end"
        else:
            name, reason = _SOURCES[index][1], _SOURCES[index][2].format(value)
        changes.append(Change(start, end, new, name, confidence, reason, "spelling" if is_spelling else None))
    return changes
