"""The `lustra` command."""

import os
import signal
import sys

from . import _lustra


def main() -> int:
    # Python's own handler would never get its turn. Files are whole or absent however the process ends.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    # Without it Mesa complains on every start.
    os.environ.setdefault("XDG_RUNTIME_DIR", "/nonexistent")
    return _lustra.main(["lustra", *sys.argv[1:]], COMMAND)


# -I would hide a package that PYTHONPATH or the user's site holds, so the working folder alone is taken off the path.
START = "import sys; sys.path[:] = filter(None, sys.path); "
COMMAND = [sys.executable, "-c", f"{START}from lustra.__main__ import main; sys.exit(main())"]

if __name__ == "__main__":
    sys.exit(main())
