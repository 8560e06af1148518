"""Reproduce Cucu et al. (2013) on any English domain text, with synthetic speech and pocketsphinx.

One voice speaks the training sentences. That voice and two more speak a third of the test sentences each.
Everything recognised is kept in the work folder, so a second run only trains the post-editors and prints the tables.
"""

import argparse
import random
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import cycle
from pathlib import Path

from speech import DEFAULT_WORK, QUICK, VOICES, UnfinishedError, Utterance, transcribe
from xxhash import xxh3_64_hexdigest

from smt_postedit import Editor, Pair, __version__
from smt_postedit.lm_adapt.adapt import LEXICON_FILE, MODEL_FILE, REPORT_FILE, adapt
from smt_postedit.lm_adapt.arpa import write_arpa
from smt_postedit.lm_adapt.general import general_model
from smt_postedit.lm_adapt.lexicon import read_lexicon
from smt_postedit.lm_adapt.recogniser import Recognition
from smt_postedit.lm_adapt.texts import read_sentences
from smt_postedit.scoring.error_rates import line_errors
from smt_postedit.scoring.significance import paired_test

POST_EDITOR, UNSUPERVISED, SEMI_SUPERVISED = "Post-editor", "Unsupervised adaptation", "Semi-supervised adaptation"
PAPER_BASELINE = 11.4
PAPER = {
    POST_EDITOR: {500: 10.7, 1000: 10.4, 1500: 10.2, 2000: 10.2},
    UNSUPERVISED: {500: 10.7, 1000: 10.5, 1500: 10.4, 2000: 10.2},
    SEMI_SUPERVISED: {500: 6.8, 1000: 6.0, 1500: 5.4, 2000: 4.9},
}


@dataclass
class Experiment:
    train: list[Utterance]
    test: list[Utterance]
    work: Path
    settings: dict
    finished_only: bool = False

    def _transcribe(self, utterances: Sequence[Utterance], *files: Path) -> list[Recognition]:
        return transcribe(utterances, self.work, *files, settings=self.settings, finished_only=self.finished_only)

    def stock(self, utterances: Sequence[Utterance]) -> list[Recognition]:
        return self._transcribe(utterances)

    def general(self, utterances: Sequence[Utterance]) -> list[Recognition]:
        """Under the stock model as it is unpacked for mixing."""
        if not (path := self.work / "models" / "general.arpa").exists():
            write_arpa(general_model(), path)
        return self._transcribe(utterances, path)

    def adaptation(self, sources: Sequence[Utterance | Recognition]) -> Path:
        texts = [source.text for source in sources]
        folder = self.work / "models" / xxh3_64_hexdigest("\n".join([__version__, *texts]).encode())
        if not (folder / REPORT_FILE).exists():
            if self.finished_only:
                raise UnfinishedError
            adapt(general_model(), texts).save(folder)
        return folder

    def adapted(self, sources: Sequence[Utterance | Recognition], utterances: Sequence[Utterance]) -> list[Recognition]:
        folder = self.adaptation(sources)
        return self._transcribe(utterances, folder / MODEL_FILE, folder / LEXICON_FILE)

    def rate(self, texts: Sequence[str], voice: str | None = None) -> float:
        chosen = [i for i, utterance in enumerate(self.test) if voice in (None, utterance.voice)]
        return line_errors([texts[i] for i in chosen], [self.test[i].text for i in chosen]).rate

    def row(self, name: str, texts: Sequence[str], baseline: Sequence[str], paper: str = "") -> None:
        references = [utterance.text for utterance in self.test]
        p_value = paired_test(line_errors(baseline, references), line_errors(texts, references)).p_value
        rates = (f"{self.rate(texts, voice):.2f}" for voice in (*VOICES, None))
        gain = f"{relative_gain(self.rate(baseline), self.rate(texts)):.1f}%"
        print_row(name, *rates, *(("", "") if texts is baseline else (gain, f"{p_value:.2g}")), paper)


