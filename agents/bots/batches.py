"""Calls `choose_batch`, and splits a call that fails until the position that causes it is found."""

from collections.abc import Callable, Generator

from ..protocol import Asked, Replies, Reply, Status
from ..seeding import digest

Call = Callable[[Asked], list[Reply] | Reply]
"""Returns a reply to each position, or the failure of the whole call."""


def batch_seed(asked: Asked) -> int:
    """Return the seed of a call. A single position keeps the seed that it has outside a batch."""
    return asked[0][1] if len(asked) == 1 else digest(*(seed for _, seed in asked))


class Batches:
    def __init__(self, call: Call, warn: Callable[[str], None]) -> None:
        self._call, self._warn = call, warn
        self._size_limit: int | None = None
        """This is set when a batch has failed only because of its size."""

    def replies(self, asked: Asked) -> Replies:
        done = 0
        while done < len(asked):
            part = asked[done : done + (self._size_limit or len(asked))]
            done += len(part)
            yield from self._split_on_failure(part)

    def _split_on_failure(self, asked: Asked) -> Generator[Reply, None, bool]:
        """Yield the replies, and return whether a call failed on a single position."""
        if self._size_limit and len(asked) > self._size_limit:
            failure = None
        elif isinstance(failure := self._call(asked), list):
            for reply in failure:
                reply.batch = len(asked)
                yield reply
            return False
        elif len(asked) == 1:
            yield failure
            return True
        half = (len(asked) + 1) // 2
        one_failed = (yield from self._split_on_failure(asked[:half])) | (
            yield from self._split_on_failure(asked[half:])
        )
        if failure and not one_failed and len(asked) <= (self._size_limit or len(asked)):
            self._size_limit = half
            late = failure.status is Status.TIMEOUT
            cause = "It missed its deadline." if late else failure.detail.partition("\n")[0]
            self._warn(
                f"A batch of {len(asked)} failed, though none of its positions does, so batches are now of "
                f"{half}. {cause}"
            )
        return one_failed
