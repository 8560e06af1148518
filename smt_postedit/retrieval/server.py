"""A catalog's entries on an Elasticsearch or OpenSearch server, which supplies the reranker's candidates.

The server needs no plug-in: it is sent ready-made n-grams of letters and of sounds, and keeps each entry's forms.
"""

import json
import os
import re
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from typing import Any

import numpy as np

from smt_postedit.compiled.jit import Array
from smt_postedit.phonetics.inventory import PHONEMES
from smt_postedit.retrieval.answers import Match, Resolution
from smt_postedit.retrieval.connection import Connection, Refusal, reason_of
from smt_postedit.retrieval.entries import Entry, Filter, field_key
from smt_postedit.retrieval.forms import LETTERS, SOUNDS, form_maker, symbols_of
from smt_postedit.retrieval.segments import CANDIDATES, Found, Pool, Segment
from smt_postedit.text.errors import DependencyError, InputError

_FILE = "server.json"
_MARK = {"product": "smt-postedit", "format_version": 1}
_PROPERTIES = {
    "record": {"type": "keyword", "index": False, "doc_values": False},
    "forms": {"type": "keyword", "index": False, "doc_values": False},
    "key": {"type": "keyword"},
    "name": {"type": "text"},
    "grams": {"type": "text", "analyzer": "whitespace", "index_options": "freqs"},
    "popularity": {"type": "double"},
    "tags": {"type": "keyword"},
    "fields": {"type": "keyword"},
}
_BULK = 2000  # entries a request
_WAITS = (0.2, 1, 4, 0)  # seconds, after each try that the server was too busy for
_MOST_GRAMS = 200  # in a query; servers limit its clauses
_GROUPS = bytes(ord(PHONEMES[n].group) if n < len(PHONEMES) else n for n in range(256))
_NAME = re.compile(r"[a-z0-9][a-z0-9_-]{0,199}")
Document = dict[str, Any]


def _grams(form: bytes) -> list[str]:
    """Letter trigrams, sound bigrams, and trigrams of broad classes of sounds. The ends of the form count too."""
    sounds = symbols_of(form, SOUNDS)
    views = ("l", symbols_of(form, LETTERS), 3), ("s", sounds, 2), ("c", sounds.translate(_GROUPS), 3)
    spelt = [(tag, f"00{symbols.hex()}00", 2 * size) for tag, symbols, size in views]
    return [tag + text[at : at + size] for tag, text, size in spelt for at in range(0, len(text) - size + 1, 2)]


def _key(text: str) -> str:
    """Stands for an id or a tag, which may be longer than a server allows."""
    return sha256(text.encode(errors="surrogatepass")).hexdigest()[:32]


def _documents(entries: Sequence[Entry], lang: str) -> Iterator[Document]:
    forms, owners = form_maker(lang).of_entries(entries)
    starts = np.searchsorted(owners, range(len(entries) + 1)).tolist()
    for entry, start, end in zip(entries, starts, starts[1:], strict=False):
        yield {
            "record": entry.record(),
            "forms": " ".join(form.hex() for form in forms[start:end]),
            "key": _key(entry.id),
            "name": [entry.name, *entry.aliases],
            "grams": " ".join(dict.fromkeys(gram for form in forms[start:end] for gram in _grams(form))),
            "popularity": entry.popularity,
            "tags": list(map(_key, entry.tags())),
            "fields": list(map(field_key, entry.fields)),
        }


def _filtered(query: Document, where: Filter) -> Document:
    return {"bool": {"must": query, "filter": [{"terms": {"tags": list(map(_key, tags))}} for _, tags in where]}}


