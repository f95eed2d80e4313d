"""Starts a child, and a grandchild that leaves its session and its parent. Then it may spin."""

import itertools
import os
import subprocess
import sys
from pathlib import Path

SLEEP = [sys.executable, "-S", "-c", "import time; time.sleep(600)"]
DAEMON = f"""
from subprocess import DEVNULL, Popen
print(Popen({SLEEP}, stdout=DEVNULL, start_new_session={sys.platform == "linux"}).pid)
"""


def choose(position, pids, then="play"):
    if str(position) == "7":
        child = subprocess.Popen(SLEEP).pid
        daemon = int(subprocess.check_output([sys.executable, "-S", "-c", DAEMON]))
        Path(pids).write_text(f"{os.getpid()} {os.getppid()} {child} {daemon}\n")
        if then == "spin":
            sum(itertools.repeat(0))
        if then == "exit":
            os._exit(1)
    return "1"
