"""How deep JSON goes. Polars' parser recurses, and would take the whole process down with it."""

import re

import numpy as np

from reportgen.loading import limits

_ALL_BUT_SIGNS = bytes(set(range(256)) - set(b'"[]{}\n'))


def too_deep(text: bytes) -> int | None:
    """The first line, counted from 0, that passes the limit."""
    if b"\\" in text:
        text = text.replace(b"\\\\", b"").replace(b'\\"', b"")
    signs = text.translate(None, _ALL_BUT_SIGNS).replace(b'""', b"")
    signs = re.sub(rb'"[^"\n]*"', b"", signs).replace(b"{", b"[").replace(b"}", b"]")
    codes = np.frombuffer(signs, np.uint8)
    depths = np.cumsum((codes == ord("[")).view(np.int8) - (codes == ord("]")), dtype=np.int32)
    beyond = np.flatnonzero(depths > limits.JSON_DEPTH)
    return signs.count(b"\n", 0, beyond[0]) if len(beyond) else None
