"""Reads back everything that a run wrote."""

import base64
import gzip
import json
import re
import uuid
import zlib
from pathlib import Path

from tests.testing.programs import check_result


def hidden(text):
    """The stand-in for a text."""
    return "hidden-" + uuid.uuid5(uuid.UUID(int=0), text).hex[:8]


def saved(folder):
    return check_result(json.loads((Path(folder) / "result.json").read_text()))


def contents_of(folder):
    """The name and the bytes of each file below it, and of each packed part of a page."""
    for file in sorted(Path(folder).rglob("*")):
        yield file, str(file.relative_to(folder)).encode()
        if file.is_file():
            data = file.read_bytes()
            yield file, data
            for packed in re.findall(rb'"([A-Za-z0-9+/]{24,}={0,2})"', data):
                yield file, _unpacked(packed)


def _unpacked(text):
    for unpack in (gzip.decompress, zlib.decompress):
        try:
            return unpack(base64.b64decode(text))
        except (ValueError, OSError, zlib.error):
            continue
    return b""


def files_with(texts, folder):
    """Each (text, file) where the file holds the text."""
    return sorted(
        {
            (text, file.name)
            for file, data in contents_of(folder)
            for text in texts
            if text.encode() in data
        }
    )


def half_written(folder):
    """The files below it that are drafts, or that end too early."""
    broken = []
    for file in Path(folder).rglob("*"):
        if file.suffix == ".json":
            try:
                json.loads(file.read_text())
            except ValueError:
                broken.append(file)
        elif file.suffix == ".tmp" or (
            file.suffix == ".html" and not file.read_text().endswith("</html>\n")
        ):
            broken.append(file)
    return broken
