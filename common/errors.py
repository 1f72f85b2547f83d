"""Why a request was turned down. Pages show the message; the API adds the status and the stable code."""


class Problem(Exception):
    status = 400

    def __init__(self, code: str, message: str, **details: object) -> None:
        super().__init__(message)
        self.code = code
        self.message = message
        self.details = details


class BadInput(Problem):
    """The input cannot be understood."""


class Forbidden(Problem):
    """The caller can see the object but lacks the role."""

    status = 403


class Refused(Problem):
    """The rules do not allow this in the object's present state."""

    status = 409


class TooLarge(Problem):
    """The input is past a stated limit."""

    status = 413


class Gone(Problem):
    """It was here, and has been withdrawn for good."""

    status = 410
