package io.millrace.task;

import io.millrace.checkpoint.TaskProgress;
import io.millrace.config.MillraceSettings;
import io.millrace.plan.PlannedStore;
import io.millrace.plan.Subtopology;
import io.millrace.state.Guarded;
import io.millrace.state.StoreHost;
import io.millrace.state.StoreLog;
import io.millrace.state.TaskState;
import io.millrace.support.Closing;
import io.millrace.time.EventClock;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.streams.errors.StreamsException;
import org.apache.kafka.streams.processor.CommitCallback;
import org.apache.kafka.streams.processor.StateRestoreCallback;
import org.apache.kafka.streams.processor.StateStore;
import org.apache.kafka.streams.processor.TaskId;
import org.jspecify.annotations.Nullable;

/**
 * The open stores of one task. They come before the {@link Task} and may outlive it: a task that is being restored, or
 * kept as a standby, is only this.
 */
public final class TaskStores extends TaskContext implements StoreHost, AutoCloseable {
    final Subtopology subtopology;
    final DropLog drops;
    final OwnerThread owner = new OwnerThread();

    /** Null until a task runs on these stores. */
    @Nullable
    Task running;

    /** Set before a task starts if its logs may hold the work of another engine, or half of a commit. */
    public boolean mayHaveUnknownWrites;

    private final TaskState state;
    private final Map<String, StateStore> stores = new LinkedHashMap<>();
    private final Map<String, Optional<SkippedRecords>> skipped = new HashMap<>();

    private TaskStores(TaskId id, Subtopology subtopology, TaskEnvironment environment) {
        super(id, environment);
        this.subtopology = subtopology;
        this.drops = new DropLog(id, input, meters.drops);
        this.state = environment.backend().open(id, environment.directoryOf(id), subtopology.logs(), input);
    }

    /** Opens the stores as they were last written. They must be restored before a task starts on them. */
    public static TaskStores open(TaskId id, Subtopology subtopology, TaskEnvironment environment) {
        TaskStores opened = new TaskStores(id, subtopology, environment);
        try {
            subtopology.stores().forEach(opened::open);
            opened.state.allOpened();
            opened.meters.show();
        } catch (RuntimeException e) {
            Closing.all(e, List.of(opened::close));
        }
        return opened;
    }

    private void open(PlannedStore planned) {
        StateStore store = planned.builder().build();
        try {
            store.init(this, store);
        } catch (ConfigException e) {
            throw new StreamsException(
                    "Failed to initialize serdes for store %s. Give it serdes, or set default.key.serde and default.value.serde."
                            .formatted(planned.name()),
                    e,
                    id);
        }
        if (!(store instanceof Guarded)) {
            state.enclose(store);
        }
        stores.put(planned.name(), store);
    }

    /** Has a restore expire no more than had expired at this commit. */
    public void limitRestoredTime(TaskProgress committed) {
        Map<String, Long> timesMs = new HashMap<>();
        stores.keySet().forEach(store -> timesMs.put(store, committed.storeTimeMs(store)));
        state.limitRestoredTime(timesMs);
        // A commit that gives a store no time yet may follow a rewind, which a copy from before has missed.
        stores.keySet().stream()
                .filter(committed::hasStoreTime)
                .forEach(store -> state.clocks().takeBack(store, committed.storeTimeMs(store)));
    }

    /**
     * Readies the stores for records that may be newer than the commit which limits their time. The writer has kept
     * those rows, so if they seem expired, its time has been taken back since.
     */
    public void makeRoomFor(String log, List<ConsumerRecord<byte[], byte[]>> records) {
        if (subtopology.keepsTime()) {
            records.stream()
                    .filter(record -> record.value() != null)
                    .mapToLong(ConsumerRecord::timestamp)
                    .min()
                    .ifPresent(earliestMs -> subtopology.logs().forEach((store, its) -> {
                        if (its.topic().equals(log)) {
                            state.clocks().takeBack(store, earliestMs);
                        }
                    }));
        }
    }

    /** Empty if every record in this log has reached the stores. */
    public Optional<SkippedRecords> skippedIn(String log) {
        return skipped.computeIfAbsent(
                log,
                topic -> subtopology
                        .sourceOf(topic)
                        .filter(source -> subtopology.logs().containsValue(new StoreLog(topic, false))
                                && environment.plan().skipsUnreadableRecords())
                        .flatMap(source -> SkippedRecords.of(source, defaultSerdes)));
    }

    /** For any thread. */
    public List<DropLog.Count> drops() {
        return drops.counts();
    }

    public Subtopology subtopology() {
        return subtopology;
    }

    /** The stores by name. The map never changes once they are open, so any thread may read it. */
    public Map<String, StateStore> stores() {
        return Collections.unmodifiableMap(stores);
    }

    @Override
    public TaskState state() {
        return state;
    }

    @Override
    public String serdeTopic(String store) {
        return subtopology.stores().stream()
                .filter(planned -> planned.name().equals(store))
                .map(PlannedStore::serdeTopic)
                .findFirst()
                .orElseGet(() -> environment.plan().topicPrefix() + store + "-changelog");
    }

    @Override
    public void requireOwnerThread(String store) {
        owner.require("Store", store);
    }

    @Override
    public long currentSystemTimeMs() {
        return running == null ? 0 : running.nowMs;
    }

    @Override
    public long currentStreamTimeMs() {
        return running == null ? EventClock.UNKNOWN : running.streamTimeMs;
    }

    @Override
    public void commit() {
        if (running != null) {
            running.commitRequested = true;
        }
    }

    @Override
    public long cacheBytes() {
        return new MillraceSettings(environment.config()).cacheBytes();
    }

    @Override
    public void droppedExpired(String store) {
        drops.dropped(store, "its time is past the store's retention");
        if (running != null) {
            running.lateRecords.keep(
                    store, null, input.timestamp(), state.clocks().of(store).nowMs());
        }
    }

    @Override
    public void register(StateStore store, StateRestoreCallback restore) {
        state.register(store, restore, null);
    }

    @Override
    public void register(StateStore store, StateRestoreCallback restore, CommitCallback onCommit) {
        state.register(store, restore, onCommit);
    }

    @Override
    public void close() {
        meters.hide();
        state.close();
    }
}
