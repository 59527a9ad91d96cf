"""Tell the time in which values cross from the time in which the student's code or a check runs."""

import time
from pathlib import Path

# The kernel says how long it worked, and could lie. So its word is good for only so much.
FREE_SECONDS = 1.0
TIMES_OUR_OWN = 10  # the time that this end has itself spent on messages and on working ahead
_LOG_SECONDS = 0.1


class Clock:
    """Each end times its work, and each message tells of that. All other time is crossing."""

    def __init__(self, log: Path | None = None) -> None:
        self.claimed = 0.0
        self._coding = 0.0
        self._worked = 0.0  # by this end, since its last message
        self._told = 0.0  # by this end, in its messages since the last that it received
        self._started: float | None = None
        self._received: float | None = None  # until then, the kernel runs the test's imports
        self._log, self._logged = log, 0.0

    @property
    def believed(self) -> float:
        return min(self.claimed, FREE_SECONDS + TIMES_OUR_OWN * self._coding)

    def start_work(self) -> None:
        self._started = time.perf_counter()

    def stop_work(self) -> None:
        if self._started is not None:
            self._worked += time.perf_counter() - self._started
            self._started = None

    def tell(self) -> float:
        """The seconds of work for the next message to tell of."""
        worked, self._worked = self._worked, 0.0
        self._told += worked
        return worked

    def coded(self, start: float) -> None:
        """The time since this reading of `time.perf_counter` went on a message."""
        self._coding += time.perf_counter() - start

    def receive(self, worked: float) -> None:
        now = time.perf_counter()
        if self._received is not None and worked >= 0:
            self.claimed += max(0.0, now - self._received - self._told - worked)
        self._received, self._told = now, 0.0
        if now > self._logged + _LOG_SECONDS:
            self._logged = now
            self.write_log()

    def write_log(self) -> None:
        """The grader reads this while the test runs, before it says that time is up."""
        if self._log:
            with self._log.open("a", encoding="ascii") as log:
                print(self.claimed, self.believed, file=log)
