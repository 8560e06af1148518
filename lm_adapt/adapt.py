"""Adapting a recogniser's general language model to a domain's transcripts (Cucu et al. 2013)."""

import json
import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from pathlib import Path

from smt_postedit.lm_adapt.arpa import write_arpa
from smt_postedit.lm_adapt.estimate import estimate
from smt_postedit.lm_adapt.hints import Hint, rank_hints
from smt_postedit.lm_adapt.lexicon import Lexicon, format_lexicon, pronounce_words
from smt_postedit.lm_adapt.mix import fit_weights, mix
from smt_postedit.lm_adapt.model import BackoffModel
from smt_postedit.lm_adapt.perplexity import score_words
from smt_postedit.lm_adapt.texts import sentences_of
from smt_postedit.storage.files import atomic_write
from smt_postedit.text.errors import InputError
from smt_postedit.text.tokens import is_opaque

FILES = MODEL_FILE, LEXICON_FILE, HINTS_FILE, REPORT_FILE = "adapted.arpa", "lexicon.dict", "hints.txt", "report.json"
_HELD_OUT = 10  # one sentence in this many
_WEIGHT_RANGE = 0.05, 0.95  # neither model is ever shut out, whatever a small held-out text says
_ACRONYM = re.compile(r"\b[A-Z]{2,5}\b")


@dataclass(frozen=True)
class Report:
    """Perplexities are over the held-out words that the general model knows; unknown rates are in percent."""

    held_out_sentences: int
    perplexity_before: float
    perplexity_after: float
    unknown_rate_before: float
    unknown_rate_after: float


@dataclass(frozen=True)
class Adaptation:
    """`weight` is the transcripts' share of the mixture. There is no report without text to hold out."""

    model: BackoffModel
    lexicon: Lexicon
    hints: list[Hint]
    weight: float
    report: Report | None

    def summary(self) -> str:
        lines = [f"Weight of the transcripts  {self.weight:.2f}", f"Recovered words            {len(self.lexicon):,}"]
        if report := self.report:
            lines += [
                f"Held-out sentences         {report.held_out_sentences:,}",
                f"Perplexity                 {report.perplexity_before:.1f} -> {report.perplexity_after:.1f}",
                f"Unknown words              {report.unknown_rate_before:.2f}% -> {report.unknown_rate_after:.2f}%",
            ]
        return "".join(f"{line}\n" for line in lines)

    def save(self, folder: Path) -> None:
        check_folder(folder)
        summary = {"weight": self.weight, "recovered_words": len(self.lexicon)}
        texts = {
            LEXICON_FILE: format_lexicon(self.lexicon),
            HINTS_FILE: "".join(f"{hint.phrase}\n" for hint in self.hints),
            REPORT_FILE: json.dumps(summary | (asdict(self.report) if self.report else {}), indent=2) + "\n",
        }
        write_arpa(self.model, folder / MODEL_FILE)
        for name, text in texts.items():
            with atomic_write(folder / name) as file:
                file.write(text.encode())


def check_folder(folder: Path) -> None:
    """Refuse a folder in which saving would replace anything but an earlier adaptation."""
    taken = [name for name in FILES if (folder / name).exists()]
    if folder.is_file():
        raise InputError(f"{folder} is a file. Name a folder to write to.")
    if taken and MODEL_FILE not in taken:
        raise InputError(f"{folder / taken[0]} would be replaced, and is not from an adaptation. Name another folder.")


def adapt(
    general: BackoffModel,
    texts: Sequence[str],
    *,
    heard: Sequence[str] | None = None,
    dev: Sequence[str] = (),
    weight: float | None = None,
    lang: str = "en",
) -> Adaptation:
    """Mix a model of `texts`, raw or corrected, into `general`, and pronounce the words that are new to it.

    The weight and the report come from `dev`, or else from the last tenth of the texts, which then joins the model.
    `heard` is the recogniser's version of each text. It only ranks the hints.
    """
    if weight is not None and not 0 < weight < 1:
        raise InputError(f"The weight is {weight}. Give a number between 0 and 1, such as 0.8.")
    sentences, held_out = (_spoken_sentences(part, general.speller()) for part in (texts, dev))
    if not sentences:
        raise InputError("The transcripts have no words. Give some text to adapt to.")
    known = set(general.vocabulary)
    new = Counter(word for sentence in sentences for word in sentence if word not in known)
    acronyms = {word.lower() for text in texts if not text.isupper() for word in _ACRONYM.findall(text)}
    lexicon = pronounce_words([word for word, _ in new.most_common()], lang, acronyms)
    cut = len(sentences) if held_out else len(sentences) - len(sentences) // _HELD_OUT
    held_out = held_out or sentences[cut:]
    domain = estimate(sentences[:cut], general.order)
    if weight is None:
        weight = min(max(fit_weights([general, domain], held_out)[1], _WEIGHT_RANGE[0]), _WEIGHT_RANGE[1])
    model = mix([general, domain], [1 - weight, weight])
    report = _compare(general, model, held_out) if held_out else None
    if cut < len(sentences):
        model = mix([general, estimate(sentences, general.order)], [1 - weight, weight])
    return Adaptation(model, lexicon, rank_hints(general, texts, heard), weight, report)


def _spoken_sentences(texts: Sequence[str], spell: Callable[[str], str]) -> list[list[str]]:
    """Without links and tags such as <unk> or [noise], which nobody says."""
    sentences = (sentence for text in texts for sentence in sentences_of(re.sub(r"\[[^\[\]\n]{1,30}\]", " ", text)))
    spoken = ([spell(word) for word in sentence if not is_opaque(word)] for sentence in sentences)
    return [sentence for sentence in spoken if sentence]


def _compare(general: BackoffModel, adapted: BackoffModel, sentences: list[list[str]]) -> Report:
    (before, known), (after, now_known) = score_words(general, sentences), score_words(adapted, sentences)
    perplexities = (float(10 ** -scores[known].mean()) for scores in (before, after))
    unknown_rates = (float(100 * (~mask).sum() / sum(map(len, sentences))) for mask in (known, now_known))
    return Report(len(sentences), *perplexities, *unknown_rates)
