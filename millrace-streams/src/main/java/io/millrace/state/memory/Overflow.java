package io.millrace.state.memory;

import io.millrace.state.changelog.StoreProgress;
import java.util.ArrayList;
import java.util.List;
import org.apache.kafka.streams.errors.InvalidStateStoreException;
import org.jspecify.annotations.Nullable;

/**
 * Lets one step change more of a store than the heap holds. No commit can come in the middle of a step, so its writes
 * are treated as confirmed ahead of time: they take their places on disk, and can be evicted. Until Kafka has committed
 * the last of them,
 *
 * <ul>
 *   <li>the disk keeps the rows that they replaced, and the store's next opening puts those back;
 *   <li>the store's confirmed progress stands still, so that its log replays whatever that has undone;
 *   <li>readers of confirmed rows see the disk as it was before.
 * </ul>
 *
 * Used under the task's lock.
 */
final class Overflow {
    private enum Stage {
        NONE,
        UNSEALED,
        SEALED
    }

    private final String store;

    /** Null for an in-memory store, which gains only the room that its pending writes took. */
    private final @Nullable Spill spill;

    private final StoreProgress confirmed;

    /** The first is of the confirmed rows. */
    private final List<FrozenRows> frozen = new ArrayList<>();

    private Stage stage = Stage.NONE;
    private boolean hasConfirmedReaders;

    Overflow(String store, @Nullable Spill spill, StoreProgress confirmed) {
        this.store = store;
        this.spill = spill;
        this.confirmed = confirmed;
    }

    /** An in-memory store has nowhere else to keep the rows that such readers need. */
    boolean isPossible() {
        return spill != null || !hasConfirmedReaders;
    }

    boolean isUnderWay() {
        return stage != Stage.NONE;
    }

    /** Whether the store holds rows that no seal covers, though they look confirmed. */
    boolean isUnsealed() {
        return stage == Stage.UNSEALED;
    }

    /** Takes the sealed writes as confirmed. */
    void take(PendingWrites pending, OpenScans scans) {
        if (spill == null) {
            pending.confirm(Long.MIN_VALUE);
        } else {
            if (stage == Stage.NONE) {
                spill.beginUndo(confirmed);
                frozen.add(spill.freeze());
            }
            spill.saveUndo(pending.replacedRows());
            spill.tail.count(pending.confirm(Long.MIN_VALUE));
            spill.write(confirmed);
            scans.freeze(pending.unsealed(), () -> {
                frozen.add(spill.freeze());
                return frozen.get(frozen.size() - 1);
            });
        }
        stage = Stage.UNSEALED;
    }

    void seal() {
        if (stage == Stage.UNSEALED) {
            stage = Stage.SEALED;
        }
    }

    /** Follows the confirm of a seal that covers all that has overflowed. */
    void end() {
        if (stage != Stage.NONE) {
            close();
            if (spill != null) {
                spill.endUndo(confirmed);
            }
        }
    }

    /** What this reader must read in place of the store, or null if it can read the store. */
    @Nullable
    FrozenRows rowsFor(Reader reader) {
        if (!reader.confirmedOnly()) {
            return null;
        }
        hasConfirmedReaders = true;
        if (spill == null && stage != Stage.NONE) {
            throw new InvalidStateStoreException(
                    "Store '%s' cannot show its committed rows until a large change to it is committed. Try again."
                            .formatted(store));
        }
        return frozen.isEmpty() ? null : frozen.get(0);
    }

    void close() {
        frozen.forEach(FrozenRows::close);
        frozen.clear();
        stage = Stage.NONE;
    }
}
