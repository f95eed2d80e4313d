"""Runs one command, and ends it with all its descendants once it or its owner is gone. POSIX only.

    python -I -S reaper.py OWNER_PID PROGRAM [ARGUMENT ...]

A bot that spins in native code notices nothing, and a killed owner cleans up nothing: hence a third
process. It starts with every bot, so it imports little, and nothing of Plymark's. SIGTERM ends it early.
Its exit status is the command's, or as in a shell 128 plus the signal that killed the command.
"""

import contextlib
import os
import select
import signal
import sys

assert sys.platform != "win32"

_PR_SET_PDEATHSIG = 1
_PR_SET_CHILD_SUBREAPER = 36
_STOP_SIGNALS = {signal.SIGTERM, signal.SIGINT, signal.SIGHUP}
_POLL_SECONDS = 0.2


def main(owner: int, command: list[str]) -> int:
    signals, wakeup = os.pipe()
    os.set_blocking(wakeup, False)
    signal.set_wakeup_fd(wakeup)
    for number in (*_STOP_SIGNALS, signal.SIGCHLD):
        signal.signal(number, lambda *_: None)
    signal.pthread_sigmask(signal.SIG_SETMASK, ())
    _prctl(_PR_SET_CHILD_SUBREAPER, 1)
    # This only wakes us to check: the signal also comes when the thread that started us ends.
    _prctl(_PR_SET_PDEATHSIG, signal.SIGCHLD)
    bot = _spawn(command)
    try:
        # The owner must see these pipes close when the bot closes them.
        os.close(0)
        os.close(1)
        return _watch(bot, owner, signals)
    finally:
        _end_descendants(bot)


def _prctl(option: int, value: int) -> None:
    if sys.platform == "linux":
        with contextlib.suppress(ImportError):
            import ctypes

            ctypes.CDLL(None).prctl(option, *map(ctypes.c_ulong, (value, 0, 0, 0)))


def _spawn(command: list[str]) -> int:
    if bot := os.fork():
        with contextlib.suppress(OSError):  # It fails only if the child was quicker.
            os.setpgid(bot, bot)
        return bot
    try:
        os.setpgid(0, 0)
        _prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)
        signal.signal(signal.SIGPIPE, signal.SIG_DFL)
        os.execv(command[0], command)
    except OSError as error:
        os.write(2, os.fsencode(f"Cannot run {command[0]}: {error.strerror}.\n"))
    finally:
        os._exit(127)


def _watch(bot: int, owner: int, signals: int) -> int:
    while os.getppid() == owner:
        ended, status = os.waitpid(-1, os.WNOHANG)
        if ended == bot:
            code = os.waitstatus_to_exitcode(status)
            return code if code >= 0 else 128 - code
        woken = not ended and select.select([signals], [], [], _POLL_SECONDS)[0]
        if woken and _STOP_SIGNALS.intersection(os.read(signals, 4096)):
            break
    return 128 + signal.SIGTERM


def _end_descendants(bot: int) -> None:
    """Kill the bot's process group, then whatever left it: on Linux, orphans become our children."""
    with contextlib.suppress(OSError):
        os.killpg(bot, signal.SIGKILL)
    with contextlib.suppress(ChildProcessError):
        if not os.waitpid(bot, os.WNOHANG)[0]:
            os.kill(bot, signal.SIGKILL)
            os.waitpid(bot, 0)
    with contextlib.suppress(ChildProcessError, PermissionError):
        while True:
            if not os.waitpid(-1, os.WNOHANG)[0]:
                for child in _children():
                    os.kill(child, signal.SIGKILL)
                    os.waitpid(child, 0)


def _children() -> list[int]:
    found = []
    for name in filter(str.isdigit, os.listdir("/proc")):  # noqa: PTH208 - pathlib is slow to import
        with contextlib.suppress(OSError, IndexError), open(f"/proc/{name}/stat", "rb") as stat:  # noqa: PTH123
            if int(stat.read().rpartition(b")")[2].split()[1]) == os.getpid():
                found.append(int(name))
    return found


if __name__ == "__main__":
    os._exit(main(int(sys.argv[1]), sys.argv[2:]))
