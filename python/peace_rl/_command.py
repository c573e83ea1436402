"""The command `peace`."""

import signal
import sys

from peace_rl import _native


def main() -> int:
    # Python's own handler would only be heard once the command has ended.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    return _native.command(sys.argv)
