"""The candidates that a search found for a batch of texts, on their way through the reranker."""

from smt_postedit.compiled.jit import Array
from smt_postedit.phonetics.inventory import FIRST_LETTER_ID
from smt_postedit.retrieval import answers
from smt_postedit.retrieval.answers import Odds, Resolution
from smt_postedit.retrieval.entries import Entry
from smt_postedit.retrieval.forms import SOUNDS, symbols_of
from smt_postedit.retrieval.rerank import reranker
from smt_postedit.retrieval.segments import Found, Pool

RERANKED = 36  # entries, unless more are asked for
_EXTRA_PRIOR = 2.3  # nats: a call's own entries are ten times as likely as their most popular rival in the catalog


def _is_sounded(form: Array) -> bool:
    """Whether it is free of signs and scripts that the language cannot say, and its channels cannot judge."""
    return max(symbols_of(form.tobytes(), SOUNDS)) < FIRST_LETTER_ID


class Candidates:
    """`found` is from the catalog, then from any extra entries. Every text has a pool in each of their segments."""

    def __init__(self, forms: dict[str, Array], found: list[Found], lang: str) -> None:
        self._forms = forms
        self._rerankers = {text: reranker(lang if _is_sounded(form) else "und") for text, form in forms.items()}
        self._pools = {text: [pool for f in found for pool in f.pools[n]] for n, text in enumerate(forms)}
        self._segments = [pool.segment for f in found for pool in f.pools[0]]
        self._own_segments = len(found[0].pools[0])
        self._size = sum(f.size for f in found)

    def _judge(self, text: str, number: int, pool: Pool, least: int, most: int) -> Odds:
        segment, judge = pool.segment, self._rerankers[text]
        entries, features = judge.describe(
            self._forms[text], segment.forms, segment.owners, segment.priors, pool.rows, least, most, self._size
        )
        values = judge.log_odds(features).tolist()
        return {(number, entry): value for entry, value in zip(entries.tolist(), values, strict=True)}

    def odds(self, text: str, top: int) -> Odds:
        odds: Odds = {}
        for number, pool in enumerate(self._pools[text]):
            odds |= self._judge(text, number, pool, top, max(top, RERANKED))
        return odds

    def odds_of_name(self, text: str, name: str) -> Odds:
        """The odds, given `text`, of the entries that are closest to `name`."""
        odds: Odds = {}
        for number, (segment, rows) in enumerate(self._pools[name]):
            for _, entry in self._judge(name, number, Pool(segment, rows), 1, 1):
                odds |= self._judge(text, number, Pool(segment, rows[segment.owners[rows] == entry]), 1, 1)
        return odds

    def entry(self, candidate: answers.Candidate) -> Entry:
        return self._segments[candidate[0]].entry(candidate[1])

    def answer(self, mention: str, odds: Odds, top: int, min_score: float) -> Resolution:
        priors = {candidate: self._segments[candidate[0]].priors.item(candidate[1]) for candidate in odds}
        if extras := [candidate for candidate in odds if candidate[0] >= self._own_segments]:
            rival = max((priors[c] for c in odds if c[0] < self._own_segments), default=0)
            priors |= {candidate: priors[candidate] + rival + _EXTRA_PRIOR for candidate in extras}
        ranking = answers.ranked(odds, priors)
        best = [(self.entry(candidate), score) for candidate, score in ranking[: max(top, 2)]]
        resolution = answers.answer(mention, best, sum(score for _, score in ranking), min_score)
        return resolution._replace(matches=resolution.matches[:top])
