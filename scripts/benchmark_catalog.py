"""Accuracy, speed and size of the catalog, beside a search server's own queries.

    python scripts/benchmark_catalog.py NAMES_FOLDER [--server "$(.ci/opensearch start)"] [--size 1000000]

NAMES_FOLDER has catalog.txt and *-test.tsv, misheard names with their corrections. `--size` pads the catalog with
names spliced from its own words. On the server, the indexes postedit-benchmark* are made and deleted again.
Peak memory is read where the system has getrusage.
"""

import argparse
import http.client
import json
import os
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import numpy as np

from smt_postedit.corpora.pairs import read_pairs
from smt_postedit.retrieval.answers import Resolution
from smt_postedit.retrieval.catalog import Catalog
from smt_postedit.scoring.names import rank_of, ranking
from smt_postedit.text.passages import Pair

TRIGRAM_INDEX = {
    "settings": {
        "number_of_replicas": 0,
        "analysis": {
            "char_filter": {"letters": {"type": "pattern_replace", "pattern": "[^A-Za-z0-9]", "replacement": ""}},
            "tokenizer": {"trigram": {"type": "ngram", "min_gram": 3, "max_gram": 3}},
            "analyzer": {"default": {"char_filter": "letters", "tokenizer": "trigram", "filter": "lowercase"}},
        },
    }
}


def padded(names: list[str], size: int) -> list[str]:
    """Real names with one word swapped, in a quarter of them for a new word made of halves of two."""
    pick, words, grown = random.Random(0), " ".join(names).split(), dict.fromkeys(names)
    while len(grown) < size:
        parts, one, other = pick.choice(names).split(), pick.choice(words), pick.choice(words)
        spliced = pick.random() < 0.25
        parts[pick.randrange(len(parts))] = one[: len(one) // 2 + 1] + other[len(other) // 2 :] if spliced else one
        grown[" ".join(parts)] = None
    return list(grown)


def command(label: str, *arguments: object) -> None:
    start = time.perf_counter()
    process = subprocess.Popen([sys.executable, "-m", "smt_postedit", *map(str, arguments)], stdout=subprocess.DEVNULL)
    memory = ""
    if hasattr(os, "wait4"):
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
        megabytes = usage.ru_maxrss >> (20 if sys.platform == "darwin" else 10)
        memory = f" ({usage.ru_utime + usage.ru_stime:.2f} s of processor), {megabytes} MB at peak"
    if process.wait():
        sys.exit(f"{label} failed")
    print(f"{label}: {time.perf_counter() - start:.2f} s{memory}")


def timed(label: str, pairs: Sequence[Pair], search: Callable[[str], list[str]]) -> None:
    """One mention a call."""
    ranks, delays, used = [], [], time.process_time()
    for pair in pairs:
        start = time.perf_counter()
        names = search(pair.raw)
        delays.append(1000 * (time.perf_counter() - start))
        ranks.append(names)
    used = 1000 * (time.process_time() - used) / len(pairs)
    first, reciprocal = ranking([rank_of(pair.corrected, names) for pair, names in zip(pairs, ranks, strict=True)])
    print(
        f"  {label:<28} P@1 {first:.1f}  MRR {reciprocal:.1f}  mean {np.mean(delays):.2f} ms "
        f"({used:.2f} of this process)  99th percentile {np.percentile(delays, 99):.2f} ms"
    )


def names_of(resolution: Resolution) -> list[str]:
    return [match.name for match in resolution.matches]


def statuses(catalog: Catalog, pairs: Sequence[Pair]) -> None:
    answers, false = catalog.resolve_all(pair.raw for pair in pairs), 0
    right = [a.matches[0].name == p.corrected for a, p in zip(answers, pairs, strict=True) if a.status == "match"]
    for pair in pairs:
        catalog.remove([pair.corrected])
        false += catalog.resolve(pair.raw).status == "match"
        catalog.add([pair.corrected])
    shares = ", ".join(f"{np.mean([a.status == s for a in answers]):.1%} {s}" for s in ("match", "ambiguous", "none"))
    print(f"  {shares}; {np.mean(right):.1%} of matches right; {false / len(pairs):.1%} match with the entry taken out")


def beside_server(url: str, names: list[str], sets: dict[str, list[Pair]]) -> None:
    """The trigram query goes over a bare kept-alive connection, which is quicker than any client library."""
    with closing(http.client.HTTPConnection(urlsplit(url).netloc)) as server:

        def call(method: str, path: str, *lines: object) -> Any:
            body = "".join(json.dumps(line) + "\n" for line in lines)
            server.request(method, f"/postedit-benchmark{path}", body, {"content-type": "application/json"})
            return json.load(server.getresponse())

        def trigrams(text: str) -> list[str]:
            hits = call("POST", "-trigrams/_search", {"query": {"match": {"name": text}}, "size": 10})["hits"]["hits"]
            return [hit["_source"]["name"] for hit in hits]

        try:
            call("PUT", "-trigrams", TRIGRAM_INDEX)
            call("POST", "-trigrams/_bulk?refresh=true", *(row for n in names for row in ({"index": {}}, {"name": n})))
            start = time.perf_counter()
            remote = Catalog(names, backend=url, server_index="postedit-benchmark")
            print(f"index on the server: {time.perf_counter() - start:.1f} s")
            for name in names[:3000]:  # until the server's compiler has done its work
                trigrams(name)
            for label, pairs in sets.items():
                print(label)
                timed("server's trigram query", pairs, trigrams)
                timed("server's word match", pairs, lambda text: names_of(remote.match_words([text])[0]))
                timed("server's candidates, reranked", pairs, lambda text: names_of(remote.resolve(text)))
        finally:
            for index in call("GET", "*/_alias"):
                call("DELETE", index.removeprefix("postedit-benchmark"))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", type=Path)
    parser.add_argument("--server", help="the URL of a server that you started, without TLS or credentials")
    parser.add_argument("--size", type=int, default=0)
    parser.add_argument("--split", default="test")
    options = parser.parse_args()
    names = padded((options.names / "catalog.txt").read_text("utf-8").splitlines(), options.size)
    paths = sorted(options.names.glob(f"*-{options.split}.tsv"))
    sets = {path.stem: read_pairs(path) for path in paths}
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        listing, index, one = (Path(scratch, name) for name in ("catalog.txt", "index", "one.txt"))
        listing.write_text("\n".join(names), "utf-8")
        one.write_text("brindle wick", "utf-8")
        command(f"index, {len(names):,} names", "index", listing, "-o", index)
        print(f"on disk: {sum(path.stat().st_size for path in index.rglob('*')) >> 20} MB")
        command("resolve, one mention", "resolve", index, one)
        command(f"resolve, {paths[0].name}", "resolve", index, paths[0])
        start = time.perf_counter()
        catalog = Catalog.load(index)
        print(f"Catalog.load: {time.perf_counter() - start:.3f} s")
        catalog.resolve_all(names[:: len(names) // 100])
        for label, pairs in sets.items():
            print(label)
            timed("embedded", pairs, lambda text: names_of(catalog.resolve(text)))
            statuses(Catalog.load(index), pairs)
        command("index --add, one name", "index", "--add", one, "-o", index)
    if options.server:
        beside_server(options.server, names, sets)


if __name__ == "__main__":
    main()
