package io.millrace.state.tier;

import io.millrace.state.Checkpoint;
import io.millrace.state.InputCursor;
import io.millrace.state.KeyValueRows;
import io.millrace.state.LogTurn;
import io.millrace.state.NextKeys;
import io.millrace.state.SessionRows;
import io.millrace.state.StateChanges;
import io.millrace.state.StoreClocks;
import io.millrace.state.StoreKind;
import io.millrace.state.StoreLog;
import io.millrace.state.StoreShape;
import io.millrace.state.StoreSpec;
import io.millrace.state.TaskState;
import io.millrace.state.VersionedRows;
import io.millrace.state.WindowRows;
import io.millrace.state.tier.SealedChanges.Place;
import io.millrace.support.Closing;
import io.millrace.support.FileTrees;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.function.Predicate;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.streams.processor.CommitCallback;
import org.apache.kafka.streams.processor.StateRestoreCallback;
import org.apache.kafka.streams.processor.StateStore;
import org.apache.kafka.streams.processor.TaskId;
import org.jspecify.annotations.Nullable;

/** Takes one task's stores through restore, commit and close together. */
final class TieredTaskState implements TaskState {
    final TieredBackend backend;
    final InputCursor input;
    final TaskMemory memory;

    private final TaskId id;

    /** Null for standalone state. */
    private final @Nullable Path directory;

    private final Map<String, StoreLog> logs;
    private final Map<String, TableRows<?>> byName = new LinkedHashMap<>();
    private final Collection<TableRows<?>> stores = byName.values();
    private final Map<String, Place> places = new HashMap<>();
    private final TableClocks clocks;
    private final RegisteredStores registered;

    /** By store, in the order in which they were opened. */
    private final Map<String, Runnable> emitters = new LinkedHashMap<>();

    /** Registered stores' records by store. They count as uncommitted memory, which bounds them. */
    private final Map<String, List<ProducerRecord<byte[], byte[]>>> queued = new LinkedHashMap<>();

    private final List<BooleanSupplier> registeredCaches = new ArrayList<>();

    private long queuedBytes;
    private boolean registeredUncommitted;

    /** Whether rows have been restored that no checkpoint accounts for yet, so that nothing may be written. */
    private boolean restoring;
    /** What went wrong when some thread wrote this task's rows to free memory. */
    private @Nullable RuntimeException spillFailure;

    private boolean closed;

    TieredTaskState(
            TieredBackend backend, TaskId id, @Nullable Path directory, Map<String, StoreLog> logs, InputCursor input) {
        this.backend = backend;
        this.id = id;
        this.directory = directory;
        this.logs = Map.copyOf(logs);
        this.input = input;
        this.registered = new RegisteredStores(directory, backend.settings.exactlyOnce());
        this.memory = new TaskMemory(this, backend);
        this.clocks = new TableClocks(stores, memory);
        if (directory != null) {
            memory.join();
        }
    }

    boolean isStandalone() {
        return directory == null;
    }

    @Override
    public KeyValueRows openKeyValue(StoreSpec spec) {
        boolean bounded = spec.shape().maxRows() != StoreShape.UNBOUNDED;
        return open(
                spec,
                StoreKind.KEY_VALUE,
                table -> bounded ? new LruTable(table) : new KeyValueTable(table, Reader.OWNER));
    }

    @Override
    public WindowRows openWindow(StoreSpec spec) {
        return open(spec, StoreKind.WINDOW, table -> new WindowTable(table, Reader.OWNER));
    }

    @Override
    public SessionRows openSession(StoreSpec spec) {
        return open(spec, StoreKind.SESSION, table -> new SessionTable(table, Reader.OWNER));
    }

    @Override
    public VersionedRows openVersioned(StoreSpec spec) {
        return open(spec, StoreKind.VERSIONED, table -> new VersionedTable(table, Reader.OWNER));
    }