def texts_of(recognitions: Sequence[Recognition]) -> list[str]:
    return [recognition.text for recognition in recognitions]


def relative_gain(before: float, after: float) -> float:
    return 100 * (1 - after / before) if before else 0.0


def print_row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def start_table(title: str, *headings: str) -> None:
    print(f"\n**{title}**\n")
    headings = headings or ("", *VOICES, "WER", "Gain", "p", "Paper's gain")
    print_row(*headings)
    print_row(*["---"] * len(headings))


def post_edit(spoken: Sequence[Utterance], heard: Sequence[Recognition], texts: list[str], engine: str) -> list[str]:
    """The recogniser is a black box here: the editor sees its text alone."""
    pairs = [Pair(recognition.text, utterance.text) for recognition, utterance in zip(heard, spoken, strict=True)]
    editor = Editor.train(pairs, engine=engine)
    return [editor.correct(text).text for text in texts]


def baseline_table(experiment: Experiment) -> list[str]:
    """The output of the better general model."""
    outputs = {"Stock": texts_of(experiment.stock(experiment.test))}
    with suppress(UnfinishedError):
        outputs["Unpacked for mixing"] = texts_of(experiment.general(experiment.test))
    best = min(outputs.values(), key=experiment.rate)
    start_table("General models")
    for name, texts in outputs.items():
        experiment.row(name, texts, best)
    return best


def method_outputs(experiment: Experiment, method: str, size: int) -> dict[str, list[str]]:
    """The test transcripts of each variant of a method, the main one last."""
    train = experiment.train[:size]
    if method == POST_EDITOR:
        heard, raw = experiment.stock(train), texts_of(experiment.stock(experiment.test))
        return {", `--engine smt`": post_edit(train, heard, raw, "smt"), "": post_edit(train, heard, raw, "auto")}
    sources = experiment.stock(train) if method == UNSUPERVISED else train
    return {"": texts_of(experiment.adapted(sources, experiment.test))}


def method_table(experiment: Experiment, method: str, sizes: list[int], baseline: list[str]) -> dict[int, float]:
    """The relative gain at each size."""
    start_table(method)
    gains = {}
    for size in sizes:
        paper = f"{relative_gain(PAPER_BASELINE, PAPER[method][size]):.1f}%" if size in PAPER[method] else ""
        with suppress(UnfinishedError):
            for variant, texts in method_outputs(experiment, method, size).items():
                experiment.row(f"{size:,}{variant}", texts, baseline, paper)
                gains[size] = relative_gain(experiment.rate(baseline), experiment.rate(texts))
    return gains


def stacked_table(experiment: Experiment) -> None:
    """The editor learns from the second half of the sentences, recognised under a model adapted to the first."""
    half = len(experiment.train) // 2
    unseen = experiment.train[half:]
    heard = experiment.adapted(experiment.train[:half], unseen)
    adapted = texts_of(experiment.adapted(experiment.train, experiment.test))
    start_table("Post-editor on top of adaptation")
    experiment.row("Adapted", adapted, adapted)
    experiment.row("and `--engine smt`", post_edit(unseen, heard, adapted, "smt"), adapted, "none")
    experiment.row("and the default engine", post_edit(unseen, heard, adapted, "auto"), adapted, "none")


