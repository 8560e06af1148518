"""The service's counters, for Prometheus. None holds any text."""

from functools import cache

from prometheus_client import CollectorRegistry, Counter, Gauge, Histogram, ProcessCollector

from smt_postedit.service.state import State

_SECONDS = (0.001, 0.002, 0.005, 0.01, 0.02, 0.05, 0.1, 0.25, 1, 5, 30)


class Metrics:
    def __init__(self, state: State) -> None:
        self.registry = registry = CollectorRegistry()
        ProcessCollector(registry=registry)
        requests = Counter("postedit_requests", "Requests answered.", ["path", "status"], registry=registry)
        seconds = Histogram(
            "postedit_request_seconds", "Time to answer.", ["path"], buckets=_SECONDS, registry=registry
        )
        self._requests, self._seconds = cache(requests.labels), cache(seconds.labels)
        self.edits = Counter("postedit_edits", "Edits made.", registry=registry)
        self.mentions = Counter("postedit_mentions", "Mentions resolved.", ["status"], registry=registry)
        self.admitted = Gauge("postedit_requests_in_progress", "Requests admitted and not answered.", registry=registry)
        waiting = Gauge("postedit_pending_corrections", "Requests with corrections not yet learnt.", registry=registry)
        waiting.set_function(lambda: state.waiting)

    def record(self, path: str, status: int, seconds: float) -> None:
        self._requests(path, status).inc()
        self._seconds(path).observe(seconds)
