"""On Windows a job object replaces `reaper.py`: its processes die when its handle closes."""

import ctypes
import subprocess
import sys
import threading
from typing import Any

import psutil

assert sys.platform == "win32"

_CREATE_SUSPENDED = 0x4
_EXTENDED_LIMIT_INFORMATION = 9
_DIE_ON_UNHANDLED_EXCEPTION = 0x400
_KILL_ON_JOB_CLOSE = 0x2000
_PROCESS_TERMINATE_AND_SET_QUOTA = 0x101


class _BasicLimits(ctypes.Structure):
    _fields_ = (
        ("times", ctypes.c_int64 * 2),
        ("flags", ctypes.c_uint32),
        ("working_set", ctypes.c_size_t * 2),
        ("processes", ctypes.c_uint32),
        ("affinity", ctypes.c_size_t),
        ("classes", ctypes.c_uint32 * 2),
    )


class _ExtendedLimits(ctypes.Structure):
    _fields_ = (("basic", _BasicLimits), ("io", ctypes.c_uint64 * 6), ("memory", ctypes.c_size_t * 4))


_kernel = ctypes.WinDLL("kernel32", use_last_error=True)
_kernel.CreateJobObjectW.restype = _kernel.OpenProcess.restype = ctypes.c_void_p


def spawn_in_job(command: list[str], **options: Any) -> subprocess.Popen[bytes]:
    """Start a process whose descendants end when it does, or when we do."""
    job = ctypes.c_void_p(_kernel.CreateJobObjectW(None, None))
    limits = _ExtendedLimits(_BasicLimits(flags=_KILL_ON_JOB_CLOSE | _DIE_ON_UNHANDLED_EXCEPTION))
    _kernel.SetInformationJobObject(
        job, _EXTENDED_LIMIT_INFORMATION, ctypes.byref(limits), ctypes.sizeof(limits)
    )
    # Suspended, so that it starts no child before it is in the job.
    child: subprocess.Popen[Any] = subprocess.Popen(
        command, creationflags=_CREATE_SUSPENDED | subprocess.CREATE_NO_WINDOW, **options
    )
    handle = ctypes.c_void_p(_kernel.OpenProcess(_PROCESS_TERMINATE_AND_SET_QUOTA, False, child.pid))
    _kernel.AssignProcessToJobObject(job, handle)
    _kernel.CloseHandle(handle)
    psutil.Process(child.pid).resume()

    def close_job() -> None:
        child.wait()
        _kernel.CloseHandle(job)

    threading.Thread(target=close_job, daemon=True).start()
    return child
