package io.millrace.state.memory;

import io.millrace.state.StoreKind;
import io.millrace.state.changelog.ChangelogRecords;
import io.millrace.state.changelog.SealedRecords;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.utils.Bytes;
import org.jspecify.annotations.Nullable;

/** Picks those of a store's writes that its changelog needs, and orders them. Used under the task's lock. */
final class Sealer {
    private final RowLayout layout;
    private final TopicPartition changelog;

    /**
     * A row at the time of the store's clock that was created and deleted again. A restore sets the clock by the records
     * it reads, so this deletion is logged after all if no other record has that time.
     */
    private @Nullable PendingWrite unloggedAtClock;

    Sealer(RowLayout layout, TopicPartition changelog) {
        this.layout = layout;
        this.changelog = changelog;
    }

    /** Notes that the write's row has just been replaced, and returns by how much that has grown the next seal. */
    int note(PendingWrite write, long nowMs) {
        // A versioned store logs what it was asked to put, and not the stored rows that this moved.
        if (layout.kind == StoreKind.VERSIONED && write.segment != null) {
            return 0;
        }
        if (!write.needsRecord && write.entry.time == nowMs) {
            unloggedAtClock = write;
        }
        int earlierBytes = write.logBytes;
        write.logBytes = write.needsRecord ? recordBytes(write) : 0;
        return write.logBytes - earlierBytes;
    }

    /** Takes the time of the store's clock, and the time before which its rows have expired. */
    SealedRecords seal(List<PendingWrite> writes, long nowMs, long oldestMs) {
        List<PendingWrite> logged = new ArrayList<>(writes.size());
        boolean anyUnstored = false;
        boolean anyAtClock = false;
        for (int i = 0; i < writes.size(); i++) {
            PendingWrite write = Prefetch.write(writes, i);
            if (write.logBytes > 0) {
                logged.add(write);
                anyUnstored |= write.segment == null;
                anyAtClock |= write.entry.time == nowMs;
            }
        }
        if (unloggedAtClock != null && unloggedAtClock.entry.time == nowMs && !anyAtClock) {
            unloggedAtClock.logBytes = recordBytes(unloggedAtClock);
            logged.add(unloggedAtClock);
        }
        unloggedAtClock = null;
        RadixSort.byLastWrite(logged);
        if (anyUnstored && layout.kind != StoreKind.VERSIONED) {
            dropOvertakingDeletions(logged, oldestMs);
        }
        long bytes = 0;
        int largestBytes = 0;
        for (PendingWrite write : logged) {
            bytes += write.logBytes;
            largestBytes = Math.max(largestBytes, write.logBytes);
        }
        return new LoggedRows(changelog, new SealedRows(layout, logged), bytes, largestBytes);
    }

    /**
     * Writes to an expired row share no entry, so a deletion and a later put of that row can both be in one seal. As
     * deletions are sent last, the deletion would undo the put.
     */
    private void dropOvertakingDeletions(List<PendingWrite> logged, long oldestMs) {
        Map<Bytes, PendingWrite> lastPuts = new HashMap<>();
        for (PendingWrite write : logged) {
            if (write.segment == null && write.entry.value != null) {
                lastPuts.put(keyOf(write.entry), write);
            }
        }
        logged.removeIf(write -> write.entry.value == null
                && write.entry.time < oldestMs
                && lastPuts.getOrDefault(keyOf(write.entry), write).lastWrite > write.lastWrite);
    }

    private Bytes keyOf(Entry entry) {
        return Bytes.wrap(layout.changelogKey(entry.key, entry.time, entry.minor));
    }

    private int recordBytes(PendingWrite write) {
        return ChangelogRecords.bytesOf(
                layout.changelogKeyLength(write.entry.key), write.entry.value, write.logHeaders);
    }
}
