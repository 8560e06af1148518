"""The errors that a user can act on. The command prints their message and exits 2."""


class PosteditError(Exception):
    """A problem whose message names the place, the cause and the remedy."""


class InputError(PosteditError, ValueError):
    """A file or argument that cannot be used as it is."""


class StorageError(PosteditError):
    """A model, index or checkpoint that is missing, damaged or cannot be written."""


class DependencyError(PosteditError):
    """An extra, program or server that is missing or failing."""
