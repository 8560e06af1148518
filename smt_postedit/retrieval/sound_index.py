"""Finds, among many pronunciations, those that sound like a query.

Each pronunciation is filed under a few keys: the ends of its consonant skeleton and the start of its coarse form,
whole and with one sound left out. Similar sounds share a group, so most mishearings leave some key intact.
A 64-bit sketch ranks what the keys bring up, and only the best few are aligned.
"""

from collections.abc import Mapping
from dataclasses import dataclass, fields

import numpy as np

from smt_postedit.compiled.hashing import SEED, extend
from smt_postedit.compiled.jit import Array, inner, jit, prefetch
from smt_postedit.compiled.ragged import Ragged
from smt_postedit.phonetics.distance import align_side_by_side
from smt_postedit.phonetics.inventory import PHONEMES

_LONGEST = 255  # phonemes; longer pronunciations are never matched
_SKELETON_WINDOW = 5
_COARSE_WINDOW = 6
_MOST_KEYS = 2 * (_SKELETON_WINDOW + 1) + _COARSE_WINDOW + 1
_BUCKET_LIMIT = 192  # entries kept under one key
_ALIGNED = 24  # candidates aligned for each query, besides two for each result wanted
_VOWEL_GROUPS = 4  # groups 1 to 4; group 0 is for weak sounds, which keys ignore
_BATCH = 1 << 14


def _sound_groups() -> Array:
    names = "-1234PTKFSCNLR"
    groups = np.arange(256, dtype=np.uint8)
    groups[: len(PHONEMES)] = [names.index(phoneme.group) for phoneme in PHONEMES]
    return groups


@dataclass(frozen=True)
class SoundIndex:
    sounds: Array  # uint8: the pronunciations, end to end
    offsets: Array  # int64 [entries + 1]
    groups: Array  # uint8 [256]: the group of each phoneme
    buckets: Array  # int32 [2**n + 1]: where each bucket starts in the next two
    entries: Array  # int32
    sketches: Array  # int64

    @classmethod
    def build(cls, pronunciations: Ragged, priors: Array | None = None) -> "SoundIndex":
        """Where too many entries share a key, those with the higher prior are kept."""
        count = pronunciations.rows
        order = np.arange(count) if priors is None else np.argsort(-np.asarray(priors), kind="stable")
        size = 1 if count <= _ALIGNED else 1 << max(min(64 * count, 1 << 17), 8 * count).bit_length()
        groups, buckets = _sound_groups(), np.zeros(size + 1, np.int32)
        return cls(*pronunciations, groups, buckets, *_file(*pronunciations, groups, order, buckets))

    def search(
        self, queries: Ragged, costs: Array, top: int, max_distance: float | Array
    ) -> tuple[Array, Array, Array]:
        """(query rows, entry rows, distances) of up to `top` entries for each query, nearest first.

        Distances are those of `phonetics.distance.distances`. The limit may differ from query to query,
        and a tighter one is quicker.
        """
        limits = np.empty(queries.rows, np.float32)
        limits[:] = max_distance
        stored = self.sounds, self.offsets, self.groups, self.buckets, self.entries, self.sketches
        parts = []
        for first in range(0, max(queries.rows, 1), _BATCH):
            batch = limits[first : first + _BATCH]
            found = np.empty((len(batch), top), np.int64)
            apart = np.full((len(batch), top), np.inf, np.float32)
            _search(*stored, queries.values, queries.offsets[first:], costs, batch, found, apart)
            hits = np.flatnonzero(apart.ravel() < np.inf)
            parts.append((hits // top + first, found.ravel()[hits], apart.ravel()[hits]))
        rows, entries, distances = map(np.concatenate, zip(*parts, strict=True))
        return rows, entries, distances

    def arrays(self, prefix: str = "") -> dict[str, Array]:
        return {prefix + name: array for name, array in vars(self).items()}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, Array], prefix: str = "") -> "SoundIndex":
        return cls(*(arrays[prefix + field.name] for field in fields(cls)))


