"""Varied term lists drawn from the corrected side of pairs, to fit and check the term chooser on."""

import random
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from smt_postedit.compiled.hashing import word_hashes
from smt_postedit.compiled.ragged import ragged_bytes
from smt_postedit.corpora.decoding import read_lines
from smt_postedit.corpora.pairs import read_pairs
from smt_postedit.phonetics.distance import default_costs
from smt_postedit.phonetics.pronouncer import pronouncer
from smt_postedit.retrieval.lexicon import common_sounds, lexicon
from smt_postedit.text.edits import starts_sentence
from smt_postedit.text.kinds import FILLERS
from smt_postedit.text.passages import Pair
from smt_postedit.text.tokens import words

SETS = {
    **dict.fromkeys(("earnings21-google", "earnings21-amazon", "earnings21-kaldi-librispeech"), "en"),
    **dict.fromkeys(("primock57-whisper", "primock57-deepgram", "commonvoice-en-azure", "slurp"), "en"),
    **dict.fromkeys(("atis-whisper", "atcosim-whisper"), "en"),
    "npsc-no": "no",
    "commonvoice-ro-whisper": "ro",
}
LONG_LISTS = {
    15_000: ("earnings21-google", "primock57-deepgram", "slurp"),
    100_000: ("earnings21-amazon", "commonvoice-en-azure"),
}
NOT_TERMS = FILLERS | {"ok", "okay", "yeah", "yep", "thanks", "hi", "ohh"}
RESPELLINGS = (
    *(("e$", ""), ("y$", "i"), ("y$", "ie"), ("ie$", "y"), ("(?<=.)i(?=.)", "y"), ("c(?=[aoulr])", "k"), ("ph", "f")),
    *(("f", "ph"), (r"([lnstm])\1", r"\1"), ("([ln])$", r"\1\1"), ("er$", "r"), ("(cks|cs|ks)$", "x"), ("on$", "en")),
    *(("(?<=.)s(?=[aeiou])", "z"), ("e[ea]", "i"), ("or", "our"), ("an$", "en"), ("ck", "k"), ("a$", "ah")),
)
CAPITALISED_RUN = re.compile(r"\b[A-ZÆØÅ][\w&]+(?:[ -](?:(?:of|and|&) )?[A-ZÆØÅ][\w&]+){0,4}(?![\w'’-])")


class Trial(NamedTuple):
    lang: str
    pairs: Sequence[Pair]
    terms: list[str]


def said_terms(pairs: Sequence[Pair], lang: str) -> list[str]:
    """What a user might list: runs of capitalised words, rare words, and rare words with the word after them."""
    names, keys = set(), [words(pair.corrected) for pair in pairs]
    for pair in pairs:
        runs = CAPITALISED_RUN.finditer(pair.corrected)
        names |= {run[0] for run in runs if not starts_sentence(pair.corrected, run.start())}
    distinct = sorted({key for line in keys for key in line})
    zipf = dict(zip(distinct, lexicon(lang).zipf(word_hashes(distinct)).tolist(), strict=True))
    ceiling = 3.2 if lang == "en" else 2.6
    rare = {key for key in distinct if zipf[key] < ceiling and len(key) >= 5 and key.isalpha()}
    rare -= {key for key in rare if key.endswith(("ed", "ly", "ing"))} | {key for name in names for key in words(name)}
    phrases = {
        f"{word} {after}"
        for line in keys
        for word, after in pairwise(line)
        if word in rare and zipf[after] < 4.5 and after.isalpha()
    }
    names = {name for name in names if min((zipf.get(key, 0) for key in words(name)), default=9) < 5 + (" " in name)}
    return sorted(term for term in names | rare | phrases if NOT_TERMS.isdisjoint(words(term)))


