"""What the addon sends first."""

from forbocai_py.protocol import PROTOCOL


def starting(home):
    return {
        "protocol": PROTOCOL,
        "home": str(home),
        "database": "",
        "autosave": True,
        "dayLength": 1200,
        "model": "smollm2-135m",
        "embeddingModel": "all-minilm-l6-v2",
        "fetching": "never",
        "settings": {"timeoutMs": 60_000},
        "traced": False,
        "usage": {},
    }
