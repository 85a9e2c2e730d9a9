"""A vector field in the formats that the command writes."""

import io
from os import PathLike
from pathlib import Path

import numpy as np

from . import _native
from ._types import Array

ENCODERS = {".csv": _native.piv_csv, ".txt": _native.piv_openpiv, ".vtk": _native.piv_vtk}


def save_field(path: str | PathLike[str], arrays: dict[str, Array]) -> None:
    """`arrays` begins with the six of a field's tuple."""
    path = Path(path)
    if path.suffix.lower() == ".npz":
        archive = io.BytesIO()
        np.savez(archive, **arrays)
        _native.write_atomically(path, archive.getvalue())
        return
    encode = ENCODERS.get(path.suffix.lower())
    if encode is None:
        raise ValueError(f"cannot write {str(path)!r}: a field goes to {', '.join(ENCODERS)}, .npz")
    if arrays["x"].ndim != 2:
        raise ValueError(f"cannot write {str(path)!r}: the field is {arrays['x'].shape}, and only .npz holds a batch")
    numbers = arrays | {"status": (arrays["status"][..., None] == _native.piv_statuses).argmax(-1)}
    planes = np.array(list(numbers.values()), np.float64)
    _native.write_atomically(path, encode(planes[:, None], list(arrays)[6:]))