@inner
def _add_keys(packed: int, length: int, family: int, loose: bool, mask: int, keys: Array, count: int) -> int:
    """Add the bucket of a string packed a byte to a sound and, if `loose`, of the string less each sound."""
    keys[count] = extend(SEED + family, packed) >> 8 & mask
    count += 1
    for position in range(length if loose and length > 1 else 0):
        low = packed & ((1 << 8 * position) - 1)
        keys[count] = extend(SEED + family, (packed >> 8 * position + 8 << 8 * position) | low) >> 8 & mask
        count += 1
    return count


@inner
def _keys_of(sounds: Array, groups: Array, mask: int, loose: bool, keys: Array) -> int:
    """Write the buckets of a pronunciation to `keys`, and return how many there are."""
    if not 0 < len(sounds) <= _LONGEST:
        return 0
    if mask == 0:
        keys[0] = 0
        return 1
    head = tail = coarse = consonants = length = previous = 0
    for position in range(len(sounds)):
        group = int(np.int64(groups[sounds[position]]))
        if group == 0 or group == previous:
            continue
        previous = group
        if length < _COARSE_WINDOW:
            coarse = coarse << 8 | group
            length += 1
        if group > _VOWEL_GROUPS:
            tail = (tail << 8 | group) & ((1 << 8 * _SKELETON_WINDOW) - 1)
            consonants += 1
            if consonants <= _SKELETON_WINDOW:
                head = tail
    window = min(consonants, _SKELETON_WINDOW)
    count = _add_keys(head, window, 0, loose, mask, keys, int(np.int64(0)))
    if consonants > window:
        count = _add_keys(tail, window, 0, loose, mask, keys, count)
    return _add_keys(coarse, length, 1, loose, mask, keys, count)


@inner
def _sketch(sounds: Array, groups: Array) -> int:
    """A bit for each phoneme, for each group, and for each pair of consonant groups that follow one another."""
    sketch = previous = 0
    for position in range(len(sounds)):
        sound = int(np.int64(sounds[position]))
        group = int(np.int64(groups[sound]))
        sketch |= 1 << (sound * 11 % 23) | 1 << (23 + group % 14)
        if group > _VOWEL_GROUPS and group != previous:
            sketch |= 1 << (37 + (previous * 9 + group) % 26)
            previous = group
    return sketch


@inner
def _count_bits(number: int) -> int:
    bits = np.uint64(number)
    bits = bits - ((bits >> np.uint64(1)) & np.uint64(0x5555555555555555))
    bits = (bits & np.uint64(0x3333333333333333)) + ((bits >> np.uint64(2)) & np.uint64(0x3333333333333333))
    bits = (bits + (bits >> np.uint64(4))) & np.uint64(0x0F0F0F0F0F0F0F0F)
    return int(np.int64((bits * np.uint64(0x0101010101010101)) >> np.uint64(56)))


@jit
def _file(sounds: Array, offsets: Array, groups: Array, order: Array, buckets: Array) -> tuple[Array, Array]:
    """Fill `buckets` by a counting sort: the first pass counts, the second places."""
    size = len(buckets) - 1
    keys, filled, latest = np.empty(_MOST_KEYS, np.int64), np.empty(size, np.int32), np.empty(size, np.int32)
    entries, sketches = np.empty(0, np.int32), np.empty(0, np.int64)
    for placing in range(2):
        for bucket in range(size):
            if placing:
                buckets[bucket + 1] = buckets[bucket] + filled[bucket]
            filled[bucket], latest[bucket] = 0, -1
        entries, sketches = np.empty(buckets[size], np.int32), np.empty(buckets[size], np.int64)
        for entry in order:
            pronunciation = sounds[offsets[entry] : offsets[entry + 1]]
            sketch = _sketch(pronunciation, groups)
            for index in range(_keys_of(pronunciation, groups, size - 1, size > 0, keys)):
                bucket = keys[index]
                if latest[bucket] != entry and filled[bucket] < _BUCKET_LIMIT:
                    if placing:
                        entries[buckets[bucket] + filled[bucket]] = entry
                        sketches[buckets[bucket] + filled[bucket]] = sketch
                    filled[bucket] += 1
                    latest[bucket] = entry
    return entries, sketches


