#!/usr/bin/env python3
"""Build the runtime and the addon zip for a platform. See --help."""

import subprocess
import sys

from bootstrap import prepare
from preparation.common import PYTHON, ROOT

if __name__ == "__main__":
    prepare("release")
    sys.exit(subprocess.call([PYTHON, "-m", "bundling", *sys.argv[1:]], cwd=ROOT / "scripts"))
