"""Keeps a worker's memory from staying at the peak that its largest post caused."""

import ctypes
import platform

M_ARENA_MAX = -8  # from glibc's malloc.h

_glibc = ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None


def share_one_heap() -> None:
    """Call before any thread starts. glibc would give each its own heap, whose free space no other can use."""
    if _glibc:
        _glibc.mallopt(M_ARENA_MAX, 1)


def return_free_pages() -> None:
    """By itself glibc returns only the top of the heap, which one small long-lived object can pin."""
    if _glibc:
        _glibc.malloc_trim(0)
