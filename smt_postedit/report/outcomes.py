"""Running an editor over a test set, and what each of its edits did to the errors."""

from collections.abc import Sequence
from itertools import groupby

from smt_postedit.editor.editor import Editor
from smt_postedit.editor.policy import DEFAULT_POLICY, Policy
from smt_postedit.scoring.error_rates import line_errors
from smt_postedit.scoring.normalisers import Normaliser
from smt_postedit.text.edits import Correction, Edit, apply_edits
from smt_postedit.text.passages import Pair

_BATCH_CHARACTERS = 5_000_000


def correct_pairs(editor: Editor, pairs: Sequence[Pair], policy: Policy = DEFAULT_POLICY) -> list[Correction]:
    """The corrections of the raw sides. Context stops where a named document does."""
    documents = groupby(pairs, key=lambda pair: pair.document)
    return [done for _, part in documents for done in editor.document(policy).correct([pair.passage for pair in part])]


def overlap_warning(name: str, training: Sequence[Pair], test: Sequence[Pair]) -> str | None:
    """What to tell a user whose test set is mostly the training set."""
    learnt = {(pair.id, pair.raw, pair.corrected) for pair in training}
    count = sum((pair.id, pair.raw, pair.corrected) in learnt for pair in test)
    if 2 * count <= len(test):
        return None
    return f"{name} was trained on {count:,} of the {len(test):,} test pairs, so expect less of it on new text."


def edit_gains(
    pairs: Sequence[Pair], edits: Sequence[Sequence[Edit]], normalise: Normaliser = "basic"
) -> list[list[int]]:
    """The word errors that each edit removes, given the edits to its left. So a line's gains add up to its own."""
    errors: list[int] = []
    texts: list[str] = []
    references: list[str] = []
    size = 0
    for pair, made in zip(pairs, edits, strict=True):
        for count in range(len(made) + 1) if made else ():
            texts.append(apply_edits(pair.raw, made[:count]))
            references.append(pair.corrected)
            if (size := size + len(pair.raw)) > _BATCH_CHARACTERS:
                errors += line_errors(texts, references, normalise).errors
                texts, references, size = [], [], 0
    errors += line_errors(texts, references, normalise).errors
    gains, first = [], 0
    for made in edits:
        gains.append([errors[index] - errors[index + 1] for index in range(first, first + len(made))])
        first += len(made) + bool(made)
    return gains
