"""Turn safetensors into GGUF without torch: SmolLM2-style Llama models, and BERT encoders."""

import base64
import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import gguf
import numpy as np
import safetensors
from numpy.typing import NDArray

from ..protocol.errors import ForbocError

SETTINGS_FILES = ("config.json", "tokenizer.json", "tokenizer_config.json")
_ARCHITECTURES = {"llama": gguf.MODEL_ARCH.LLAMA, "bert": gguf.MODEL_ARCH.BERT}
_UNUSED_TENSORS = ("pooler.", "embeddings.position_ids")


@contextmanager
def layout_errors(repo: str) -> Iterator[None]:
    """Turn a setting or tensor that is missing or of another kind into a `ForbocError`."""
    try:
        yield
    except (LookupError, TypeError, ValueError, safetensors.SafetensorError) as error:
        raise ForbocError(
            "unsupported_model",
            f"'{repo}' is not laid out as the converter expects ({error!r}).",
            "Name a repository that has GGUF files, or give the path of one.",
        ) from error


def _read(folder: Path, name: str) -> dict[str, Any]:
    settings: dict[str, Any] = json.loads((folder / name).read_bytes())
    return settings


def check_convertible(folder: Path, repo: str) -> str:
    """Return the model's family, or refuse one that `convert` would get wrong."""
    config, tokenizer = _read(folder, "config.json"), _read(folder, "tokenizer.json")
    kind = (config.get("model_type"), tokenizer["model"].get("type"))
    splitters = (tokenizer.get("pre_tokenizer") or {}).get("pretokenizers", [])
    like_smollm = (
        kind == ("llama", "BPE")
        and [splitter["type"] for splitter in splitters] == ["Digits", "ByteLevel"]
        and not config.get("rope_scaling")
    )
    like_minilm = kind == ("bert", "WordPiece") and tokenizer["normalizer"].get("lowercase")
    multilingual = kind == ("bert", "Unigram") and tokenizer["normalizer"]["type"] == "Precompiled"
    if not (like_smollm or like_minilm or multilingual):
        raise ForbocError(
            "unsupported_model",
            f"'{repo}' has no GGUF file, and only SmolLM2-style and MiniLM-style models "
            "can be converted.",
            "Name a repository that has GGUF files, or give the path of one.",
        )
    return str(kind[0])


def convert(folder: Path, target: Path) -> None:
    """Write the model in `folder` to `target` as 16-bit GGUF."""
    config, tokenizer, special = (_read(folder, name) for name in SETTINGS_FILES)
    family, layers = config["model_type"], config["num_hidden_layers"]
    writer = gguf.GGUFWriter(target, family)
    writer.add_block_count(layers)
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    describe = _describe_llama if family == "llama" else _describe_bert
    describe(writer, config, tokenizer, special)

    names = gguf.get_tensor_name_map(_ARCHITECTURES[family], layers)
    for name, weights in _tensors(folder):
        new_name = names.get_name(name, try_suffixes=(".weight", ".bias"))
        if new_name is None:
            raise ForbocError(
                "unsupported_model", f"Cannot convert the tensor {name}.", "Use a GGUF file."
            )
        full_precision = weights.ndim == 1 or new_name.startswith(("position_", "token_types"))
        rows = _rotary_order(name, weights, config)
        writer.add_tensor(new_name, rows.astype(np.float32 if full_precision else np.float16))
    try:
        writer.write_header_to_file()
        writer.write_kv_data_to_file()
        writer.write_tensors_to_file()
    finally:
        writer.close()


def _tensors(folder: Path) -> Iterator[tuple[str, NDArray[Any]]]:
    for file in sorted(folder.glob("*.safetensors")):
        # numpy has no bfloat16, so the library hands over raw bytes.
        tensors = safetensors.deserialize(file.read_bytes())  # type: ignore[no-untyped-call]
        tensors.sort(reverse=True)
        while tensors:
            name, tensor = tensors.pop()
            if name.startswith(_UNUSED_TENSORS):
                continue
            values: NDArray[Any]
            if tensor["dtype"] == "BF16":
                halves = np.frombuffer(tensor["data"], "<u2")
                values = (halves.astype(np.uint32) << 16).view(np.float32)
            else:
                values = np.frombuffer(
                    tensor["data"], {"F16": "<f2", "F32": "<f4"}[tensor["dtype"]]
                )
            yield name, values.reshape(tensor["shape"])


