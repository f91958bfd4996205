"""Standard output that is closed or full ends a command with one line, and no traceback."""

import contextlib
import errno
import os
import sys
from collections.abc import Iterator

CANNOT_WRITE = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EBADF)


@contextlib.contextmanager
def guarded_output() -> Iterator[None]:
    if sys.stdout is None:  # a stream that fails only when it is written to, which a daemon never does
        sys.stdout = os.fdopen(os.open(os.devnull, os.O_RDONLY), "w")
    try:
        try:
            yield
        finally:
            sys.stdout.flush()
    except OSError as error:
        if error.errno not in CANNOT_WRITE:
            raise
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # Python flushes once more as it exits
        sys.exit(
            f"Error: cannot write: {'standard output is closed' if error.errno == errno.EBADF else error.strerror}"
        )
