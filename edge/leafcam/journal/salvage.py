"""Read rows straight from the pages of a damaged SQLite file, as sqlite.org/fileformat.html lays them out.

SQLite itself gives up on a table once a page near its root is lost, and Python has no binding to its
recovery extension. Here every page that is whole gives its rows, whatever has become of the others.
"""

import contextlib
import mmap
import struct
from collections.abc import Iterator
from pathlib import Path

Value = int | float | str | bytes | None

USUAL_PAGE = 4096
TABLE_LEAF = 13
INTEGER_BYTES = {1: 1, 2: 2, 3: 3, 4: 4, 5: 6, 6: 8}
CONSTANTS = {0: None, 8: 0, 9: 1}


def salvage_rows(path: Path) -> Iterator[tuple[int, list[Value]]]:
    """The id and the values of each row of any table. Some may be stale or garbled, so check them."""
    if not path.stat().st_size:
        return
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
        stated = int.from_bytes(content[16:18])
        size = stated if content[:6] == b"SQLite" and stated >= 512 and stated.bit_count() == 1 else USUAL_PAGE
        for start in range(size, len(content), size):  # The first page holds only the schema.
            page = content[start : start + size]
            if page[0] != TABLE_LEAF:
                continue
            for cell in range(min(int.from_bytes(page[3:5]), size // 4)):
                with contextlib.suppress(LookupError, ValueError, struct.error):
                    yield _row(content, size, page, int.from_bytes(page[8 + 2 * cell : 10 + 2 * cell]))


def _row(content: mmap.mmap, size: int, page: bytes, at: int) -> tuple[int, list[Value]]:
    length, at = _varint(page, at)
    row_id, at = _varint(page, at)
    if length > len(content):
        raise ValueError("a row longer than the file")
    least = (size - 12) * 32 // 255 - 23
    spilt = least + (length - least) % (size - 4)
    local = length if length <= size - 35 else spilt if spilt <= size - 35 else least
    payload, following = bytearray(page[at : at + local]), page[at + local : at + local + 4]
    while len(payload) < length:
        start = (int.from_bytes(following) - 1) * size
        if not 0 < start < len(content) - 4:
            raise ValueError("a row that runs off the file")
        following = content[start : start + 4]
        payload += content[start + 4 : start + size]
    return row_id, list(_values(bytes(payload[:length])))


def _values(payload: bytes) -> Iterator[Value]:
    body, at = _varint(payload, 0)
    header_end = body
    while at < header_end:
        kind, at = _varint(payload, at)
        width = (kind - 12) // 2 if kind >= 12 else 8 if kind == 7 else INTEGER_BYTES.get(kind, 0)
        field, body = payload[body : body + width], body + width
        if kind >= 12:
            yield field.decode() if kind % 2 else field
        elif kind == 7:
            yield struct.unpack(">d", field)[0]
        else:
            yield int.from_bytes(field, signed=True) if width else CONSTANTS[kind]
    if body != len(payload):
        raise ValueError("a row whose values do not fill it")


def _varint(data: bytes, at: int) -> tuple[int, int]:
    value = 0
    for offset in range(8):
        value = value << 7 | data[at + offset] & 0x7F
        if data[at + offset] < 0x80:
            return value, at + offset + 1
    return value << 8 | data[at + 8], at + 9
