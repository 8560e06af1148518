"""What a user can expect of a model, in words."""

from smt_postedit.editor.editor import Editor

_STYLE = {"number", "spelling", "filler"}


def summary(editor: Editor) -> list[str]:
    engine = editor.engine
    if engine is None or engine.name == "neural":
        return []
    if engine.name != "auto":
        edits = len(engine.table) - engine.table.copies().sum()
        return [f"{edits:,} rules change text, after the phonetic filter at {engine.threshold:g}."]
    outlook = engine.outlook
    if engine.bars.is_silent:
        return [
            "Nothing reliable could be learnt: on held-out text the edits did not lower WER, so this model "
            "changes no words. More pairs, or a list of terms, may help."
        ]
    if engine.bars.attested_only:
        return [
            "There are too few corrections to measure a gain, so this model makes only the kinds of edit "
            "that they hold more than once."
        ]
    low, high = outlook.interval
    lines = [
        f"Held-out WER: {outlook.before:.2f} before, {outlook.after:.2f} after, on {outlook.words:,} words "
        f"(change {outlook.after - outlook.before:+.2f}, 95% interval {low:+.2f} to {high:+.2f}).",
        f"Words changed in text that is already correct: {outlook.harm:.2f}%.",
    ]
    for kind, gain in outlook.gains.items():
        note = "  often house style, not better hearing" if kind in _STYLE and gain > 0 else ""
        lines += [f"  {kind:<9}{-gain:+7.2f}{note}"] if abs(gain) >= 0.005 else []
    return lines