@inner
def _insert(found: Array, apart: Array, entry: int, distance: np.float32) -> None:
    """Keep the nearest entries in order. Of two as near, the earlier row comes first."""
    place = len(found)
    while place and (distance < apart[place - 1] or (distance == apart[place - 1] and entry < found[place - 1])):
        place -= 1
        if place + 1 < len(found):
            found[place + 1], apart[place + 1] = found[place], apart[place]
    if place < len(found):
        found[place], apart[place] = entry, distance


@jit
def _search(
    sounds: Array,
    offsets: Array,
    groups: Array,
    buckets: Array,
    entries: Array,
    sketches: Array,
    queries: Array,
    query_offsets: Array,
    costs: Array,
    limits: Array,
    found: Array,
    apart: Array,
) -> None:
    keys, most = np.empty(_MOST_KEYS, np.int64), _ALIGNED + 2 * found.shape[1]
    meant, scratch = np.zeros((_LONGEST, most), np.uint8), np.empty((4, _LONGEST + 1, most), np.float32)
    # Candidates are chained by how many bits of their sketch differ.
    chains, links = np.empty(65, np.int64), np.empty(_MOST_KEYS * _BUCKET_LIMIT, np.int64)
    candidates, aligned = np.empty(len(links), np.int64), np.empty(most, np.int64)
    taken = np.zeros(len(offsets), np.bool_)
    for query in range(len(limits)):
        heard = queries[query_offsets[query] : query_offsets[query + 1]]
        sketch, allowance = _sketch(heard, groups), limits[query] * len(heard)
        most_bits = min(int(4.5 + 3 * allowance), 5 + _count_bits(sketch) * 2 // 5)
        for bits in range(most_bits + 1):
            chains[bits] = -1
        count = 0
        used = _keys_of(heard, groups, len(buckets) - 2, allowance > 0.5, keys)
        for index in range(used):
            prefetch(buckets, keys[index])
        for index in range(used):
            for posting in range(buckets[keys[index]], buckets[keys[index] + 1], 16):
                prefetch(sketches, posting)
                prefetch(entries, posting)
        for index in range(used):
            for posting in range(buckets[keys[index] + 1] - 1, buckets[keys[index]] - 1, -1):
                at, chain = np.uint64(count), np.uint64(_count_bits(sketch ^ sketches[np.uint64(posting)]))
                candidates[at], links[at], chains[chain] = entries[np.uint64(posting)], chains[chain], count
                count += 1
        done = longest = 0
        for bits in range(most_bits + 1 if count else 0):
            link = chains[bits]
            while link >= 0 and done < len(aligned):
                entry, link = candidates[link], links[link]
                length = offsets[entry + 1] - offsets[entry]
                fits = abs(len(heard) - length) <= 2.5 * limits[query] * max(len(heard), length) + 1
                is_new = fits & ~taken[entry]  # no branch depends on these, so the loads overlap
                aligned[done], taken[entry], longest = entry, fits, max(longest, length * is_new)
                prefetch(sounds, offsets[entry])
                done += is_new
        for lane in range(np.uint64(done)):
            first = offsets[aligned[lane]]
            for position in range(np.uint64(min(longest, len(sounds) - first))):  # what lies past its end is never read
                meant[position, lane] = sounds[np.uint64(first) + position]
        if done:
            align_side_by_side(heard, meant, longest, done, costs, scratch)
        for lane in range(done):
            taken[aligned[lane]] = False
            length = offsets[aligned[lane] + 1] - offsets[aligned[lane]]
            distance = np.float32(scratch[0, length, lane] / max(len(heard), length))
            if distance <= limits[query]:
                _insert(found[query], apart[query], aligned[lane], distance)
