"""Writing a model for Moses."""

import re
from dataclasses import replace
from pathlib import Path

from smt_postedit.lm_adapt.arpa import write_arpa
from smt_postedit.lm_adapt.model import SYMBOLS
from smt_postedit.phrase.engine import SmtEngine
from smt_postedit.phrase.moses_table import escape, table_lines
from smt_postedit.storage.files import atomic_write
from smt_postedit.text.errors import StorageError

_MARK = "# Written by smt-postedit."
_CONFIGURATION = """\
{mark} Give Moses one sentence a line, in lower case and without punctuation.

[input-factors]
0

[mapping]
0 T 0

[distortion-limit]
0

[max-phrase-length]
{longest}

[feature]
UnknownWordPenalty
WordPenalty
PhrasePenalty
PhraseDictionaryMemory name=TranslationModel0 num-features={columns} path={table} input-factor=0 output-factor=0 \
table-limit=0
KENLM name=LM0 factor=0 path={lm} order={order}

[weight]
UnknownWordPenalty0= {weights.unknown_word}
WordPenalty0= {weights.word_penalty}
PhrasePenalty0= {weights.phrase_penalty}
TranslationModel0= {translation}
LM0= {weights.lm}
"""


def export_moses(engine: SmtEngine, folder: Path) -> None:
    """Write moses.ini, phrase-table and lm.arpa into a new or empty folder, or over an earlier export."""
    configuration = folder / "moses.ini"
    ours = configuration.is_file() and configuration.read_bytes().startswith(_MARK.encode())
    if folder.exists() and not ours and (not folder.is_dir() or any(folder.iterdir())):
        raise StorageError(f"{folder} exists and is not an earlier export. Name a new or empty folder.")
    folder.mkdir(parents=True, exist_ok=True)
    base = Path() if re.search(r"[\s=#]", str(folder.resolve())) else folder.resolve()  # moses.ini cannot quote a path
    text = _CONFIGURATION.format(
        mark=_MARK,
        longest=max(20, engine.table.sources.lengths.max(), engine.table.targets.lengths.max()),
        columns=engine.table.scores.shape[1],
        table=base / "phrase-table",
        lm=base / "lm.arpa",
        order=engine.lm.order,
        weights=engine.weights,
        translation=" ".join(map(str, engine.weights.translation)),
    )
    with atomic_write(configuration) as settings, atomic_write(folder / "phrase-table") as table:
        settings.write(text.encode())
        table.write("".join(table_lines(engine.table)).encode())
        vocabulary = [*SYMBOLS, *map(escape, engine.lm.vocabulary[len(SYMBOLS) :])]
        write_arpa(replace(engine.lm, vocabulary=vocabulary), folder / "lm.arpa")
