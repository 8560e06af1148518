"""Fit the catalog's reranker, and write the numbers that the package ships.

    python scripts/fit_reranker.py NAMES_FOLDER ENGLISH_SET...

NAMES_FOLDER has catalog.txt and *-dev.tsv, misheard names with their corrections. Each ENGLISH_SET has a train.tsv.
The channels learn from the sets' misheard words, from dictionary words corrupted as those were, and last from the
names. The network then learns from channels that have not seen the name in question, and the figures that are
printed come from networks that have not either.
"""

import argparse
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
from fit_channel import Channel, Example, corrupted_dictionary
from scipy.optimize import minimize

from smt_postedit.align.words import align_words
from smt_postedit.compiled.hashing import word_hashes
from smt_postedit.compiled.jit import Array
from smt_postedit.corpora.pairs import read_pairs
from smt_postedit.phonetics.distance import default_costs, feature_costs
from smt_postedit.retrieval.candidates import RERANKED
from smt_postedit.retrieval.entries import read_catalog
from smt_postedit.retrieval.forms import LETTERS, SOUNDS, form_maker
from smt_postedit.retrieval.lexicon import lexicon
from smt_postedit.retrieval.rerank import FEATURES, SHIPPED, Reranker, channel_weights
from smt_postedit.retrieval.segments import CANDIDATES, Segment
from smt_postedit.text.kinds import FILLERS
from smt_postedit.text.passages import Pair
from smt_postedit.text.tokens import words

FOLDS = 5
UNITS = 6
DECAY = 5e-4
CATALOG_SIZES = {100_000: 1.0, 3_000: 0.15, 200: 0.15}  # with the weight of each
ABSENT_WEIGHT = 0.3  # of a mention whose entry is taken out, against 1 with it in
CLEAN_WEIGHT = 0.3  # of a name heard exactly, on top of those that the recognisers got right
SENTENCES = 300  # of ordinary speech, which names nothing
# Bounds on the features that grow without limit, so that a long mention that fits badly can never score well.
BOUNDS = dict.fromkeys((4, 5, 6, 10, 11, 12, 13, 14), (None, 0))
BOUNDS |= {0: (1, None), 1: (1, None), 2: (0, None), 3: (0, None), 8: (-1, 1), 9: (-1, 1)}


def misheard_phrases(pairs: Sequence[Pair]) -> Iterator[tuple[str, str]]:
    """Short runs of wrong words whose correction has an uncommon word, as names do."""
    raw, corrected = [words(pair.raw) for pair in pairs], [words(pair.corrected) for pair in pairs]
    for heard, meant, blocks in zip(raw, corrected, align_words(raw, corrected), strict=True):
        runs: list[list[int]] = []
        for block in blocks:
            if runs and (runs[-1][1], runs[-1][3]) == (block.raw_start, block.start):
                runs[-1][1], runs[-1][3] = block.raw_end, block.end
            else:
                runs.append(list(block))
        for raw_start, raw_end, start, end in runs:
            old, new = heard[raw_start:raw_end], meant[start:end]
            one, other = " ".join(old), " ".join(new)
            if (
                len(old) <= 5 and len(new) <= 4 and len(other) > 3 and 0.5 <= len(one) / len(other) <= 2
                and all(key.isalpha() and key not in FILLERS for key in old + new)
                and lexicon("en").zipf(word_hashes(new)).min() < 4.8
            ):  # fmt: skip
                yield one, other


def examples_of(texts: Sequence[tuple[str, str]]) -> list[Example]:
    heard = form_maker("en").of_mentions([raw for raw, _ in texts])
    forms, owners = form_maker("en").of_names([corrected for _, corrected in texts])
    meant = [forms[first] for first in np.searchsorted(owners, range(len(texts)))]
    return [example for example in zip(heard, meant, strict=True) if all(example)]


