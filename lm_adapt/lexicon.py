"""Pronunciations of the words that a recogniser lacks, in the format of the CMU dictionary."""

from collections import defaultdict
from collections.abc import Collection, Container, Mapping, Sequence
from pathlib import Path

from smt_postedit.corpora.decoding import read_lines
from smt_postedit.lm_adapt.general import sphinx_file
from smt_postedit.lm_adapt.model import SYMBOLS
from smt_postedit.phonetics.english import ARPABET_IDS
from smt_postedit.phonetics.pronouncer import pronouncer
from smt_postedit.text.errors import InputError
from smt_postedit.text.tokens import fold

Lexicon = Mapping[str, Sequence[str]]
"""Each word's pronunciations, likeliest first, as phones between spaces."""

_ARPABET = {sound: name for name, sound in ARPABET_IDS.items()}


def pronounce_words(words: Sequence[str], lang: str = "en", acronyms: Collection[str] = ()) -> Lexicon:
    """ARPAbet for English and IPA for other languages. Words that cannot be said are left out.

    Where the network and the letter rules disagree, both are listed. `acronyms` are also spelt out.
    """
    keys = [fold(word) for word in words]
    careful, rough = pronouncer(lang), pronouncer(lang, rough=True)
    lexicon = {}
    for word, key, *ways in zip(words, keys, careful.pronounce(keys), rough.pronounce(keys), strict=True):
        if key in acronyms:
            ways.append(careful.spell(key))
        phones = ([_ARPABET.get(s, "#") for s in way] if careful.lang == "en" else careful.symbols(way) for way in ways)
        if said := [way for way in dict.fromkeys(map(" ".join, phones)) if way and "#" not in way]:
            lexicon[word] = said
    return lexicon


def format_lexicon(lexicon: Lexicon) -> str:
    return "".join(
        f"{word}{f'({number})' if number > 1 else ''} {phones}\n"
        for word, ways in lexicon.items()
        for number, phones in enumerate(ways, 1)
    )


def read_lexicon(path: Path) -> Lexicon:
    """Read English pronunciations. Stress marks are dropped, as pocketsphinx has none."""
    lexicon = defaultdict(list)
    for number, line in enumerate(read_lines(path), 1):
        if not line.strip() or line.startswith((";;", "##")):
            continue
        word, *stressed = line.split()
        phones = [phone.upper().rstrip("012") for phone in stressed]
        if not phones or not ARPABET_IDS.keys() >= set(phones):
            raise InputError(
                f"{path}:{number}: expected a word and its ARPAbet phones, such as 'haar HH AA R', "
                f"found {line!r:.60}. The phones are {' '.join(ARPABET_IDS)}."
            )
        lexicon[word.partition("(")[0] or word].append(" ".join(phones))
    return lexicon


def sphinx_dictionary(added: Lexicon, words: Container[str] | None = None) -> Lexicon:
    """pocketsphinx's dictionary, or its entries for `words`, with more pronunciations added."""
    entries = defaultdict(list)
    for line in read_lines(sphinx_file("cmudict-en-us.dict")):
        word, _, phones = line.partition(" ")
        word = word.partition("(")[0]
        if words is None or word in words:
            entries[word].append(phones)
    for word, ways in added.items():
        if word not in SYMBOLS:
            entries[fold(word)] = list(dict.fromkeys([*entries[fold(word)], *ways]))
    return entries
