package io.millrace.state;

import io.millrace.time.StoreClocks;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BooleanSupplier;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.streams.processor.CommitCallback;
import org.apache.kafka.streams.processor.StateRestoreCallback;
import org.apache.kafka.streams.processor.StateStore;
import org.jspecify.annotations.Nullable;

/**
 * All stores of one task, used by one thread at a time.
 *
 * <p>Stores are opened, then restored, then written. A commit is {@link #emitCached}, {@link #seal} and, once Kafka has
 * it, {@link #confirm}. The task may go on between the last two if it {@link #isWritableDuringCommit}. A confirm covers
 * all seals before it.
 * A store opens with confirmed data only, so there is no rollback: after a failed commit, close and restore again.
 */
public interface TaskState extends AutoCloseable {
    /**
     * When a user's store wraps a built-in byte store, the inner rows take its name plus this suffix, and are rebuilt
     * whenever it is. A topic's name cannot contain the suffix, so no store with a changelog has such a name.
     */
    String REGISTERED_ROWS_SUFFIX = "#bytes";

    KeyValueRows openKeyValue(StoreSpec spec);

    WindowRows openWindow(StoreSpec spec);

    SessionRows openSession(StoreSpec spec);

    VersionedRows openVersioned(StoreSpec spec);

    /** Takes on a store that keeps its own data: it is restored through the callback, and committed with the task. */
    void register(StateStore store, @Nullable StateRestoreCallback restore, @Nullable CommitCallback onCommit);

    /**
     * Takes on an application's store that has left registering to the stores within it. It is flushed ahead of each
     * seal, so that what it then writes to them is part of that commit, and closed with them.
     */
    void enclose(StateStore store);

    /** Queues a changelog record of a registered store for the next seal. Nothing happens if it has no changelog. */
    void log(String store, byte[] key, byte @Nullable [] value, long timestampMs, Header[] headers);

    /** Runs the action in its store's turn within {@link #emitCached}, for a registered store with a cache of its own. */
    void onEmitCached(String store, Runnable action, BooleanSupplier holdsUpdates);

    /** Whether a cache has updates to emit. */
    boolean holdsUpdates();

    /** Says that all stores have been opened, so that the offsets which Kafka Streams has left with them are used up. */
    void allOpened();

    /** Where the local state stands. A partition without an entry must be read from its beginning. */
    Map<TopicPartition, LogPosition> positions();

    /**
     * Keeps restored records from moving the clocks of these stores past these times. A log may be ahead
     * of the committed input or of the watermark, or hold a timestamp far in the future, and must not expire rows that are needed.
     */
    void limitRestoredTime(Map<String, Long> timesMs);

    StoreClocks clocks();

    /** By how much writes and deletions have changed the stores that have no disk. For the task's thread. */
    long unspillableBytes();

    /** Applies records of one log partition, in order. Follow it with {@link #confirm} or {@link #confirmMidRestore}. */
    void restore(TopicPartition partition, List<ConsumerRecord<byte[], byte[]>> records);

    /**
     * Hints, after a {@link #confirmMidRestore} of this log, that so many of its offsets are still to come. It changes no
     * result.
     */
    void expectToRestore(TopicPartition partition, long offsets);

    /** Hints that these keys may soon be looked up, around this time. It changes no result. */
    void expect(NextKeys keys, long timestampMs);

    /** Emits what caching stores have held back, store by store in the order in which they were opened. */
    void emitCached();

    /**
     * Readies the stores for processing, which goes on at these input offsets. Call it once all stores are open and before
     * the first write, and not for state that only follows a log. Rows that an earlier run {@linkplain
     * StateChanges#prepare prepared} and never confirmed are applied if the offsets show that Kafka committed them, and
     * are dropped otherwise.
     */
    void resumeAt(Map<TopicPartition, Long> committedInputOffsets);

    /** As {@link #seal(Map)}, for a commit that no input offsets identify. It has nothing to prepare. */
    StateChanges seal();

    /**
     * Freezes the writes since the last seal. The caches must have been emitted.
     *
     * @param nextInputOffsets those that the same commit gives to Kafka
     */
    StateChanges seal(Map<TopicPartition, Long> nextInputOffsets);

    /** About what {@link StateChanges#bytes} would be for a seal now. Cheap. */
    long unsealedLogBytes();

    /**
     * False if there are stores of the user's own, which cannot tell sealed writes from later ones, and from a step that
     * has written more than the heap budget holds until its commit is confirmed. Cheap.
     */
    boolean isWritableDuringCommit();

    /**
     * While set, a row that is created and deleted between two seals is logged as a tombstone. That covers a put of an
     * aborted transaction, which a reader of uncommitted records would otherwise restore.
     */
    void logEveryDeletion(boolean every);

    /**
     * Declares that what was sealed is committed and reflects these positions, which add to the earlier ones. Later writes
     * stay uncommitted. With no seal outstanding, as in a restore, it confirms everything in the stores. Writes to disk
     * now and then, and frees memory if the budget needs it.
     */
    void confirm(Map<TopicPartition, LogPosition> positions);

    /** As {@link #confirm}, where more of the log follows at once, so that writing to disk can wait longer. */
    void confirmMidRestore(Map<TopicPartition, LogPosition> positions);

    /** Whether any write, sealed or not, has yet to be confirmed. */
    boolean hasUncommittedWrites();

    /** Whether anything was written since the last seal. */
    boolean hasUnsealedWrites();

    /**
     * Whether uncommitted writes take too much memory, or are mostly duplicates, which waiting cannot merge. If this is
     * true while a seal is outstanding, its confirm is what frees memory. Cheap.
     */
    boolean needsCommit();

    /** Closes the stores, after bringing the disk up to the last {@link #confirm}. */
    @Override
    void close();

    /** Closes the stores and deletes their local data. */
    void wipe();

    /** Closes the stores, and deletes the local data of at least those that are restored from these partitions. */
    void wipe(Set<TopicPartition> logs);
}
