"""postedit simulate"""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from smt_postedit.cli.console import emit, new_app, progress_bars, tell
from smt_postedit.cli.inputs import Encoding, PairFiles, load_pairs
from smt_postedit.text.errors import InputError

app = new_app()


class Recipe(StrEnum):
    sim1 = "sim1"
    sim2 = "sim2"


@app.command()
def simulate(
    names: Annotated[Path, typer.Argument(metavar="NAMES", help="A list of names, as for --terms.")],
    pairs: PairFiles = None,
    output: Annotated[
        Path | None,
        typer.Option("--output", "-o", metavar="DIR", help="Write train, dev and test pairs that share no error."),
    ] = None,
    recipe: Annotated[
        Recipe, typer.Option(help="sim1: errors at the rate of --wer. sim2: exactly one word of each name.")
    ] = Recipe.sim2,
    wer: Annotated[
        float | None, typer.Option(min=0, max=100, metavar="PERCENT", help="For sim1; 10 unless given.")
    ] = None,
    lang: Annotated[str, typer.Option(metavar="CODE", help="The language of the names.")] = "en",
    seed: Annotated[int, typer.Option(metavar="N")] = 0,
    encoding: Encoding = None,
) -> None:
    """Corrupt names as a recogniser would: with the errors of PAIRS, if given, and by sound.

    Without -o, prints one pair for each name.
    """
    from smt_postedit.corpora.mishearing import learn_confusions
    from smt_postedit.corpora.pairs import format_pairs
    from smt_postedit.corpora.simulated_sets import check_folder, simulated_pairs, write_sets
    from smt_postedit.corpora.simulator import keys_of, patterns_for
    from smt_postedit.retrieval.common_words import common_words
    from smt_postedit.terms.lists import read_terms

    if wer is not None and recipe != Recipe.sim1:
        raise InputError("--wer is for --recipe sim1, since sim2 always corrupts one word. Add --recipe sim1.")
    if output:
        check_folder(output)
    term_list = read_terms([names], encoding)
    for problem in term_list.problems:
        tell(problem)
    listed = [term.text for term in term_list.terms]
    if not listed:
        return tell(f"{names} has no names.")
    known, keys = load_pairs(pairs, encoding=encoding) if pairs else [], [keys_of(name) for name in listed]
    with progress_bars() as progress:
        confusions = patterns_for(learn_confusions(known, keys, common_words(lang), seed, progress=progress), keys)
    if not confusions:
        raise InputError(
            f"{names}: no word of these names can be misheard in the language {lang!r}. "
            "Check --lang, or give pairs that hold some of the words."
        )
    rate = 0.1 if wer is None else wer / 100
    if output is None:
        return emit(format_pairs(simulated_pairs(listed, confusions, recipe.value, rate, seed, "name")))
    sizes = write_sets(output, listed, confusions, recipe.value, rate, seed)
    return tell(f"Wrote {', '.join(f'{size:,} {part}' for part, size in sizes.items())} pairs to {output}.")
