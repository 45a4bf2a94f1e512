"""Arrays as built-in values, which open whatever the NumPy version."""

import zlib

import numpy as np

from actionrec.arrays import Array
from actionrec.formats import v1

_DTYPES = ("<f2", "<f4", "<f8", "<i4", "<i8", "|b1", "|u1")


def pack(arrays: dict[str, Array]) -> dict[str, v1.Array]:
    packed = {}
    for name, value in arrays.items():
        array = value.astype(value.dtype.newbyteorder("<"))
        data = array.tobytes()
        packed[name] = v1.Array(array.dtype.str, list(array.shape), data, zlib.crc32(data))
    return packed


def unpack(packed: dict[str, v1.Array]) -> dict[str, Array]:
    arrays = {}
    for name, array in packed.items():
        if array.dtype not in _DTYPES or zlib.crc32(array.data) != array.crc32:
            raise ValueError(f"'{name}' is corrupt")
        arrays[name] = np.frombuffer(array.data, array.dtype).reshape(array.shape)
        if not np.isfinite(arrays[name]).all():
            raise ValueError(f"'{name}' is not finite")
    return arrays
