"""What the engine trains on: short windows of the pairs, and simulated errors in the names."""

from collections.abc import Sequence
from itertools import accumulate, pairwise
from random import Random
from typing import NamedTuple

import numpy as np

from smt_postedit.align.corpus import align_pairs
from smt_postedit.compiled.words import MARKERS
from smt_postedit.corpora.mishearing import Vocabulary, learn_confusions
from smt_postedit.corpora.simulator import Example, Simulator, split_patterns
from smt_postedit.neural.settings import Settings
from smt_postedit.text.passages import Pair, Progress

_SIMULATED_WER = 0.7
_DEV_NAMES = 2000


class Data(NamedTuple):
    train: list[Example]
    dev: list[Example]


def even_cuts(start: int, end: int, window: int) -> list[int]:
    """The bounds of the fewest windows of equal size that cover [start, end)."""
    count = -(-(end - start) // window)
    return [start + (end - start) * part // count for part in range(count)] + [end]


def pair_windows(pairs: Sequence[Pair], lang: str, window: int, staggered: bool = False) -> list[Example]:
    """Sentences cut as correcting cuts them, but never inside an error. `staggered` adds windows across those cuts."""
    if not pairs:
        return []
    corpus = align_pairs(pairs, lang)
    raw_kept, kept = corpus.matches
    examples = []
    for first, after in pairwise(corpus.raw.bounds.tolist()):
        cuts = even_cuts(first + 1, after - 1, window)
        middles = [(start + end) // 2 for start, end in pairwise(cuts)] if staggered else []
        for places in ([first, *cuts[1:]], middles):
            for start, end in pairwise(np.searchsorted(raw_kept, places).tolist()):
                sides = corpus.raw.phrase(*raw_kept[[start, end]]), corpus.corrected.phrase(*kept[[start, end]])
                heard, meant = ([key for key in side if key not in MARKERS] for side in sides)
                if heard and meant and max(len(heard), len(meant)) <= 3 * window:
                    examples.append((" ".join(heard), " ".join(meant)))
    return examples


def simulated_names(
    names: Sequence[str],
    pairs: Sequence[Pair],
    vocabulary: Vocabulary,
    settings: Settings,
    seed: int,
    progress: Progress,
) -> Data:
    """Names misheard in one word and in many, alone and within running text. Dev has error patterns of its own."""
    tries = max(24, 2 * settings.draws)
    confusions = learn_confusions(pairs, names, vocabulary, seed, tries, progress, settings.noise)
    splits = split_patterns(confusions, seed, dev=0.1, test=0)
    simulator, random = Simulator(splits.train, seed), Random(seed)
    train = simulator.sim1(names, _SIMULATED_WER, settings.draws)
    for name in names:  # a short name is the hardest to find, and gets as many errors as a long one
        train += simulator.sim2([name], -(-settings.draws // len(name.split())))
    dev = Simulator(splits.dev, seed).sim2(random.sample(names, min(len(names), _DEV_NAMES)), 5)
    dev = random.sample(dev, min(len(dev), _DEV_NAMES))
    train += [(name, name) for name in names]
    if not settings.running_text or not vocabulary.words:
        return Data(train, dev)

    totals = list(accumulate((10.0**vocabulary.zipfs).tolist()))

    def ordinary(least: int, most: int) -> list[str]:
        return random.choices(vocabulary.words, cum_weights=totals, k=random.randint(least, most))

    def in_running_text(examples: list[Example], unchanged: int) -> list[Example]:
        added = [(text, text) for text in (" ".join(ordinary(1, settings.window)) for _ in range(unchanged))]
        for heard, meant in random.sample(examples, round(settings.running_text * len(examples))):
            room = max(settings.window - len(heard.split()), 0) // 2
            before, after = ordinary(0, room), ordinary(0, room)
            added.append((" ".join([*before, heard, *after]), " ".join([*before, meant, *after])))
        return examples + added

    return Data(
        in_running_text(train, round(settings.running_text * len(train) / 2)),
        in_running_text(dev, round(settings.running_text * _DEV_NAMES)),
    )
