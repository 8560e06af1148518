"""Recognising WAV files with pocketsphinx, under a given language model and lexicon."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from pocketsphinx import Decoder

from smt_postedit.lm_adapt.audio import read_wav
from smt_postedit.text.errors import InputError
from smt_postedit.text.tokens import fold

_RATE = 16_000
_PADDING = bytes(2 * _RATE * 3 // 10)  # without 0.3 s of silence, the first and last words are often lost
_MAX_ORDER = 5  # pocketsphinx's limit


class Recognition(NamedTuple):
    """Words between spaces, and the posterior probability of each."""

    text: str
    confidences: tuple[float, ...]


class Recogniser:
    """pocketsphinx's US English recogniser. `lexicon` adds to its dictionary; `settings` go to its Decoder."""

    def __init__(self, lm: Path | None = None, lexicon: Path | None = None, **settings: float | str) -> None:
        with TemporaryDirectory() as folder:
            files = _checked_copies(lm, lexicon, Path(folder)) if lm or lexicon else {}
            self._decoder = Decoder(**{"loglevel": "FATAL", **files, **settings})

    def recognise(self, wav: Path) -> Recognition:
        """One clip, as one utterance. The result does not depend on earlier clips."""
        samples = read_wav(wav, _RATE)
        if not any(samples):  # pocketsphinx hears words in perfect silence
            return Recognition("", ())
        self._decoder.reinit_feat()
        self._decoder.start_utt()
        self._decoder.process_raw(_PADDING + samples + _PADDING, full_utt=True)
        self._decoder.end_utt()
        spoken = [segment for segment in self._decoder.seg() or () if segment.word[0] not in "<[("]
        text = " ".join(segment.word.partition("(")[0] for segment in spoken)
        return Recognition(text, tuple(min(segment.prob, 1.0) for segment in spoken))


def _checked_copies(lm: Path | None, lexicon: Path | None, folder: Path) -> dict[str, str]:
    """pocketsphinx ends the process on some faults in its files, so it never reads a user's own."""
    from smt_postedit.lm_adapt.arpa import write_arpa
    from smt_postedit.lm_adapt.arpa_reader import read_arpa
    from smt_postedit.lm_adapt.lexicon import format_lexicon, read_lexicon, sphinx_dictionary

    files = {"dict": folder / "words.dict"}
    added, words = read_lexicon(lexicon) if lexicon else {}, None
    if lm:
        model = read_arpa(lm).renamed(fold).truncated(_MAX_ORDER)
        write_arpa(model, files.setdefault("lm", folder / "model.arpa"))
        words = set(model.vocabulary)  # a large dictionary beside a small model takes many seconds to load
    dictionary = sphinx_dictionary(added, words)
    if words and words.isdisjoint(dictionary):
        raise InputError(f"{lm}: none of its words has a pronunciation. Give them with --lexicon.")
    files["dict"].write_bytes(format_lexicon(dictionary).encode())
    return {name: str(path) for name, path in files.items()}
