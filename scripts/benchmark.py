#!/usr/bin/env python3
"""Set up whatever is missing, then run the speed benchmarks on Linux. See --help."""

import os
import subprocess
import sys

from bootstrap import prepare
from preparation.common import PYTHON, ROOT

if __name__ == "__main__":
    prepare("release", "benchmark", "server")
    path = os.pathsep.join(str(ROOT / folder) for folder in ("scripts", "benchmarks"))
    command = [str(PYTHON), "-m", "speed", *sys.argv[1:]]
    sys.exit(subprocess.call(command, env=os.environ | {"PYTHONPATH": path}))
