"""The neural engine: the augmented Transformer alone, on text of any length."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import Path
from random import Random
from typing import ClassVar, Literal

from smt_postedit.align.folds import held_out_split
from smt_postedit.align.rewrites import Change, write_changes
from smt_postedit.align.spellings import Spellings, learn_spellings
from smt_postedit.compiled.jit import Array
from smt_postedit.compiled.words import Words, read_words
from smt_postedit.corpora.simulator import keys_of
from smt_postedit.neural.examples import even_cuts, pair_windows, simulated_names
from smt_postedit.neural.guards import Guard
from smt_postedit.neural.resolving import NameResolver
from smt_postedit.neural.rewriter import Rewriter
from smt_postedit.neural.settings import Settings, read_settings
from smt_postedit.retrieval.common_words import common_words
from smt_postedit.text.edits import Edit
from smt_postedit.text.errors import InputError
from smt_postedit.text.passages import Pair, Passage, Progress, no_progress
from smt_postedit.text.tokens import is_opaque, join_words

_LONGEST_WORD = 40  # characters
_MOST_DEV = 5000  # windows
_REASON = "rewritten by the Transformer"


@dataclass(frozen=True)
class NeuralEngine:
    name: ClassVar[Literal["neural"]] = "neural"

    rewriter: Rewriter
    guard: Guard
    spellings: Spellings
    resolver: NameResolver

    @classmethod
    def train(
        cls,
        pairs: Sequence[Pair],
        dev: Sequence[Pair] = (),
        names: Sequence[str] = (),
        *,
        lang: str = "en",
        seed: int = 0,
        config: Path | Settings | None = None,
        checkpoints: Path | None = None,
        progress: Progress = no_progress,
    ) -> "NeuralEngine":
        """Learn from pairs, from simulated errors in `names`, or both. With no `dev`, some pairs are held out."""
        settings = config if isinstance(config, Settings) else read_settings(Path(config)) if config else Settings()
        if pairs and not dev:
            pairs, dev = held_out_split(pairs)
        names = [name for name in dict.fromkeys(names) if keys_of(name)]
        keys = list(dict.fromkeys(map(keys_of, names)))
        windows = pair_windows(pairs, lang, settings.window, staggered=True)
        examples, held_out = windows, pair_windows(dev, lang, settings.window)
        if keys:
            simulated = simulated_names(keys, pairs, common_words(lang), settings, seed, progress)
            examples, held_out = examples + simulated.train, held_out + simulated.dev
        if all(heard == meant for heard, meant in examples):
            raise InputError(
                "The neural engine has no errors to learn from. Give pairs whose two sides differ, "
                "or names in a language whose common words are known."
            )
        held_out = Random(seed).sample(held_out, min(len(held_out), _MOST_DEV))
        rewriter = Rewriter.train(
            examples, held_out or examples, settings, lang=lang, seed=seed, checkpoints=checkpoints, progress=progress
        )
        guard = Guard.learn(windows, keys).calibrated(rewriter, held_out)
        resolver = NameResolver(rewriter, names).fitted([(pair.raw, pair.corrected) for pair in dev])
        return cls(rewriter, guard, _learn_spellings(pairs, names), resolver)

    def save(self, folder: Path) -> None:
        self.rewriter.save(folder)
        self.guard.save(folder / "guard.json")
        self.spellings.save(folder / "spellings.json")
        fields = {"weight": self.resolver.weight, "floor": self.resolver.floor, "names": self.resolver.names}
        (folder / "names.json").write_text(json.dumps(fields), "utf-8")

    @classmethod
    def load(cls, folder: Path) -> "NeuralEngine":
        rewriter = Rewriter.load(folder)
        resolver = NameResolver(rewriter, **json.loads((folder / "names.json").read_text("utf-8")))
        return cls(rewriter, Guard.load(folder / "guard.json"), Spellings.load(folder / "spellings.json"), resolver)

    def rewrite(self, texts: Sequence[str]) -> list[str]:
        """What the model writes, unguarded, in lower case and without punctuation."""
        words = read_words(texts)
        spans, windows = self._windows(words)
        rewritten = dict(zip(spans, self.rewriter.rewrite(windows), strict=True))
        keys = [[words.keys[key]] for key in words.key.tolist()]
        for (start, end), text in rewritten.items():
            keys[start:end] = [text.split()] + [[]] * (end - start - 1)
        passages = words.passage_positions()
        return [join_words([key for at in passages.row(row) for key in keys[at]]) for row in range(len(texts))]

    def edits(self, passages: Sequence[Passage], least_confidence: float = 0.5) -> list[list[Edit]]:
        """The changes that pass the guards and are more likely right than wrong."""
        words = read_words([passage.text for passage in passages])
        spans, windows = self._windows(words)
        changes = []
        for proposal, chance in self.guard.judge(self.rewriter, windows):
            if chance >= least_confidence:
                first = spans[proposal.window][0]
                changes.append(
                    Change(first + proposal.start, first + proposal.end, proposal.new, "neural", chance, _REASON)
                )
        return write_changes(words, changes, self.spellings, self.rewriter.codec.lang)

    def propose(self, mentions: Sequence[str]) -> list[list[str]]:
        return self.resolver.propose(mentions)

    def rescore(self, mentions: Sequence[str], names: Sequence[Sequence[str]], logits: Sequence[Array]) -> list[Array]:
        return self.resolver.rescore(mentions, names, logits)

    def _windows(self, words: Words) -> tuple[list[tuple[int, int]], list[str]]:
        """Spans of positions, and their keys. No window holds a link, a tag or a word too long to be speech."""
        readable = [len(key) <= _LONGEST_WORD and not is_opaque(key) for key in words.keys]
        stops = [at for at, key in enumerate(words.key.tolist()) if not (readable[key] and words.is_word[at])]
        window = self.rewriter.settings.window
        spans = [span for stop, end in pairwise(stops) for span in pairwise(even_cuts(stop + 1, end, window))]
        return spans, [" ".join(words.phrase(*span)) for span in spans]


def _learn_spellings(pairs: Sequence[Pair], names: Sequence[str]) -> Spellings:
    """The pairs' way of writing a word comes before the names'."""
    usual = learn_spellings(read_words([pair.corrected for pair in pairs])) if pairs else Spellings()
    if not names:
        return usual
    named = learn_spellings(read_words([f"0 {name}" for name in names]))  # a capital that comes first tells nothing
    forms = {key: form for key, form in named.forms.items() if key not in usual.ordinary}
    return replace(usual, forms=forms | usual.forms, pairs=named.pairs | usual.pairs)
