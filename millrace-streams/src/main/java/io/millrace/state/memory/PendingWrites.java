package io.millrace.state.memory;

import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * One store's uncommitted writes in two generations: those that are sealed and wait for Kafka, and those since. Used
 * under the task's lock.
 *
 * <p>An entry points at its latest write only. With a row that is 1 at the last commit:
 *
 * <pre>
 * step      row   entry.pending   its before   its confirmed
 * put 2     2     first           1            1
 * seal      2     first, sealed   1            1
 * put 3     3     second          2            1
 * confirm   3     second          2            2
 * </pre>
 */
final class PendingWrites {
    private final Segments segments;
    private final TaskMemory memory;
    private List<PendingWrite> unsealed = new ArrayList<>();

    /** Oldest first. Several seals add up if none is confirmed between them. */
    private List<PendingWrite> sealed = List.of();

    PendingWrites(Segments segments, TaskMemory memory) {
        this.segments = segments;
        this.memory = memory;
    }

    List<PendingWrite> unsealed() {
        return unsealed;
    }

    /** The confirmed rows at the addresses of the sealed writes. */
    Iterator<Entry> replacedRows() {
        return sealed.stream()
                .filter(write -> write.segment != null && !write.followsSeal)
                .map(write -> Objects.requireNonNullElseGet(
                        write.confirmed(),
                        () -> new Entry(segments.layout, write.entry.key, write.entry.time, write.entry.minor)))
                .iterator();
    }

    boolean hasSealed() {
        return !sealed.isEmpty();
    }

    /** The entry's unsealed write, which this begins if there is none. */
    PendingWrite of(@Nullable Segment segment, Entry entry) {
        PendingWrite write = entry.pending;
        return write != null && !write.sealed ? write : begin(segment, entry);
    }

    private PendingWrite begin(@Nullable Segment segment, Entry entry) {
        PendingWrite write = new PendingWrite(entry, segment);
        write.slot = unsealed.size();
        unsealed.add(write);
        entry.pending = write;
        if (segment != null && !write.followsSeal) {
            segments.countClean(segment, -entry.heapBytes());
        }
        return write;
    }

    /** Forgets an unsealed write that {@linkplain PendingWrite#leavesNoTrace leaves no trace}. */
    void cancel(PendingWrite write) {
        PendingWrite moved = unsealed.remove(unsealed.size() - 1);
        if (moved != write) {
            moved.slot = write.slot;
            unsealed.set(moved.slot, moved);
        }
        memory.countUncommitted(-write.heapBytes);
        end(write);
    }

    /** Seals and returns the writes whose updates no cache holds back. */
    List<PendingWrite> sealEmitted() {
        Map<Boolean, List<PendingWrite>> byHeld = unsealed.stream()
                .collect(Collectors.partitioningBy(PendingWrite::isHeld, Collectors.toCollection(ArrayList::new)));
        List<PendingWrite> emitted = Objects.requireNonNull(byHeld.get(false));
        unsealed = emitted;
        seal();
        unsealed = Objects.requireNonNull(byHeld.get(true));
        for (int i = 0; i < unsealed.size(); i++) {
            unsealed.get(i).slot = i;
        }
        return emitted;
    }

    void seal() {
        if (unsealed.isEmpty()) {
            return;
        }
        for (PendingWrite write : unsealed) {
            write.sealed = true;
            // Only an update that is held back needs it.
            write.emitted = null;
        }
        if (sealed.isEmpty()) {
            sealed = unsealed;
        } else {
            sealed.addAll(unsealed);
        }
        unsealed = new ArrayList<>();
    }

    /**
     * Makes the sealed rows the confirmed ones, and returns what replaying them would cost.
     *
     * @param oldestTime the segments that end before it are about to be dropped, and are left as they are
     */
    long confirm(long oldestTime) {
        long replayBytes = 0;
        for (PendingWrite write : sealed) {
            replayBytes += Tail.replayBytes(write.payloadBytes);
            memory.countUncommitted(-write.heapBytes);
            Segment segment = write.segment;
            if (segment == null || segment.lastTime < oldestTime) {
                continue;
            }
            PendingWrite latest = Objects.requireNonNull(write.entry.pending);
            if (latest == write) {
                end(write);
            } else {
                latest.confirmEarlier();
                segments.markUnwritten(segment, write.entry);
            }
        }
        sealed = List.of();
        return replayBytes;
    }

    private void end(PendingWrite write) {
        write.entry.pending = null;
        if (write.segment != null) {
            segments.settle(write.segment, write.entry);
        }
    }

    void clear() {
        unsealed = new ArrayList<>();
        sealed = List.of();
    }
}
