"""Failures that a user can mend. Each message is one line: the cause, then the remedy."""


class TrialsiftError(Exception):
    exit_code = 1


class InputError(TrialsiftError):
    """A query, option or file that cannot be used as given."""

    exit_code = 2


class IncompleteError(TrialsiftError):
    """The output was written, but some of the input could not be read."""

    exit_code = 7


class UnavailableError(TrialsiftError):
    """The engine or the registry does not answer; trying again later may work."""

    exit_code = 3


class NotFoundError(TrialsiftError):
    """No such trial, or no index yet."""

    exit_code = 4
