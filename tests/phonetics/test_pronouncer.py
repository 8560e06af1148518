import importlib
import logging
import pickle
import sys
import unicodedata
from concurrent.futures import ThreadPoolExecutor
from unittest.mock import MagicMock, patch

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from smt_postedit.phonetics.english import ARPABET_IDS
from smt_postedit.phonetics.inventory import FIRST_LETTER_ID, IDS, PHONEMES
from smt_postedit.phonetics.languages import EPITRAN_RULES
from smt_postedit.phonetics.memo import BatchMemo
from smt_postedit.phonetics.network import Network
from smt_postedit.phonetics.pronouncer import pronouncer
from smt_postedit.phonetics.rules import SpellingRules
from smt_postedit.text.errors import InputError
from smt_postedit.text.tokens import words


def ipa(text, lang="en", rough=False):
    voice = pronouncer(lang, rough)
    return "".join(voice.symbols(b"".join(voice.pronounce(words(text)))))


@pytest.mark.parametrize(
    ("text", "lang", "expected"),
    [
        ("pump", "en", "pəmp"),
        ("a", "en", "ə"),
        ("nitewave", "en", "naɪtweɪv"),
        ("nitewave's", "en-GB", "naɪtweɪvz"),
        ("naïve", "eng", "naɪiv"),
        ("nvr", "en", "ɛnviɑɹ"),
        ("ceață", "ro", "t͡ʃeat͡sə"),
        ("kjøkken", "no", "çøkɛn"),
        ("αβ", "el", "#180β"),
    ],
)
def test_pronunciations(text, lang, expected):
    assert ipa(text, lang) == expected


@pytest.mark.parametrize(
    ("written", "spoken", "lang"),
    [("25", "twenty five", "en"), ("B12", "bee twelve", "en"), ("R&D", "are and dee", "en"), ("5", "cinci", "ro")],
)
def test_numbers_and_letters_sound_as_they_are_said(written, spoken, lang):
    assert ipa(written, lang) == ipa(spoken, lang)


def test_letter_rules_read_long_drug_names():
    assert ipa("hydroxyzine", rough=True) == "hɪdɹoʊksɪzin"
    assert ipa("zentraphil", rough=True) == ipa("zentrafill", rough=True)
    assert ipa("colonel", rough=True) == ipa("kernel")


def test_links_and_tags_are_silent_and_other_scripts_stay_apart():
    assert ipa("https://example.org/a <b> " + "x" * 100) == ""
    assert len({ipa(word) for word in ("Αθήνα", "сказал", "東京", "大阪")} - {""}) == 4


def test_the_network_gives_what_g2p_en_gives():
    made_up = words("a zentrafil zentra zen corvana activationist pokrzywinski hydroxyzine nitewave qqq")
    with patch.dict(sys.modules, dict.fromkeys(("nltk", "nltk.corpus", "nltk.tokenize", "inflect"), MagicMock())):
        original = importlib.import_module("g2p_en").G2p()
    expected = {word: bytes(ARPABET_IDS[p.rstrip("012")] for p in original.predict(word)) for word in made_up}
    assert Network(ARPABET_IDS).predict(made_up) == expected


def test_spelling_rules_give_what_epitran_gives():
    samples = {
        "ro": "ceață gheață înțelegere chiar climatologică",
        "no": "sammenslåinga skjære kjøkken gjerne viktig skinne",
        "de": "schreiben straße mädchen zwölf tag",
        "fr": "oiseaux garçon gentil château",
        "ru": "сказал объект её",
    }
    with patch.object(logging, "basicConfig"), patch("panphon.FeatureTable"):
        from epitran.simple import SimpleEpitran

        for lang, sample in samples.items():
            original, ours = SimpleEpitran(EPITRAN_RULES[lang]), SpellingRules(EPITRAN_RULES[lang])
            expected = [unicodedata.normalize("NFD", original.transliterate(word)) for word in sample.split()]
            assert [unicodedata.normalize("NFD", word) for word in ours.transcribe(sample.split())] == expected


def test_every_languages_rules_load_and_keep_words_apart():
    sample = ["anna", "", "тест", "कमल", "a"]
    for name in set(EPITRAN_RULES.values()):
        rules = SpellingRules(name)
        assert rules.transcribe(sample) == [rules.transcribe([word])[0] for word in sample], name


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.text(max_size=40), st.sampled_from(["en", "ro", "zh"]))
def test_any_text_gets_one_pronunciation_for_each_word(text, lang):
    sounds = pronouncer(lang).pronounce(words(text))
    assert len(sounds) == len(words(text))
    assert all(0 < sound < len(PHONEMES) or sound >= FIRST_LETTER_ID for word in sounds for sound in word)


def test_ids_never_move_since_stored_indexes_hold_them():
    assert [IDS[symbol] for symbol in ("i", "ɯ", "p", "s", "j")] == [1, 30, 31, 53, 86]


def test_an_unknown_language_is_refused():
    with pytest.raises(InputError, match="'english' is not a language code"):
        pronouncer("english")


def test_a_pickled_pronouncer_is_the_shared_one():
    assert pickle.loads(pickle.dumps(pronouncer("ro"))) is pronouncer("ro-RO")


def test_the_memo_stays_right_when_threads_overflow_it():
    calls = []
    memo = BatchMemo(lambda keys: calls.append(keys) or [key.upper() for key in keys], size=8)
    assert memo(["a", "b", "a"]) + memo(["b", "c"]) == list("ABABC")
    assert calls == [["a", "b"], ["c"]]
    batches = [[f"w{n % 23}" for n in range(first, first + first % 13)] for first in range(400)]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(memo, batches)) == [[key.upper() for key in batch] for batch in batches]
