"""Leaving alone, for a while, a service that does not answer."""

from time import monotonic

from ..errors import BicorefError

_PATIENCE = 3  # failures in a row
_SHORTEST_REST = 30.0  # seconds
_REST_FACTOR = 10  # so a dead service takes about a tenth of a run's time at most


class Outage:
    """Call `begin` before each attempt, then `failed` or `ended`."""

    def __init__(self) -> None:
        self.failures, self._cause, self._began, self._rest_until = 0, "", 0.0, 0.0

    def begin(self) -> None:
        self._began = monotonic()
        if self.failures >= _PATIENCE and (left := self._rest_until - self._began) > 0:
            raise BicorefError(
                f"it failed {self.failures} times in a row and is not asked for {left:.0f} s. Last time, {self._cause}"
            )

    def failed(self, cause: str) -> None:
        now = monotonic()
        self.failures, self._cause = self.failures + 1, cause
        self._rest_until = now + max(_SHORTEST_REST, _REST_FACTOR * (now - self._began))

    def ended(self) -> None:
        self.failures = 0
