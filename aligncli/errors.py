"""The two ways in which a user's input can be wrong. Messages are shown as they are."""


class InputError(ValueError):
    """One recording or transcript cannot be used. The others still can."""


class SetupError(ValueError):
    """Nothing can start: a bad model, dictionary, option or corpus path."""
