"""postedit select: rank raw text by what correcting it would teach."""

from itertools import islice
from pathlib import Path
from typing import Annotated

import typer

from smt_postedit.batch.files import refuse_overwriting
from smt_postedit.cli import inputs
from smt_postedit.cli.console import emit, new_app
from smt_postedit.corpora.folders import list_folder
from smt_postedit.corpora.formats.detection import read_transcript
from smt_postedit.corpora.spreadsheets import format_table, write_table
from smt_postedit.editor.editor import Editor
from smt_postedit.text.errors import InputError
from smt_postedit.text.sentences import split_sentences

app = new_app()


@app.command()
def select(
    source: Annotated[Path, typer.Argument(metavar="FILE|DIR", help="A file's sentences, or a folder's files.")],
    model: Annotated[Path | None, typer.Option("--model", "-m", metavar="MODEL", help="What is known so far.")] = None,
    top: Annotated[int | None, typer.Option(min=1, metavar="N", help="List only the best N.")] = None,
    lang: Annotated[str, typer.Option(metavar="CODE", help="The language, where there is no model.")] = "en",
    output: inputs.Output = None,
    format: inputs.Format = None,
    encoding: inputs.Encoding = None,
) -> None:
    """Rank raw sentences or files by what correcting them would teach, for each word of effort."""
    from smt_postedit.editor.selection import rank_texts

    refuse_overwriting([output], [source])
    editor = Editor.load(model) if model else Editor(lang=lang)
    labels: list[int | str] = []
    texts = []
    if source.is_dir():
        for path in list_folder(source, word=True, any_name=bool(format)).transcripts:
            labels.append(path.as_posix())
            texts.append("\n".join(p.text for p in read_transcript(source / path, encoding, format).passages))
        if not texts:
            raise InputError(f"{source} holds no transcripts. Name a folder of them, or one file.")
        header, shown = ("rank", "score", "file", "words"), [len(text.split()) for text in texts]
    else:
        transcript = read_transcript(source, encoding, format)
        for index, passage in enumerate(transcript.passages):
            for start, end in split_sentences(passage.text) if passage.text.strip() else ():
                labels.append(transcript.ids[index] if transcript.ids else transcript.place(index, start).line)
                texts.append(passage.text[start:end].strip())
        header, shown = ("rank", "score", "id" if transcript.ids else "line", "raw"), texts  # type: ignore[assignment]
    ranked = enumerate(islice(rank_texts(texts, editor), top), 1)
    rows = [(rank, round(score, 3), labels[index], shown[index]) for rank, (index, score) in ranked]
    if output:
        write_table(output, header, rows)
    elif rows:
        emit(format_table(header, rows))
