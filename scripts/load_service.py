"""Start `postedit serve` on loopback, send it one-sentence requests at a fixed rate for a fixed time, and stop it.

    python scripts/load_service.py PAIRS.tsv --rate 500 --seconds 600 -- -m MODEL

Requests are sent on schedule whether or not earlier ones were answered, and each is timed from when it was due, so a
stall counts against every request that it delays. What follows "--" goes to `postedit serve`.
"""

import argparse
import asyncio
import json
import re
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path

import numpy as np

from smt_postedit.corpora.pairs import read_pairs
from smt_postedit.text.sentences import split_sentences

HOST = "127.0.0.1"
MOST_CONNECTIONS = 200
Connection = tuple[asyncio.StreamReader, asyncio.StreamWriter]


def request(path: str, body: object = None) -> bytes:
    data = b"" if body is None else json.dumps(body).encode()
    head = f"{'GET' if body is None else 'POST'} {path} HTTP/1.1\r\nhost: {HOST}\r\ncontent-type: application/json\r\n"
    return f"{head}content-length: {len(data)}\r\n\r\n".encode() + data


class Load:
    def __init__(self, port: int) -> None:
        self.port, self.idle, self.open = port, list[tuple[Connection, float]](), asyncio.Semaphore(MOST_CONNECTIONS)
        self.statuses: Counter[str] = Counter()
        self.delays: list[float] = []

    async def send(self, data: bytes) -> tuple[str, bytes]:
        async with self.open:
            while self.idle and time.perf_counter() - self.idle[0][1] > 2:  # the server drops idle connections
                self.idle.pop(0)[0][1].close()
            reader, writer = self.idle.pop()[0] if self.idle else await asyncio.open_connection(HOST, self.port)
            writer.write(data)
            head = await reader.readuntil(b"\r\n\r\n")
            body = await reader.readexactly(int(head.partition(b"content-length: ")[2].partition(b"\r")[0]))
            self.idle.append(((reader, writer), time.perf_counter()))
        return head[9:12].decode(), body

    async def timed(self, data: bytes, due: float) -> None:
        try:
            status, _ = await self.send(data)
        except (OSError, EOFError) as error:
            status = type(error).__name__
        self.statuses[status] += 1
        self.delays.append(time.perf_counter() - due)

    async def usage(self) -> tuple[float, float]:
        """The server's megabytes and processor seconds, where the system tells them."""
        metrics = (await self.send(request("/metrics")))[1].decode()
        found = dict(re.findall(r"^process_(resident|cpu)\w+ (\S+)", metrics, re.MULTILINE))
        return float(found.get("resident", "nan")) / 2**20, float(found.get("cpu", "nan"))

    async def run(self, requests: list[bytes], rate: float, seconds: float) -> None:
        usage, total, start = [await self.usage()], int(rate * seconds), time.perf_counter()
        async with asyncio.TaskGroup() as tasks:
            for number in range(total):
                due = start + number / rate
                await asyncio.sleep(max(due - time.perf_counter(), 0))
                tasks.create_task(self.timed(requests[number % len(requests)], min(due, time.perf_counter())))
                if number and number % max(total // 10, 1) == 0:
                    tasks.create_task(self.note(usage))
        elapsed, (memory, used) = time.perf_counter() - start, await self.usage()
        middle, slow, slowest = 1000 * np.percentile(self.delays, [50, 99, 100])
        print(
            f"{total} requests, {self.statuses['200'] / elapsed:.0f} answered a second, statuses {dict(self.statuses)}"
        )
        print(f"median {middle:.1f} ms, 99th percentile {slow:.1f} ms, slowest {slowest:.0f} ms")
        print(f"server's processor time {1000 * (used - usage[0][1]) / total:.2f} ms a request")
        print("server's MB at each tenth:", *(f"{megabytes:.0f}" for megabytes, _ in [*usage, (memory, used)]))

    async def note(self, usage: list[tuple[float, float]]) -> None:
        usage.append(await self.usage())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pairs", type=Path, help="its raw sentences are sent, in a loop")
    parser.add_argument("--rate", type=float, nargs="+", default=[500], help="requests a second; each is tried in turn")
    parser.add_argument("--seconds", type=float, default=10)
    parser.add_argument("--resolve", action="store_true", help="send them to /resolve, not /correct")
    split = sys.argv.index("--") if "--" in sys.argv else len(sys.argv)
    options = parser.parse_args(sys.argv[1:split])
    sentences = [pair.raw[start:end] for pair in read_pairs(options.pairs) for start, end in split_sentences(pair.raw)]
    print(f"{len(sentences)} sentences of {np.mean([len(text.split()) for text in sentences]):.1f} words")
    requests = [
        request("/resolve", {"mentions": [text]}) if options.resolve else request("/correct", {"text": text})
        for text in sentences
    ]
    command = [sys.executable, "-m", "smt_postedit", "serve", *sys.argv[split + 1 :], "--host", HOST, "--port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            for line in server.stderr or ():
                if line.startswith("Listening"):
                    for rate in options.rate:
                        asyncio.run(Load(int(line.rpartition(":")[2])).run(requests, rate, options.seconds))
                    break
                print(line, end="", file=sys.stderr)
        finally:
            server.terminate()


if __name__ == "__main__":
    main()
