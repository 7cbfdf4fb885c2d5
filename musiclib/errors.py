"""The one error that Musiclib raises for bad input."""


class MusiclibError(ValueError):
    """Bad input. The text is one sentence that a student can act on."""
