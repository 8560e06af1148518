"""Reading a model that Moses trained."""

import math
import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from smt_postedit.align.corpus import align_pairs
from smt_postedit.align.spellings import Spellings
from smt_postedit.compiled.jit import Array, jit
from smt_postedit.compiled.ragged import ranks
from smt_postedit.compiled.words import numbered
from smt_postedit.corpora.decoding import read_lines
from smt_postedit.lm_adapt.arpa_reader import KENLM_MAGIC, read_arpa
from smt_postedit.lm_adapt.model import SYMBOLS, BackoffModel
from smt_postedit.lm_adapt.table import score_span
from smt_postedit.phrase.decoder import Weights
from smt_postedit.phrase.engine import SmtEngine
from smt_postedit.phrase.filter import NO_FILTER, rule_distances
from smt_postedit.phrase.moses_table import BOUND_APOSTROPHE, read_moses_table, written_form
from smt_postedit.phrase.moses_tokens import MosesTokenEngine, split_pairs
from smt_postedit.phrase.tuning import Tuner
from smt_postedit.text.errors import InputError
from smt_postedit.text.passages import Pair
from smt_postedit.text.tokens import fold

_TABLE, _LM = "phrase table", "language model"
_ROLES = {
    "PhraseDictionary.*|ProbingPT": _TABLE,
    "KENLM|SRILM|IRSTLM": _LM,
    "WordPenalty": "word_penalty",
    "PhrasePenalty": "phrase_penalty",
    "UnknownWordPenalty": "unknown_word",
    "Distortion|LexicalReordering": "reordering",
}
_DEFAULT_TABLE_LIMIT = 20


class Imported(NamedTuple):
    """`notes` say where the engine will differ from Moses."""

    engine: SmtEngine
    notes: list[str]


class _Feature(NamedTuple):
    options: dict[str, str]
    weights: list[float]


def _sections(path: Path) -> dict[str, list[tuple[int, str]]]:
    sections: dict[str, list[tuple[int, str]]] = {}
    lines: list[tuple[int, str]] = []
    for number, line in enumerate(read_lines(path), 1):
        if (line := line.partition("#")[0].strip()).startswith("["):
            lines = sections.setdefault(line.strip("[]"), [])
        elif line:
            lines.append((number, line))
    if "feature" not in sections or "weight" not in sections:
        raise InputError(f"{path}: there are no [feature] and [weight] sections. Give a moses.ini of Moses 2 or later.")
    return sections


def _features(path: Path, sections: dict[str, list[tuple[int, str]]]) -> dict[str, _Feature]:
    weights = {}
    for number, line in sections["weight"]:
        name, _, values = line.partition("=")
        try:
            weights[name.strip()] = numbers = [float(value) for value in values.split()]
        except ValueError:
            numbers = []
        if not numbers or not math.isfinite(sum(numbers)):
            raise InputError(f"{path}:{number}: expected 'Name= numbers', found {line[:60]!r}. Mend the line.")
    features = {}
    for number, line in sections["feature"]:
        kind, *settings = line.split()
        options = dict(setting.partition("=")[::2] for setting in settings)
        role = next((role for pattern, role in _ROLES.items() if re.fullmatch(pattern, kind)), None)
        if role == "reordering":
            features[role] = _Feature(options, [])
            continue
        factors = {value for option, value in options.items() if option.endswith("factor")}
        if role is None or role in features or factors - {"0"} or options.get("oov-feature", "0") != "0":
            raise InputError(
                f"{path}:{number}: this {kind} cannot be imported. Keep one phrase table and one language model, "
                "both on surface words, with the word, phrase and unknown word penalties."
            )
        name = options.get("name", f"{kind}0")
        if name not in weights and role != "unknown_word":
            raise InputError(f"{path}:{number}: {name} has no weight. Add it under [weight].")
        features[role] = _Feature(options, weights.get(name, [1.0]))
    for role in (_TABLE, _LM):
        if role not in features or "path" not in features[role].options:
            raise InputError(f"{path}: no {role} is named under [feature]. Add one, with its path.")
    return features


def _locate(configuration: Path, named: str, role: str, option: str) -> Path:
    """A file in its text form, where moses.ini says it is or, if the model has moved, beside moses.ini."""
    folder, path = configuration.parent, Path(named)
    for place in (folder / path, path, folder / path.name, folder.parent / path.name, folder / "../model" / path.name):
        stems = [place, place.with_suffix(".arpa")] if role == _LM else [place]
        for file in (Path(f"{stem}{suffix}") for stem in stems for suffix in ("", ".gz")):
            if file.is_file() and not _is_binary(file):
                return file
    raise InputError(f"{configuration}: the {role} {named} is missing or binary. Name its text form with {option}.")


