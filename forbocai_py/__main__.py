"""`python -m forbocai_py` is the `forbocai` command, for a runtime that has no scripts."""

from .cli.main import main

main()
