"""The `unmix` command, which is also `python -m unmix`."""

import signal
import sys

from unmix._core import run_command


def main() -> int:
    # Python's handler only sets a flag, which nothing would look at while Rust runs.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    return run_command(sys.argv)


if __name__ == "__main__":
    sys.exit(main())
