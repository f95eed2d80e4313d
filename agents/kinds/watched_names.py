"""The name of an option, made to tell whether a bot reads that option."""

import os

READ_MARK = "plymark: the watched option was read"
"""The JavaScript host writes this too."""


class WatchedName(str):
    """A key that notices being looked up, since `**options` is always a plain dict."""

    __hash__ = str.__hash__
    process_id = 0
    was_read = False

    def __eq__(self, other: object) -> bool:
        if is_equal := super().__eq__(other) is True:
            self.was_read = True
            if os.getpid() != self.process_id:
                # The bot could catch an exception.
                os.write(2, READ_MARK.encode())
                os._exit(1)
        return is_equal
