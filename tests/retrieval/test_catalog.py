import json
import pickle
import random
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from rapidfuzz.distance import LCSseq

from smt_postedit.compiled.ragged import ragged_bytes
from smt_postedit.retrieval import channel, scan
from smt_postedit.retrieval.catalog import Catalog
from smt_postedit.retrieval.entries import Entry
from smt_postedit.retrieval.forms import LETTERS, LONGEST, SOUNDS, form_maker, symbols_of, unpack
from smt_postedit.retrieval.rerank import reranker
from smt_postedit.text.errors import InputError, StorageError

ENTRIES = [
    Entry("Brindlewick", "town-1", fields={"type": "place"}),
    Entry("Saoirse Ronan", "actor-1", aliases=("Seersha Ronan",), fields={"type": "artist"}),
    Entry("Hello", "song-1", popularity=900_000, fields={"type": "song", "genre": ["pop", "soul"]}),
    Entry("Hello", "song-2", popularity=40, fields={"type": "song", "genre": "rock"}),
    Entry("Springfield", "town-2", fields={"type": "place"}),
    Entry("Springfield", "town-3", fields={"type": "place"}),
    *map(Entry, ["Blink-182", "U2", "Rocky III", "St. Ives", "AT&T", "Simon & Garfunkel", "Beyoncé", "!!!", "IKEA"]),
]


def invented(count, seed=0):
    """Model-written syllables, put together at random."""
    pick = random.Random(seed).choice
    syllables = [a + b + c for a in "bdfgklmnprstv" for b in "aeiou" for c in ("", "n", "r", "l")]
    words = ["".join(pick(syllables) for _ in range(pick([2, 3]))).title() for _ in range(120)]
    return list(dict.fromkeys(" ".join(pick(words) for _ in range(pick([1, 2, 2, 3, 5]))) for _ in range(count)))


@pytest.fixture(scope="module")
def catalog():
    return Catalog([*ENTRIES, *invented(3000)])


def ids(resolution):
    return [match.id for match in resolution.matches]


def as_array(form):
    return np.frombuffer(bytearray(form), np.uint8)


@pytest.mark.parametrize(
    ("heard", "id"),
    [
        ("brindle wick", "town-1"),
        ("Brindle week.", "town-1"),
        ("sear sha ronin", "actor-1"),
        ("blink one eighty two", "Blink-182"),
        ("you too", "U2"),
        ("rocky three", "Rocky III"),
        ("saint ives", "St. Ives"),
        ("a t and t", "AT&T"),
        ("simon and garfunkle", "Simon & Garfunkel"),
        ("BEYONCE\u0301", "Beyoncé"),
        ("!!!", "!!!"),
    ],
)
def test_a_misheard_name_is_matched(catalog, heard, id):
    resolution = catalog.resolve(heard)
    assert (resolution.status, resolution.matches[0].id, len(resolution.matches)) == ("match", id, 10)
    assert sum(match.score for match in resolution.matches) <= 1


def test_a_name_as_written_comes_first(catalog):
    names = invented(3000)[::20]
    assert [found.matches[0].name for found in catalog.resolve_all(names)] == names


@pytest.mark.parametrize("heard", ["", "  ", [], "what is the weather tomorrow", "?", "東京", "a " * 400])
def test_what_is_no_name_gets_none(catalog, heard):
    assert catalog.resolve(heard).status == "none"


def test_a_recognisers_loop_matches_nothing():
    loops = [f"{word} " * times for word in ("a", "n", "the", "in") for times in (10, 20, 40, 200)]
    assert {found.status for found in Catalog(["Brindlewick Harbour", "Adele"]).resolve_all(loops)} == {"none"}


def test_namesakes_are_ambiguous_unless_one_is_far_more_popular(catalog):
    for top in (1, 10):
        assert catalog.resolve("spring field", top=top, min_score=0.3).status == "ambiguous"
    assert ids(catalog.resolve("spring field"))[:2] == ["town-2", "town-3"]
    assert (catalog.resolve("hello").status, ids(catalog.resolve("hello"))[:2]) == ("match", ["song-1", "song-2"])


