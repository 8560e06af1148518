"""Recognising WAV files with pocketsphinx, under a given language model and lexicon."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from pocketsphinx import Decoder

from smt_postedit.lm_adapt.audio import read_wav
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
        # pocketsphinx ends the process on some faults in its files, so it is given checked copies.
        with TemporaryDirectory() as folder:
            if lm is not None:
                from smt_postedit.lm_adapt.arpa import write_arpa
                from smt_postedit.lm_adapt.arpa_reader import read_arpa

                model = read_arpa(lm)
                settings["lm"] = str(Path(folder, "model.arpa"))
                write_arpa(model.renamed(fold).truncated(_MAX_ORDER), str(settings["lm"]))
            if lexicon is not None:
                from smt_postedit.lm_adapt.lexicon import write_full_dictionary

                settings["dict"] = str(Path(folder, "words.dict"))
                write_full_dictionary(lexicon, Path(str(settings["dict"])))
            self._decoder = Decoder(**{"loglevel": "FATAL", **settings})

    def recognise(self, wav: Path) -> Recognition:
        """One clip, as one utterance. The result does not depend on earlier clips."""
        samples = read_wav(wav, _RATE)
        self._decoder.reinit_feat()
        self._decoder.start_utt()
        self._decoder.process_raw(_PADDING + samples + _PADDING, full_utt=True)
        self._decoder.end_utt()
        spoken = [segment for segment in self._decoder.seg() or () if segment.word[0] not in "<[("]
        text = " ".join(segment.word.partition("(")[0] for segment in spoken)
        return Recognition(text, tuple(min(segment.prob, 1.0) for segment in spoken))
