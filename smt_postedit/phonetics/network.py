"""g2p_en's encoder-decoder from letters to phonemes, run in batches on its own weights.

Importing g2p_en would download NLTK data.
"""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import numpy.typing as npt

from smt_postedit.phonetics.packaged import packaged_file

Matrix = npt.NDArray[Any]

_BATCH = 384  # words; their states stay in the processor's cache
_MOST_PHONEMES = 20
_END_OF_WORD, _FIRST_LETTER = 2, 3
_START, _STOP = 2, 3


class _Cell:
    """A GRU with its input embedding folded in. Gates are halved so that a sigmoid is one tanh."""

    def __init__(self, weights: Mapping[str, Matrix], side: str) -> None:
        recurrent, bias = weights[f"{side}_w_hh"], weights[f"{side}_b_hh"]
        self.size = size = recurrent.shape[1]
        inputs = weights[f"{side}_emb"] @ weights[f"{side}_w_ih"].T + weights[f"{side}_b_ih"]  # [symbols, 3 * size]
        self.gate_inputs = (inputs + bias)[:, : 2 * size] / 2
        self.fresh_inputs = inputs[:, 2 * size :].copy()
        self.gate_weights = np.ascontiguousarray(recurrent[: 2 * size].T) / 2
        self.fresh_weights = np.ascontiguousarray(recurrent[2 * size :].T) / 2
        self.fresh_bias = bias[2 * size :] / 2

    def step(self, symbols: Matrix, state: Matrix) -> Matrix:
        gates = state @ self.gate_weights
        gates += self.gate_inputs[symbols]
        np.tanh(gates, out=gates)
        gates += 1  # twice the reset gate, then twice the update gate
        fresh = state @ self.fresh_weights
        fresh += self.fresh_bias
        fresh *= gates[:, : self.size]
        fresh += self.fresh_inputs[symbols]
        np.tanh(fresh, out=fresh)
        kept = state - fresh
        kept *= gates[:, self.size :]
        kept *= 0.5
        fresh += kept
        return fresh


class Network:
    def __init__(self, arpabet_ids: Mapping[str, int]) -> None:
        with np.load(packaged_file("g2p_en", "checkpoint20.npz")) as weights:
            self._encoder, self._decoder = _Cell(weights, "enc"), _Cell(weights, "dec")
            self._output, self._output_bias = np.ascontiguousarray(weights["fc_w"].T), weights["fc_b"]
        # After four special symbols, its outputs are ARPAbet in order, with each vowel at three stresses.
        copies = {name: 4 if name == "UW" else 3 if name[0] in "AEIOU" else 1 for name in sorted(arpabet_ids)}
        self._ids = np.array([0] * 4 + [arpabet_ids[n] for n, count in copies.items() for _ in range(count)], np.uint8)

    def predict(self, words: Iterable[str]) -> dict[str, bytes]:
        """Phoneme ids for distinct words of the letters a to z."""
        ordered = sorted(words)
        sounds: list[bytes] = []
        for first in range(0, len(ordered), _BATCH):
            sounds += self._decode(self._encode(ordered[first : first + _BATCH]))
        return dict(zip(ordered, sounds, strict=True))

    def _encode(self, words: list[str]) -> Matrix:
        """The final state of each sorted word. Words that begin alike share those steps."""
        lengths = np.array([len(word) for word in words])
        letters = np.array(words, f"S{lengths.max() + 1}").view(np.uint8).reshape(len(words), -1)
        symbols = np.where(letters > 0, letters.astype(np.intp) - ord("a") + _FIRST_LETTER, _END_OF_WORD)
        final = np.empty((len(words), self._encoder.size), np.float32)
        states = np.zeros((1, self._encoder.size), np.float32)
        active, nodes = np.arange(len(words)), np.zeros(len(words), np.intp)
        for position in range(symbols.shape[1]):
            branches, nodes = np.unique(nodes * 32 + symbols[active, position], return_inverse=True)
            states = self._encoder.step(branches % 32, states[branches // 32])
            done = lengths[active] == position
            final[active[done]] = states[nodes[done]]
            active, nodes = active[~done], nodes[~done]
        return final

    def _decode(self, states: Matrix) -> list[bytes]:
        sounds = np.zeros((len(states), _MOST_PHONEMES), np.uint8)
        active, symbols = np.arange(len(states)), np.full(len(states), _START)
        for position in range(_MOST_PHONEMES):
            states = self._decoder.step(symbols, states)
            symbols = (states @ self._output + self._output_bias).argmax(axis=1)
            going = symbols != _STOP
            active, symbols, states = active[going], symbols[going], states[going]
            if not len(active):
                break
            sounds[active, position] = self._ids[symbols]
        return [row.tobytes().replace(b"\0", b"") for row in sounds]
