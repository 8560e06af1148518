"""Named arrays in one file, which opens without being read."""

import json
import mmap
from collections.abc import Mapping
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import numpy.typing as npt
from numpy.lib.format import descr_to_dtype, dtype_to_descr

Arrays = dict[str, npt.NDArray[Any]]

_MAGIC = b"smt-postedit arrays, version 1\n"
_ALIGNMENT = 64


def write_arrays(file: BinaryIO, arrays: Mapping[str, npt.NDArray[Any]]) -> None:
    """Write a line of JSON with each array's type and shape, then their bytes."""
    layout = {name: (dtype_to_descr(array.dtype), array.shape) for name, array in arrays.items()}
    position = file.write(_MAGIC + json.dumps(layout).encode() + b"\n")
    for array in arrays.values():
        position += file.write(bytes(-position % _ALIGNMENT))
        position += file.write(array.ravel().view(np.uint8).data)


def map_arrays(path: Path) -> Arrays:
    """Map a file's arrays copy-on-write, so that they are ordinary arrays. Raises ValueError if it is cut short."""
    with path.open("rb") as file:
        if file.readline(len(_MAGIC)) != _MAGIC:
            raise ValueError(f"{path} is not a file of arrays")
        layout = json.loads(file.readline())
        position = file.tell()
        memory = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_COPY)
    arrays = {}
    for name, (dtype, shape) in layout.items():
        position += -position % _ALIGNMENT
        arrays[name] = np.frombuffer(memory, descr_to_dtype(dtype), int(np.prod(shape)), position).reshape(shape)
        position += arrays[name].nbytes
    return arrays