    private <S extends TableRows<?>> S open(StoreSpec spec, StoreKind kind, Function<Table, S> view) {
        if (spec.shape().kind() != kind || byName.containsKey(spec.name())) {
            throw new IllegalArgumentException(
                    "Task %s cannot open store '%s' twice, or as another kind than its own".formatted(id, spec.name()));
        }
        if (directory != null && backsStoreThatIsRebuilt(spec.name())) {
            FileTrees.delete(LocalFiles.databaseOf(directory, spec.name()));
        }
        StoreLog log = logs.get(spec.name());
        Table table = new Table(
                this,
                spec,
                log != null && log.written() && !spec.logging() ? null : log,
                directory != null && spec.shape().persistent() ? LocalFiles.databaseOf(directory, spec.name()) : null);
        S store = view.apply(table);
        synchronized (memory) {
            try {
                table.loadLocked();
            } catch (RuntimeException e) {
                table.closeLocked();
                table.spill().close(false);
                throw e;
            }
            byName.put(spec.name(), store);
            if (table.spills()) {
                memory.notePersistentStore();
            }
        }
        emitters.putIfAbsent(spec.name(), table::emitHeld);
        memory.rebalance();
        return store;
    }

    private boolean backsStoreThatIsRebuilt(String rows) {
        return !logs.containsKey(rows)
                && logs.keySet().stream()
                        .anyMatch(store ->
                                rows.equals(store + REGISTERED_ROWS_SUFFIX) && !registered.hasSavedCheckpoint(store));
    }

    @Override
    public void register(StateStore store, @Nullable StateRestoreCallback restore, @Nullable CommitCallback onCommit) {
        if (registered.contains(store.name())) {
            throw new IllegalArgumentException(
                    "Store '%s' has already been registered with task %s".formatted(store.name(), id));
        }
        emitters.putIfAbsent(store.name(), () -> {});
        registered.add(store, logs.get(store.name()), restore, onCommit);
    }

    @Override
    public void enclose(StateStore store) {
        if (registered.enclose(store)) {
            onEmitCached(store.name(), () -> store.commit(Map.of()), () -> false);
        }
    }

    @Override
    public void log(String store, byte[] key, byte @Nullable [] value, long timestampMs, Header[] headers) {
        registeredUncommitted = true;
        StoreLog log = logs.get(store);
        if (log == null || !log.written()) {
            return;
        }
        queued.computeIfAbsent(store, name -> new ArrayList<>())
                .add(SealedChanges.record(changelog(log), key, value, timestampMs, headers));
        long bytes = (long) Change.OVERHEAD_BYTES + key.length + Entry.length(value) + Entry.bytesOf(headers);
        queuedBytes += bytes;
        synchronized (memory) {
            memory.countUncommitted(bytes);
        }
        memory.keepWithinBudget();
    }

    @Override
    public void onEmitCached(String store, Runnable action, BooleanSupplier holdsUpdates) {
        registeredCaches.add(holdsUpdates);
        emitters.merge(store, action, (first, second) -> () -> {
            first.run();
            second.run();
        });
    }

    @Override
    public void logIn(String store, LogTurn turn, String node) {
        places.merge(store, new Place(turn, node), (before, now) -> turn == LogTurn.FIRST ? now : before);
    }

    @Override
    public LogTurn turnOf(TopicPartition changelog) {
        return places.getOrDefault(tableOf(changelog).orElseThrow().spec.name(), Place.USUAL)
                .turn();
    }

    /** Where stores share a log, it is read from the point that the one furthest behind needs. */
    @Override
    public Map<TopicPartition, Checkpoint> checkpoints() {
        Map<String, Map<Integer, Checkpoint>> byTopic = new HashMap<>();
        BiConsumer<StoreLog, Progress> include = (log, progress) ->
                byTopic.merge(log.topic(), new HashMap<>(progress.checkpoints), TieredTaskState::earlierOfBoth);
        registered.forEachLog(include);
        synchronized (memory) {
            for (TableRows<?> store : stores) {
                if (store.table.log != null) {
                    include.accept(store.table.log, store.table.confirmed);
                }
            }
        }
        Map<TopicPartition, Checkpoint> all = new HashMap<>();
        byTopic.forEach((topic, partitions) -> partitions.forEach(
                (partition, checkpoint) -> all.put(new TopicPartition(topic, partition), checkpoint)));
        return all;
    }

