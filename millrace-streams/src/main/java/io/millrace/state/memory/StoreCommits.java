package io.millrace.state.memory;

import io.millrace.state.LogPosition;
import io.millrace.state.TaskState;
import io.millrace.state.changelog.SealedRecords;
import io.millrace.state.changelog.StoreProgress;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.TopicPartition;
import org.jspecify.annotations.Nullable;

/** Moves one store from commit to commit: finds the last one on opening, seals and confirms. Used under the task's lock. */
final class StoreCommits {
    private final TieredTaskState task;
    private final WriteBackStore store;
    private final ProgressStages progress;
    private final PendingWrites pending;
    private final Overflow overflow;
    private final @Nullable Spill spill;

    StoreCommits(TieredTaskState task, WriteBackStore store, @Nullable Spill spill) {
        this.task = task;
        this.store = store;
        this.progress = store.progress;
        this.pending = store.pending;
        this.overflow = store.overflow;
        this.spill = spill;
    }

    void load() {
        if (spill != null) {
            StoreProgress stored = spill.open();
            progress.confirmed.positions.putAll(stored.positions);
            progress.catchUpWith(stored);
        }
    }

    /** See {@link TaskState#expectToRestore}. */
    void expectToRestore(long offsets) {
        if (spill != null && !hasUnsealedWrites() && !hasSealedWrites()) {
            spill.expectToRestore(offsets, progress.confirmed);
            store.forgetRecent();
        }
    }

    /** The unsealed writes as changelog records, or null if there is no changelog to write. Follow it with a seal. */
    @Nullable
    SealedRecords records() {
        serializeLive();
        return recordsOf(pending.unsealed());
    }

    private @Nullable SealedRecords recordsOf(List<PendingWrite> sealing) {
        return store.sealer == null
                ? null
                : store.sealer.seal(sealing, progress.current.clock.nowMs(), progress.oldestTime(Reader.OWNER));
    }

    private SealedRows storedRowsOf(List<PendingWrite> sealing) {
        return new SealedRows(
                store.layout,
                sealing.stream().filter(write -> write.segment != null).toList());
    }

    /** Frees the uncommitted writes that no cache holds back, and returns the records that the next seal must begin with. */
    @Nullable
    SealedRecords overflow() {
        if (!overflow.isPossible()) {
            return null;
        }
        serializeLive();
        List<PendingWrite> emitted = pending.sealEmitted();
        if (!pending.hasSealed()) {
            return null;
        }
        SealedRecords records = recordsOf(emitted);
        if (spill != null && store.log == null) {
            spill.undecided.saveEarly(storedRowsOf(emitted));
        }
        overflow.take(pending, store.scans);
        return records;
    }

    /**
     * Makes all that has happened so far part of what the next {@link #confirm} confirms. Returns the step that saves
     * it before Kafka commits, if the disk has the only copy of the rows and there are offsets to decide on them by.
     */
    @Nullable
    Runnable seal(Map<TopicPartition, Long> nextInputOffsets) {
        if (store.layout.expiresAtCommit) {
            // A restore skips the updates of expired rows, so those that it leaves may be out of date.
            progress.current.pastFromMs = task.isRestoring()
                    ? Long.MAX_VALUE
                    : Math.max(
                            progress.oldestHeldTime(Reader.OWNER),
                            store.segments.startOfNewest(task.backend.pastWindowsBytes()));
        }
        serializeLive();
        progress.sealed.catchUpWith(progress.current);
        Runnable prepare = null;
        if (spill != null && store.log == null && hasUnsealedWrites()) {
            if (nextInputOffsets.isEmpty()) {
                spill.undecided.sealWithoutBatch();
            } else {
                prepare = spill.undecided.seal(
                        storedRowsOf(pending.unsealed()), progress.sealed.copy(), nextInputOffsets);
            }
        }
        pending.seal();
        overflow.seal();
        return prepare;
    }

    /** See {@link TaskState#resumeAt}. */
    void resume(Map<TopicPartition, Long> committedInputOffsets) {
        if (spill != null
                && store.log == null
                && spill.undecided.decide(committedInputOffsets, progress::catchUpWith, this::redo)) {
            dropExpired();
            spill.write(progress.confirmed);
        }
    }

    /** A batch may be larger than the heap. Its rows can be written at any point, since it stays until all of them are. */
    private void redo(List<Entry> part) {
        part.forEach(
                row -> store.restoreLocked(row.key, row.time, row.minor, row.value(), row.timestampMs, row.headers));
        if (task.memory.roomBytes() < 0) {
            store.spill().writeForEviction(progress.confirmed);
            store.spill().evict(-task.memory.roomBytes());
        }
    }

    void confirm(Map<TopicPartition, LogPosition> positions) {
        positions.forEach((partition, position) -> {
            if (store.isRestoredFrom(partition)) {
                progress.sealed.positions.put(partition.partition(), position);
            }
        });
        if (overflow.isUnsealed()) {
            // The rows of this seal are mixed with later ones, so the next confirm must stand for both.
            return;
        }
        progress.confirmed.catchUpWith(progress.sealed);
        progress.confirmed.positions.putAll(progress.sealed.positions);
        if (hasSealedWrites()) {
            long replayBytes = pending.confirm(progress.oldestHeldTime(Reader.SHARED_CONFIRMED));
            if (spill != null) {
                spill.countCommit(replayBytes);
            }
        }
        dropExpired();
        if (!task.isStandalone()) {
            store.scans.clear();
        }
        overflow.end();
    }

    boolean hasUnsealedWrites() {
        return !pending.unsealed().isEmpty() || overflow.isUnsealed();
    }

    boolean hasSealedWrites() {
        return pending.hasSealed() || overflow.isUnderWay();
    }

    void expire(long timeMs) {
        if (!hasUnsealedWrites() && !hasSealedWrites()) {
            progress.expire(timeMs);
            dropExpired();
        }
    }

    /** Lets it take rows again that it would have expired. Those that it has dropped stay gone. */
    void takeBack(long timeMs) {
        if (spill != null && progress.confirmed.clock.nowMs() > timeMs) {
            // The disk deletes expired segments only with its next write, and they must not come back.
            spill.write(progress.confirmed);
        }
        progress.takeBack(timeMs);
    }

    private void serializeLive() {
        if (store.hasLiveValues) {
            for (PendingWrite write : pending.unsealed()) {
                write.entry.serializeLive();
                write.live = null;
            }
            store.hasLiveValues = false;
        }
    }

    private void dropExpired() {
        store.segments.dropBefore(progress.oldestHeldTime(Reader.SHARED_CONFIRMED));
        store.forgetRecent();
    }
}