def _is_binary(path: Path) -> bool:
    with path.open("rb") as file:
        return path.suffix in (".minphr", ".binphr") or file.read(len(KENLM_MAGIC)) == KENLM_MAGIC


def _folded(model: BackoffModel) -> tuple[BackoffModel, Spellings]:
    """The model on keys, and each word's commonest form, which is how edits will write it."""
    rarest_first = np.argsort(model.probabilities[0], kind="stable").tolist()
    forms = (written_form(model.vocabulary[number]) for number in rarest_first if number >= len(SYMBOLS))
    usual = {fold(form): form for form in forms}
    spellings = Spellings({key: form for key, form in usual.items() if form != key})
    chosen = set(usual.values())
    model = model.renamed(lambda token: token if written_form(token) in chosen else f"‹{token}›")
    return model.renamed(lambda token: fold(written_form(token))), spellings


@jit
def _phrase_scores(lm: Array, order: int, words: Array, offsets: Array) -> Array:
    scores = np.empty(len(offsets) - 1)
    for row in range(len(scores)):
        phrase = words[offsets[row] : offsets[row + 1]]
        scores[row] = score_span(lm, order, phrase, 0, len(phrase))
    return scores


def _within_limit(engine: SmtEngine, limit: int) -> Array:
    """Moses keeps each source's best targets, by their weighted scores and their LM score without context."""
    decoder, weights = engine.decoder, engine.weights
    alone = _phrase_scores(decoder.lm, decoder.order, *decoder.targets) * math.log(10)
    sources = numbered(engine.table.texts(engine.table.sources))[1]
    return ranks(sources, -(decoder.rule_scores(weights)[:-1] + weights.lm * alone)) < (limit or len(sources))


def import_moses(path: Path, lang: str = "en", table: Path | None = None, lm: Path | None = None) -> Imported:
    """Read a moses.ini, or a folder that holds one. `table` and `lm` name text files in place of those in it."""
    if path.is_dir():
        choices = [path / folder / "moses.ini" for folder in ("", "mert-work", "model")]
        path = next((choice for choice in choices if choice.is_file()), choices[0])
    sections = _sections(path)
    features = _features(path, sections)
    (options, translation), language = features[_TABLE], features[_LM]
    read = read_moses_table(table or _locate(path, options["path"], _TABLE, "--table"))
    if (columns := read.table.scores.shape[1]) != len(translation):
        raise InputError(f"{path}: the table has {columns} scores and {len(translation)} weights. Give one for each.")
    model, spellings = _folded(read_arpa(lm or _locate(path, language.options["path"], _LM, "--lm")))
    penalties = [features[role].weights[0] if role in features else 0.0 for role in Weights._fields[2:]]
    weights = Weights(tuple(translation), language.weights[0], *penalties)

    # Tokens such as 's and 't, which only Moses's tokeniser makes.
    split = any(key.startswith(BOUND_APOSTROPHE) or key.endswith("l" + BOUND_APOSTROPHE) for key in model.vocabulary)
    engine = (MosesTokenEngine if split else SmtEngine)(read.table, model, weights, lang, NO_FILTER, spellings)
    limit = options.get("table-limit", "")
    within = _within_limit(engine, int(limit) if limit.isdecimal() else _DEFAULT_TABLE_LIMIT)
    monotone = [line for _, line in sections.get("distortion-limit", [])] == ["0"]
    notes = {
        f"Left out {read.left_out:,} entries with punctuation or an empty side.": read.left_out > 0,
        "The model allows reordering, which our monotone decoder never does.": not monotone,
        "The model's words are cut by Moses's tokeniser, so correcting with it needs the moses extra.": split,
    }
    engine = replace(engine, table=engine.table.take(np.flatnonzero(within)))
    return Imported(engine, [note for note, applies in notes.items() if applies])


def filter_by_sound(engine: SmtEngine, threshold: float | None = None, dev: Sequence[Pair] = ()) -> SmtEngine:
    """Without the rules that sound further apart than `threshold`, or than the strictest that costs no WER on `dev`."""
    distances = rule_distances(engine.table, engine.lang)
    if threshold is None:
        pairs = split_pairs(dev, engine.lang) if isinstance(engine, MosesTokenEngine) else dev
        threshold = Tuner(engine.decoder, align_pairs(pairs, engine.lang)).threshold(engine.weights, distances)
    return replace(engine, table=engine.table.take(np.flatnonzero(distances <= threshold)), threshold=threshold)