def look_alikes(terms: Sequence[str], lang: str, chance: random.Random) -> list[str]:
    """Each term with one word changed for a rare one that sounds similar: a name that is listed but was not said."""
    parts = [term.split() for term in terms]
    places = [chance.randrange(len(part)) for part in parts]
    keys = [part[place].lower() for part, place in zip(parts, places, strict=True)]
    rows, entries, apart = common_sounds(lang).search(
        ragged_bytes(pronouncer(lang).pronounce(keys)), default_costs(lang), 8, 0.3
    )
    changed = {}
    for row, entry, distance in zip(rows.tolist(), entries.tolist(), apart.tolist(), strict=True):
        if entry > 12_000 and distance > 0.05 and (row not in changed or chance.random() < 0.3):
            word = lexicon(lang).words([entry])[0].title()
            changed[row] = " ".join([*parts[row][: places[row]], word, *parts[row][places[row] + 1 :]])
    return list(changed.values())


def drawn_list(pairs: Sequence[Pair], lang: str, size: int, others: Sequence[str], chance: random.Random) -> list[str]:
    """Some of the terms that were said, look-alikes of some of the rest, and unrelated names and rare words."""
    said = said_terms(pairs, lang)
    chance.shuffle(said)
    count = min(int(len(said) * chance.uniform(0.5, 0.8)), size * 2 // 3)
    terms = said[:count] + look_alikes(said[count : count + count // 5], lang, chance)
    missing = max(size - len(terms), 0)
    rare_rows = range(len(lexicon(lang)) // 5, len(lexicon(lang)))
    terms += [word for word in lexicon(lang).words(chance.sample(rare_rows, missing // 10)) if len(word) > 5]
    return terms + chance.sample(others, min(max(size - len(terms), 0), len(others)))


def respelt(pairs: Sequence[Pair], terms: list[str], chance: random.Random) -> tuple[list[Pair], list[str]]:
    """Give some listed names an unusual spelling, in the list and in the corrections, as brands and people often have.

    The sets have few such names, and they are what users most want to list.
    """
    counts = Counter(run[0] for pair in pairs for run in CAPITALISED_RUN.finditer(pair.corrected))
    changes = {}
    for name in terms:
        if counts[name] and name.isalpha() and name.istitle() and len(name) > 3 and chance.random() < 0.25:
            spellings = sorted({re.sub(old, new, name, count=1) for old, new in RESPELLINGS} - {name})
            zipfs = lexicon("en").zipf(word_hashes(word.lower() for word in (name, *spellings)))
            if zipfs[0] < 4.7 and (unusual := [s for s, zipf in zip(spellings, zipfs[1:], strict=True) if zipf < 3]):
                changes[name] = chance.choice(unusual)

    def rewritten(text: str) -> str:
        return re.sub(r"\b[A-Z]\w+", lambda word: changes.get(word[0], word[0]), text)

    return [replace(pair, corrected=rewritten(pair.corrected)) for pair in pairs], list(map(rewritten, terms))


def trials(data: Path, split: str) -> Iterator[Trial]:
    """Each set with short lists for stretches of it, and with longer lists and the Earnings-21 list for all of it."""
    chance = random.Random(0)
    catalog, earnings = read_lines(data / "names/catalog.txt"), read_lines(data / "earnings21-terms/terms.txt")
    for name, lang in SETS.items():
        pairs = read_pairs(data / name / f"{split}.tsv")
        if "kaldi" in name:
            pairs = pairs[: len(pairs) // 3]  # its errors would outnumber those of every other set
        sizes = [(pairs[first : first + 800], chance.choice((30, 100, 300))) for first in range(0, len(pairs), 800)]
        sizes.append((pairs, 3000))
        sizes += [(pairs[:5000], size) for size, sets in LONG_LISTS.items() if name in sets]
        for stretch, size in sizes:
            terms = drawn_list(stretch, lang, size, catalog, chance)
            yield Trial(lang, *(respelt(stretch, terms, chance) if lang == "en" else (stretch, terms)))
        if lang == "en":
            yield Trial(lang, pairs if name.startswith("earnings") else pairs[:2000], earnings)
