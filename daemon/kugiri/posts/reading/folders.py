"""The files of a folder that may hold posts."""

import os
from collections.abc import Iterator
from pathlib import Path

from kugiri.posts.reading.detection import BY_SUFFIX, suffix_of
from kugiri.posts.reading.records import Problem


def walk(folder: Path, skipped: list[Path]) -> Iterator[Path | Problem]:
    """In name order. What is hidden, or is not named as one of our formats, is added to `skipped`."""
    errors: list[OSError] = []
    for parent, folders, files in os.walk(folder, onerror=errors.append):
        # A browser saves a page's frames and scripts beside it, in NAME_files.
        saved_pages = {f"{Path(file).stem}_files" for file in files if BY_SUFFIX.get(suffix_of(file)) == "html"}
        unread = {
            name for name in folders if name.startswith(".") or name in saved_pages or Path(parent, name).is_symlink()
        }
        folders[:] = sorted({*folders} - unread)
        for file in sorted(files):
            path = Path(parent, file)
            is_hidden = file.startswith((".", "~$"))  # the second is Excel's lock on an open workbook
            if not is_hidden and suffix_of(file) in (*BY_SUFFIX, "") and os.path.isfile(path):  # noqa: PTH113
                yield path
            else:
                skipped.append(path)
        skipped += [Path(parent, name) for name in sorted(unread)]
    yield from (Problem(error.filename, None, str(error.strerror)) for error in errors)
