import wave
from pathlib import Path

import numpy as np
import pytest

from smt_postedit.lm_adapt.adapt import adapt
from smt_postedit.lm_adapt.arpa import write_arpa
from smt_postedit.lm_adapt.audio import read_wav
from smt_postedit.lm_adapt.estimate import estimate
from smt_postedit.lm_adapt.hints import rank_hints
from smt_postedit.lm_adapt.lexicon import pronounce_words, read_lexicon
from smt_postedit.lm_adapt.recogniser import Recogniser
from smt_postedit.text.errors import InputError

CLIP = Path(__file__).parents[2] / "examples" / "weather" / "clip.wav"
GENERAL = ["sleet will reach us by the evening", "they have more by the sea", "we will reach a view in the evening"]
DOMAIN = ["Snow is due in Aviemore.", "It stays dry in Aviemore [noise] www.example.org"]


def general(case=str.lower):
    return estimate([case(line).split() for line in GENERAL], 3)


def test_a_recovered_word_is_really_recognised(tmp_path):
    write_arpa(general(), tmp_path / "general.arpa")
    adapt(general(), DOMAIN).save(tmp_path)
    assert "aviemore" not in Recogniser(tmp_path / "general.arpa").recognise(CLIP).text
    heard = Recogniser(tmp_path / "adapted.arpa", tmp_path / "lexicon.dict").recognise(CLIP)
    assert heard.text.startswith("sleet will reach aviemore by")
    assert len(heard.confidences) == len(heard.text.split())
    assert all(0 <= confidence <= 1 for confidence in heard.confidences)


def test_silence_has_no_words(tmp_path):
    write_arpa(general(), tmp_path / "general.arpa")
    with wave.open(str(tmp_path / "silence.wav"), "wb") as file:
        file.setparams((1, 2, 16000, 0, "NONE", ""))
        file.writeframes(bytes(8000))
    assert Recogniser(tmp_path / "general.arpa").recognise(tmp_path / "silence.wav") == ("", ())


def test_only_spoken_words_that_are_new_are_recovered():
    lexicon = adapt(general(), DOMAIN).lexicon
    assert list(lexicon) == ["aviemore", "snow", "is", "due", "it", "stays", "dry"]
    assert lexicon["snow"] == ["S N OW"]


def test_a_general_model_in_capitals_is_adapted_in_capitals():
    result = adapt(general(str.upper), DOMAIN)
    assert result.lexicon["SNOW"] == ["S N OW"]
    assert "IN" not in result.lexicon
    assert result.model.in_capitals


def test_a_word_that_the_general_model_capitalises_is_not_new():
    assert list(adapt(estimate([["rain", "in", "Fife"]], 2), ["Snow in Fife."]).lexicon) == ["snow"]


def test_the_report_compares_held_out_text_and_the_model_keeps_it():
    result = adapt(general(), ["snow in the evening"] * 19 + ["hail in the evening"])
    assert result.report.held_out_sentences == 2
    assert (result.report.unknown_rate_before, result.report.unknown_rate_after) == (25, 12.5)
    assert result.report.perplexity_after < result.report.perplexity_before
    assert "hail" in result.model.vocabulary


def test_dev_text_stays_out_of_the_model():
    result = adapt(general(), DOMAIN, dev=["hail is due"])
    assert result.report.held_out_sentences == 1
    assert "hail" not in result.model.vocabulary


def test_acronyms_numbers_and_other_languages_are_pronounced():
    lexicon = pronounce_words(["ecg", "25", "雨"], acronyms={"ecg"})
    assert "IY S IY JH IY" in lexicon["ecg"]
    assert lexicon["25"] == ["T W EH N T IY F AY V"]
    assert "雨" not in lexicon
    assert pronounce_words(["nor"], "ro") == {"nor": ["n o r"]}


def test_hints_are_the_missed_phrases_as_they_are_written():
    pairs = [
        ("rain in four william", "Rain in Fort William."),
        ("four william is wet", "Fort William is wet, um, today"),
        ("four william had snow", "Fort William had snow"),
        ("the heart is back", "The haar is back."),
        ("the be is wet", "the B is wet"),
    ]
    heard, texts = zip(*pairs, strict=True)
    model = estimate([["rain", "in", "is", "wet", "the", "back", "had", "snow", "today"]], 2)
    assert [hint.phrase for hint in rank_hints(model, texts, heard)] == ["Fort William", "haar"]


def test_a_lexicon_may_have_stress_and_variants_but_no_foreign_phones(tmp_path):
    (path := tmp_path / "words.dict").write_text(";; notes\nhaar HH AA1 R\n\nhaar(2)\thh aa\n")
    assert read_lexicon(path) == {"haar": ["HH AA R", "HH AA"]}
    path.write_text("haar HH AA R\nnor n o r\n")
    with pytest.raises(InputError, match=r"words.dict:2: expected a word and its ARPAbet"):
        read_lexicon(path)


@pytest.mark.parametrize(("rate", "width", "channels"), [(16000, 2, 1), (44100, 3, 2), (8000, 1, 1), (48000, 4, 1)])
def test_any_pcm_file_gives_the_same_tone(rate, width, channels, tmp_path):
    def tone(rate):
        return np.sin(2 * np.pi * 440 * np.arange(rate) / rate) / 2

    samples = np.repeat((tone(rate) * 2**31).astype("<i4"), channels).view(np.uint8).reshape(-1, 4)[:, 4 - width :]
    with wave.open(str(path := tmp_path / "tone.wav"), "wb") as file:
        file.setparams((channels, width, rate, 0, "NONE", ""))
        file.writeframes((samples ^ (128 if width == 1 else 0)).tobytes())
    assert np.allclose(np.frombuffer(read_wav(path, 16000), np.int16) / 2**15, tone(16000), atol=0.015)
