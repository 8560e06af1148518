"""postedit score"""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from smt_postedit.cli import inputs
from smt_postedit.cli.console import emit, new_app
from smt_postedit.scoring.normalisers import Normaliser
from smt_postedit.text.errors import InputError

if TYPE_CHECKING:
    from smt_postedit.scoring.sides import Side
    from smt_postedit.terms.lists import TermList

app = new_app()

Normalise = Annotated[
    Normaliser,
    typer.Option("--normalise", "--normalize", help="basic ignores case and punctuation; whisper is for English."),
]
Metrics = Annotated[
    list[str] | None, typer.Option("--metrics", metavar="LIST", help="sacrebleu's bleu, ter, chrf, or all.")
]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]


@app.command()
def score(
    hypotheses: Annotated[Path | None, typer.Argument(metavar="[HYPOTHESES]", show_default=False)] = None,
    references: Annotated[Path | None, typer.Argument(metavar="[REFERENCES]", show_default=False)] = None,
    raw: inputs.Raw = None,
    corrected: inputs.Corrected = None,
    baseline: Annotated[
        Path | None, typer.Option(metavar="FILE|DIR", help="Test the difference from this other output.")
    ] = None,
    normalise: Normalise = "basic",
    metrics: Metrics = None,
    terms: inputs.TermFiles = None,
    as_json: AsJson = False,
    seed: Annotated[int, typer.Option(min=0, help="For the resampling.")] = 0,
    format: inputs.Format = None,
    encoding: inputs.Encoding = None,
) -> None:
    """Measure transcripts against their references: two files, two folders, or one table of pairs.

    With --raw and --corrected instead, passages that an editor cut, added or rewrote are left out.
    The output of resolve is scored by P@1 and MRR too.
    """
    from smt_postedit.scoring import sides
    from smt_postedit.scoring.names import ranking
    from smt_postedit.scoring.scores import score

    if bool(hypotheses) == bool(raw or corrected):
        raise InputError("Give HYPOTHESES and REFERENCES, or one table of pairs, or else --raw and --corrected.")
    extras: dict[str, Any] = {}
    if hypotheses and references and sides.holds_matches(hypotheses):
        truths = sides.read_side(references, "corrected", encoding, format or "text")
        outputs, ranks = sides.read_matches(hypotheses, truths, encoding)
        truths, extras = truths._replace(texts=truths.texts[: len(ranks)]), ranking(ranks)._asdict()
    else:
        outputs, truths = _read(hypotheses, references, raw, corrected, encoding, format)
    if not any(map(str.strip, (*outputs, *truths.texts))):
        return
    names = term_names(inputs.load_terms(terms, encoding))
    documents = sides.documents_of(truths)
    scores = score(
        outputs, truths.texts, documents=documents, normalise=normalise, terms=names, metrics=metrics or (), seed=seed
    )
    if baseline:
        from smt_postedit.scoring.significance import paired_test

        if raw:
            raise InputError(
                "A baseline is compared on all of the text. Give HYPOTHESES and REFERENCES instead of --raw."
            )
        if sides.holds_matches(baseline):
            others, their_truths = sides.read_matches(baseline, truths, encoding)[0], truths
        else:
            others, their_truths = _read(baseline, references or hypotheses, None, None, encoding, format)
        before = sides.baseline_errors(others, their_truths, outputs, truths, normalise)
        difference = paired_test(before, scores.lines, documents, seed)
        extras["baseline"] = {"wer": before.rate, **difference._asdict()}
    record = scores.as_dict() | extras
    emit(json.dumps(record) + "\n" if as_json else _summary(record))


def term_names(listed: "TermList | tuple[()]") -> list[str] | None:
    return [*(term.text for term in listed.terms), *(item.new for item in listed.replacements)] if listed else None


def _read(
    hypotheses: Path | None,
    references: Path | None,
    raw: Path | None,
    corrected: Path | None,
    encoding: str | None,
    format: str | None,
) -> tuple[list[str], "Side"]:
    from smt_postedit.scoring.sides import Side, is_table, plain_lines, read_side

    if hypotheses and references and (is_table(hypotheses) or is_table(references)):
        truths = read_side(references, "corrected", encoding, format)
        return read_side(hypotheses, "raw", encoding, format).arranged_like(truths), truths
    if hypotheses and references:
        outputs, lines = (plain_lines(path, encoding, format) for path in (hypotheses, references))
        if outputs and lines and len(outputs) == len(lines):
            return outputs, Side(str(references), lines, [], [])
        pairs = inputs.load_pairs(
            [], raw=hypotheses, corrected=references, encoding=encoding, format=format, keep_all=True
        )
    else:
        tables = [hypotheses] if hypotheses else []
        pairs = inputs.load_pairs(tables, raw=raw, corrected=corrected, encoding=encoding, format=format)
    return [pair.raw for pair in pairs], Side.of_references(str(references or corrected or hypotheses), pairs)


def _summary(record: dict[str, Any]) -> str:
    from smt_postedit.scoring.translation import METRICS

    def percent(name: str) -> str:
        return "n/a" if record[name] is None else f"{record[name]:.2f}"

    counts = ", ".join(f"{record[name]:,} {name}" for name in ("substitutions", "deletions", "insertions"))
    interval = "95% interval {:.2f} to {:.2f}".format(*record["interval"])
    rows = [
        ("WER", percent("wer"), interval if record["lines"] > 1 else "one line gives no interval"),
        ("Errors", f"{record['errors']:,}", f"{counts} in {record['words']:,} words"),
        ("Exact WER", percent("exact_wer"), "case and punctuation kept"),
        ("CER", percent("cer"), ""),
        ("Entity errors", percent("entity_error_rate"), f"lines with any error, of {record['lines']:,}"),
    ]
    if "mrr" in record:
        rows += ("P@1", percent("p_at_1"), ""), ("MRR", percent("mrr"), "")
    if "term_recall" in record:
        rows.append(("Term recall", percent("term_recall"), "{terms_hits:,} of {terms_said:,}".format(**record)))
        rows.append(
            ("Term precision", percent("term_precision"), "{terms_hits:,} of {terms_written:,}".format(**record))
        )
    rows += [(label, percent(name), record[f"{name}_signature"]) for name, label in METRICS.items() if name in record]
    if other := record.get("baseline"):
        rows.append(("Baseline WER", f"{other['wer']:.2f}", ""))
        detail = "95% interval {interval[0]:+.2f} to {interval[1]:+.2f}, p = {p_value:.4f}".format(**other)
        rows.append(
            ("Change", f"{other['change']:+.2f}", detail + "; {better:,} better, {worse:,} worse".format(**other))
        )
    lines = [f"{label:<15}{value:>8}  {detail}".rstrip() for label, value, detail in rows]
    return "\n".join([*lines, record["signature"], ""])
