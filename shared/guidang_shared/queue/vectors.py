"""The encoder's vectors, on their way to a document's second pass."""

import msgspec
import numpy as np


def pack_vectors(ids: list[str], vectors: np.ndarray) -> bytes:
    return msgspec.msgpack.encode((ids, vectors.astype("<f2").tobytes()))


def unpack_vectors(packed: bytes) -> tuple[list[str], np.ndarray]:
    ids, data = msgspec.msgpack.decode(packed, type=tuple[list[str], bytes])
    return ids, np.frombuffer(data, "<f2").reshape(len(ids), -1)