def recovery_table(experiment: Experiment) -> None:
    """Recognises only the test sentences that hold a word unknown to the general model."""
    known = set(general_model().vocabulary)
    folder = experiment.adaptation(experiment.train)
    recovered = read_lexicon(folder / LEXICON_FILE)
    test = [utterance for utterance in experiment.test if not known.issuperset(utterance.text.split())]
    said = [Counter(word for word in utterance.text.split() if word not in known) for utterance in test]
    unknown = sum(said, Counter())
    before, after = texts_of(experiment.stock(test)), texts_of(experiment.adapted(experiment.train, test))
    start_table("Unknown words", "", "")
    print_row("Words recovered from the training text", len(recovered))
    print_row("Unknown words in the test text (distinct)", f"{unknown.total()} ({len(unknown)})")
    covered = Counter({word: count for word, count in unknown.items() if word in recovered})
    print_row("Of those, in the new lexicon (distinct)", f"{covered.total()} ({len(covered)})")
    found = sum((words & Counter(text.split()) for words, text in zip(said, after, strict=True)), Counter())
    print_row("Of those, recognised after adaptation (distinct)", f"{found.total()} ({len(found)})")
    rates = (line_errors(texts, [utterance.text for utterance in test]).rate for texts in (before, after))
    print_row(f"WER on the {len(test)} sentences that hold them", "{:.2f} before, {:.2f} after".format(*rates))


def plot(gains: dict[str, dict[int, float]], path: Path) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(8, 4), layout="constrained")
    axes = figure.subplots()
    for (method, curve), marker in zip(gains.items(), "osD", strict=False):
        (line,) = axes.plot(list(curve), list(curve.values()), marker=marker, label=method)
        paper = {size: relative_gain(PAPER_BASELINE, rate) for size, rate in PAPER[method].items()}
        axes.plot(
            paper.keys(), paper.values(), ":", marker=marker, color=line.get_color(), mfc="none", label="in the paper"
        )
    axes.set(xlabel="Training sentences", ylabel="Relative WER gain (%)", xticks=list(PAPER[POST_EDITOR]))
    axes.set_title("pocketsphinx on synthetic speech, beside Cucu et al. (2013)")
    axes.axhline(0, color="black", linewidth=0.8)
    axes.grid(alpha=0.3)
    figure.legend(loc="outside center right", frameon=False)
    figure.savefig(path, dpi=110)


def sample(path: Path, count: int) -> list[str]:
    sentences = [" ".join(sentence) for sentence in read_sentences([path])]
    random.Random(0).shuffle(sentences)
    return sentences[:count]


def main() -> None:
    methods = {"post-editor": POST_EDITOR, "unsupervised": UNSUPERVISED, "semi-supervised": SEMI_SUPERVISED}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("train", type=Path, help="text, or a table of pairs whose corrected side is used")
    parser.add_argument("test", type=Path, help="other text of the same domain")
    parser.add_argument("--sizes", type=int, nargs="+", default=[500, 1000, 1500, 2000], help="training sentences")
    parser.add_argument("--test-size", type=int, default=600)
    parser.add_argument("--tables", nargs="+", choices=[*methods, "stacked", "recovery"], default=[*methods, "stacked"])
    parser.add_argument("--plot", type=Path, help="a PNG file for the learning curves; needs matplotlib")
    parser.add_argument("--work", type=Path, default=DEFAULT_WORK, help="where clips, models and transcripts are kept")
    parser.add_argument("--default-search", action="store_true", help="pocketsphinx's own, slower search settings")
    parser.add_argument("--finished-only", action="store_true", help="recognise nothing; print the rows that are ready")
    options = parser.parse_args()
    train = [Utterance(VOICES[0], text) for text in sample(options.train, max(options.sizes))]
    test = [Utterance(voice, text) for voice, text in zip(cycle(VOICES), sample(options.test, options.test_size))]
    if len(train) < max(options.sizes):
        parser.error(f"{options.train} has only {len(train)} sentences. Give smaller --sizes.")
    experiment = Experiment(train, test, options.work, {} if options.default_search else QUICK, options.finished_only)
    if chosen := [method for name, method in methods.items() if name in options.tables]:
        baseline = baseline_table(experiment)
        gains = {method: method_table(experiment, method, sorted(options.sizes), baseline) for method in chosen}
        if options.plot:
            plot(gains, options.plot)
    for name, table in {"stacked": stacked_table, "recovery": recovery_table}.items():
        if name in options.tables:
            with suppress(UnfinishedError):
                table(experiment)


if __name__ == "__main__":
    main()
