"""What people add to a transcript that nobody said: speakers' names, times, and notes such as [laughs]."""

from collections import Counter
from collections.abc import Collection

import regex

from smt_postedit.text.tokens import words

_TIME = r"[\[(]?\d{1,2}:\d\d(?::\d\d)?(?:[.,]\d{1,3})?[\])]?"
_PARTICLE = r"(?:van|von|de[lnr]?|d[aiu]|la|le|bin|al) "
_NAME = (
    rf"(?:\p{{Lu}}[\w'’-]{{0,24}}\.? (?:{_PARTICLE}){{0,2}}){{0,3}}[\p{{Lu}}\p{{Lo}}][\w'’-]{{0,24}}(?: \d{{1,2}})?"
    r"|(?i:speaker|spk)[ _]?\w{1,2}"
)
_SURNAME_FIRST = r"(?:\p{Lu}[\w'’-]{1,24}, )?"
_NOTE = regex.compile(
    rf"^[ \t]*(?:{_TIME}[ \t]+)?(?i:speaker)[ _]\w{{1,2}}[ \t]*$"
    r"|\[[^\[\]]{0,120}\]|\{[^{}]{0,60}\}|[♪♫]+|(?<!\S)\*\p{L}[\p{L} ]{0,30}\*(?!\w)|>>+"
    r"|\(?\b\d{1,2}:\d\d:\d\d(?:[.,]\d{1,3})?\)?|\(\d{1,2}:\d\d\)"
    rf"|^[ \t]*(?:{_TIME}[ \t-]*)?(?:{_SURNAME_FIRST}(?:{_NAME})[ \t]+)?{_TIME}[ \t]*$"
    rf"|^[ \t]*{_TIME}[ \t]+(?:{_NAME})[ \t]*$",
    regex.MULTILINE,
)
_LABEL = regex.compile(
    rf"(?:^|(?<=[.!?] ))[ \t]{{0,40}}(?:{_TIME} )?\**({_SURNAME_FIRST}(?:{_NAME}))\**(?: {{1,12}})?"
    r"(?::\**(?=\s|$)|：)",
    regex.MULTILINE,
)
_ASIDE = regex.compile(r"\([^()\n]{1,60}\)|<[^<>\n]{1,40}>")
_NEARBY = 40  # characters


def blank_annotations(text: str, other: Collection[tuple[str, str]] | None) -> tuple[str, int]:
    """The text with spaces in place of its annotations, and their number.

    `other` holds the word pairs of the recogniser's text, when this is the corrected one. Words in parentheses, or
    before a colon, are speech if the recogniser heard them there too.
    """
    count = 0

    def blank(match: regex.Match[str]) -> str:
        nonlocal count
        count += 1
        return " " * len(match[0])

    def heard(match: regex.Match[str]) -> bool:
        inside, source = words(match[0]), match.string
        before = words(source[max(match.start() - _NEARBY, 0) : match.start()])[-1:]
        after = words(source[match.end() : match.end() + _NEARBY])[:1]
        return other is None or (*before, *inside[:1]) in other or (*inside[-1:], *after) in other

    text = _NOTE.sub(blank, text)
    labels = Counter(match[1] for match in _LABEL.finditer(text)) if ":" in text or "：" in text else Counter()
    if labels:
        text = _LABEL.sub(lambda m: blank(m) if labels[m[1]] > 1 or m[1].isupper() or not heard(m) else m[0], text)
    return _ASIDE.sub(lambda match: match[0] if heard(match) else blank(match), text), count
