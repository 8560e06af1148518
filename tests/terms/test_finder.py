import pickle
import random

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from smt_postedit.terms.chooser import ALL_FEATURES, DEFAULT_CHOOSER
from smt_postedit.terms.company import WINDOW
from smt_postedit.terms.finder import TermFinder
from smt_postedit.terms.lists import parse_terms
from smt_postedit.text.passages import Pair, Passage

LOOK_ALIKES = """
hydralazine/hydroxyzine prednisone/prednisolone Celebrex/Celexa Klonopin/clonidine Zantac/Xanax quinine/quinidine
Lamictal/Lamisil hypertension/hypotension vinblastine/vincristine dopamine/dobutamine cisplatin/carboplatin
tramadol/trazodone metformin/metronidazole ephedrine/epinephrine clomiphene/clomipramine perineal/peroneal
glipizide/glyburide valacyclovir/valganciclovir cyclosporine/cycloserine nifedipine/nicardipine"""
CAPITALS = ["GENERAL COUNSEL", "FINANCE", "BRINDLEWICK", "KORVANA HOLDINGS", "SG&A"]


@pytest.mark.parametrize(
    ("terms", "text", "expected"),
    [
        (["Nitewave"], "We shipped nightwave on Friday.", "We shipped Nitewave on Friday."),
        (["Zentrafil"], "She takes zentra fill daily.", "She takes Zentrafil daily."),
        (["Zentrafil"], "Stop the zen trafil today.", "Stop the Zentrafil today."),
        (["Zentrafil"], "IS ZENTRAPHIL SAFE?", "IS Zentrafil SAFE?"),
        (["Zentrafil"], "Take two zentraphils a day.", "Take two Zentrafils a day."),
        (["Korvana"], "Corvana’s results were late.", "Korvana’s results were late."),
        (["Korvana"], "We read Corvanas results.", "We read Korvana's results."),
        (["eLedger"], "E ledger is down.", "eLedger is down."),
        (["Hale, Brandt & Co"], "I called Hale Brant & Co today.", "I called Hale, Brandt & Co today."),
        (["Hale, Brandt & Co."], "I called hale brandt and co.", "I called Hale, Brandt & Co."),
        (["hydralazine"], "Hydralazeen was stopped.", "Hydralazine was stopped."),
        (["amoxicillin"], "Start amoxicilin today.", "Start amoxicillin today."),
        (["metoprolol"], "He takes metro pro lol daily.", "He takes metoprolol daily."),
        (["atorvastatin"], "Continue a torva statin at night.", "Continue atorvastatin at night."),
        (["Kubernetes"], "We deploy on cuber netties now.", "We deploy on Kubernetes now."),
        (["PostgreSQL"], "It runs on postgre s q l today.", "It runs on PostgreSQL today."),
        (["HbA1c"], "Her h b a one c is fine.", "Her HbA1c is fine."),
        (["NVRX"], "We bought n v r x shares.", "We bought NVRX shares."),
        (["Zyn-7"], "Load the zin seven cartridge.", "Load the Zyn-7 cartridge."),
        (["Node.js"], "It is written in node js now.", "It is written in Node.js now."),
        (["Anneke Vosloo"], "Ask Annika Voslu about it.", "Ask Anneke Vosloo about it."),
        (["Anneke Brindlewick"], "Ask Dr Brindelwick about it.", "Ask Dr Brindlewick about it."),
        (["Siobhán | sounds like: shiv awn"], "Ask shiv awn to call.", "Ask Siobhán to call."),
        (["Zentrafil | alias: Korvana"], "She takes corvana now.", "She takes Korvana now."),
        (["Zentrafil", "um =>"], "Um, zentra fill helps.", "Zentrafil helps."),
        (["Zentrafil", "zentra fill => filler"], "She takes zentra fill daily.", "She takes filler daily."),
        (
            ["Zentrafil", "Boston", "Acme Depot"],
            "zentrafil's in boston at acme depot",
            "Zentrafil's in Boston at Acme Depot",
        ),
        (CAPITALS, "We drove to brindle wick for Corvana holdings.", "We drove to Brindlewick for Korvana holdings."),
        (CAPITALS, "Our s g and a fell.", "Our SG&A fell."),
    ],
)
def test_misheard_terms_are_written_as_listed(correct, terms, text, expected):
    assert correct(terms, text) == expected


