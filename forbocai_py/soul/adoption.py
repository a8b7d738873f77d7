"""Give a Soul to an agent, in place of what it has or beside it. Either is all or nothing."""

from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from ..answers.knowledge import SECRETS
from ..cortex import adapters
from ..memory import likeness, rows
from ..memory.exchanges import MEMORY_TYPE
from ..memory.store import ORIGIN
from ..protocol import limits
from ..protocol.definitions import Heritage
from ..protocol.errors import ForbocError, cancelled
from ..protocol.files import replacing
from ..protocol.state import checked_state
from ..turn.mind import Mind
from . import blocks, clock, settling
from .arrival import Arrival, OnProgress
from .format import Soul, require_room
from .terms import SoulReport
from .vetting import vet

_MARKS_KEPT = 5_000


class Adoption:
    """Making one, and `prepare`, are slow and change nothing. `finish` is quick."""

    def __init__(self, arrival: Arrival, *, merging: bool) -> None:
        arrival.require_trust()
        self.arrival = arrival
        self._merging = merging
        self._notes: list[str] = []
        # The numbers of the memories that the guard refuses, once it has read them.
        self._blocked: set[int] | None = None

    def prepare(self, mind: Mind, progress: OnProgress | None) -> None:
        """Embed what the agent would gain, and fetch the Soul's adapter if that is allowed."""
        self._vet(mind)
        self.arrival.embed(mind.runtime.embedder, self._new(mind), progress)
        if not self._merging and (name := self.arrival.soul.base_model_weights):
            try:
                self._ready_adapter(mind, name)
            except ForbocError as error:
                self._notes.append(f"The Soul's adapter is not applied. {error.cause}")

    def finish(self, mind: Mind, *, real: bool, dry_run: bool = False) -> SoulReport:
        """Change the agent, or with `dry_run` only say what would change."""
        self._vet(mind)
        record, arrival = mind.record, self.arrival
        with record.database.transaction():
            before, heritage, new = record.state, record.heritage, self._new(mind)
            theirs, policy = arrival.soul.state, arrival.policy
            trusted = arrival.is_trusted
            count = len(new) + len(mind.memory) * self._merging
            if self._merging:
                settled = settling.merged(
                    before, theirs, policy, arrival.soul.id, set(heritage.merged), trusted=trusted
                )
                marks = [*heritage.merged, *settled.marks][-_MARKS_KEPT:]
                room = max(heritage.room, count if new else 0)
                heritage = heritage.model_copy(update={"merged": marks, "room": room})
            else:
                initial = checked_state(mind.spec.initial_state)
                settled = settling.imported(before, initial, theirs, policy, trusted=trusted)
                heritage = self._heritage().model_copy(update={"persona": arrival.persona})
            require_room(count if new else 0)
            if not dry_run:
                if not self._merging:
                    rows.clear(record)
                    record.directives = []
                rows.insert(record, self._rows(mind, new, real))
                record.state, record.heritage = settled.state, heritage
                if not self._merging:
                    mind.queue.stop_all(cancelled(), keep=False)
        if not dry_run:
            mind.inherit() if self._merging else mind.enter()
        return arrival.report(
            added=len(new),
            changes={k: v for k, v in settled.state.items() if k not in before or before[k] != v},
            refused_keys=settled.refused_keys,
            refused_items=settled.refused_items,
            notes=self._notes,
        )

    def begin(self, mind: Mind, *, real: bool) -> None:
        """Give a new agent the memories alone. Its persona and state are in its scene."""
        rows.insert(mind.record, self._rows(mind, self._new(mind), real))
        mind.record.heritage = self._heritage()
        mind.inherit()

    def _vet(self, mind: Mind) -> None:
        if self._blocked is None and mind.spec.safety.enabled and not self.arrival.is_trusted:
            self._blocked = vet(self.arrival.soul, mind.voice.guard)
            if count := len(self._blocked):
                self._notes.append(f"Memories with a blocked word were left out: {count:,}.")

    def _heritage(self) -> Heritage:
        soul, document = self.arrival.soul, self.arrival.document
        lasting = {name: document[name] for name in Soul.LASTING if name in document}
        carried = limits.checked_data(lasting | (soul.model_extra or {}), "Soul")
        if not isinstance(carried["createdAt"], str):
            carried["createdAt"] = clock.iso(soul.created_at.timestamp())
        return Heritage(memory=soul.keeping(), room=len(soul.memories), carried=carried)

    def _new(self, mind: Mind) -> list[int]:
        """Return the memories to add. The same exchange may really have happened twice."""
        memories = dict(enumerate(self.arrival.soul.memories))
        for number in self._blocked or ():
            del memories[number]
        if not self._merging:
            return list(memories)
        held = Counter(map(likeness.gist, rows.texts(mind.record)))
        seen: Counter[tuple[str, ...]] = Counter()
        new = []
        for number, memory in memories.items():
            gist = likeness.gist(memory.text)
            if not seen[gist] or memory.type == MEMORY_TYPE:
                seen[gist] += 1
                new += [number] * (seen[gist] > held[gist])
        return new

    def _rows(self, mind: Mind, numbers: Iterable[int], real: bool) -> Iterable[rows.Row]:
        arrival = self.arrival
        soul, times = arrival.soul, clock.times(arrival.soul, mind.moment(), real=real)
        origin = {"id": soul.id, "name": soul.display_name, "signer": arrival.signer}
        for number in numbers:
            memory, vector = soul.memories[number], arrival.vectors[number]
            # A secret's condition would be a stranger's rule.
            metadata: dict[str, Any] = {k: v for k, v in memory.metadata.items() if k != SECRETS}
            yield rows.Row(
                memory.text,
                memory.type,
                memory.importance,
                times[number],
                memory.pinned,
                metadata | {ORIGIN: origin} if self._merging else metadata,
                memory.model_extra or {},
                None if vector is None else arrival.models[number],
                None if vector is None else vector.tobytes(),
                memory.position,
            )

    def _ready_adapter(self, mind: Mind, name: str) -> None:
        """An adapter is read by native code, so only a trusted signer's is fetched."""
        folder, arrival = mind.runtime.settings.adapter_folder, self.arrival
        cid = folder and arrival.is_trusted and blocks.cid_in(name)
        if cid and name.isalnum() and not (path := Path(folder, f"{name}.gguf")).exists():
            content = arrival.policy.ipfs._fetch(cid)
            with replacing(path) as file:
                file.write(content)
        adapter = adapters.find(folder, name, arrival.soul.base_model)
        if language := mind.runtime.language:
            language.try_adapter(adapter)
