"""Errors whose message is written for the user."""


class KugiriError(Exception):
    """Names its cause, and holds neither a secret nor a post's text."""


class InvalidPostError(KugiriError, ValueError):
    """The input is no post, or is past a limit. `reason` is a short fixed word, fit for a metric label."""

    def __init__(self, message: str, reason: str = "invalid_post") -> None:
        super().__init__(message)
        self.reason = reason


class OptionError(KugiriError, ValueError):
    """An option has an impossible value, or contradicts another."""


class FormatError(KugiriError):
    """A model, store, index or export is damaged, or was written by a newer version."""


class DatabaseFileError(KugiriError):
    """A history or the poller's state cannot be opened, read or written."""


class StoreUnavailableError(KugiriError):
    """Redis is down, refuses us or is full. The same call may succeed later."""