def test_popularity_does_not_outweigh_what_was_heard():
    catalog = Catalog([Entry("Queen", popularity=1e12), Entry("Queen Latifah")])
    assert ids(catalog.resolve("queen latifa"))[0] == "Queen Latifah"
    assert catalog.resolve("the beatles").status == "none"


def test_filters(catalog):
    assert ids(catalog.resolve("hello", where={"Genre": "ROCK"})) == ["song-2"]
    assert ids(catalog.resolve("hello", where={"genre": ["soul", "jazz"], "type": "song"})) == ["song-1"]
    assert catalog.resolve("hello", where={"type": "place"}).status == "none"
    assert catalog.resolve("hello", where={"type": "film"}).matches == ()
    with pytest.raises(InputError, match="fields: genre, type"):
        catalog.resolve("hello", where={"kind": "song"})


def test_a_wide_filter_is_applied_before_the_best_are_chosen():
    names = invented(1500)
    catalog = Catalog(Entry(name, fields={"odd": n % 2}) for n, name in enumerate(names))
    found = catalog.resolve(names[0], where={"odd": 1}, top=50)
    assert len(found.matches) == 50 and set(ids(found)) <= set(names[1::2])


def test_extra_entries_last_one_call_and_win_a_tie(catalog):
    contacts = [Entry("Siobhan Okafor", "c1", aliases=("Shivon Okafor",)), Entry("Hello", "c2"), "IKEA"]
    for extra in (contacts, Catalog(contacts)):
        assert ids(catalog.resolve("shiv on oka for", extra=extra))[0] == "c1"
        assert ids(catalog.resolve("hello", extra=extra))[0] == "c2"
        assert ids(catalog.resolve("ikea", extra=extra)).count("IKEA") == 1
    assert catalog.resolve("shiv on oka for").status == "none"


def test_a_later_hypothesis_can_find_the_entry(catalog):
    found = catalog.resolve(["bring the wick", "", "brindle wick"])
    assert (found.mention, found.status, ids(found)[0]) == ("bring the wick", "match", "town-1")
    assert catalog.resolve(["ikea", "brindlewick"]).status == "ambiguous"


def test_a_second_opinion_proposes_and_rescores(catalog):
    class Opinion:
        def propose(self, mentions):
            return [["Simon & Garfunkel"] for _ in mentions]

        def rescore(self, mentions, names, logits):
            return [odds + 99 * np.isin(row, "Simon & Garfunkel") for row, odds in zip(names, logits, strict=True)]

    first, blank = catalog.resolve_all(["ikea", ""], second_opinion=Opinion())
    assert (ids(first)[:2], blank.matches) == (["Simon & Garfunkel", "IKEA"], ())


def test_changes_agree_with_a_dictionary_and_survive_saving(tmp_path):
    names, pick = invented(700), random.Random(1)
    catalog, expected = Catalog(), {}
    for size in (400, 1, 3, 250, 2, 30):
        new = {str(pick.randrange(900)): pick.choice(names) for _ in range(size)}
        catalog.add(Entry(name, id, fields={"first": id[0]}) for id, name in new.items())
        expected |= new
        gone = pick.sample(sorted(expected), 5)
        assert catalog.remove([*gone, "absent"]) == 5
        expected = {id: name for id, name in expected.items() if id not in gone}
    catalog.add([Entry("Zebedee Quarrington", "secret")])
    catalog.remove("secret")
    catalog.save(tmp_path)
    assert b"Quarrington" not in next(tmp_path.rglob("*.arrays")).read_bytes()
    for copy in (catalog, Catalog.load(tmp_path), pickle.loads(pickle.dumps(Catalog.load(tmp_path)))):
        assert {entry.id: entry.name for entry in copy.entries()} == expected and len(copy) == len(expected)
        assert "secret" not in ids(copy.resolve("Zebedee Quarrington"))
        for id, name in list(expected.items())[::15]:
            assert id in ids(copy.resolve(name, where={"first": id[0]}))


