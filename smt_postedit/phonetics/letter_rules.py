"""English words read by letter rules, with the plain vowels that names, drugs and foreign words mostly have."""

import re
from collections.abc import Sequence

from smt_postedit.phonetics.inventory import IDS

# Each rule is a pattern and its sounds. At each place, the first rule that matches is used.
_LONG = r"(?=[bcdfgklmnprstvz]es?$)"  # before a silent e
_RULES = rf"""
a{_LONG} eɪ; i(?<!^i)(?=ne$) i; [iy]{_LONG} aɪ; o{_LONG} oʊ; u{_LONG} u; le$(?<=..[^aeiou]le) ə l; e$(?<=..[^aeiou]e)
e(?=s$)(?<=..[bdfklmnprtv]e); eau oʊ; igh aɪ; [ae][iy] eɪ; e[ae] i; ie i; oo u; ou u; e[uw] u; o[aw] oʊ; a[uw] ɔ
o[iy] ɔɪ; [eiu]r(?![aeiouyr]) ɝ; a(?=r) ɑ; a$ ə; a æ; e ɛ; y(?<![^aeiou]y)(?=[aeiou]) j; [iy](?=[aeou]|$) i; [iy] ɪ
o(?=r) ɔ; o oʊ; u(?=[^aeiou](?![aeiouy])) ə; u u
[ts]ion ʃ ə n; tsch ʃ; sch ʃ; tch t͡ʃ; ch(?![lr]) t͡ʃ; cz t͡ʃ; s[hz] ʃ; zh ʒ; ph f; th θ; wh w; x(?<=^x) z; x k s
[kg]n(?<=^..) n; wr(?<=^..) ɹ; ps(?<=^..) s
qu k w; c(?=[eiy]) s; [ckq]h? k; dg d͡ʒ; g(?=[ey]) d͡ʒ; ng(?![aeiouy]) ŋ; gh? ɡ; j d͡ʒ; h(?![aeiouy]); rh? ɹ; b b; d d
f f; h h; l l; m m; n n; p p; s s; t t; v v; w w; z z
"""
_TABLE = [rule.split() for rule in re.split("[;\n]", _RULES) if rule.strip()]
_ANY_RULE = re.compile("|".join(f"{pattern}()" for pattern, *_ in _TABLE))  # the group's number names the rule
_SOUNDS = [b"", *(bytes(IDS[symbol] for symbol in symbols) for _, *symbols in _TABLE)]
_DOUBLED = re.compile(rb"(.)\1+", re.DOTALL)


def read_by_rule(words: Sequence[str]) -> list[bytes]:
    """Phoneme ids for words of the letters a to z."""
    read = (b"".join([_SOUNDS[rule.lastindex or 0] for rule in _ANY_RULE.finditer(word)]) for word in words)
    return [_DOUBLED.sub(lambda run: run[1], sounds) for sounds in read]
