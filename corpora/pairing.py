"""Finding each raw file's corrected partner: by name where the content agrees, and else by content."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from pathlib import PurePosixPath
from typing import NamedTuple

_SUFFIXES = re.compile(r"(?:\.(?:[a-z]{2,3}(?:[-_][a-z]{2,4})?|mp[34]|m4[av]|flac|opus|webm|docx|text|jsonl?))+$")
_STAGES = re.compile(
    r"final|corrected|edited|fixed|reviewed|revised|proofread|approved|checked|clean|cleaned|copy|draft|raw|auto|asr"
    r"|orig|original|machine|human|hyp|ref|reference|transcript|transcription|captions|subtitles|v\d+"
)
# Shares of the shorter file's three-word phrases that the other has too.
_CONFIRMS_NAME, _ENOUGH_ALONE, _UNRELATED = 0.3, 0.2, 0.02
_FEW_PHRASES = 8
_COMMON_PHRASE = 20  # files; a phrase in more of them says nothing
_RICHEST_FIRST = (".json", ".jsonl", ".ctm", ".vtt", ".srt")


class Partners(NamedTuple):
    raw: str
    corrected: str
    by: str


def _parts(name: str) -> list[str]:
    return [part.lstrip("0") or "0" for part in re.findall(r"v\d+\b|\d+|[^\W\d_]+", name.replace("_", " "))]


def base_name(path: str) -> str:
    """What is left of a file's name without its folder, suffixes, language and stage: ep01_FINAL.en.srt is "ep 1"."""
    name = unicodedata.normalize("NFC", path.replace("\\", "/").rpartition("/")[2]).casefold()
    return " ".join(part for part in _parts(_SUFFIXES.sub("", name)) if not _STAGES.fullmatch(part))


def _full_name(path: str) -> tuple[str, ...]:
    return *filter(None, map(base_name, PurePosixPath(path).parent.parts)), base_name(path)


def _preference(raw: str, corrected: str) -> tuple[object, ...]:
    """Of several files for one recording, the raw one with the most detail and the latest corrected one."""
    suffix = PurePosixPath(raw).suffix.lower()
    same = PurePosixPath(raw).with_suffix("") == PurePosixPath(corrected).with_suffix("")
    versions = [int(number) for number in re.findall(r"(?<![a-z])v(\d{1,4})", corrected.lower())]
    detail = _RICHEST_FIRST.index(suffix) if suffix in _RICHEST_FIRST else len(_RICHEST_FIRST)
    return "final" not in corrected.lower(), -max(versions, default=0), not same, detail, raw, corrected


class _Pairing:
    def __init__(self, raw: Mapping[str, Sequence[str]], corrected: Mapping[str, Sequence[str]]) -> None:
        self.raw, self.corrected = ({name: _phrases(keys) for name, keys in side.items()} for side in (raw, corrected))
        self.found: list[Partners] = []
        self._twins: dict[str, list[set[int]]] = defaultdict(list)

    def overlap(self, raw: str, corrected: str) -> float:
        return _overlap(self.raw[raw], self.corrected[corrected])

    def namesakes(self, key: Callable[[str], Hashable]) -> list[tuple[str, str]]:
        groups = defaultdict(list)
        for name in self.corrected:
            groups[key(name)].append(name)
        return sorted(((a, b) for a in self.raw for b in groups[key(a)]), key=lambda names: _preference(*names))

    def alike(self) -> Iterator[tuple[str, str]]:
        """The files that share enough text, best first."""
        holders = defaultdict(list)
        for name, phrases in self.corrected.items():
            for phrase in phrases:
                holders[phrase].append(name)
        scored = []
        for raw, phrases in self.raw.items():
            lists = (holders[phrase] for phrase in phrases if phrase in holders)
            votes = Counter(name for names in lists if len(names) <= _COMMON_PHRASE for name in names)
            for corrected, shared in votes.most_common(5):
                if shared >= _FEW_PHRASES and (overlap := self.overlap(raw, corrected)) >= _ENOUGH_ALONE:
                    scored.append((-overlap - _ENOUGH_ALONE * (base_name(raw) == base_name(corrected)), raw, corrected))
        return ((raw, corrected) for _, raw, corrected in sorted(scored))

    def take(self, candidates: Iterable[tuple[str, str]]) -> None:
        """Pair those that are still free. Another file of a recording that has its pair stays out."""
        for raw, corrected in list(candidates):
            if raw in self.raw and corrected in self.corrected:
                stem = _stem(raw)
                if not any(_overlap(self.raw[raw], twin) > 0.9 for twin in self._twins[stem]):
                    self._twins[stem].append(self.raw.pop(raw))
                    del self.corrected[corrected]
                    by = "name" if base_name(raw) == base_name(corrected) else "content"
                    self.found.append(Partners(raw, corrected, by))


def _stem(path: str) -> str:
    return _SUFFIXES.sub("", path.lower())


def _phrases(keys: Sequence[str]) -> set[int]:
    return set(map(hash, zip(keys, keys[1:], keys[2:], strict=False)))


def _overlap(first: set[int], second: set[int]) -> float:
    return len(first & second) / max(min(len(first), len(second)), 1)


def pair_files(
    raw: Mapping[str, Sequence[str]], corrected: Mapping[str, Sequence[str]], *, trust_names: bool = False
) -> list[Partners]:
    """Pair files, given each one's path and keys. Namesakes with no text in common pair only with `trust_names`."""
    pairing = _Pairing(raw, corrected)
    pairing.take(names for names in pairing.namesakes(_full_name) if pairing.overlap(*names) >= _CONFIRMS_NAME)
    pairing.take(pairing.alike())
    for key in (_full_name, base_name):
        candidates = pairing.namesakes(key)
        ours, theirs = Counter(a for a, _ in candidates), Counter(b for _, b in candidates)
        pairing.take(
            (a, b)
            for a, b in candidates
            if (key is _full_name or ours[a] == theirs[b] == 1)
            and (
                trust_names
                or pairing.overlap(a, b) >= _UNRELATED
                or min(len(raw[a]), len(corrected[b])) < 4 * _FEW_PHRASES
            )
        )
    return sorted(pairing.found)
