"""A vector field in the formats that the command writes."""

import os
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import IO

import numpy as np

from . import _native
from ._types import Array

Arrays = dict[str, Array]


def _rows(arrays: list[Array], separator: str, file: IO[bytes]) -> None:
    columns = [(array.astype(np.float32) if array.dtype.kind == "f" else array).astype(str).ravel() for array in arrays]
    file.writelines(f"{separator.join(row)}\n".encode() for row in zip(*columns, strict=True))


def _write_csv(arrays: Arrays, file: IO[bytes]) -> None:
    file.write(f"{','.join(arrays)}\n".encode())
    _rows(list(arrays.values()), ",", file)


def _write_openpiv(arrays: Arrays, file: IO[bytes]) -> None:
    status = arrays["status"]
    marks = [np.isin(status, names).astype(int) for names in (["outlier", "blank"], ["masked"])]
    file.write(b"# x\ty\tu\tv\tflags\tmask\n")
    _rows([*(arrays[name] for name in "xyuv"), *marks], "\t", file)


def _write_vtk(arrays: Arrays, file: IO[bytes]) -> None:
    def block(heading: str, *parts: Array) -> None:
        file.write(f"{heading}\n".encode() + np.stack(parts, -1).astype(">f4").tobytes() + b"\n")

    x, y, u, v, status = (arrays[name] for name in (*"xyuv", "status"))
    zeros = np.zeros(x.shape)
    file.write(b"# vtk DataFile Version 3.0\nhalokit piv\nBINARY\nDATASET STRUCTURED_GRID\n")
    block(f"DIMENSIONS {x.shape[1]} {x.shape[0]} 1\nPOINTS {x.size} float", x, y, zeros)
    block(f"POINT_DATA {x.size}\nVECTORS velocity float", u, v, zeros)
    scalars = {name: array for name, array in arrays.items() if name not in {*"xyuv"}}
    scalars["status"] = (status[..., None] == _native.piv_statuses).argmax(-1)
    file.write(f"FIELD columns {len(scalars)}\n".encode())
    for name, array in scalars.items():
        block(f"{name} 1 {x.size} float", array)


def _write_npz(arrays: Arrays, file: IO[bytes]) -> None:
    np.savez(file, **arrays)


WRITERS: dict[str, Callable[[Arrays, IO[bytes]], None]] = {
    ".csv": _write_csv,
    ".txt": _write_openpiv,
    ".vtk": _write_vtk,
    ".npz": _write_npz,
}


def save_field(path: str | os.PathLike[str], arrays: Arrays) -> None:
    path = Path(path)
    write = WRITERS.get(path.suffix.lower())
    if write is None:
        raise ValueError(f"cannot write {str(path)!r}: a field goes to {', '.join(WRITERS)}")
    if arrays["x"].ndim != 2 and write is not _write_npz:
        raise ValueError(f"cannot write {str(path)!r}: the field is {arrays['x'].shape}, and only .npz holds a batch")
    # An old file stays whole until the new one is.
    with tempfile.TemporaryDirectory(dir=path.resolve().parent, prefix=".halokit-") as folder:
        with Path(folder, "field").open("wb") as file:
            write(arrays, file)
        Path(folder, "field").replace(path.resolve())
