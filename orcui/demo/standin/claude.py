"""Run as `python claude.py --script FILE [Claude Code's flags]`. The file's name is how orcui recognises it."""

import os
import sys

if __name__ == "__main__":
    sys.path.insert(0, os.path.abspath(os.path.join(__file__, "../../../..")))
    from orcui.demo.standin.terminal import main

    main(sys.argv[1:])