    private static Map<Integer, Checkpoint> earlierOfBoth(
            Map<Integer, Checkpoint> one, Map<Integer, Checkpoint> other) {
        one.keySet().retainAll(other.keySet());
        other.forEach((partition, theirs) -> one.computeIfPresent(
                partition, (key, ours) -> ours.nextOffset() <= theirs.nextOffset() ? ours : theirs));
        return one;
    }

    @Override
    public void restore(TopicPartition partition, List<ConsumerRecord<byte[], byte[]>> records) {
        synchronized (memory) {
            restoring = true;
            for (TableRows<?> store : stores) {
                if (store.table.isRestoredFrom(partition)) {
                    restoreLocked(store, records);
                }
            }
        }
        registered.restore(partition, records);
    }

    private void restoreLocked(TableRows<?> store, List<ConsumerRecord<byte[], byte[]>> records) {
        store.table.requireOpen();
        boolean keyed = store.table.layout.kind == StoreKind.KEY_VALUE;
        for (int i = 0; i < records.size(); i++) {
            if (keyed && i % NextKeys.MAX == 0) {
                store.table.prefetch.keys(new NextKeys(records.listIterator(i)), 0);
            }
            ConsumerRecord<byte[], byte[]> record = records.get(i);
            if (record.key() != null) {
                store.restoreLocked(record);
                store.table.countInLog(record.key().length + Entry.length(record.value()));
            }
        }
    }

    @Override
    public void expect(NextKeys keys, long timestampMs) {
        synchronized (memory) {
            for (TableRows<?> store : stores) {
                store.table.expectLocked(keys, timestampMs);
            }
        }
    }

    @Override
    public void limitRestoredTime(Map<String, Long> timesMs) {
        timesMs.forEach(clocks::limitRestored);
    }

    @Override
    public StoreClocks clocks() {
        return clocks;
    }

    @Override
    public boolean canRestate(TopicPartition changelog) {
        return logs.keySet().stream().noneMatch(registered::contains)
                && tableOf(changelog).filter(Restatement::isPossibleFor).isPresent();
    }

    @Override
    public ProducerRecord<byte[], byte[]> restate(ConsumerRecord<byte[], byte[]> stray) {
        return Restatement.of(
                tableOf(new TopicPartition(stray.topic(), stray.partition())).orElseThrow(), stray);
    }

    private Optional<Table> tableOf(TopicPartition log) {
        return stores.stream()
                .map(store -> store.table)
                .filter(table -> table.isRestoredFrom(log))
                .findFirst();
    }

    /** Goes round again if an update was written to a store whose turn had passed. */
    @Override
    public void emitCached() {
        do {
            emitters.values().forEach(Runnable::run);
        } while (holdsUpdates());
    }

    private boolean holdsUpdates() {
        return stores.stream().anyMatch(store -> store.table.holdsUpdates()) || registeredHoldUpdates();
    }

    private boolean registeredHoldUpdates() {
        return registeredCaches.stream().anyMatch(BooleanSupplier::getAsBoolean);
    }

    @Override
    public StateChanges seal() {
        SealedChanges sealed = new SealedChanges();
        Set<String> names = new LinkedHashSet<>(emitters.keySet());
        names.addAll(queued.keySet());
        synchronized (memory) {
            if (spillFailure != null) {
                throw spillFailure;
            }
            for (String name : names) {
                Place place = places.getOrDefault(name, Place.USUAL);
                TableRows<?> store = byName.get(name);
                if (store != null) {
                    List<Change> changes = store.table.sealLocked();
                    if (store.table.log != null) {
                        sealed.add(place, changelog(store.table.log), changes);
                    }
                }
                List<ProducerRecord<byte[], byte[]>> records = queued.remove(name);
                if (records != null) {
                    sealed.addInOrder(place, records);
                }
            }
        }
        return sealed.inStages();
    }

    private TopicPartition changelog(StoreLog log) {
        return new TopicPartition(log.topic(), id.partition());
    }

    @Override
    public void confirm(Map<TopicPartition, Checkpoint> checkpoints) {
        confirm(checkpoints, /* midRestore= */ false);
    }

    @Override
    public void confirmMidRestore(Map<TopicPartition, Checkpoint> checkpoints) {
        confirm(checkpoints, /* midRestore= */ true);
    }

