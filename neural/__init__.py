"""The augmented Transformer: model, data, training and search."""

from smt_postedit.text.errors import DependencyError

try:
    import safetensors  # noqa: F401
    import sentencepiece  # noqa: F401
    import torch  # noqa: F401
except ImportError as error:
    raise DependencyError(
        f"The neural engine needs {error.name}. Install it with: pip install '.[neural]' in the source folder."
    ) from error
