class UkgError(Exception):
    """Something the user can mend. The message gives the cause and the remedy."""


class TransientError(UkgError):
    """A failure outside ukg that may pass, so the step is worth retrying."""
