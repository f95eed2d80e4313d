"""Output streams that still work after their reader has exited, as in `plymark … | head -1`."""

import errno
import io
import os
from typing import Any


class _Pipe(io.FileIO):
    """Discards the output once its reader has exited, so that the command still ends with its own status."""

    def write(self, data: Any, /) -> int:
        try:
            return super().write(data)
        except OSError as error:
            # Processes that start later inherit this too.
            with open(os.devnull, "wb") as nowhere:  # noqa: PTH123
                os.dup2(nowhere.fileno(), self.fileno())
            # Windows says EINVAL. Results lost to a full disk are an error; lost notices are not.
            if error.errno not in (errno.EPIPE, errno.EINVAL) and self.fileno() == 1:
                raise
            return len(data)


def for_output(stream: Any) -> Any:
    """Return a stream that writes UTF-8 to a file or a pipe. A terminal keeps its own encoding."""
    if stream is None:
        return io.StringIO()
    if stream.isatty():
        stream.reconfigure(errors="backslashreplace")
        return stream
    pipe = io.BufferedWriter(_Pipe(stream.fileno(), "w", closefd=False))
    return io.TextIOWrapper(pipe, "utf-8", "backslashreplace", line_buffering=True)