@pytest.mark.parametrize(
    ("terms", "text", "expected", "lang"),
    [
        (["Brøndelvik"], "vi kjører til brøndel vik i dag", "vi kjører til Brøndelvik i dag", "no"),
        (["Brøndelvik"], "vi så brøndelviks havn", "vi så brøndelviks havn", "no"),
        (["Zentrafil"], "ea ia zentra fil în fiecare zi", "ea ia Zentrafil în fiecare zi", "ro"),
        (["Зентрафил"], "она принимает зентро фил утром", "она принимает Зентрафил утром", "ru"),
        (["Kitabo"], "nina kitabu kizuri", "nina kitabu kizuri", "sw"),
    ],
)
def test_other_languages(correct, terms, text, expected, lang):
    assert correct(terms, text, lang) == expected


@pytest.mark.parametrize(
    ("terms", "text"),
    [
        (["Tavlo", "Marnex"], "Put the table near the market."),
        (["Lyft", "Flickr", "Citi"], "The lift in the city made the lights flicker."),
        (["Will", "Apple", "The Office", "Mark"], "I will mark an apple at the office."),
        (
            ["Happy", "Five", "Energy", "Radio", "Anything Else"],
            "I am happy with five energy bills and radio, or anything else.",
        ),
        (["Okay", "Delta Air Lines"], "OK, fine. OK, good. OK, then. OK, we fly delta airlines."),
        (["Nguyen | sounds like: win"], "I hope we win the game."),
        (CAPITALS, "Our general counsel works in finance at Korvana Holdings."),
        (["hydralazine"], "Hydralazine was stopped."),
        (["Zentrafil"], "She takes two Zentrafils."),
        (["Zentrafil"], "See https://zentrafill.org or write to zentra@fill.com, or zentrafill.com."),
        (["Nitewave"], "It was night. Wave to them."),
        (["Corvana", "Korvana"], "Corvana and Korvana both called."),
        (["Αθήνα", "東京都"], "Он сказал 東京 and left."),
        (["Vitamin B12", "Hepatitis C", "Phase III"], "Vitamin B6, hepatitis B and phase II."),
        (["Andrea", "Stefan"], "Andrea and Stefan met Andrea and Stefan. Then Andrew and Steven came."),
        (["R&D"], "R&D and R&D fund R&B."),
        (["Maria Lopez", "Sarah Johnston", "Bank of Iceland"], "Mario Lopez met Sarah Johnson at the Bank of Ireland."),
        (["Kristen", "Stephen", "Austria"], "Kirsten and Steven flew to Australia."),
        (["insulin glargine", "prednisone acetate"], "Use insulin glulisine and prednisolone acetate."),
    ],
)
def test_right_text_is_left_alone(correct, terms, text):
    assert correct(terms, text) == text


@pytest.mark.parametrize(
    "pair",
    LOOK_ALIKES.split(),
)
def test_one_real_drug_never_becomes_another(correct, pair):
    for listed, said in pair.split("/"), pair.split("/")[::-1]:
        text = f"She takes {said} at night.\n" + f"We gave {listed} at noon.\nThen we gave {said} at noon.\n" * 4
        assert correct([listed], text) == text


def test_a_real_word_and_a_tie_are_suggestions(find):
    (found,) = find(["Maria Vosloo"], "I spoke with Mario Vosloo today.")
    assert not found.edits and [edit.new for edit in found.suggestions] == ["Maria Vosloo"]
    assert "real word" in found.suggestions[0].reason
    (found,) = find(["Zentrafil", "Zentrafyl"], "She takes zentrafel daily.")
    assert not found.edits and {edit.new for edit in found.suggestions} == {"Zentrafil", "Zentrafyl"}


def test_edits_carry_their_entry_and_listed_terms_are_protected(find):
    (found,) = find(["Zentrafil | id: d-17", "bill pump"], "Take zentra fill near the bill pump.")
    (edit,) = found.edits
    assert (edit.old, edit.entry_id, edit.source, edit.kind) == ("zentra fill", "d-17", "term", "name")
    assert 0.5 < edit.confidence < 1 and found.protected == [(26, 35)]


