package io.millrace.simulation;

import io.millrace.simulation.cluster.Log;
import io.millrace.state.KeyValueRows;
import io.millrace.state.LogPosition;
import io.millrace.state.RowIterator;
import io.millrace.state.StateChanges;
import io.millrace.state.StoreLog;
import io.millrace.state.StoreSpec;
import io.millrace.state.TaskState;
import io.millrace.state.VersionedRows;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.streams.errors.ProcessorStateException;
import org.apache.kafka.streams.processor.TaskId;

/**
 * Stands between a task and its state. Whatever is confirmed may reach the disk, so the {@link Oracle} is shown all of it,
 * and also what key-value stores find on disk. Under {@link Setup.Storage#DISK_MODEL} it is the disk too.
 */
final class WatchedState {
    private final TaskState state;
    private final TaskId task;
    private final Map<String, StoreLog> logs;
    private final Disk disk;
    private final World world;
    private final BooleanSupplier alive;
    private final boolean modelsDisk;
    private final Disk.Image confirmed;
    private final List<ConsumerRecord<byte[], byte[]>> unconfirmed = new ArrayList<>();
    private final Map<String, KeyValueRows> keyValues = new TreeMap<>();
    /** The logs of the stores that keep versions. */
    private final Set<String> versioned = new HashSet<>();

    private boolean loaded;
    /** Whether what is unconfirmed was written by the task, and not restored. */
    private boolean sealed;

    WatchedState(
            TaskState state, TaskId task, Map<String, StoreLog> logs, Disk disk, World world, BooleanSupplier alive) {
        this.state = state;
        this.task = task;
        this.logs = logs;
        this.disk = disk;
        this.world = world;
        this.alive = alive;
        this.modelsDisk = world.setup.storage() == Setup.Storage.DISK_MODEL && !logs.isEmpty();
        this.confirmed = disk.images.getOrDefault(task, new Disk.Image()).copy();
    }

    public KeyValueRows openKeyValue(StoreSpec spec) {
        KeyValueRows rows = state.openKeyValue(spec);
        if (spec.shape().persistent() && logs.containsKey(spec.name())) {
            keyValues.put(spec.name(), rows);
        }
        return rows;
    }

    public VersionedRows openVersioned(StoreSpec spec) {
        versioned.add(logs.get(spec.name()).topic());
        return state.openVersioned(spec);
    }

    /** The first call comes once all stores are open. */
    public Map<TopicPartition, LogPosition> positions() {
        if (!loaded) {
            loaded = true;
            state.limitRestoredTime(confirmed.timeLimitsMs());
            confirmed
                    .rows()
                    .forEach((log, rows) -> state.restore(
                            log, rows.values().stream().map(Log::copyOf).toList()));
            if (!confirmed.checkpoints().isEmpty()) {
                state.confirm(confirmed.checkpoints());
            }
            keyValues.forEach(this::inspectFiles);
        }
        return state.positions();
    }

    private void inspectFiles(String store, KeyValueRows rows) {
        TopicPartition log = new TopicPartition(logs.get(store).topic(), task.partition());
        // A scan would come upon damage before the engine does.
        if (alive.getAsBoolean() && !world.setup.has(Fault.CORRUPT_DISK)) {
            try (RowIterator found = rows.range(null, null, true)) {
                found.forEachRemaining(row -> world.oracle.onKept(log, row.key(), row.value(), Long.MAX_VALUE));
            }
        }
    }

    public void resumeAt(Map<TopicPartition, Long> committedInputOffsets) {
        logs.values()
                .forEach(log -> world.oracle.mixedRows.onResume(new TopicPartition(log.topic(), task.partition())));
        state.resumeAt(committedInputOffsets);
    }

    public void limitRestoredTime(Map<String, Long> timesMs) {
        confirmed.timeLimitsMs().putAll(timesMs);
        state.limitRestoredTime(timesMs);
    }

    public void restore(TopicPartition log, List<ConsumerRecord<byte[], byte[]>> records) {
        records.forEach(record -> unconfirmed.add(Log.copyOf(record)));
        state.restore(log, records);
    }

    public StateChanges seal() {
        return seal(Map.of());
    }

    public StateChanges seal(Map<TopicPartition, Long> nextInputOffsets) {
        StateChanges changes = state.seal(nextInputOffsets);
        sealed = true;
        changes.forEach(this::noteSealed);
        return changes;
    }

    private void noteSealed(ProducerRecord<byte[], byte[]> record) {
        unconfirmed.add(
                Log.asRead(record, new TopicPartition(record.topic(), record.partition()), -1, world.time.nowMs()));
    }

    public void confirm(Map<TopicPartition, LogPosition> checkpoints) {
        confirm(checkpoints, state::confirm);
    }

    public void confirmMidRestore(Map<TopicPartition, LogPosition> checkpoints) {
        confirm(checkpoints, state::confirmMidRestore);
    }

    private void confirm(
            Map<TopicPartition, LogPosition> checkpoints, Consumer<Map<TopicPartition, LogPosition>> real) {
        if (!alive.getAsBoolean()) {
            throw new Crash();
        }
        checkpoints.forEach((log, checkpoint) -> {
            if (logs.containsValue(new StoreLog(log.topic(), false))) {
                world.oracle.onSourceKept(log, checkpoint);
                if (sealed) {
                    followSource(log, checkpoint);
                }
            }
        });
        confirmed.checkpoints().putAll(checkpoints);
        for (ConsumerRecord<byte[], byte[]> record : unconfirmed) {
            TopicPartition log = new TopicPartition(record.topic(), record.partition());
            long end = sealed ? confirmed.checkpoints().get(log).nextOffset() : Long.MAX_VALUE;
            world.oracle.onKept(log, record.key(), record.value(), end);
            confirmed.apply(record, versioned.contains(record.topic()));
        }
        unconfirmed.clear();
        sealed = false;
        real.accept(checkpoints);
        // Files record that their time has been taken back.
        confirmed
                .timeLimitsMs()
                .replaceAll((store, timeMs) ->
                        Math.min(timeMs, state.clocks().of(store).nowMs()));
        if (world.time.oneIn(4)) {
            save();
        }
    }

    /** What a task writes to the store of a source table is never sealed: it is the input itself. */
    private void followSource(TopicPartition log, LogPosition checkpoint) {
        LogPosition last = confirmed.checkpoints().get(log);
        world.cluster.log(log).history(checkpoint.nextOffset()).stream()
                .filter(record -> last == null || record.offset() >= last.nextOffset())
                .forEach(record -> confirmed.apply(record, versioned.contains(log.topic())));
    }

    private void save() {
        if (modelsDisk && disk.isFailing()) {
            throw new ProcessorStateException("The disk is full.");
        }
        if (modelsDisk) {
            disk.images.put(task, confirmed.copy());
        }
    }

    public void close() {
        state.close();
        save();
    }

    public void wipe() {
        state.wipe();
        disk.images.remove(task);
    }

    public void wipe(Set<TopicPartition> stale) {
        state.wipe(stale);
        confirmed.forget(stale);
        disk.images.remove(task);
        save();
    }
}
