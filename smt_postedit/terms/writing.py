"""How a term is written where it was heard."""

from smt_postedit.terms.facts import has_name
from smt_postedit.terms.heard import Heard
from smt_postedit.terms.placing import placed
from smt_postedit.terms.replacements import is_joined_like
from smt_postedit.terms.scan import SPACE, stem
from smt_postedit.terms.targets import Targets
from smt_postedit.text.tokens import tokenize

_FUNCTION_WORD_ZIPF = 5.9
_VOWELS, _ROMAN = frozenset("aeiouy"), frozenset("ivx")
_SMALL_WORDS = frozenset(("of", "and", "the", "for", "in", "on", "at", "to", "de", "van", "von"))


def written(heard: Heard, targets: Targets, first: int, end: int, row: int) -> tuple[int, int, str]:
    """The (start, end, new) that writes a target over heard words [first, end). A possessive ending stays."""
    index, start, stop = heard.words.place(first, end)
    text, last = heard.words.texts[index], heard.words.keys(end - 1, end)[0]
    new = _cased(heard, targets, first, end, row)
    if stem(last) != last and not new.lower().endswith(("'s", "’s")):
        stop -= 2
    elif targets.lang == "en" and _adds_s(heard, targets, first, end, row):
        is_name = heard.capitals[end - 1] > 1 or (
            new[0].isupper() and not heard.facts.ordinary[heard.words.ids[end - 1]]
        )
        new += "'s" if is_name and _owns(heard, end) else text[stop - 1]
    if "’" in text[start:stop]:
        new = new.replace("'", "’")
    return placed(text, start, stop, new)


def _adds_s(heard: Heard, targets: Targets, first: int, end: int, row: int) -> bool:
    """Whether the last heard word is the term's, or a made-up spelling of it, with a plural or possessive s."""
    last, listed = heard.words.keys(end - 1, end)[0], targets.keys(row)[-1]
    if not last.endswith("s") or listed.endswith(("s", "x", "z", "ce", "se", "ze", "sh", "ch")):
        return False
    return last == listed + "s" or not heard.facts.known[heard.words.ids[end - 1]]


def _owns(heard: Heard, end: int) -> bool:
    """Whether the name that ends before word `end` is followed by something that it could own."""
    if end == heard.clause_ends[end - 1] or heard.words.gaps[end] != SPACE:
        return False
    return heard.zipfs[end] < _FUNCTION_WORD_ZIPF and not heard.words.keys(end, end + 1)[0].endswith("ed")


def _cased(heard: Heard, targets: Targets, first: int, end: int, row: int) -> str:
    """A term as listed, unless it is in capitals that would land on ordinary words or that its whole list has."""
    target, words = targets.listed[row], heard.words
    text, tokens = words.texts[words.text_of[first]], tokenize(target.text)
    ordinary = targets.facts.ordinary[targets.words.row(row)].tolist()
    shouts = any(plain and len(token.key) > 3 for token, plain in zip(tokens, ordinary, strict=True))
    if not target.text.isupper() or not (target.term.caseless or shouts):
        return target.text
    if text.isupper():
        return target.text
    forms = [text[start:stop] for start, stop in zip(words.starts[first:end], words.ends[first:end], strict=True)]
    as_heard = dict(zip(words.keys(first, end), forms, strict=True))
    zipfs = targets.facts.zipfs[targets.words.row(row)].tolist()
    is_name = not all(ordinary) or not all(form.islower() for form in forms)
    parts: list[str] = []
    position = 0
    for (key, start, stop), plain, zipf in zip(tokens, ordinary, zipfs, strict=True):
        listed = target.text[start:stop]
        if key in as_heard and (plain or not as_heard[key].islower()):
            form = as_heard[key]
        elif plain and not set(key) <= _ROMAN:
            form = listed.capitalize() if is_name and key not in _SMALL_WORDS else key
        elif not target.term.caseless or _is_acronym(stem(key), zipf, forms, alone=len(tokens) == 1):
            form = listed
        else:
            form = listed.capitalize()
        parts += target.text[position:start], form
        position = stop
    return "".join(parts) + target.text[position:]


def _is_acronym(key: str, zipf: float, heard_forms: list[str], alone: bool) -> bool:
    if not key.replace("'", "").isalpha() or _VOWELS.isdisjoint(key) or set(key) <= _ROMAN:
        return True
    spelt = all(len(form) == 1 or form.isupper() for form in heard_forms)
    return spelt or (len(key) <= 3 and (alone or zipf < 3))


def restyled(heard: Heard, targets: Targets, first: int, end: int, rows: list[int]) -> tuple[int, int, str] | None:
    """The (start, end, new) where a term's words were heard right, but not written as the list has them.

    Ordinary words keep their case, since most uses of "apple" or "the office" are not the name.
    """
    words, row = heard.words, rows[-1]
    target, ordinary = targets.listed[row], targets.facts.ordinary[targets.words.row(row)]
    if target.term.caseless or ordinary.all() or (target.text.isupper() and ordinary.any()):
        return None
    index, start, stop = words.place(first, end)
    text, found, wanted = words.texts[index], words.keys(first, end), targets.keys(row)
    if any(text.startswith(targets.listed[other].text, start) for other in rows):
        return None
    if wanted not in (found, [*found[:-1], stem(found[-1])]) or not is_joined_like(words, first, end, target.text):
        return None
    if not has_name(targets.facts, targets.words.row(row), targets.lang):
        return None
    if text.isupper() or (target.text.islower() and text[start:stop].lower().startswith(target.text)):
        return None  # a list in lower case asks for no capitals to be removed
    start, stop, new = written(heard, targets, first, end, row)
    return None if text[start:stop] == new else (start, stop, new)