def _rotary_order(name: str, weights: NDArray[Any], config: dict[str, Any]) -> NDArray[Any]:
    """Interleave each head's two halves: llama.cpp rotates neighbouring rows."""
    if not name.endswith(("q_proj.weight", "k_proj.weight")):
        return weights
    size = config["hidden_size"] // config["num_attention_heads"]
    order = np.arange(len(weights)).reshape(-1, 2, size // 2).transpose(0, 2, 1).ravel()
    reordered: NDArray[Any] = weights[order]
    return reordered


def _add_vocabulary(
    writer: gguf.GGUFWriter, tokenizer: dict[str, Any], size: int, *, word_pieces: bool
) -> dict[str, int]:
    added = {token["content"]: token["id"] for token in tokenizer["added_tokens"]}
    ids: dict[str, int] = tokenizer["model"]["vocab"] | added
    texts = [f"[PAD{index}]" for index in range(size)]
    kinds = [gguf.TokenType.UNUSED] * size
    for text, index in ids.items():
        kinds[index] = gguf.TokenType.CONTROL if text in added else gguf.TokenType.NORMAL
        texts[index] = text
        if word_pieces and text not in added:
            # WordPiece marks the middle of a word; llama.cpp marks its start.
            texts[index] = text[2:] if text.startswith("##") else "\u2581" + text
    writer.add_token_list(texts)
    writer.add_token_types(kinds)
    return ids


def _describe_llama(
    writer: gguf.GGUFWriter,
    config: dict[str, Any],
    tokenizer: dict[str, Any],
    special: dict[str, Any],
) -> None:
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    _add_vocabulary(writer, tokenizer, config["vocab_size"], word_pieces=False)
    merges = tokenizer["model"]["merges"]
    writer.add_token_merges([pair if isinstance(pair, str) else " ".join(pair) for pair in merges])
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_add_bos_token(False)
    if special.get("chat_template"):
        writer.add_chat_template(special["chat_template"])


def _describe_bert(
    writer: gguf.GGUFWriter,
    config: dict[str, Any],
    tokenizer: dict[str, Any],
    special: dict[str, Any],
) -> None:
    writer.add_layer_norm_eps(config["layer_norm_eps"])
    writer.add_causal_attention(False)
    writer.add_pooling_type(gguf.PoolingType.MEAN)
    writer.add_token_type_count(config["type_vocab_size"])
    if tokenizer["model"]["type"] == "Unigram":
        _add_unigrams(writer, tokenizer, config["vocab_size"])
        return
    writer.add_tokenizer_model("bert")
    ids = _add_vocabulary(writer, tokenizer, config["vocab_size"], word_pieces=True)
    writer.add_bos_token_id(ids["[CLS]"])
    writer.add_sep_token_id(ids["[SEP]"])
    writer.add_unk_token_id(ids["[UNK]"])
    writer.add_pad_token_id(ids["[PAD]"])


def _add_unigrams(writer: gguf.GGUFWriter, tokenizer: dict[str, Any], size: int) -> None:
    """Add a SentencePiece vocabulary, which llama.cpp knows as T5's."""
    ids = {token["content"]: token["id"] for token in tokenizer["added_tokens"]}
    pieces = tokenizer["model"]["vocab"]
    kinds = [gguf.TokenType.CONTROL if text in ids else gguf.TokenType.NORMAL for text, _ in pieces]
    kinds[ids["<unk>"]] = gguf.TokenType.UNKNOWN
    spare = range(len(pieces), size)
    writer.add_tokenizer_model("t5")
    writer.add_token_list([text for text, _ in pieces] + [f"[PAD{index}]" for index in spare])
    writer.add_token_scores([float(score) for _, score in pieces] + [-1e4 for _ in spare])
    writer.add_token_types(kinds + [gguf.TokenType.UNUSED for _ in spare])
    writer.add_precompiled_charsmap(
        base64.b64decode(tokenizer["normalizer"]["precompiled_charsmap"])
    )
    writer.add_add_space_prefix(True)
    writer.add_remove_extra_whitespaces(True)
    writer.add_bos_token_id(ids["<s>"])
    writer.add_eos_token_id(ids["</s>"])
    writer.add_unk_token_id(ids["<unk>"])
    writer.add_pad_token_id(ids["<pad>"])
    writer.add_add_bos_token(True)
    writer.add_add_eos_token(True)
