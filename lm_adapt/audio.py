"""WAV files as the samples that a recogniser takes."""

import wave
from pathlib import Path

import numpy as np

from smt_postedit.text.errors import InputError

MAX_SECONDS = 600


def read_wav(path: Path, rate: int) -> bytes:
    """Mono 16-bit samples at `rate`, from a PCM file of any rate, depth and number of channels."""
    try:
        with wave.open(str(path)) as file:
            channels, width, file_rate = file.getparams()[:3]
            data = file.readframes(MAX_SECONDS * file_rate + 1)
        if not file_rate:
            raise wave.Error("a sample rate of 0")
    except (wave.Error, EOFError) as error:
        raise InputError(
            f"{path}: not a PCM WAV file ({str(error) or 'it ends early'}). "
            f"Convert it, for example with: ffmpeg -i CLIP -ac 1 -ar {rate} clip.wav"
        ) from None
    frames = len(data) // (channels * width)
    if frames > MAX_SECONDS * file_rate:
        raise InputError(f"{path}: the clip is over the limit of {MAX_SECONDS // 60} minutes. Split it at pauses.")
    octets = np.frombuffer(data, np.uint8, frames * channels * width).reshape(frames, channels, width)
    if width == 1:
        samples = (octets[:, :, 0] - 128.0).mean(axis=1) * 256
    else:
        samples = (octets[:, :, -1].view(np.int8) * 256.0 + octets[:, :, -2]).mean(axis=1)
    length = frames * rate // file_rate
    if file_rate != rate and length:
        samples = np.fft.irfft(np.fft.rfft(samples), length) * length / frames
    return samples.round().clip(-32768, 32767).astype(np.int16).tobytes()
