"""Signal plumbing. Uses `_signal`, since `signal` imports `enum`, which costs a launch several milliseconds."""

from __future__ import annotations

import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    import signal
    from typing import NoReturn
else:
    import _signal as signal

__all__ = ["FORWARDED", "end_like", "is_ignored", "reset_handlers", "signal", "undo_python_defaults"]

FORWARDED = (signal.SIGHUP, signal.SIGINT, signal.SIGQUIT, signal.SIGTERM, signal.SIGUSR1, signal.SIGUSR2)


def is_ignored(number: int) -> bool:
    return signal.getsignal(number) == signal.SIG_IGN


def reset_handlers() -> None:
    """Drop every handler written in Python. A signal that our parent ignored stays ignored."""
    signal.set_wakeup_fd(-1)
    for number in (*FORWARDED, signal.SIGWINCH, signal.SIGTSTP, signal.SIGCONT):
        if callable(signal.getsignal(number)):
            signal.signal(number, signal.SIG_DFL)


def undo_python_defaults() -> None:
    """Python ignores these two at start-up, and a program that we exec would inherit that."""
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    signal.signal(signal.SIGXFSZ, signal.SIG_DFL)


def end_like(wait_status: int) -> NoReturn:
    """End this process as the child ended: with its exit code, or by its signal."""
    code = os.waitstatus_to_exitcode(wait_status)
    if code < 0:
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))  # Our core would overwrite the child's.
        if -code != signal.SIGKILL:
            signal.signal(-code, signal.SIG_DFL)
        signal.pthread_sigmask(signal.SIG_UNBLOCK, [-code])
        os.kill(os.getpid(), -code)
        code = 128 - code
    os._exit(code)
