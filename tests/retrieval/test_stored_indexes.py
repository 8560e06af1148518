"""Indexes that a release wrote must open whole in every later one. Never rewrite these archives; add new ones."""

import shutil
from pathlib import Path

import pytest

from smt_postedit.retrieval.catalog import VERSION, Catalog
from smt_postedit.retrieval.entries import Entry


@pytest.mark.parametrize("version", range(1, VERSION + 1))
def test_a_stored_index_opens_whole_and_resolves_as_it_did(version, tmp_path):
    shutil.unpack_archive(Path(__file__).parent / "stored" / f"index-{version}.zip", tmp_path)
    catalog = Catalog.load(tmp_path)
    assert list(catalog.entries()) == [
        Entry("Kapitol Lakes", id="k1", aliases=("The Lakes",), popularity=5, fields={"type": "place"}),
        Entry("Ship Ahoy", id="s1", fields={"type": "film"}),
        Entry("Brindlewick", id="b1"),
    ]
    found = catalog.resolve_all(["capital lakes", "the legs", "ship a boy", "brindle week"])
    assert [resolution.matches[0].id for resolution in found] == ["k1", "k1", "s1", "b1"]
