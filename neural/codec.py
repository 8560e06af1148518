"""Texts as the model reads them: sentencepiece ids and phoneme ids. A text is word keys joined by spaces."""

import io
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
import sentencepiece
import torch
from torch import Tensor

from smt_postedit.compiled.ragged import Ragged, ragged, ragged_bytes
from smt_postedit.phonetics.pronouncer import pronouncer

PAD, START, END, MASK = 0, 1, 2, 3
PHONEMES = 256
LONGEST = 256
"""The most pieces or phonemes that the model reads or writes at once."""

_SILENCE = b"\xff"
_FIXED_PIECES = 4 + 256  # the special ids and the bytes


class Sequences:
    """Ragged rows of ids, kept on the device."""

    def __init__(self, rows: Ragged, device: torch.device) -> None:
        self.lengths = np.minimum(rows.lengths, LONGEST - 1)
        self._values, self._starts, self._lengths = (
            torch.from_numpy(array).to(device) for array in (rows.values, rows.offsets, self.lengths)
        )

    def padded(self, rows: Tensor, width: int, ended: bool = False) -> Tensor:
        """The chosen rows as [rows, width], each followed by END if `ended`."""
        columns = torch.arange(width, device=rows.device)
        lengths = self._lengths[rows, None]
        values = self._values[(self._starts[rows, None] + columns).clamp_(max=len(self._values) - 1)].long()
        values.masked_fill_(columns >= lengths, PAD)
        return values.masked_fill_(columns == lengths, END) if ended else values


class Inputs(NamedTuple):
    text: Sequences
    phonemes: Sequences


def learn_pieces(texts: Iterable[str], size: int) -> bytes:
    """A sentencepiece model of about `size` pieces, or, for 0, of a size that suits the texts."""
    counts = Counter(word for text in texts for word in text.split() if len(word) < LONGEST) or Counter("a")
    letters = len({letter for word in counts for letter in word}) + 1
    model = io.BytesIO()
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=(word for word, count in sorted(counts.items()) for _ in range(min(count, 1000))),
        model_writer=model,
        model_type="bpe",
        vocab_size=max(size or min(16000, _FIXED_PIECES + letters + len(counts) // 6), _FIXED_PIECES + letters),
        hard_vocab_limit=False,
        byte_fallback=True,
        character_coverage=1.0,
        normalization_rule_name="identity",
        pad_id=PAD,
        bos_id=START,
        eos_id=END,
        unk_id=MASK,  # free for this use, since bytes spell whatever is unknown
        unk_surface="",
        num_threads=1,
        minloglevel=2,
    )
    return model.getvalue()


class Codec:
    def __init__(self, model: bytes, lang: str) -> None:
        self.model = model
        self.lang = lang
        self._pieces = sentencepiece.SentencePieceProcessor(model_proto=model)

    @property
    def size(self) -> int:
        """The number of pieces, rounded up to a size at which matrix products are quick."""
        return -(-len(self._pieces) // 64) * 64

    def pieces(self, texts: Sequence[str]) -> Ragged:
        """An empty text is one MASK, so that there is always something to attend to."""
        rows = [self._pieces.encode(text) or [MASK] for text in texts]
        return ragged(rows, np.int32)

    def phonemes(self, texts: Sequence[str]) -> Ragged:
        """Pronounced word by word, and run together, since a recogniser mishears the boundaries too."""
        vocabulary = list({word: None for text in texts for word in text.split()})
        sounds = dict(zip(vocabulary, pronouncer(self.lang).pronounce(vocabulary), strict=True)).__getitem__
        return ragged_bytes([b"".join(map(sounds, text.split())) or _SILENCE for text in texts])

    def inputs(self, texts: Sequence[str], device: torch.device) -> Inputs:
        return Inputs(Sequences(self.pieces(texts), device), Sequences(self.phonemes(texts), device))

    def text(self, pieces: Sequence[int]) -> str:
        known = len(self._pieces)
        return " ".join(self._pieces.decode([piece for piece in pieces if piece < known]).split())
