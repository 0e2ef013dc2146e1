package io.millrace.state.memory;

import io.millrace.state.changelog.StoreProgress;
import io.millrace.state.memory.UndecidedFormat.Head;
import io.millrace.state.rocksdb.Database;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.streams.errors.ProcessorStateException;

/**
 * Keeps a store without a changelog level with its committed input, wherever the process is killed. Say that a seal
 * covers the input up to offset 20, and the commit before it ended at 10:
 *
 * <ol>
 *   <li>The sealed rows are saved beside the store's own, as an undecided batch that names offset 20.
 *   <li>Kafka commits offset 20.
 *   <li>The rows are written to their places, and the same write deletes the batch.
 * </ol>
 *
 * After a kill between 1 and 2 the task resumes at 10, and drops the batch. Between 2 and 3 it resumes at 20, and applies
 * it. Step 3 may lag behind later commits, so there can be several batches. Rows that {@linkplain Overflow overflow}
 * are saved ahead of step 1, and count for nothing until that adds the batch's head.
 *
 * <p>The task's lock guards this, except for step 1 on the committing thread. That holds this object's monitor, which
 * keeps the database from being closed under it.
 */
final class UndecidedBatches {
    private final Database database;
    private final RowLayout layout;

    /** By number, the keys of the batches that an earlier run has left. */
    private final NavigableMap<Long, List<byte[]>> inherited = new TreeMap<>();

    private final List<Batch> sealed = new ArrayList<>();

    /** The keys that the next write of the confirmed rows deletes. */
    private List<byte[]> obsolete = new ArrayList<>();

    /** The keys of the parts that the next batch has already. */
    private List<byte[]> early = new ArrayList<>();

    private long nextNumber;
    private boolean sealedWithoutBatch;
    private boolean confirmedWithoutBatch;
    private boolean closed;

    UndecidedBatches(Database database, RowLayout layout) {
        this.database = database;
        this.layout = layout;
    }

    /** Finds the batches that an earlier run has left, and returns whether there are any. */
    boolean open() {
        if (database.isOpen()) {
            database.scanNotes(new byte[] {DiskRows.UNDECIDED}, new byte[] {DiskRows.UNDECIDED + 1}, true, cursor -> {
                byte[] key = cursor.key();
                inherited
                        .computeIfAbsent(UndecidedFormat.batchOf(key), number -> new ArrayList<>())
                        .add(key);
                return true;
            });
        }
        nextNumber = inherited.isEmpty() ? 0 : inherited.lastKey() + 1;
        for (Iterator<List<byte[]>> batches = inherited.values().iterator(); batches.hasNext(); ) {
            List<byte[]> keys = batches.next();
            if (UndecidedFormat.isHead(keys.get(0))) {
                // A batch that cannot be read must fail the opening, which names the remedy.
                headOf(keys);
            } else {
                obsolete.addAll(keys);
                batches.remove();
            }
        }
        return !inherited.isEmpty();
    }

    /**
     * Hands over the progress and then the parts of each inherited batch that Kafka has committed, oldest first. Returns
     * whether there were any batches, in which case the confirmed rows must be written now.
     */
    boolean decide(Map<TopicPartition, Long> committed, Consumer<StoreProgress> progress, Consumer<List<Entry>> parts) {
        for (List<byte[]> keys : inherited.values()) {
            Head head = headOf(keys);
            if (head.nextInputOffsets().entrySet().stream()
                    .anyMatch(input -> committed.getOrDefault(input.getKey(), 0L) < input.getValue())) {
                break;
            }
            progress.accept(head.progress());
            keys.subList(1, keys.size()).forEach(key -> parts.accept(RowParts.decode(layout, read(key))));
        }
        boolean any = !inherited.isEmpty();
        dropInherited();
        return any;
    }

    void saveEarly(SealedRows rows) {
        saveParts(nextNumber, rows, early);
    }

    private void saveParts(long number, SealedRows rows, List<byte[]> keys) {
        for (Iterator<Entry> left = rows.entries(); left.hasNext(); ) {
            byte[] key = UndecidedFormat.key(number, keys.size() + 1);
            byte[] part = RowParts.encodeNext(left);
            database.write(part.length, batch -> batch.putNote(key, part));
            keys.add(key);
        }
    }

    /** Returns step 1 for these rows. */
    Runnable seal(SealedRows rows, StoreProgress progress, Map<TopicPartition, Long> nextInputOffsets) {
        Batch batch = new Batch(nextNumber++, new Head(Map.copyOf(nextInputOffsets), progress), rows, early);
        early = new ArrayList<>();
        sealed.add(batch);
        return batch::prepare;
    }

    void sealWithoutBatch() {
        obsolete.addAll(early);
        early = new ArrayList<>();
        nextNumber++;
        sealedWithoutBatch = true;
    }

    synchronized void confirm() {
        confirmedWithoutBatch |= sealedWithoutBatch;
        sealedWithoutBatch = false;
        for (Batch batch : sealed) {
            confirmedWithoutBatch |= !batch.saved;
            batch.confirmed = true;
            obsolete.addAll(batch.keys);
        }
        sealed.clear();
        // If nobody has decided on them by now, they could only overwrite newer rows.
        dropInherited();
    }

    /** Whether a kill now would lose confirmed rows. */
    boolean leaveConfirmedRowsUnsaved() {
        return confirmedWithoutBatch;
    }

    /** For a write of all confirmed rows: the keys that it must delete. */
    List<byte[]> takeObsoleteKeys() {
        List<byte[]> keys = obsolete;
        obsolete = new ArrayList<>();
        confirmedWithoutBatch = false;
        return keys;
    }

    /** Waits for a batch that is being saved, and refuses any later one. */
    synchronized void close() {
        closed = true;
    }

    private void dropInherited() {
        inherited.values().forEach(obsolete::addAll);
        inherited.clear();
    }

    private Head headOf(List<byte[]> keys) {
        return UndecidedFormat.decodeHead(layout, read(keys.get(0)));
    }

    private byte[] read(byte[] key) {
        return Objects.requireNonNull(database.getNote(key));
    }

    private final class Batch {
        private final long number;
        private final Head head;
        private final SealedRows rows;

        private final List<byte[]> keys;
        private boolean saved;

        private boolean confirmed;

        Batch(long number, Head head, SealedRows rows, List<byte[]> earlyKeys) {
            this.keys = earlyKeys;
            this.number = number;
            this.head = head;
            this.rows = rows;
        }

        void prepare() {
            synchronized (UndecidedBatches.this) {
                if (confirmed || saved) {
                    return;
                }
                if (closed) {
                    throw new ProcessorStateException(
                            "The store in %s was closed before its commit was prepared, so the commit must not go ahead."
                                    .formatted(database.directory));
                }
                saveParts(number, rows, keys);
                byte[] headKey = UndecidedFormat.key(number, 0);
                database.write(0, batch -> batch.putNote(headKey, UndecidedFormat.encodeHead(layout, head)));
                keys.add(headKey);
                saved = true;
            }
        }
    }
}
