package io.millrace.state.memory;

import io.millrace.state.InputCursor;
import io.millrace.state.Lifetime;
import io.millrace.state.StateBackend;
import io.millrace.state.StoreLog;
import io.millrace.state.TaskState;
import io.millrace.support.Closing;
import java.nio.file.Path;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.kafka.streams.processor.TaskId;
import org.rocksdb.RocksDB;

/** Local state with a memory tier in front of RocksDB. Safe for use by many threads. */
public final class TieredBackend implements StateBackend {
    /** Enough to make the fixed cost of a commit small, and little enough that two commits' rows die young. */
    static final long MAX_UNMERGEABLE_BYTES = 24L << 20;

    private static final long MIN_UNMERGEABLE_BYTES = 8L << 20;

    /** That cost grows with the tasks, since each of their changelogs gets a marker. */
    private static final long MAX_UNMERGEABLE_BYTES_PER_TASK = 512L << 10;

    /** The default size of the cache of Kafka Streams. */
    private static final long MAX_PAST_WINDOWS_BYTES = 10L << 20;

    final StateSettings settings;
    final Executor writers;
    final Set<TieredTaskState> tasks = ConcurrentHashMap.newKeySet();
    final AtomicLong uncommittedBytes = new AtomicLong();

    /** The part of them that is sealed. */
    final AtomicLong sealedBytes = new AtomicLong();

    /** The part of them that is unsealed, and either duplicates, as in a join of streams, or rows that were not in memory. */
    final AtomicLong unmergeableBytes = new AtomicLong();
    /** The stores that have held back an update, which share the cache equally. */
    final AtomicInteger cachingStores = new AtomicInteger();

    private final AtomicBoolean evicting = new AtomicBoolean();

    /** Writes to disk on the threads of its tasks. */
    public TieredBackend(StateSettings settings) {
        this(settings, Runnable::run);
    }

    /** Leaves evictions and writes to disk to {@code writers}: at most one eviction, and one write for each store. */
    public TieredBackend(StateSettings settings, Executor writers) {
        this.writers = writers;
        this.settings = settings;
    }

    /** Unpacks RocksDB's native library ahead of need, which would otherwise stall the first task that writes to disk. */
    public static void loadRocksDb() {
        RocksDB.loadLibrary();
    }

    /** State with no disk, log, cache or budget, in which every write is committed at once. */
    public static TaskState standalone(InputCursor input) {
        StateSettings unlimited = new StateSettings(Long.MAX_VALUE, 0, 0, StateSettings.NO_LIMIT, null, Map.of());
        return new TieredTaskState(new TieredBackend(unlimited), new TaskId(0, 0), null, Map.of(), input);
    }

    /** Does nothing if an eviction is already queued or running. */
    void evictBehind(Runnable eviction) {
        if (evicting.compareAndSet(false, true)) {
            writers.execute(() -> {
                try {
                    eviction.run();
                } finally {
                    evicting.set(false);
                }
            });
        }
    }

    /** Putting a commit off pays by merging writes. It only costs heap while nearly all of them are unmergeable. */
    boolean gainsNothingByWaiting() {
        long unsealedBytes = uncommittedBytes.get() - sealedBytes.get();
        return unmergeableBytes.get() > unsealedBytes / 4 * 3 && !settings.commitIntervalIsSet();
    }

    /** Up to this size, a caching store goes on showing windows that have expired. See {@link Lifetime}. */
    long pastWindowsBytes() {
        return Math.min(settings.cacheBytes(), MAX_PAST_WINDOWS_BYTES) / Math.max(1, cachingStores.get());
    }

    /** Tasks pause at half of the heap budget, so a quarter lets them go on while they commit. */
    long maxUnmergeableBytes() {
        long roomBytes = Math.max(MIN_UNMERGEABLE_BYTES, settings.heapBytes() / 4);
        return Math.max(Math.min(MAX_UNMERGEABLE_BYTES, roomBytes), MAX_UNMERGEABLE_BYTES_PER_TASK * tasks.size());
    }

    @Override
    public TaskState open(TaskId task, Path directory, Map<String, StoreLog> logs, InputCursor input) {
        TieredTaskState state = new TieredTaskState(this, task, directory, logs, input);
        tasks.add(state);
        return state;
    }

    /** Closes the tasks that their owners have left open. */
    @Override
    public void close() {
        Closing.each(tasks, TieredTaskState::close);
    }
}
