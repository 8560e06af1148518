"""Resolving with a trained model's help."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, cast

from smt_postedit.retrieval.answers import Resolution, SecondOpinion
from smt_postedit.retrieval.catalog import Catalog
from smt_postedit.retrieval.mentions import Mention, hypotheses_of

if TYPE_CHECKING:
    from smt_postedit.editor.editor import Editor


def resolve_with(
    editor: "Editor | None", catalog: Catalog, mentions: Sequence[Mention], **options: Any
) -> list[Resolution]:
    """`Catalog.resolve_all`, where each mention's rewrite leads its hypotheses.

    A neural engine's rewrites are its own proposals, and it rescores the candidates.
    """
    if editor is None:
        return catalog.resolve_all(mentions, **options)
    if editor.engine and editor.engine.name == "neural":
        return catalog.resolve_all(mentions, second_opinion=cast(SecondOpinion, editor.engine), **options)
    lists = list(map(hypotheses_of, mentions))
    rewrites = editor.correct_all(heard[0] for heard in lists)
    rewritten = [[rewrite.text, *heard] for rewrite, heard in zip(rewrites, lists, strict=True)]
    resolutions = catalog.resolve_all(rewritten, **options)
    return [resolution._replace(mention=heard[0]) for resolution, heard in zip(resolutions, lists, strict=True)]