def adapted(channels: Sequence[Channel], pairs: Sequence[Pair]) -> Array:
    names = examples_of([(pair.raw, pair.corrected) for pair in pairs])
    return np.array([channel.trained(names, epochs=6).steps() for channel in channels])


class Trials:
    """Mentions with their candidates' features, padded to one width. A trial with no right candidate means none."""

    def __init__(self) -> None:
        self.rows: list[tuple] = []

    def add(self, features: Array, right: Array, weight: float, fold: int, label: str) -> None:
        spare = RERANKED - len(right)
        padded = np.pad(features, ((0, spare), (0, 0))), np.pad(right, (0, spare)), np.arange(RERANKED) < len(right)
        self.rows.append((*padded, weight, fold, label))

    def close(self) -> None:
        self.features, self.right, self.real, self.weights, self.folds, self.labels = map(
            np.array, zip(*self.rows, strict=True)
        )

    def features_of(self, chosen: Array) -> Array:
        return self.features[chosen][self.real[chosen]]

    def chances(self, parameters: Array, chosen: Array, features: Array) -> tuple[Array, Array]:
        """For the chosen trials, whose `features_of` are given: each candidate's chance, and their hidden units."""
        hidden, output = split(parameters)
        real = self.real[chosen]
        units = features @ hidden[:-1] + hidden[-1]
        units /= np.sqrt(1 + units**2)
        odds = np.zeros(real.shape)
        odds[real] = np.exp((units @ output[:UNITS] + features @ output[UNITS:-1] + output[-1]).clip(-80, 80))
        return odds / (1 + odds.sum(axis=1, keepdims=True)), units

    def fit(self, chosen: Array, start: Array, steps: int) -> Array:
        right, real, weights = self.right[chosen], self.real[chosen], self.weights[chosen] / self.weights[chosen].sum()
        features = self.features_of(chosen)
        decay = np.r_[np.ones((FEATURES + 2) * UNITS), np.full(FEATURES + 1, 0.02)] * DECAY

        def loss(parameters: Array) -> tuple[float, Array]:
            chances, units = self.chances(parameters, chosen, features)
            likelihoods = np.where(right.any(axis=1), (chances * right).sum(axis=1), 1 - chances.sum(axis=1)) + 1e-12
            slopes = ((chances - right) * weights[:, None])[real]
            inner = slopes[:, None] * split(parameters)[1][:UNITS] * (room := 1 - units * units) * np.sqrt(room)
            gradient = np.r_[
                (features.T @ inner).ravel(), inner.sum(0), slopes @ units, slopes @ features, slopes.sum()
            ]
            return decay @ parameters**2 / 2 - weights @ np.log(likelihoods), gradient + decay * parameters

        free = (None, None)
        bounds = [free] * (FEATURES + 2) * UNITS + [BOUNDS.get(feature, free) for feature in range(FEATURES)] + [free]
        return minimize(loss, start, jac=True, method="L-BFGS-B", bounds=bounds, options={"maxiter": steps}).x


def split(parameters: Array) -> tuple[Array, Array]:
    return parameters[: (FEATURES + 1) * UNITS].reshape(-1, UNITS), parameters[(FEATURES + 1) * UNITS :]


def gather(catalog: Segment, sets: dict[str, list[Pair]], folds: dict[str, int], rerankers: list[Reranker]) -> Trials:
    """Each mention against catalogs of several sizes, with its entry and without. A sentence has no entry."""
    trials, random = Trials(), np.random.default_rng(0)
    row_of = {entry.name: row for row, entry in enumerate(catalog.entries())}
    for size, weight in CATALOG_SIZES.items():
        others = (random.random(len(catalog)) < size / len(catalog))[catalog.owners]
        for label, pairs in sets.items():
            for pair, form in zip(pairs, form_maker("en").of_mentions([pair.raw for pair in pairs]), strict=True):
                mention, truth = np.frombuffer(bytearray(form), np.uint8), row_of.get(pair.corrected, -1)
                fold = folds.get(pair.corrected, len(form) % FOLDS)
                rows = catalog.scanner.search(mention, others | (catalog.owners == truth), 30, CANDIDATES)
                cases = ("out", rows[catalog.owners[rows] != truth], ABSENT_WEIGHT), ("in", rows, 1)
                for case, kept, share in cases[: 1 + (truth >= 0)]:
                    arrays = catalog.forms, catalog.owners, catalog.priors
                    entries, features = rerankers[fold].describe(mention, *arrays, kept, 4, RERANKED, size)
                    share *= weight * (CLEAN_WEIGHT if label == "clean" else 1)
                    trials.add(features, entries == truth, share, fold, f"{label} {size} {case}")
    trials.close()
    return trials


