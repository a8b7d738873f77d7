"""The `Engine` on llama.cpp's low-level API."""

import ctypes
import functools
import os
import random
import weakref
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from ..protocol.errors import ForbocError, file_errors
from . import gpu, machine
from .adapters import SPEAKER
from .engine import Message, Prompt, Reading, Sampler, Sampling
from .native import NativeModel
from .steering import Steering, Vocabulary
from .template import ChatTemplate
from .threads import Governor

if TYPE_CHECKING:
    from llguidance import LLTokenizer

_BATCH_TOKENS = 128
_MOST_SLOTS = 8
# A ghost sets this, so that its run can be played again.
_seeds = random.Random(os.environ.get("FORBOCAI_SEED"))


class LlamaEngine:
    """One GGUF chat model, with as many resident sequences as `cache_bytes` allows."""

    scripted = False

    def __init__(
        self,
        path: Path,
        governor: Governor,
        context_tokens: int,
        cache_bytes: int,
        gpu_layers: int = 0,
    ) -> None:
        self.name = path.stem
        card = gpu.card() if gpu_layers else gpu.Card("", 0)
        self.card = card.name
        self._governor = governor
        self._native = NativeModel(path, gpu_layers=gpu_layers, device=card.device)
        self._llama = self._native.llama
        self._outputs: dict[int, int] = {}
        try:
            self._read_vocabulary()
            self._open(governor.most, context_tokens, cache_bytes)
            with file_errors(path):
                files = [(each, each.stat()) for each in (path, SPEAKER.path)]
        except ForbocError:
            self.close()
            raise
        model = [(os.path.realpath(each), file.st_size, file.st_mtime_ns) for each, file in files]
        self.identity = repr((model, self._llama.__version__, self.slots, gpu_layers, self.card))

    def _read_vocabulary(self) -> None:
        llama, native, vocab = self._llama, self._native, self._native.vocab
        source = llama.llama_model_chat_template(native.model, None)
        if not source:
            raise ForbocError(
                "no_chat_template",
                f"{native.path} has no chat template, so it cannot hold a conversation.",
                "Choose an instruct or chat version of the model.",
            )
        buffer = ctypes.create_string_buffer(1024)
        marker = llama.LLAMA_TOKEN_ATTR_CONTROL | llama.LLAMA_TOKEN_ATTR_USER_DEFINED
        self._pieces: list[bytes] = []
        control: dict[str, int] = {}
        for token in range(llama.llama_vocab_n_tokens(vocab)):
            size = llama.llama_token_to_piece(vocab, token, buffer, len(buffer), 0, True)
            piece = ctypes.string_at(buffer, max(size, 0))
            if llama.llama_vocab_get_attr(vocab, token) & marker and len(piece.strip()) > 1:
                control[piece.decode(errors="replace")] = token
                piece = b""
            self._pieces.append(piece)
        self._ends = [t for t in control.values() if llama.llama_vocab_is_eog(vocab, t)]
        self._silent = np.array([t for t in control.values() if t not in self._ends], np.intp)
        self._vocabulary = Vocabulary(self._pieces)
        names = {token: text for text, token in control.items()}
        bos, eos = llama.llama_vocab_bos(vocab), llama.llama_vocab_eos(vocab)
        self._bos = [bos] if llama.llama_vocab_get_add_bos(vocab) else []
        variables = {"bos_token": names.get(bos, ""), "eos_token": names.get(eos, "")}
        self._template = ChatTemplate(
            source.decode(errors="replace"), variables, control, native.tokenize
        )

    def _open(self, threads: int, context_tokens: int, cache_bytes: int) -> None:
        llama, model = self._llama, self._native.model
        self.context_tokens: int = min(context_tokens, llama.llama_model_n_ctx_train(model))
        head = llama.llama_model_n_embd(model) // max(1, llama.llama_model_n_head(model))
        heads = llama.llama_model_n_layer(model) * max(1, llama.llama_model_n_head_kv(model))
        # A key and a value for each head, at two bytes a number.
        slot_bytes = 4 * head * heads * self.context_tokens
        budget = min(cache_bytes, machine.available_memory() // 2)
        self.slots: int = max(1, min(_MOST_SLOTS, budget // max(1, slot_bytes)))
        machine.require_memory(self.slots * slot_bytes, f"The context of {self.name}")
        self._native.open_context(
            batch=_BATCH_TOKENS,
            threads=threads,
            n_ctx=self.slots * self.context_tokens,
            n_seq_max=self.slots,
            kv_unified=False,
            # On a CPU it reads short batches a sixth slower.
            flash_attn_type=llama.LLAMA_FLASH_ATTN_TYPE_DISABLED,
        )
        self._memory = llama.llama_get_memory(self._native.context)

    def encode(self, messages: Sequence[Message], opening: str | None) -> Prompt:
        text, tokens = self._template.encode(messages, opening)
        return Prompt(text, tokens if tokens[:1] == self._bos else self._bos + tokens)

    def encode_text(self, text: str) -> Prompt:
        return Prompt(text, self._template.plain(text))

    def piece(self, token: int) -> bytes:
        return self._pieces[token]

    def keep(self, slot: int, count: int) -> int:
        if self._llama.llama_memory_seq_rm(self._memory, slot, count, -1):
            return count
        # Recurrent models cannot drop part of a sequence.
        self._llama.llama_memory_seq_rm(self._memory, slot, -1, -1)
        return 0

    def save(self, slot: int) -> bytes:
        llama, context = self._llama, self._native.context
        state = (ctypes.c_uint8 * llama.llama_state_seq_get_size(context, slot))()
        size = llama.llama_state_seq_get_data(context, state, len(state), slot)
        return ctypes.string_at(state, size)

    def load(self, slot: int, state: bytes) -> bool:
        data, context = ctypes.cast(state, ctypes.POINTER(ctypes.c_uint8)), self._native.context  # type: ignore[arg-type]
        return bool(self._llama.llama_state_seq_set_data(context, data, len(state), slot))

    def load_adapter(self, path: Path) -> None:
        self._native.load_adapter(path)

    def use_adapter(self, path: Path | None) -> None:
        self._native.use_adapter(path)

    def read(self, readings: Sequence[Reading]) -> None:
        rows: list[tuple[int, int, int, bool]] = []
        for slot, position, tokens, last in sorted(readings):
            end = len(tokens) - 1
            rows += [(t, slot, position + i, last and i == end) for i, t in enumerate(tokens)]
            self._outputs[slot] = len(rows) - 1
        with self._governor.batch() as threads:
            self._llama.llama_set_n_threads(self._native.context, threads, threads)
            self._native.decode(rows)

    @functools.cached_property
    def _guidance_tokenizer(self) -> "LLTokenizer":
        from llguidance.llamacpp import lltokenizer_from_vocab

        return lltokenizer_from_vocab(self._native.vocab)

    def sampler(self, sampling: Sampling) -> Sampler:
        with self._native.kept():
            return self._sampler(sampling)

    def _sampler(self, sampling: Sampling) -> Sampler:
        llama, context = self._llama, self._native.context
        constraint = None
        if sampling.schema is not None:
            from .schema import Constraint

            constraint = Constraint(
                self._guidance_tokenizer, sampling.schema, sampling.max_tokens, self.piece
            )
        chain = self._chain(sampling)
        steering = Steering(self._vocabulary, sampling) if sampling.spoken else None

        def sample(slot: int) -> int | None:
            if constraint and constraint.finished:
                return None
            output = self._outputs[slot]
            pointer = llama.llama_get_logits_ith(context, output)
            logits = np.ctypeslib.as_array(pointer, (len(self._pieces),))
            logits[self._silent] = -np.inf
            if constraint:
                constraint.mask(logits)
            draw = functools.partial(llama.llama_sampler_sample, chain, context, output)
            token: int | None = steering.choose(logits, draw) if steering else draw()
            if token is None or llama.llama_vocab_is_eog(self._native.vocab, token):
                return None
            if constraint:
                constraint.accept(token)
            return token

        weakref.finalize(sample, llama.llama_sampler_free, chain)
        return sample

    def _chain(self, sampling: Sampling) -> object:
        llama = self._llama
        chain = llama.llama_sampler_chain_init(llama.llama_sampler_chain_default_params())
        stages = [llama.llama_sampler_init_top_k(40)]
        if sampling.avoid:
            stages.append(llama.llama_sampler_init_penalties(len(self._pieces), 96, 1.15, 0, 0))
        seed = _seeds.getrandbits(32) if sampling.seed is None else sampling.seed
        stages += [
            llama.llama_sampler_init_min_p(0.1, 1),
            llama.llama_sampler_init_temp(sampling.temperature),
            llama.llama_sampler_init_dist(seed % llama.LLAMA_DEFAULT_SEED),
        ]
        for stage in stages:
            llama.llama_sampler_chain_add(chain, stage)
        for token in self._native.tokenize(sampling.avoid):
            llama.llama_sampler_accept(chain, token)
        return chain

    def close(self) -> None:
        self._native.close()
