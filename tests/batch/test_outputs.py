from pathlib import Path

SUBTITLES = "1\n00:00:01,000 --> 00:00:02,000\nWe sail\n\n2\n00:00:02,000 --> 00:00:03,000\nto brindle wick\n"


def test_no_output_replaces_a_file_of_an_input_folder(postedit):
    Path("texts").mkdir()
    Path("texts/a.txt").write_text("fog at sea\n")
    status, _, message = postedit("lm train texts --order 2 -o texts/a.txt")
    assert (status, Path("texts/a.txt").read_text()) == (2, "fog at sea\n")
    assert "belongs to the input" in message


def test_a_folder_can_be_corrected_again_with_its_edits_beside_the_output(postedit):
    Path("in").mkdir()
    Path("in/a.txt").write_text("to brindle wick\n")
    for _ in range(2):
        assert postedit("correct in --terms terms.txt -o out --edits out/edits.jsonl")[0] == 0
    assert Path("out/a.txt").read_text() == "to Brindlewick\n"


def test_a_hyphen_is_standard_output(postedit):
    Path("a.txt").write_text("to brindle wick\n")
    assert postedit("correct a.txt --terms terms.txt -o -")[:2] == (0, "to Brindlewick\n")
    assert not Path("-").exists()


def test_the_page_gives_an_edit_its_own_line_and_calls_no_suggestion_made(postedit):
    Path("a.srt").write_text(SUBTITLES)
    assert postedit("correct a.srt --terms terms.txt --suggest --html page.html")[0] == 0
    page = Path("page.html").read_text("utf-8")
    assert "a.srt:7" in page and '"suggested"' in page and '"made"' not in page
