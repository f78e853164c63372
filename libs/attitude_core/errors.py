"""Errors that are the user's to mend."""


class AttitudesError(Exception):
    """The command prints the message with no traceback, so it should give the value, the cause and the way out."""