class ServerIndex:
    """`name` is an alias, which moves to a new index once that is whole."""

    def __init__(self, connection: Connection, name: str, lang: str) -> None:
        if not _NAME.fullmatch(name):
            raise InputError(f"{name!r} cannot name a server's index. Use small letters, digits, - and _.")
        self._connection, self.name, self._lang = connection, name, lang
        self._fields: frozenset[str] = frozenset()

    @classmethod
    def build(cls, entries: Sequence[Entry], lang: str, url: str, name: str | None) -> "ServerIndex":
        index = cls(Connection(url), name or f"postedit-{os.urandom(5).hex()}", lang)
        call, draft = index._connection.call, f"{index.name}-{os.urandom(4).hex()}"
        old = index._aliased()
        settings = {"number_of_shards": 1, "auto_expand_replicas": "0-1"}
        call("PUT", f"/{draft}", {"settings": settings, "mappings": {"_meta": _MARK, "properties": _PROPERTIES}})
        try:
            index._put(entries, draft, "The index is as it was")
        except BaseException:
            with suppress(DependencyError):
                call("DELETE", f"/{draft}")
            raise
        actions = [{"add": {"index": draft, "alias": index.name}}, *({"remove_index": {"index": one}} for one in old)]
        call("POST", "/_aliases", {"actions": actions})
        return index

    def _aliased(self) -> list[str]:
        """The indexes that now go by this name. They must be ours, since they will be deleted."""
        try:
            found = self._connection.call("GET", f"/{self.name}/_mapping")
        except Refusal as refusal:
            if refusal.status != 404:
                raise
            return []
        if any(about["mappings"].get("_meta", {}).get("product") != _MARK["product"] for about in found.values()):
            raise InputError(
                f"{self._connection.url}: the server has another index named {self.name!r}, which was left alone. "
                "Choose another name."
            )
        return list(found)

    @classmethod
    def read(cls, folder: Path, lang: str, url: str | None) -> "ServerIndex":
        stored = json.loads((folder / _FILE).read_bytes())
        return cls(Connection(url or stored["url"]), stored["name"], lang)

    def write(self, folder: Path) -> None:
        (folder / _FILE).write_bytes(json.dumps({"url": self._connection.url, "name": self.name}).encode())

    def __len__(self) -> int:
        return self._connection.call("GET", f"/{self.name}/_count")["count"]

    def fields(self) -> frozenset[str]:
        (found,) = self._ask([{"size": 0, "aggs": {"fields": {"terms": {"field": "fields", "size": 1000}}}}])
        self._fields = frozenset(bucket["key"] for bucket in found["aggregations"]["fields"]["buckets"])
        return self._fields

    def has_field(self, name: str) -> bool:
        return name in self._fields or name in self.fields()

    def entries(self) -> Iterator[Entry]:
        page: Document = {"size": _BULK, "sort": ["key"], "_source": ["record"]}
        while hits := self._ask([page])[0]["hits"]["hits"]:
            yield from (Entry.from_record(hit["_source"]["record"]) for hit in hits)
            page["search_after"] = hits[-1]["sort"]

    def add(self, entries: Sequence[Entry]) -> None:
        len(self)  # fails if the index has gone, where a write would make an unmapped one
        self._put(entries, self.name, "Some of the other entries were added; it is safe to add them all again")

    def remove(self, ids: Sequence[str]) -> int:
        len(self)
        removed = 0
        for first in range(0, len(ids), _BULK):
            actions = {id: [{"delete": {"_id": _key(id)}}] for id in ids[first : first + _BULK]}
            removed += self._bulk(actions, self.name, "It is safe to remove them all again").count("deleted")
        self._connection.call("POST", f"/{self.name}/_refresh")
        return removed

    def _put(self, entries: Sequence[Entry], target: str, outcome: str) -> None:
        for first in range(0, len(entries), _BULK):
            batch = entries[first : first + _BULK]
            documents = zip(batch, _documents(batch, self._lang), strict=True)
            self._bulk({e.id: [{"index": {"_id": d["key"]}}, d] for e, d in documents}, target, outcome)
        self._connection.call("POST", f"/{target}/_refresh")

    def _bulk(self, actions: dict[str, list[Document]], target: str, outcome: str) -> list[str]:
        """Carry out each id's action and return the results. Those that the server is too busy for are sent again."""
        results = []
        for wait in _WAITS:
            try:
                lines = (line for action in actions.values() for line in action)
                items = self._connection.call_with_lines(f"/{target}/_bulk", lines)["items"]
            except Refusal as refusal:
                if refusal.status != 429 or not wait:
                    raise
            else:
                done = {id: next(iter(item.values())) for id, item in zip(actions, items, strict=True)}
                results += [item["result"] for item in done.values() if "error" not in item]
                if not (failed := {id: item for id, item in done.items() if "error" in item}):
                    break
                if hopeless := [id for id, item in failed.items() if item["status"] != 429 or not wait]:
                    raise DependencyError(
                        f"{self._connection.url}: the server refused {len(hopeless)} of {len(done)} entries, such as "
                        f"{hopeless[0]!r} ({reason_of(failed[hopeless[0]]['error'])}). {outcome}."
                    )
                actions = {id: actions[id] for id in failed}
            time.sleep(wait)
        return results

    def _ask(self, searches: Sequence[Document]) -> list[Document]:
        """A partial answer could put the wrong entry first, so it is an error."""
        lines = (line for search in searches for line in ({}, {"track_total_hits": False} | search))
        answers = self._connection.call_with_lines(f"/{self.name}/_msearch", lines)["responses"]
        for found in answers:
            if "error" in found or found.get("timed_out") or found["_shards"]["failed"]:
                raise DependencyError(
                    f"{self._connection.url}: the search failed ({reason_of(found.get('error')) or 'in part'}). "
                    "Check the server's health, or build the index again."
                )
        return answers

    def search(self, mentions: Sequence[Array], where: Filter, top: int) -> Found:
        common = {"size": max(CANDIDATES, 2 * top), "_source": ["record", "forms", "popularity"]}
        common["sort"] = ["_score", {"popularity": "desc"}]
        grams = [" ".join(list(dict.fromkeys(_grams(mention.tobytes())))[:_MOST_GRAMS]) for mention in mentions]
        searches = [common | {"query": _filtered({"match": {"grams": text}}, where)} for text in grams]
        *answers, counted = self._ask(
            [*searches, {"size": 0, "track_total_hits": True, "query": _filtered({"match_all": {}}, where)}]
        )
        sources = {hit["_id"]: hit["_source"] for found in answers for hit in found["hits"]["hits"]}
        forms: list[bytes] = []
        rows_of = {}
        for key, source in sources.items():
            own = list(map(bytes.fromhex, source["forms"].split(" ")))
            rows_of[key] = range(len(forms), len(forms) + len(own))
            forms += own
        owners = np.repeat(np.arange(len(sources)), [len(rows) for rows in rows_of.values()])
        records, popularities = ([source[name] for source in sources.values()] for name in ("record", "popularity"))
        segment = Segment.untagged(records, popularities, forms, owners)
        rows = ([row for hit in found["hits"]["hits"] for row in rows_of[hit["_id"]]] for found in answers)
        return Found([[Pool(segment, np.array(own, np.int64))] for own in rows], counted["hits"]["total"]["value"])

    def match_words(self, mentions: Sequence[str], where: Filter, top: int) -> list[Resolution]:
        """Its scores are the server's, so "match" says only that no other entry ties with the first."""
        common = {"size": max(top, 2), "_source": ["record"]}
        searches = [common | {"query": _filtered({"match": {"name": text}}, where)} for text in mentions]
        resolutions = []
        for mention, found in zip(mentions, self._ask(searches), strict=True):
            hits = [(Entry.from_record(hit["_source"]["record"]), hit["_score"]) for hit in found["hits"]["hits"]]
            matches = tuple(Match(entry.id, entry.name, score, entry.fields) for entry, score in hits)
            tied = len(hits) > 1 and hits[0][1] == hits[1][1]
            resolutions.append(Resolution(mention, "ambiguous" if tied else "match" if hits else "none", matches[:top]))
        return resolutions