def fit_network(trials: Trials) -> Array:
    """Fit on all trials, after printing how fits to the other folds do on each fold."""
    start = np.random.default_rng(0).normal(0, 0.2, (FEATURES + 2) * UNITS + FEATURES + 1)
    chances = np.zeros(trials.right.shape)
    for fold in range(FOLDS):
        held = trials.folds == fold
        chances[held] = trials.chances(trials.fit(~held, start, 200), held, trials.features_of(held))[0]
    best, correct = chances.max(axis=1), trials.right[np.arange(len(chances)), chances.argmax(axis=1)]
    for label in sorted({label.removesuffix(" in") for label in trials.labels if label.endswith(" in")}):
        present, absent = trials.labels == f"{label} in", trials.labels == f"{label} out"
        cells = [
            f"{least}: {(best[present] >= least).mean():.0%} match, "
            f"{correct[present & (best >= least)].mean():.1%} right, {(best[absent] >= least).mean():.1%} false"
            for least in (0.8, 0.85, 0.9)
        ]
        print(f"{label:<24} P@1 {correct[present].mean():.1%}", *cells, sep=" | ")
    return trials.fit(trials.folds >= 0, start, 200)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", type=Path)
    parser.add_argument("sets", type=Path, nargs="+")
    options = parser.parse_args()
    speech = [pair for folder in options.sets for pair in read_pairs(folder / "train.tsv")]
    misheard = examples_of(sorted(set(misheard_phrases(speech))))
    channels = [
        Channel.untrained(SOUNDS).trained(misheard, epochs=2),
        Channel.untrained(LETTERS).trained(misheard + corrupted_dictionary(misheard), epochs=2),
    ]
    sets = {path.stem: read_pairs(path) for path in sorted(options.names.glob("*-dev.tsv"))}
    pairs = [pair for listed in sets.values() for pair in listed]
    folds = {name: n % FOLDS for n, name in enumerate(dict.fromkeys(pair.corrected for pair in pairs))}
    sentences = [pair.raw for pair in speech if 4 <= len(pair.raw.split()) <= 20]
    sets["sentences"] = [Pair(text, "") for text in sentences[:: len(sentences) // SENTENCES]]
    sets["clean"] = [Pair(name, name) for name in folds]
    catalog = Segment.of(read_catalog(options.names / "catalog.txt"), "en").scannable("en")
    plain = Reranker(feature_costs(), np.zeros((0, 0, 0), np.float32), np.zeros(0), np.zeros(0))
    held_out = [adapted(channels, [pair for pair in pairs if folds[pair.corrected] != fold]) for fold in range(FOLDS)]
    kinds = {
        "english": [replace(plain, costs=default_costs("en"), channels=channel_weights(steps)) for steps in held_out],
        "other": [plain] * FOLDS,
    }
    arrays = {"channels": adapted(channels, pairs)}
    for kind, rerankers in kinds.items():
        print(kind)
        arrays[f"{kind}_hidden"], arrays[f"{kind}_output"] = split(fit_network(gather(catalog, sets, folds, rerankers)))
    np.savez_compressed(SHIPPED, **arrays)


if __name__ == "__main__":
    main()