    private void confirm(Map<TopicPartition, Checkpoint> checkpoints, boolean midRestore) {
        if (holdsUpdates()) {
            throw new IllegalStateException("Task %s was committed before its caches were emitted".formatted(id));
        }
        synchronized (memory) {
            confirmLocked(checkpoints);
            writeIfDueLocked(midRestore);
        }
        registered.commit(checkpoints, () -> confirmRegisteredRows(midRestore));
        memory.rebalance();
    }

    /** A registered store may write its buffers to our rows as it commits. Its checkpoint must not get ahead of them. */
    private void confirmRegisteredRows(boolean midRestore) {
        synchronized (memory) {
            for (TableRows<?> store : stores) {
                if (store.spec().name().endsWith(REGISTERED_ROWS_SUFFIX)) {
                    store.table.confirmLocked(Map.of());
                }
            }
            writeIfDueLocked(midRestore);
        }
    }

    private void writeIfDueLocked(boolean midRestore) {
        if (spillFailure != null) {
            throw spillFailure;
        }
        for (TableRows<?> store : stores) {
            if (store.table.spills() && !closed) {
                store.table.spill().writeIfDue(store.table.confirmed, midRestore);
            }
        }
    }

    private void confirmLocked(Map<TopicPartition, Checkpoint> checkpoints) {
        for (TableRows<?> store : stores) {
            store.table.confirmLocked(checkpoints);
        }
        restoring = false;
        memory.noteCommit();
        memory.countUncommitted(-queuedBytes);
        queuedBytes = 0;
        registeredUncommitted = false;
    }

    void afterWrite() {
        if (directory == null) {
            synchronized (memory) {
                confirmLocked(Map.of());
            }
        } else {
            memory.keepWithinBudget();
        }
    }

    @Override
    public boolean hasUncommittedWrites() {
        synchronized (memory) {
            return registeredUncommitted
                    || registeredHoldUpdates()
                    || stores.stream().anyMatch(store -> store.table.hasChangesLocked());
        }
    }

    @Override
    public boolean needsCommit() {
        return memory.needsCommit();
    }

    /** Frees memory on behalf of any thread, which is not the one to suffer if this task's disk fails. */
    void evictLocked(long wantedBytes) {
        if (closed || restoring || spillFailure != null) {
            return;
        }
        List<Table> largestFirst = stores.stream()
                .map(store -> store.table)
                .filter(Table::spills)
                .sorted(Comparator.comparingLong(table -> -table.segments.cleanBytes()))
                .toList();
        long left = wantedBytes;
        try {
            for (Table table : largestFirst) {
                long before = table.segments.cleanBytes();
                if (left > 0 && before > 0) {
                    table.spill().free(left, table.confirmed);
                    left -= before - table.segments.cleanBytes();
                }
            }
        } catch (RuntimeException e) {
            spillFailure = e;
        }
    }

    @Override
    public void close() {
        close(table -> false, false);
    }

    @Override
    public void wipe() {
        close(table -> true, true);
        if (directory != null) {
            FileTrees.delete(directory);
        }
    }

    @Override
    public void wipe(Set<TopicPartition> logs) {
        close(
                table -> logs.stream().anyMatch(table::isRestoredFrom),
                logs.stream().anyMatch(registered::anyRestoredFrom));
    }

    private void close(Predicate<Table> deletes, boolean deletesRegistered) {
        boolean committed;
        synchronized (memory) {
            if (closed) {
                return;
            }
            closed = true;
            committed = !restoring && !hasUncommittedWrites();
        }
        List<Runnable> steps = new ArrayList<>();
        steps.add(() -> registered.close(committed, deletesRegistered));
        for (TableRows<?> store : stores) {
            Table table = store.table;
            boolean delete = deletes.test(table);
            steps.add(() -> {
                synchronized (memory) {
                    try {
                        if (table.spills() && !delete && !restoring && spillFailure == null) {
                            table.spill().write(table.confirmed);
                        }
                    } finally {
                        table.closeLocked();
                    }
                }
            });
            if (table.spills()) {
                steps.add(() -> table.spill().close(delete));
            }
        }
        try {
            Closing.each(steps, Runnable::run);
        } finally {
            synchronized (memory) {
                memory.leave();
            }
            backend.tasks.remove(this);
        }
    }
}
