"""The models that can be asked for by name."""

import os
from dataclasses import dataclass
from pathlib import Path

import platformdirs

from ..protocol.base import Model

DEFAULT_MODEL = "smollm2-360m"
DEFAULT_EMBEDDING_MODEL = "all-minilm-l6-v2"


class ModelInfo(Model):
    """A catalogue model. Sizes are in bytes."""

    name: str
    parameters: str
    size: int
    download_size: int
    licence: str
    capabilities: list[str]
    description: str
    cached: bool
    default: bool


@dataclass(frozen=True)
class Entry:
    """Where a catalogue model's weights come from, and what is made of them."""

    name: str
    repo: str
    revision: str
    quantisation: str
    parameters: str
    size: int
    download_size: int
    description: str
    capabilities: tuple[str, ...] = ("chat", "streaming", "system-prompt", "json-schema")
    licence: str = "Apache-2.0"

    @property
    def path(self) -> Path:
        """The model's file in the cache."""
        return models_folder() / f"{self.name}-{self.quantisation.lower()}.gguf"

    def info(self) -> ModelInfo:
        """Describe the model, and say whether it is cached."""
        return ModelInfo(
            name=self.name,
            parameters=self.parameters,
            size=self.size,
            download_size=self.download_size,
            licence=self.licence,
            capabilities=list(self.capabilities),
            description=self.description,
            cached=os.path.isfile(self.path),  # noqa: PTH113 (Path.is_file raises if it may not look)
            default=self.name == DEFAULT_MODEL,
        )


# Built from the publishers' own safetensors, as they offer no Q4_0 files: that format reads
# prompts nearly twice as fast as Q8_0 or Q4_K_M on a CPU.
ENTRIES = {
    entry.name: entry
    for entry in (
        Entry(
            name="smollm2-135m",
            repo="HuggingFaceTB/SmolLM2-135M-Instruct",
            revision="12fd25f77366fa6b3b4b768ec3050bf629380bac",
            quantisation="Q4_0",
            parameters="135M",
            size=92_000_000,
            download_size=269_060_552,
            description="The fastest. For tests and weak machines; its lines often ramble.",
        ),
        Entry(
            name="smollm2-360m",
            repo="HuggingFaceTB/SmolLM2-360M-Instruct",
            revision="a10cc1512eabd3dde888204e902eca88bddb4951",
            quantisation="Q4_0",
            parameters="360M",
            size=229_000_000,
            download_size=723_674_912,
            description="Short lines in character, in time on one CPU core.",
        ),
        Entry(
            name="smollm2-1.7b",
            repo="HuggingFaceTB/SmolLM2-1.7B-Instruct",
            revision="31b70e2e869a7173562077fd711b654946d38674",
            quantisation="Q4_0",
            parameters="1.7B",
            size=991_000_000,
            download_size=3_422_777_952,
            description="Better small talk. Needs several free cores, or a longer timeout.",
        ),
        Entry(
            name=DEFAULT_EMBEDDING_MODEL,
            repo="sentence-transformers/all-MiniLM-L6-v2",
            revision="1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
            quantisation="F16",
            parameters="23M",
            size=46_000_000,
            download_size=90_868_376,
            description="Finds memories and actions by meaning.",
            capabilities=("embeddings",),
        ),
        Entry(
            name="multilingual-minilm-l12-v2",
            repo="sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
            revision="e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
            quantisation="Q8_0",
            parameters="118M",
            size=132_000_000,
            download_size=470_641_600,
            description="Finds memories and actions by meaning, in some fifty languages.",
            capabilities=("embeddings",),
        ),
    )
}


def entry_named(name: str) -> Entry | None:
    """Return the catalogue's entry for `name`, however it is capitalised."""
    return ENTRIES.get(name.strip().lower())


def cache_folder() -> Path:
    """Return the per-user folder of what can be fetched or worked out again."""
    return Path(os.environ.get("FORBOCAI_CACHE") or platformdirs.user_cache_dir("forbocai", False))


def models_folder() -> Path:
    """Return the folder of downloaded models."""
    return cache_folder() / "models"


def list_models() -> list[ModelInfo]:
    """Describe the catalogue's language models."""
    return [entry.info() for entry in ENTRIES.values() if "chat" in entry.capabilities]
