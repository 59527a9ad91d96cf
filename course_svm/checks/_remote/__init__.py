"""Run a check in one process, the judge, on answers that live in another, the student's kernel.

wire, expressions and tables turn values into data and back, and stand_ins stand for the rest. peer
makes calls in both directions, and judge and student are the two ends. The judge takes nothing that
arrives on trust: not a change to its data (copies), a time (clock) or a text (origins).
ahead spares a double loop over a check's function most of its calls.
"""


class Trouble(BaseException):
    """The check cannot go on. This is no Exception, so that no check takes it for an answer."""


class CannotCross(Trouble):
    """Something may be an honest answer, but cannot be judged from another process."""


class Garbled(Trouble):
    """The other side has gone, or has sent what is not a message."""
