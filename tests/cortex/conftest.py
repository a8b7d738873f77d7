import pytest
from hub_server import serving
from huggingface_hub import constants, hf_api


@pytest.fixture
def server():
    with serving({}) as hub:
        yield hub


@pytest.fixture
def hub(server, monkeypatch, tmp_path):
    """The hub client talks only to this server, and models are cached in an empty folder."""
    template = server.url + "/{repo_id}/resolve/{revision}/{filename}"
    monkeypatch.setattr(constants, "ENDPOINT", server.url)
    monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
    monkeypatch.setattr(constants, "HF_HUB_DISABLE_TELEMETRY", True)
    monkeypatch.setattr(constants, "HF_HUB_DISABLE_IMPLICIT_TOKEN", True)
    monkeypatch.setattr(hf_api.api, "endpoint", server.url)
    monkeypatch.setenv("FORBOCAI_CACHE", str(tmp_path / "mon cache é"))
    return server
