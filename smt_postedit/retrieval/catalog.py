"""`Catalog`: the right entry for a misheard name."""

from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from smt_postedit.phonetics.languages import language_code
from smt_postedit.retrieval import answers
from smt_postedit.retrieval.answers import MIN_SCORE, Resolution, SecondOpinion
from smt_postedit.retrieval.candidates import Candidates
from smt_postedit.retrieval.embedded import EmbeddedIndex
from smt_postedit.retrieval.entries import Entry, Filter, Where, as_filter, checked
from smt_postedit.retrieval.forms import form_maker
from smt_postedit.retrieval.mentions import Mention, hypotheses_of
from smt_postedit.storage.folders import open_folder, replace_folder
from smt_postedit.text.errors import InputError

if TYPE_CHECKING:
    from smt_postedit.retrieval.server import ServerIndex

KIND, VERSION = "index", 1
MOST_MATCHES = 1000
_BATCH = 64  # mentions


class Catalog:
    """Named entries, searched by sound and spelling. Threads may share one, and it can be pickled.

    With `backend`, the URL of an Elasticsearch or OpenSearch server, the entries are put on that server, under
    the name `server_index`, which they take over atomically, or else under a new name.
    """

    _index: "EmbeddedIndex | ServerIndex"

    def __init__(
        self,
        entries: Iterable[Entry | str] = (),
        *,
        lang: str = "en",
        backend: str | None = None,
        server_index: str | None = None,
    ) -> None:
        self.lang = language_code(lang)
        if backend is None:
            self._index = EmbeddedIndex.build(checked(entries), self.lang)
        else:
            from smt_postedit.retrieval.server import ServerIndex

            self._index = ServerIndex.build(checked(entries), self.lang, backend, server_index)

    @classmethod
    def load(cls, path: Path | str, *, backend: str | None = None) -> "Catalog":
        """Open an index. For one whose entries are on a server, `backend` overrides the URL that it was built with."""
        catalog = cls.__new__(cls)
        with open_folder(path, KIND, VERSION) as (folder, manifest):
            catalog.lang = manifest["lang"]
            if manifest["server_index"]:
                from smt_postedit.retrieval.server import ServerIndex

                catalog._index = ServerIndex.read(folder, catalog.lang, backend)
            elif backend is not None:
                raise InputError(f"{path}: this index is embedded. Build it again with --backend, or leave that out.")
            else:
                catalog._index = EmbeddedIndex.read(folder, manifest["fields"], catalog.lang)
        return catalog

    def save(self, path: Path | str) -> None:
        """Write the index as a folder, atomically. For a server, the folder only says where the entries are."""
        server = self.server_index
        fields = [] if server else sorted(self._index.fields())
        with replace_folder(path, KIND, VERSION, lang=self.lang, server_index=server, fields=fields) as folder:
            self._index.write(folder)

    @property
    def server_index(self) -> str | None:
        """The name of the index on the server; None for an embedded one."""
        return None if isinstance(self._index, EmbeddedIndex) else self._index.name

    def __len__(self) -> int:
        return len(self._index)

    def entries(self) -> Iterator[Entry]:
        return self._index.entries()

    def add(self, entries: Iterable[Entry | str]) -> None:
        """Add entries. One whose id is already there replaces the old one."""
        self._index.add(checked(entries))

    def remove(self, ids: Iterable[str]) -> int:
        """Remove the entries with these ids, and return how many there were."""
        return self._index.remove([ids] if isinstance(ids, str) else list(map(str, ids)))

    def resolve(
        self,
        mention: Mention,
        *,
        top: int = 10,
        where: Where | None = None,
        extra: "Iterable[Entry | str] | Catalog" = (),
        min_score: float = MIN_SCORE,
    ) -> Resolution:
        """The `top` likeliest entries that pass `where`. `extra` entries, such as a user's contacts, join this call."""
        return self.resolve_all([mention], top=top, where=where, extra=extra, min_score=min_score)[0]

    def resolve_all(
        self,
        mentions: Iterable[Mention],
        *,
        top: int = 10,
        where: Where | None = None,
        extra: "Iterable[Entry | str] | Catalog" = (),
        min_score: float = MIN_SCORE,
        second_opinion: SecondOpinion | None = None,
    ) -> list[Resolution]:
        """`resolve` for each mention, in fewer round trips."""
        sources = [self]
        if isinstance(extra, Catalog):
            sources.append(extra)
        elif extra:
            sources.append(Catalog(extra, lang=self.lang))
        wanted = _checked_options(sources, top, where)
        if not 0 <= min_score <= 1:
            raise InputError(f"The least score for a match is {min_score}. Give a chance, from 0 to 1.")
        lists, resolutions = map(hypotheses_of, mentions), []
        while batch := list(islice(lists, _BATCH)):
            resolutions += self._resolve(batch, sources, wanted, top, min_score, second_opinion)
        return resolutions

    def match_words(
        self, mentions: Iterable[Mention], *, top: int = 10, where: Where | None = None
    ) -> list[Resolution]:
        """The baseline: the server's plain word match, with its own scores and no reranking."""
        if isinstance(self._index, EmbeddedIndex):
            raise InputError("The plain word match runs on a search server. Build the index with --backend.")
        wanted, texts = _checked_options([self], top, where), [hypotheses_of(mention)[0] for mention in mentions]
        batches = (texts[first : first + _BATCH] for first in range(0, len(texts), _BATCH))
        return [resolution for batch in batches for resolution in self._index.match_words(batch, wanted, top)]

    def _resolve(
        self,
        lists: list[list[str]],
        sources: list["Catalog"],
        where: Filter,
        top: int,
        min_score: float,
        second_opinion: SecondOpinion | None,
    ) -> list[Resolution]:
        firsts = [hypotheses[0] for hypotheses in lists]
        proposals = second_opinion.propose(firsts) if second_opinion else [[] for _ in lists]
        texts = list(dict.fromkeys(chain(*lists, *proposals)))
        packed = zip(texts, form_maker(self.lang).of_mentions(texts), strict=True)
        forms = {text: np.frombuffer(bytearray(form), np.uint8) for text, form in packed if form}
        if not forms:
            return [Resolution(first, "none", ()) for first in firsts]
        search = Candidates(
            forms, [source._index.search(list(forms.values()), where, top) for source in sources], self.lang
        )
        odds = [answers.pooled([search.odds(text, top) for text in texts if text in forms]) for texts in lists]
        if second_opinion:
            for first, names, known in zip(firsts, proposals, odds, strict=True):
                for name in filter(forms.__contains__, names if first in forms else ()):
                    known |= search.odds_of_name(first, name) | known
            names_of = [[search.entry(candidate).name for candidate in known] for known in odds]
            logits = second_opinion.rescore(firsts, names_of, [np.array(list(known.values())) for known in odds])
            odds = [dict(zip(known, new.tolist(), strict=True)) for known, new in zip(odds, logits, strict=True)]
        return [search.answer(first, known, top, min_score) for first, known in zip(firsts, odds, strict=True)]


def _checked_options(sources: list[Catalog], top: int, where: Where | None) -> Filter:
    if not 1 <= top <= MOST_MATCHES:
        raise InputError(f"Cannot list the top {top} entries. Ask for 1 to {MOST_MATCHES:,}.")
    if any(source.lang != sources[0].lang for source in sources):
        raise InputError(f"The extra entries are in another language. Build them with lang={sources[0].lang!r}.")
    wanted = as_filter(where)
    for name, _ in wanted:
        if not any(source._index.has_field(name) for source in sources):
            known = sorted(frozenset().union(*(source._index.fields() for source in sources)))
            raise InputError(f"No entry has the field {name!r}. The catalog's fields: {', '.join(known) or 'none'}.")
    return wanted
