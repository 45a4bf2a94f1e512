"""Errors that a user can act on. Each message names the cause, and the remedy where there is one."""


class ActionrecError(Exception):
    """The base of every expected failure."""


class MediaError(ActionrecError):
    """A video or image can't be read. The message is the cause alone, without the path."""


class DataError(ActionrecError):
    """The labelled clips don't allow what was asked."""


class FormatError(ActionrecError):
    """A model or feature file is foreign, damaged or too new."""


class OutputError(ActionrecError):
    """An output can't or mustn't be written."""


class WeightsError(ActionrecError):
    """Pretrained weights are missing or damaged."""
