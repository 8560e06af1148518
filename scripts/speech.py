"""Speaking text with flite's synthetic voices, and recognising it with pocketsphinx.

Clips and transcripts are kept in a work folder, so an interrupted run goes on where it stopped.
"""

import json
import re
import shutil
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from platformdirs import user_cache_path
from xxhash import xxh3_64_hexdigest

from smt_postedit.lm_adapt.recogniser import Recogniser, Recognition

DEFAULT_WORK = user_cache_path("smt-postedit", appauthor=False) / "speech"
VOICES = ("slt", "rms", "awb")  # an American woman, an American man and a Scottish man
# One search pass in place of two, and fewer live hypotheses: about half the time of the default settings.
QUICK = {"fwdflat": False, "maxhmmpf": 3000, "maxwpf": 10}
_LETTERS = re.compile(r"(?<!\S)(?!(?:a i|i a)(?!\S))[a-z](?: [a-z])+(?!\S)")


class UnfinishedError(Exception):
    """Some of the transcripts that were asked for are not in the work folder yet."""


class Utterance(NamedTuple):
    voice: str
    text: str

    @property
    def name(self) -> str:
        return f"{self.voice}-{xxh3_64_hexdigest(self.text.encode())}"


def speak(utterance: Utterance, work: Path) -> Path:
    clip = work / "clips" / f"{utterance.name}.wav"
    if not clip.exists():
        if shutil.which("flite") is None:
            sys.exit("The speech synthesiser flite is missing. Install it, for example with: apt install flite")
        clip.parent.mkdir(parents=True, exist_ok=True)
        # flite reads the "a" of "a m" as the article, unless it is a capital.
        text = _LETTERS.sub(lambda letters: letters[0].upper(), utterance.text)
        draft = clip.with_suffix(".part")
        subprocess.run(["flite", "-voice", utterance.voice, "-t", f"{text} ", "-o", draft], check=True)
        draft.replace(clip)
    return clip


def transcribe(
    utterances: Sequence[Utterance],
    work: Path,
    lm: Path | None = None,
    lexicon: Path | None = None,
    settings: dict = QUICK,
    finished_only: bool = False,
) -> list[Recognition]:
    """What pocketsphinx hears. Transcripts are stored by the content of the model and lexicon, and the settings."""
    system = [xxh3_64_hexdigest(path.read_bytes()) if path else None for path in (lm, lexicon)]
    log = work / "transcripts" / f"{xxh3_64_hexdigest(json.dumps([system, settings]).encode())}.jsonl"
    log.parent.mkdir(parents=True, exist_ok=True)
    lines = log.read_text("utf-8").splitlines() if log.exists() else []
    records = (json.loads(line) for line in lines if line.endswith("]]"))  # a killed run may leave half a line
    heard = {name: Recognition(text, tuple(confidences)) for name, text, confidences in records}
    if waiting := [utterance for utterance in dict.fromkeys(utterances) if utterance.name not in heard]:
        if finished_only:
            raise UnfinishedError
        recogniser = Recogniser(lm, lexicon, **settings)
        with log.open("a", encoding="utf-8") as file:
            for done, utterance in enumerate(waiting, 1):
                heard[utterance.name] = recogniser.recognise(speak(utterance, work))
                print("\n" + json.dumps([utterance.name, *heard[utterance.name]]), end="", file=file, flush=True)
                if done % 100 == 0 or done == len(waiting):
                    print(f"{lm or 'stock model'}: {done} of {len(waiting)}", file=sys.stderr)
    return [heard[utterance.name] for utterance in utterances]
