"""How a job fails, beyond the ways in which any command can."""

from trialsift.model.errors import TrialsiftError


class LockedError(TrialsiftError):
    """Another job is working on the same alias."""

    exit_code = 5


class RefusedError(TrialsiftError):
    """A load looks wrong, so it did not go live. `--force` overrides this."""

    exit_code = 6
