"""The last stage of reproduce_wang.py: its runs as Markdown tables, with 95% intervals."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from reproduce_wang import CURVE_POINTS, curve_run, read, real_mentions, simulate, write

from smt_postedit.corpora.simulator import keys_of
from smt_postedit.neural.resolving import NameResolver
from smt_postedit.neural.rewriter import Rewriter
from smt_postedit.neural.variants import VARIANTS
from smt_postedit.retrieval.catalog import Catalog
from smt_postedit.scoring.error_rates import LineErrors, line_errors
from smt_postedit.scoring.names import rank_of, ranking
from smt_postedit.scoring.significance import interval, paired_test

LOOKED_UP = 2000  # test names that go through the index
Rankings = list[list[str]]


def misses(outputs: Sequence[str], truths: Sequence[str]) -> LineErrors:
    """Their rate is the entity error rate."""
    wrong = [int(keys_of(output) != keys_of(truth)) for output, truth in zip(outputs, truths, strict=False)]
    return LineErrors(wrong, [1] * len(wrong))


def with_interval(lines: LineErrors) -> str:
    low, high = interval(lines)
    return f"{lines.rate:.1f} ± {(high - low) / 2:.1f}"


def against(baseline: LineErrors, system: LineErrors) -> str:
    difference = paired_test(baseline, system)
    low, high = difference.interval
    relative = f", {difference.change / baseline.rate:+.1%}" if baseline.rate else ""
    return f"{difference.change:+.1f} points ({low:+.1f} to {high:+.1f}){relative}, p = {difference.p_value:.2g}"


def firsts(rankings: Rankings) -> list[str]:
    return [names[0] if names else "" for names in rankings]


def table(*columns: str) -> str:
    return f"\n| {' | '.join(columns)} |\n{'|---' * len(columns)}|"


class Tables:
    def __init__(self, work: Path) -> None:
        self.work, self.prepared = work, read(work / "prepared.json.gz")
        self.runs: dict[str, Any] = {path.parent.name: read(path) for path in work.glob("*/result.json.gz")}
        self.catalog = Catalog(self.prepared["names"])
        self.known: dict[str, list[str]] = {}

    def look_up(self, texts: Sequence[str]) -> Rankings:
        new = [text for text in dict.fromkeys(texts) if text not in self.known]
        for text, resolution in zip(new, self.catalog.resolve_all(new), strict=True):
            self.known[text] = [match.name for match in resolution.matches]
        return [self.known[text] for text in texts]

    def resolver(self, run: str) -> NameResolver:
        return NameResolver(Rewriter.load(self.work / run / "model"), self.prepared["names"])

    def together(self, run: str, kind: str, mentions: Sequence[str]) -> tuple[float, Rankings]:
        """What `resolve -m` gives, at the weight that suits this kind's dev mentions. Slow on a CPU, so it is kept."""
        path = self.work / run / f"resolved-{kind}.json.gz"
        if not path.exists():
            names = len(self.prepared["names"])
            dev = real_mentions(self.prepared, "dev") if kind == "real" else simulate(self.prepared, kind, names, "dev")
            resolver = self.resolver(run).fitted(dev)
            resolutions = self.catalog.resolve_all(mentions, second_opinion=resolver)
            write(path, [resolver.weight, [[match.name for match in found.matches] for found in resolutions]])
        return read(path)

    def row(self, label: str, outputs: Sequence[str], truths: Sequence[str], ranked: Rankings | None = None) -> str:
        ranked = ranked or self.look_up(outputs[:LOOKED_UP])
        p_at_1, mrr = ranking([rank_of(truth, names) for truth, names in zip(truths, ranked, strict=False)])
        words = line_errors(outputs, truths[: len(outputs)])
        rates = " | ".join(map(with_interval, (words, misses(outputs, truths))))
        return f"| {label} | {rates} | {p_at_1:.1f} | {mrr:.1f} |"

    def simulated(self, recipe: str) -> Iterator[str]:
        if not (main := self.runs.get(f"{recipe}-sequential")):
            return
        heard, meant = map(list, zip(*main["test"], strict=True))
        yield f"\n### {recipe.upper()}\n"
        yield (
            f"{len(self.prepared['names']):,} names, {main['examples']:,} training examples, "
            f"{main['record']['epochs']} epochs on {main['device']}. {len(meant):,} test names; "
            f"P@1, MRR and the rows of the index are on the first {min(LOOKED_UP, len(meant)):,}."
        )
        yield table("System", "WER", "Entity error rate", "P@1", "MRR")
        yield self.row("uncorrected", heard, meant)
        for system in ("smt", *VARIANTS):
            if run := self.runs.get(f"{recipe}-{system}"):
                yield self.row(system, run["free"], meant)
        alone, changes = self.look_up(heard[:LOOKED_UP]), []
        yield self.row("the index's first name", firsts(alone), meant, alone)
        for system in ("sequential", "second-opinion"):
            if run := self.runs.get(f"{recipe}-{system}"):
                if system not in VARIANTS:
                    yield self.row(system, run["free"], meant)
                yield self.row(f"{system}, constrained to the catalog", run["constrained"], meant)
                weight, both = self.together(f"{recipe}-{system}", recipe, heard[:LOOKED_UP])
                yield self.row(f"the index with {system}, at a weight of {weight}", firsts(both), meant, both)
                change = against(misses(firsts(alone), meant), misses(firsts(both), meant))
                changes.append(f"- the index with {system} against the index: {change}")
        yield "\nChanges in entity error rate:\n"
        free = {name: misses(run["free"], meant) for name in VARIANTS if (run := self.runs.get(f"{recipe}-{name}"))}
        for name in [name for name in free if name != "sequential"]:
            yield f"- sequential against {name}: {against(free[name], free['sequential'])}"
        yield from changes

    def curves(self) -> Iterator[str]:
        if not (middle := self.runs.get(curve_run())):
            return
        yield "\n### α and β\n"
        yield (
            f"Entity error rate of the sequential model on SIM2, with {len(middle['test']):,} names, "
            f"{middle['examples']:,} training examples and up to {middle['settings']['epochs']} epochs. "
            "The other parameter is 0.5."
        )
        yield table("Value", *(f"{letter}, {kind} names" for letter in "αβ" for kind in ("corrupted", "correct")))
        for point in CURVE_POINTS:
            runs = self.runs.get(curve_run(alpha=point)), self.runs.get(curve_run(beta=point))
            cells = [
                with_interval(misses(run[kind], [meant for _, meant in run["test"]])) if run else ""
                for run in runs
                for kind in ("free", "correct names")
            ]
            yield f"| {point} | {' | '.join(cells)} |"

    def real(self, run: str, model: str) -> Iterator[str]:
        if run not in self.runs:
            return
        sets = {name: pairs for name, pairs in self.prepared["real"].items() if name.endswith("test")}
        mentions, truths = map(list, zip(*real_mentions(self.prepared, "test"), strict=True))
        resolver = self.resolver(run)
        alone, (weight, both) = self.look_up(mentions), self.together(run, "real", mentions)
        free = resolver.rewriter.rewrite([keys_of(mention) for mention in mentions])
        systems = {
            "uncorrected": (mentions, alone),
            "free search": (free, self.look_up(free)),
            "constrained to the catalog": (firsts(constrained := resolver.propose(mentions)), constrained),
            "the index's first name": (firsts(alone), alone),
            "the index with the model": (firsts(both), both),
        }
        yield f"\n### Real misrecognitions, {model}, at a weight of {weight}"
        yield table("Mentions", "System", "WER", "Entity error rate", "P@1", "MRR")
        start = 0
        for name, pairs in sets.items():
            part = slice(start, start := start + len(pairs))
            for label, (outputs, ranked) in systems.items():
                yield self.row(f"{name} | {label}", outputs[part], truths[part], ranked[part])
        yield f"\nChanges in entity error rate against the index, on all {len(truths)} mentions:\n"
        for label in ("constrained to the catalog", "the index with the model"):
            yield f"- {label}: {against(misses(firsts(alone), truths), misses(systems[label][0], truths))}"


def write_tables(work: Path) -> None:
    tables = Tables(work)
    lines = [*tables.simulated("sim2"), *tables.simulated("sim1"), *tables.curves()]
    lines += tables.real("sim2-sequential", "the sequential model of SIM2")
    lines += tables.real("real", "a model trained from the catalog alone")
    text = "\n".join([*lines, ""])
    (work / "tables.md").write_text(text, "utf-8")
    print(text)