def test_an_earlier_mention_counts_only_within_the_window(find):
    def confidence(before):
        found = find(["Brindlewick"], f"{before}\nWe drove to brindle week today.")[-1]
        return max(edit.confidence for edit in (*found.edits, *found.suggestions))

    mention = "Brindlewick is far. We like Brindlewick."
    assert confidence(mention) > confidence("") == confidence(mention + " and so on" * (WINDOW // 3))


def test_batches_do_not_change_the_result():
    chance = random.Random(0)
    phrases = ["zentra fill", "Zentrafil", "the central fill", "brindle wick", "Corvana's", "gallery"]
    phrases += ["we went to", "and then", ".", "um,"]
    passages = [Passage(" ".join(chance.choices(phrases, k=chance.randrange(6)))) for _ in range(120)]
    finder = TermFinder(parse_terms(["Zentrafil", "Brindlewick", "Korvana", "Galleri", "um =>"]))
    together, document = finder.document().find(passages), pickle.loads(pickle.dumps(finder)).document()
    assert sum(len(found.edits) for found in together) > 50
    assert [document.find([passage])[0] for passage in passages] == together


def test_an_opening_forgets_earlier_mentions():
    finder = TermFinder(parse_terms(["Brindlewick"]))
    passages = [Passage("We like Brindlewick."), Passage(""), Passage("We drove to brindle week today.")]
    alone = finder.document().find(passages[2:])[0]
    assert finder.document().find(passages, [True, True, False])[2] == alone != finder.document().find(passages)[2]


@settings(derandomize=True, max_examples=80, deadline=None)
@given(st.lists(st.text(max_size=12), max_size=3), st.lists(st.text(max_size=12), max_size=3))
def test_any_list_and_any_text_give_edits_that_apply(correct, terms, noise):
    terms = [term for term in terms if "=" not in term]
    text = " ".join([*noise, *map(str.lower, terms)]).replace("\n", " ")
    assert correct(["Zentrafil", *terms], f"{text}\nShe takes zentra fill daily.").endswith(
        "She takes Zentrafil daily."
    )


def test_pairs_refute_an_edit_and_the_model_keeps_that(correct, tmp_path):
    finder = TermFinder(parse_terms(["Nitewave", "Zentrafil", "pier => peer"]))
    right = ["We shipped nightwave on Friday.", "The nightwave release is out."]
    finder.adapted([Pair(text, text) for text in right]).save(tmp_path)
    loaded = TermFinder.load(tmp_path).with_terms(parse_terms(["Korvana"]))
    text = "We sold nightwave and zentra fill to Corvana at the pier."
    assert correct(finder, text).startswith("We sold Nitewave")
    assert correct(loaded, text) == "We sold nightwave and Zentrafil to Korvana at the peer."


def test_pairs_teach_the_chooser_how_far_to_trust_a_likeness(find):
    names = [
        first + last
        for first in ("Zor", "Kal", "Vem", "Dru", "Pli", "Nar")
        for last in ("vantik", "drosa", "melko", "bunth")
    ]
    pairs = [Pair(f"We met {name[:-2].lower()}ef there.", f"We met {name} there.") for name in names * 4]
    finder = TermFinder(parse_terms([*names, "Tavrosin"]))

    def confidence(finder):
        (found,) = find(finder, "We met tavrosef there.")
        return max(edit.confidence for edit in (*found.edits, *found.suggestions))

    assert confidence(finder.adapted(pairs, pairs[:30])) > confidence(finder)


@pytest.mark.parametrize("agreed", [True, False])
def test_only_corrections_that_agree_let_a_real_name_give_way_and_never_a_drug(correct, tmp_path, agreed):
    given = "Anna Boris Clara David Emma Frank Greta Henry Irene James Karen Louis Maria Nigel Oscar"
    surnames = {"Connelly": "Donnelly", "Grady": "Brady", "Johnson": "Johnston"}
    names = [(f"{first} {heard}", f"{first} {listed}") for first in given.split() for heard, listed in surnames.items()]
    pairs = [
        Pair(f"Next is {heard} today.", f"Next is {listed if agreed else heard} today.") for heard, listed in names
    ]
    finder = TermFinder(parse_terms([*(listed for _, listed in names), "Sarah Johnston", "prednisone acetate"]))
    finder.adapted(pairs).save(tmp_path)
    expected = f"Next is Sarah {'Johnston' if agreed else 'Johnson'} today. She takes prednisolone acetate."
    assert (
        correct(TermFinder.load(tmp_path), "Next is Sarah Johnson today. She takes prednisolone acetate.") == expected
    )


def test_the_shipped_chooser_was_fitted_on_these_features():
    with np.load(DEFAULT_CHOOSER) as shipped:
        assert tuple(shipped["names"]) == ALL_FEATURES
