"""The one error family. The gateway maps it to HTTP statuses and the command to exit codes."""


class GuidangError(Exception):
    """A failure whose message is written for the user.

    `members` are for programs: a `code` that says what to do, and what it is about.
    """

    def __init__(self, message: str = "", **members: object) -> None:
        super().__init__(message)
        self.members = members


class BadInput(GuidangError):
    """A document, file, scheme, snapshot or setting that cannot be used as it is."""


class TooLarge(BadInput):
    """Input past a stated limit."""


class NotFound(GuidangError):
    """No such document, batch, snapshot or token."""


class Gone(NotFound):
    """It was there, and has been deleted."""


class Conflict(GuidangError):
    """Something else got there first, or the state does not allow the action."""


class Unavailable(GuidangError):
    """A service that is needed does not answer; trying again later may work."""


class Overloaded(Unavailable):
    """The backlog is past its limit."""