def test_threads_search_while_others_change_it(catalog):
    shared = pickle.loads(pickle.dumps(catalog))

    def work(number):
        shared.add([Entry("Marlinspike", f"new-{number}")])
        return ids(shared.resolve("brindle wick"))[0]

    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(work, range(40))) == {"town-1"}
    assert len(shared) == len(catalog) + 40


def test_an_empty_catalog_and_bad_options(tmp_path):
    Catalog().save(tmp_path)
    assert Catalog.load(tmp_path).resolve("anything") == ("anything", "none", ())
    for options in ({"top": 0}, {"min_score": 2}, {"extra": Catalog(lang="de")}):
        with pytest.raises(InputError):
            Catalog(["x"]).resolve("x", **options)
    with pytest.raises(InputError, match="1,000 characters"):
        Catalog().resolve("x" * 1001)
    manifest = json.loads((tmp_path / "manifest.json").read_text())
    (tmp_path / "manifest.json").write_text(json.dumps(manifest | {"format_version": 99}))
    with pytest.raises(StorageError, match="Upgrade"):
        Catalog.load(tmp_path)


@pytest.mark.parametrize(
    ("lang", "names", "heard"),
    [
        ("ro", ["Târgu Mureș", "Târgu Jiu", "Timișoara"], "targul mures"),
        ("ru", ["Екатеринбург", "Оренбург", "Петрозаводск"], "екатерин бурк"),
        ("zh", ["北京大学图书馆", "南京博物院", "上海火车站"], "北京大学图书管"),
        ("en", ["Москва", "Минск", "Paris"], "москва"),
    ],
)
def test_other_languages_and_scripts(lang, names, heard):
    assert ids(Catalog(names, lang=lang).resolve(heard))[0] == names[0]


def test_the_scan_scores_as_rapidfuzz_does():
    """Names from 3 to over 64 symbols, so that every width of lane is used."""
    names = [*invented(2500), *(" ".join(invented(9, seed)) for seed in range(9))]
    forms = form_maker("en").of_mentions(names)
    scanner = scan.Scanner.build(ragged_bytes(forms), np.zeros(len(forms)), 1 - np.eye(256))

    def views(form):
        return symbols_of(form, SOUNDS)[:64], symbols_of(form, LETTERS)[-64:]

    seen = list(map(views, forms))
    for mention in form_maker("en").of_mentions([names[5][1:], names[77] + " go", names[-1][3:], "bo"]):
        sounds, letters = views(mention)
        scores = np.array(
            [
                12 * LCSseq.similarity(sounds, s) + 4 * LCSseq.similarity(letters, t) - 5 * len(s) - len(t)
                for s, t in seen
            ]
        )
        found = scanner.search(as_array(mention), np.zeros(0, bool), len(forms), len(forms))
        assert sorted(found) == list(range(len(forms)))
        assert scores[found].clip(scores.max() - 255).tolist() == sorted(scores.clip(scores.max() - 255))[::-1]
        assert scores[scanner.search(as_array(mention), np.zeros(0, bool), 5, 50)[0]] == scores.max()


@pytest.mark.parametrize("side", [SOUNDS, LETTERS])
def test_a_channels_chances_add_up_to_one(side):
    meant, places = np.empty(LONGEST, np.uint8), np.empty(LONGEST + 1, np.uint8)
    meant = meant[: unpack(as_array(form_maker("en").of_mentions(["a"])[0]), side, meant, places)]
    scratch = np.empty(channel.CONTEXTS, np.int64), np.empty(channel.OUTCOMES, np.float32), np.empty(LONGEST + 1)
    heard = [np.array(row, np.uint8) + 1 for length in range(4) for row in np.ndindex(*[40] * length)]
    total = sum(
        np.exp(channel.log_chance(h, meant, places, side, reranker("en").channels[side], *scratch)) for h in heard
    )
    assert 0.85 < total <= 1.0001  # the rest is for four sounds and more
