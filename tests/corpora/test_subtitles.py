import pytest

from smt_postedit.corpora.formats.detection import parse_text
from smt_postedit.text.errors import InputError

MERGE = "brindle wick => Brindlewick"


def srt(*cues):
    return "\n".join(f"{n}\n00:00:0{n},000 --> 00:00:0{n + 1},000\n{cue}\n" for n, cue in enumerate(cues, 1))


def vtt(*cues):
    return "WEBVTT\n" + "".join(f"\n00:0{n}.000 --> 00:0{n + 1}.000\n{cue}\n" for n, cue in enumerate(cues))


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (["to brindle", "wick and home"], ["to Brindlewick", "and home"]),
        (["to brindle", "wick, and home"], ["to Brindlewick,", "and home"]),
        (["we go to brindle", "wick."], ["we go to", "Brindlewick."]),
        (["brindle", "wick"], ["brindle", "wick"]),
        (["to brindle\nwick and home"], ["to Brindlewick\nand home"]),
        (["<i>to brindle\nwick</i>"], ["<i>to Brindlewick</i>"]),
        (["<b>brindle</b> wick"], ["<b>Brindlewick</b>"]),
        (["- to brindle\n- wick it"], ["- to brindle\n- wick it"]),
        (["ANN: to brindle", "BO: wick it"], ["ANN: to brindle", "BO: wick it"]),
        (["ANN: to brindle", "ANN: wick it"], ["ANN: to Brindlewick", "ANN: it"]),
        (["{\\an8}brindle\\hwick"], ["{\\an8}Brindlewick"]),
    ],
)
def test_a_merge_in_subtitles(fix, before, after):
    assert fix(srt(*before), "a.srt", MERGE) == srt(*after)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (["Um."], ["Um."]),
        (["So we, um,", "left."], ["So we,", "left."]),
        (["Um,\nthen it rained."], ["Then it rained."]),
        (["It ended. Um,", "then it rained."], ["It ended.", "Then it rained."]),
        (["- Um.\n- Yes?"], ["- Um.\n- Yes?"]),
        (["well um", "um no"], ["well", "no"]),
    ],
)
def test_a_deletion_never_empties_a_cue(fix, before, after):
    assert fix(srt(*before), "a.srt", "um =>") == srt(*after)


def test_an_emptied_cue_goes_on_request_and_the_rest_are_renumbered(fix):
    expected = "1\n00:00:02,000 --> 00:00:03,000\nYes.\n"
    assert fix(srt("Um.", "Yes."), "a.srt", "um =>", drop_cues=True) == expected


def test_unchanged_words_of_an_edit_keep_their_cue(fix):
    assert fix(srt("in new", "york now"), "a.srt", "new york => New York") == srt("in New", "York now")


def test_unspaced_text_across_cues(fix):
    assert fix(srt("请到中关", "春地铁站。"), "a.srt", "中关春 => 中关村") == srt("请到中关村", "地铁站。")


def test_speakers_names_stay(fix):
    cues = "Jon Smyth: I am jon", "Jon Smyth: yes", "Ask Jon"
    assert fix(vtt(*cues), "a.vtt", "jon => John") == vtt("Jon Smyth: I am John", "Jon Smyth: yes", "Ask John")


def test_webvtt_is_read_and_written_with_its_escapes(fix):
    assert fix(vtt("a t &amp; t &lt;3"), "a.vtt", "a t & t => AT&T <US>") == vtt("AT&amp;T &lt;US&gt; &lt;3")


def test_webvtt_blocks_that_are_not_speech_stay(fix):
    text = "WEBVTT pier\n\nNOTE pier\n\npier\n00:01.000 --> 00:02.000 region:pier\n"
    text += "<v pier><ruby>pier<rt>pier</rt></ruby>\n\nNOTE\npier\n"
    assert fix(text, "a.vtt", "pier => peer") == text.replace("<ruby>pier", "<ruby>peer")


def test_context_stops_at_a_new_voice_and_after_a_long_pause():
    text = vtt("<v A>one", "<v A>two</v> <v B>three", "four") + "\n01:00.000 --> 01:01.000\nfive\n"
    assert [p.text for p in parse_text(text, "a", "vtt").passages] == ["one two", "three four", "five"]


def test_rolling_captions_are_read_once_and_changed_everywhere(fix):
    cues = "to<00:00.500><c> pier</c>", "to pier\n ", "to pier\nnow<00:02.500><c> then</c>"
    assert parse_text(vtt(*cues), "a", "vtt").passages[0].text == "to pier now then"
    assert fix(vtt(*cues), "a.vtt", "pier => peer") == vtt(*cues).replace("pier", "peer")


def test_only_a_cue_that_grew_too_long_is_rewrapped(fix):
    before = srt("<i>we met the WHO today</i>", "this line was already far too long")
    after = srt("<i>we met the World Health\nOrganization today</i>", "this line was already far too long")
    assert fix(before, "a.srt", "who => World Health Organization", max_line_length=30) == after


@pytest.mark.parametrize(
    ("text", "message"),
    [("just text\n", "a:1: found no line of times"), (srt("hi") + "\n2\n00:00:0x --> later\nyo\n", "a:6: cannot read")],
)
def test_broken_subtitles_are_refused(text, message):
    with pytest.raises(InputError, match=message):
        parse_text(text, "a", "srt")


@pytest.mark.parametrize("speaker", ["Jan van Smith", "Smith, Jo (she/her)", "jo smith"])
def test_the_speakers_of_a_meeting_are_not_speech(fix, speaker):
    before = vtt(f"{speaker}: ask smith", f"{speaker}: today")
    assert fix(before, "a.vtt", "smith => Smyth") == before.replace("ask smith", "ask Smyth")
