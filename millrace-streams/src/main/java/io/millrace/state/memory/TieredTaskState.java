package io.millrace.state.memory;

import io.millrace.state.ApacheLayout;
import io.millrace.state.InputCursor;
import io.millrace.state.KeyValueRows;
import io.millrace.state.LocalFiles;
import io.millrace.state.LogPosition;
import io.millrace.state.NextKeys;
import io.millrace.state.SessionRows;
import io.millrace.state.StateChanges;
import io.millrace.state.StoreKind;
import io.millrace.state.StoreLog;
import io.millrace.state.StoreShape;
import io.millrace.state.StoreSpec;
import io.millrace.state.TaskState;
import io.millrace.state.VersionedRows;
import io.millrace.state.WindowRows;
import io.millrace.state.apache.ApacheStore;
import io.millrace.state.apache.RequiredOffsets;
import io.millrace.state.apache.TaskOffsets;
import io.millrace.state.changelog.SealedChanges;
import io.millrace.state.changelog.SealedRecords;
import io.millrace.state.custom.CrashPolicy;
import io.millrace.state.custom.RegisteredStores;
import io.millrace.state.rocksdb.LostFilesException;
import io.millrace.support.Closing;
import io.millrace.support.FileTrees;
import io.millrace.time.StoreClocks;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.function.Predicate;
import org.apache.kafka.clients.consumer.ConsumerRecord;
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
    final Eviction eviction;

    // These two belong to the task's thread, and are used by its stores at each write.
    long unsealedLogBytes;

    long unspillableBytes;
    boolean logsEveryDeletion;

    private final TaskId id;

    /** Null for standalone state. */
    private final @Nullable Path directory;

    private final @Nullable TaskFiles files;
    private final Map<String, StoreLog> logs;
    private final Map<String, WriteBackRows<?>> byName = new LinkedHashMap<>();
    private final Collection<WriteBackRows<?>> views = byName.values();
    private final WriteBackClocks clocks;
    private final RegisteredStores registered;
    private final CrashPolicy policy;
    private RequiredOffsets required = RequiredOffsets.NONE;

    private final Caches caches = new Caches();
    private final RegisteredWrites registeredWrites;
    private final OverflowLog overflowLog = new OverflowLog();

    /** Whether a seal waits to be confirmed. */
    private boolean sealed;

    /** Whether rows have been restored that no confirmed position covers yet. Nothing may go to disk until one does. */
    private boolean restoring;

    private boolean closed;

    TieredTaskState(
            TieredBackend backend, TaskId id, @Nullable Path directory, Map<String, StoreLog> logs, InputCursor input) {
        this.backend = backend;
        this.id = id;
        this.directory = directory;
        this.logs = Map.copyOf(logs);
        this.input = input;
        this.policy = CrashPolicy.of(backend.settings.appConfigs());
        this.files = directory == null
                ? null
                : new TaskFiles(
                        directory,
                        new TaskOffsets(directory, id.partition(), logs.keySet(), policy),
                        backend.settings.database());
        this.registered = new RegisteredStores(directory, files == null ? null : files.offsets, policy);
        this.memory = new TaskMemory(this, backend);
        this.registeredWrites = new RegisteredWrites(memory);
        this.eviction = new Eviction(views, memory, () -> !closed && !restoring);
        this.clocks = new WriteBackClocks(views, memory);
        if (directory != null) {
            memory.join();
        }
    }

    boolean isRestoring() {
        return restoring;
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
                store -> bounded ? new LruKeyValues(store) : new WriteBackKeyValues(store, Reader.OWNER));
    }

    @Override
    public WindowRows openWindow(StoreSpec spec) {
        return open(spec, StoreKind.WINDOW, store -> new WriteBackWindows(store, Reader.OWNER));
    }

    @Override
    public SessionRows openSession(StoreSpec spec) {
        return open(spec, StoreKind.SESSION, store -> new WriteBackSessions(store, Reader.OWNER));
    }

    @Override
    public VersionedRows openVersioned(StoreSpec spec) {
        return open(spec, StoreKind.VERSIONED, store -> new WriteBackVersions(store, Reader.OWNER));
    }

    private <S extends WriteBackRows<?>> S open(StoreSpec spec, StoreKind kind, Function<WriteBackStore, S> viewOf) {
        if (spec.shape().kind() != kind || byName.containsKey(spec.name())) {
            throw new IllegalArgumentException(
                    "Task %s cannot open store '%s' twice, or as another kind than its own".formatted(id, spec.name()));
        }
        TaskFiles onDisk = spec.shape().persistent() ? files : null;
        StoreLog outerLog = logs.get(spec.givenName());
        if (onDisk == null || outerLog == null || loggedStoreBackedBy(spec.name()) == null) {
            return load(spec, onDisk, viewOf);
        }
        return WrappedRows.open(spec, outerLog, onDisk, registered, () -> load(spec, onDisk, viewOf));
    }

    private <S extends WriteBackRows<?>> S load(
            StoreSpec spec, @Nullable TaskFiles onDisk, Function<WriteBackStore, S> viewOf) {
        StoreLog planned = logs.get(spec.name());
        StoreLog log = planned != null && planned.written() && !spec.logging() ? null : planned;
        WriteBackStore store = new WriteBackStore(this, spec, log, onDisk == null ? null : onDisk.rowsOf(spec, log));
        S view = viewOf.apply(store);
        synchronized (memory) {
            try {
                store.commits.load();
            } catch (RuntimeException e) {
                store.closeLocked();
                store.spill().close(false);
                throw e;
            }
            byName.put(spec.name(), view);
            if (store.spills()) {
                memory.notePersistentStore();
            }
        }
        caches.add(spec.name(), store::emitHeld, store::holdsUpdates);
        memory.rebalance();
        return view;
    }

    /** The name of the registered store that keeps its data in these rows, if there is one and it has a log. */
    private @Nullable String loggedStoreBackedBy(String rows) {
        if (!rows.endsWith(REGISTERED_ROWS_SUFFIX) || logs.containsKey(rows)) {
            return null;
        }
        String store = rows.substring(0, rows.length() - REGISTERED_ROWS_SUFFIX.length());
        return logs.containsKey(store) ? store : null;
    }

    @Override
    public void register(StateStore store, @Nullable StateRestoreCallback restore, @Nullable CommitCallback onCommit) {
        if (registered.contains(store.name())) {
            throw new IllegalArgumentException(
                    "Store '%s' has already been registered with task %s".formatted(store.name(), id));
        }
        caches.add(store.name(), () -> {}, () -> false);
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
        registeredWrites.note();
        StoreLog log = logs.get(store);
        if (log == null || !log.written()) {
            return;
        }
        unsealedLogBytes += registered.queue(store, changelog(log), key, value, timestampMs, headers);
        synchronized (memory) {
            registeredWrites.count(key, value, headers);
        }
        keepWithinBudget();
    }

    @Override
    public void onEmitCached(String store, Runnable action, BooleanSupplier holdsUpdates) {
        caches.add(store, action, holdsUpdates);
    }

    @Override
    public void allOpened() {
        if (files != null && directory != null) {
            registered.allOpened();
            required = requiredOffsets();
            required.saveIn(directory);
            files.offsets.takeBackAll(caches.stores().stream()
                    .map(name -> name.replace(REGISTERED_ROWS_SUFFIX, ""))
                    .toList());
        }
    }

    private RequiredOffsets requiredOffsets() {
        if (policy != CrashPolicy.REBUILD || id.partition() < 0) {
            return RequiredOffsets.NONE;
        }
        Map<String, @Nullable StoreLog> persistent = new HashMap<>();
        for (WriteBackRows<?> view : views) {
            if (view.store.spills() && view.spec().apache().order() != ApacheLayout.Order.NONE) {
                persistent.put(view.spec().givenName(), view.store.log);
            }
        }
        // These come last, since the log of wrapped rows is that of the store around them.
        registered.forEachPersistent(persistent::put);
        return RequiredOffsets.ofOpenTask(persistent);
    }

    @Override
    public Map<TopicPartition, LogPosition> positions() {
        EarliestPositions earliest = new EarliestPositions();
        registered.forEachLog(earliest::include);
        synchronized (memory) {
            for (WriteBackRows<?> view : views) {
                if (view.store.log != null) {
                    earliest.include(view.store.log, view.store.progress.confirmed);
                }
            }
        }
        return earliest.byPartition();
    }

    @Override
    public void restore(TopicPartition partition, List<ConsumerRecord<byte[], byte[]>> records) {
        synchronized (memory) {
            restoring = true;
            // The confirm that follows must cover the restored rows, which no earlier seal does.
            sealed = false;
            for (WriteBackRows<?> view : views) {
                if (view.store.isRestoredFrom(partition)) {
                    view.restoreLocked(records);
                }
            }
        }
        registered.restore(partition, records);
    }

    @Override
    public void expectToRestore(TopicPartition partition, long offsets) {
        synchronized (memory) {
            for (WriteBackRows<?> view : views) {
                if (!restoring && view.store.isRestoredFrom(partition)) {
                    eviction.runLocked(() -> view.store.commits.expectToRestore(offsets));
                }
            }
            memory.report();
        }
    }

    @Override
    public void expect(NextKeys keys, long timestampMs) {
        synchronized (memory) {
            for (WriteBackRows<?> view : views) {
                view.store.expectLocked(keys, timestampMs);
            }
        }
    }

    @Override
    public void limitRestoredTime(Map<String, Long> timesMs) {
        timesMs.forEach(clocks::limitRestored);
    }

    @Override
    public long unspillableBytes() {
        return unspillableBytes;
    }

    @Override
    public StoreClocks clocks() {
        return clocks;
    }

    @Override
    public void emitCached() {
        caches.emit();
    }

    @Override
    public boolean holdsUpdates() {
        return caches.holdUpdates();
    }

    @Override
    public void resumeAt(Map<TopicPartition, Long> committedInputOffsets) {
        synchronized (memory) {
            for (WriteBackRows<?> view : views) {
                view.store.commits.resume(committedInputOffsets);
            }
        }
        registered.beginWriting();
        memory.rebalance();
    }

    @Override
    public StateChanges seal() {
        return seal(Map.of());
    }

    @Override
    public StateChanges seal(Map<TopicPartition, Long> nextInputOffsets) {
        requireEmitted();
        List<SealedRecords> records = new ArrayList<>();
        List<Runnable> preparations;
        synchronized (memory) {
            eviction.checkLocked();
            records.addAll(overflowLog.unsealed());
            records.addAll(recordsLocked(StoreCommits::records));
            preparations = sealLocked(nextInputOffsets);
        }
        memory.rebalance();
        return new SealedChanges(records, preparations);
    }

    private List<SealedRecords> recordsLocked(Function<StoreCommits, @Nullable SealedRecords> ofStore) {
        List<SealedRecords> records = new ArrayList<>();
        for (WriteBackRows<?> view : views) {
            SealedRecords own = ofStore.apply(view.store.commits);
            if (own != null) {
                records.add(own);
            }
        }
        records.addAll(registered.seal());
        return records;
    }

    private void requireEmitted() {
        if (holdsUpdates()) {
            throw new IllegalStateException("Task %s was committed before its caches were emitted".formatted(id));
        }
    }

    /** Returns the steps of {@link StateChanges#prepare}. */
    private List<Runnable> sealLocked(Map<TopicPartition, Long> nextInputOffsets) {
        List<Runnable> preparations = new ArrayList<>();
        for (WriteBackRows<?> view : views) {
            // The changelog of a registered store brings back the rows behind it.
            boolean restorable = loggedStoreBackedBy(view.spec().name()) != null;
            Runnable prepare = view.store.commits.seal(restorable ? Map.of() : nextInputOffsets);
            if (prepare != null) {
                preparations.add(prepare);
            }
        }
        overflowLog.seal();
        registeredWrites.seal();
        unsealedLogBytes = 0;
        memory.noteSeal();
        sealed = true;
        return preparations;
    }

    TopicPartition changelog(StoreLog log) {
        return new TopicPartition(log.topic(), id.partition());
    }

    @Override
    public void confirm(Map<TopicPartition, LogPosition> positions) {
        confirm(positions, /* midRestore= */ false);
    }

    @Override
    public void confirmMidRestore(Map<TopicPartition, LogPosition> positions) {
        confirm(positions, /* midRestore= */ true);
    }

    private void confirm(Map<TopicPartition, LogPosition> positions, boolean midRestore) {
        if (!sealed) {
            requireEmitted();
        }
        synchronized (memory) {
            confirmLocked(positions);
            writeIfDueLocked(midRestore);
        }
        registered.commit(positions, !required.isEmpty(), () -> confirmRegisteredRows(midRestore));
        if (!required.isEmpty()
                && directory != null
                && Files.notExists(LocalFiles.requiredOffsetsOf(directory))
                && Files.isDirectory(directory)) {
            // The state directory has been deleted, and the stores have been written again.
            required.saveIn(directory);
        }
        memory.rebalance();
    }

    /** A registered store may write its buffers to our rows as it commits. Its position must not get ahead of them. */
    private void confirmRegisteredRows(boolean midRestore) {
        synchronized (memory) {
            for (WriteBackRows<?> view : views) {
                if (view.spec().name().endsWith(REGISTERED_ROWS_SUFFIX)) {
                    view.store.commits.seal(Map.of());
                    view.store.commits.confirm(Map.of());
                }
            }
            writeIfDueLocked(midRestore);
        }
    }

    private void writeIfDueLocked(boolean midRestore) {
        eviction.checkLocked();
        for (WriteBackRows<?> view : views) {
            if (view.store.spills() && !closed) {
                boolean offsetRequired =
                        required.byStore().containsKey(view.spec().name());
                view.store.spill().writeIfDue(view.store.progress.confirmed, midRestore, offsetRequired);
            }
        }
    }

    private void confirmLocked(Map<TopicPartition, LogPosition> positions) {
        if (!sealed) {
            sealLocked(Map.of());
        }
        for (WriteBackRows<?> view : views) {
            view.store.commits.confirm(positions);
        }
        restoring = false;
        sealed = false;
        registeredWrites.confirm();
        memory.noteConfirm();
        overflowLog.confirm();
    }

    void afterWrite() {
        if (directory == null) {
            synchronized (memory) {
                confirmLocked(Map.of());
            }
        } else {
            keepWithinBudget();
        }
    }

    private void keepWithinBudget() {
        memory.keepWithinBudget();
        if (memory.needsOverflow() && !restoring && !closed) {
            synchronized (memory) {
                eviction.runLocked(this::overflowLocked);
            }
            memory.rebalance();
        }
    }

    private void overflowLocked() {
        overflowLog.open().add(recordsLocked(StoreCommits::overflow));
        registeredWrites.overflow();
        memory.noteOverflow();
    }

    @Override
    public boolean hasUncommittedWrites() {
        synchronized (memory) {
            return hasUnsealedWrites()
                    || registeredWrites.anySealed()
                    || views.stream().anyMatch(view -> view.store.commits.hasSealedWrites());
        }
    }

    @Override
    public boolean hasUnsealedWrites() {
        synchronized (memory) {
            return registeredWrites.anyUnsealed()
                    || caches.holdUpdates()
                    || views.stream().anyMatch(view -> view.store.commits.hasUnsealedWrites());
        }
    }

    @Override
    public long unsealedLogBytes() {
        return unsealedLogBytes;
    }

    @Override
    public boolean isWritableDuringCommit() {
        return registered.isEmpty() && overflowLog.isEmpty();
    }

    @Override
    public void logEveryDeletion(boolean every) {
        logsEveryDeletion = every;
    }

    @Override
    public boolean needsCommit() {
        return memory.needsCommit() || !overflowLog.isEmpty();
    }

    @Override
    public void close() {
        close(store -> false, false);
    }

    @Override
    public void wipe() {
        close(store -> true, true);
        if (directory != null) {
            FileTrees.delete(directory);
        }
    }

    @Override
    public void wipe(Set<TopicPartition> logs) {
        close(
                store -> logs.stream().anyMatch(store::isRestoredFrom),
                logs.stream().anyMatch(registered::anyRestoredFrom));
    }

    private void close(Predicate<WriteBackStore> deletes, boolean deletesRegistered) {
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
        steps.add(overflowLog::close);
        for (WriteBackRows<?> view : views) {
            WriteBackStore store = view.store;
            boolean delete = deletes.test(store);
            steps.add(() -> {
                synchronized (memory) {
                    try {
                        if (store.spills() && !delete && !restoring && !eviction.hasFailedLocked()) {
                            store.spill().write(store.progress.confirmed);
                        }
                    } catch (RuntimeException e) {
                        // Such a store is restored from the start, so it needs no last write.
                        if (!LostFilesException.isBehind(e)) {
                            throw e;
                        }
                    } finally {
                        store.closeLocked();
                    }
                }
            });
            if (store.spills()) {
                steps.add(() -> store.spill().close(delete));
            }
        }
        if (files != null) {
            // Kafka Streams would find none of these rows, whichever of the application's stores they belong to.
            boolean hidden = views.stream()
                    .anyMatch(view ->
                            view.store.spills() && view.spec().isWrapped() && !ApacheStore.isShared(view.spec()));
            steps.add(() -> {
                registered.forEachClosed(
                        (log, positions) -> files.offsets.noteClosed(log, hidden ? Map.of() : positions));
                files.offsets.publish();
            });
        }
        try {
            Closing.each(steps, Runnable::run);
            if (committed && !required.isEmpty() && directory != null && Files.isDirectory(directory)) {
                new RequiredOffsets(required.byStore(), true).saveIn(directory);
            }
        } finally {
            synchronized (memory) {
                memory.leave();
            }
            backend.tasks.remove(this);
        }
    }
}
