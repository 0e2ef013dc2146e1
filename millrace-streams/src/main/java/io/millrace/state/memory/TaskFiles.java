package io.millrace.state.memory;

import io.millrace.state.ApacheLayout;
import io.millrace.state.LocalFiles;
import io.millrace.state.LogPosition;
import io.millrace.state.StoreKind;
import io.millrace.state.StoreLog;
import io.millrace.state.StoreSpec;
import io.millrace.state.apache.ApacheStore;
import io.millrace.state.apache.Marks;
import io.millrace.state.apache.StoredRow;
import io.millrace.state.apache.TaskOffsets;
import io.millrace.state.changelog.StoreProgress;
import io.millrace.state.rocksdb.DatabaseSettings;
import io.millrace.state.rocksdb.ReadOnlyDatabase;
import io.millrace.state.rocksdb.UnreadableStoreException;
import io.millrace.support.FileTrees;
import io.millrace.time.EventClock;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.kafka.streams.errors.ProcessorStateException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Finds the files of a task's built-in stores, and converts those that Kafka Streams or release 0.1.0 has left in another
 * layout. That takes room for a second copy of one store at a time.
 */
final class TaskFiles {
    private static final Logger LOG = LoggerFactory.getLogger(TaskFiles.class);

    final TaskOffsets offsets;
    private final Path directory;
    private final DatabaseSettings settings;
    private final Replacement replacement;

    TaskFiles(Path directory, TaskOffsets offsets, DatabaseSettings settings) {
        this.directory = directory;
        this.offsets = offsets;
        this.settings = settings;
        this.replacement = new Replacement(directory);
        replacement.settle();
    }

    /** Where the rows within an application's store stand, if Kafka Streams has left them. */
    Map<Integer, LogPosition> positionsOfWrapped(StoreSpec spec, StoreLog log) {
        ApacheStore theirs = new ApacheStore(directory, spec);
        if (!theirs.exists()) {
            return Map.of();
        }
        replacement.discard(LocalFiles.databaseOf(directory, spec.name()));
        try {
            return offsets.inherit(spec.givenName(), log, theirs.marks(), theirs.place).positions;
        } catch (UnreadableStoreException e) {
            giveUpWrapped(spec, log, e);
            return Map.of();
        }
    }

    /** Where those rows have files. */
    List<Path> placesOfWrapped(StoreSpec spec) {
        return Stream.of(LocalFiles.databaseOf(directory, spec.name()), new ApacheStore(directory, spec).place)
                .filter(Files::exists)
                .toList();
    }

    void giveUpWrapped(StoreSpec spec, StoreLog log, UnreadableStoreException cause) {
        LOG.warn("Rebuilding store '{}' from {}: {}", spec.givenName(), log.topic(), cause.getMessage());
        offsets.takeBack(spec.givenName(), log);
        placesOfWrapped(spec).forEach(files -> setAside(spec, log, files, cause));
        deleteWrapped(spec, log);
    }

    /** Deletes the files of those rows. */
    void deleteWrapped(StoreSpec spec, StoreLog log) {
        offsets.takeBack(spec.givenName(), log);
        placesOfWrapped(spec).forEach(replacement::discard);
        replacement.settle();
    }

    /** The store's files, converted if need be but not yet open. */
    DiskRows rowsOf(StoreSpec spec, @Nullable StoreLog log) {
        ApacheStore theirs = new ApacheStore(directory, spec);
        Path ours = LocalFiles.databaseOf(directory, spec.name());
        if (Files.notExists(LocalFiles.sharedDatabaseOf(directory, spec.givenName()))) {
            // It speaks of a database that has been deleted.
            FileTrees.delete(LocalFiles.progressOf(directory, spec.name()));
        }
        if (ApacheStore.isShared(spec)) {

            if (Files.exists(ours)) {
                attempt(spec, log, ours, () -> upgrade(spec, log, theirs));
            }
            return shared(theirs.place, spec, log, settings).keptIfDamaged(directory);
        }
        Path keyValues = LocalFiles.sharedDatabaseOf(directory, spec.givenName());
        if (ReadOnlyDatabase.existsIn(keyValues)) {
            attempt(spec, log, keyValues, () -> requireVersioned(spec, keyValues));
        }
        if (theirs.exists()) {
            attempt(spec, log, theirs.place, () -> takeOver(spec, log, theirs));
        }
        if (log != null && spec.apache().order() != ApacheLayout.Order.NONE) {
            offsets.takeBack(spec.givenName(), log);
            offsets.noteClosed(log, Map.of());
        }
        return new DiskRows(ours, spec, log, settings, null).keptIfDamaged(directory);
    }

    private DiskRows shared(Path place, StoreSpec spec, @Nullable StoreLog log, DatabaseSettings tuning) {
        return new DiskRows(
                place, spec, log, tuning, new SharedDatabase(directory, spec, log, offsets, Files.notExists(place)));
    }

    private void attempt(StoreSpec spec, @Nullable StoreLog log, Path source, Runnable conversion) {
        try {
            conversion.run();
        } catch (UnreadableStoreException e) {
            if (log == null) {
                throw DiskRows.refusal(spec, source, e);
            }
            LOG.warn(
                    "Store '{}' does not use the files in {}, and is restored from {}: {}",
                    spec.name(),
                    source,
                    log.topic(),
                    e.getMessage());
            offsets.takeBack(spec.givenName(), log);
            setAside(spec, log, source, e);
            replacement.discard(source);
            FileTrees.delete(LocalFiles.progressOf(directory, spec.name()));
        } finally {
            replacement.settle();
        }
    }

    /** Whether the input topic still has all that they hold is found out before the store is restored. */
    private void setAside(StoreSpec spec, StoreLog log, Path files, UnreadableStoreException cause) {
        if (!log.written() && !(cause instanceof OtherLogException) && Files.exists(files)) {
            LocalFiles.moveInto(LocalFiles.damagedOf(directory, spec.givenName()), files);
        }
    }

    /** Besides key-value stores, only the versioned ones of Kafka Streams lie in that place. */
    private void requireVersioned(StoreSpec spec, Path files) {
        try (ReadOnlyDatabase found = new ReadOnlyDatabase(files)) {
            if (spec.shape().kind() != StoreKind.VERSIONED
                    || Files.exists(LocalFiles.progressOf(directory, spec.name()))
                    || !found.scan(Marks.FAMILY, (key, value) -> Marks.isTheirs(key))) {
                throw new UnreadableStoreException("it was a key-value store before", null);
            }
        }
    }

    private void takeOver(StoreSpec spec, @Nullable StoreLog log, ApacheStore theirs) {
        Path ours = LocalFiles.databaseOf(directory, spec.name());
        if (log == null && !theirs.hasRows()) {
            replacement.discard(theirs.place);
            return;
        }
        if (log == null && Files.exists(ours)) {
            throw twoCopies(spec, ours, theirs.place);
        }
        StoreProgress progress = offsets.inherit(spec.givenName(), log, theirs.marks(), theirs.place);
        LOG.info("Taking over store '{}' from {}.", spec.givenName(), theirs.place);
        DatabaseSettings untuned = settings.forConverting(theirs.databases().get(0));
        DiskRows draft = new DiskRows(replacement.draft, spec, log, untuned, null);
        long nowMs = System.currentTimeMillis();
        try {
            draft.load(rows -> theirs.readRows(row -> {
                long timeMs = switch (spec.shape().kind()) {
                    case KEY_VALUE -> EventClock.UNKNOWN;
                    case WINDOW, SESSION -> row.time();
                    case VERSIONED -> row.timestampMs();
                };
                // Kafka Streams gets over a wrongly dated row with a restart, and keeps it. It must not expire the
                // rest.
                if (timeMs <= nowMs) {
                    progress.clock.advanceTo(timeMs);
                }
                if (spec.shape().keepsDuplicates()) {
                    progress.sequence = Math.max(progress.sequence, (int) row.minor());
                }
                rows.accept(new Entry(draft.layout, row.key(), row.time(), row.minor())
                        .holding(row.value(), row.timestampMs(), row.headers()));
            }));
            draft.write(List.of(), progress, List.of());
        } finally {
            draft.close(false);
        }
        replacement.discard(ours);
        if (log != null) {
            offsets.takeBack(spec.givenName(), log);
        }
        replacement.replace(theirs.place, ours);
    }

    /** Release 0.1.0 kept key-value stores in a layout of its own. */
    private void upgrade(StoreSpec spec, @Nullable StoreLog log, ApacheStore theirs) {
        Path former = LocalFiles.databaseOf(directory, spec.name());
        DatabaseSettings untuned = settings.forConverting(former);
        DiskRows source = new DiskRows(former, spec, log, untuned, null).keptIfDamaged(directory);
        try {
            StoreProgress progress = source.open();
            // This fails on the batches of another kind of store.
            new UndecidedBatches(source.database, source.layout).open();
            vacate(spec, log, theirs);
            DiskRows draft = shared(replacement.draft, spec, log, untuned);
            try {
                draft.load(source::forEach);
                source.database.scanNotes(
                        new byte[] {DiskRows.UNDECIDED}, new byte[] {DiskRows.UNDECIDED + 1}, true, cursor -> {
                            draft.database.write(0, batch -> batch.putNote(cursor.key(), cursor.value()));
                            return true;
                        });
                if (log == null || !progress.positions.isEmpty()) {
                    draft.write(List.of(), progress, List.of());
                }
            } finally {
                // The notes stay in it, since it is about to be opened.
                draft.database.close(false);
            }
        } catch (UnreadableStoreException e) {
            source.setAside(e);
            throw e;
        } finally {
            source.close(false);
        }
        replacement.replace(former, theirs.place);
    }

    /** Clears the place of Kafka Streams for a copy of ours. */
    private void vacate(StoreSpec spec, @Nullable StoreLog log, ApacheStore theirs) {
        if (log == null && theirs.hasRows()) {
            throw twoCopies(spec, LocalFiles.databaseOf(directory, spec.name()), theirs.place);
        }
        offsets.takeBack(spec.givenName(), log);
        replacement.discard(theirs.place);
    }

    private static ProcessorStateException twoCopies(StoreSpec spec, Path ours, Path theirs) {
        return new ProcessorStateException(
                ("Store '%s' has no changelog, and two copies: Millrace has written %s, and Kafka Streams has since started the store empty in %s. "
                                + "Delete the one that you do not want.")
                        .formatted(spec.givenName(), ours, theirs));
    }

    /** Leaves a store as Kafka Streams keeps it. Follow it with {@link TaskOffsets#publish}. */
    void handBack(StoreSpec spec, @Nullable StoreLog log) {
        ApacheStore theirs = new ApacheStore(directory, spec);
        Path ours = LocalFiles.databaseOf(directory, spec.name());
        boolean inPlace = ApacheStore.isShared(spec);
        if (!inPlace && log != null && log.written() && theirs.exists()) {
            // Kafka Streams has restored the store since, and has gone on from there.
            replacement.discard(ours);
            return;
        }
        DatabaseSettings untuned = settings.forConverting(inPlace ? theirs.place : ours);
        DiskRows source =
                inPlace ? shared(theirs.place, spec, log, untuned) : new DiskRows(ours, spec, log, untuned, null);

        StoreProgress progress;
        try {
            progress = source.keptIfDamaged(directory).open();
            if (new UndecidedBatches(source.database, source.layout).open()) {
                throw new ProcessorStateException(
                        "Store '%s' in %s was left in the middle of a commit, whose outcome only Kafka knows. Start the application on Millrace and close it, then try again."
                                .formatted(spec.givenName(), directory));
            }
            if (inPlace) {
                return;
            }
            vacate(spec, log, theirs);
            theirs.write(
                    replacement.draft,
                    untuned,
                    rows -> source.forEach(row -> rows.accept(new StoredRow(
                            row.key,
                            row.time,
                            row.minor,
                            Objects.requireNonNull(row.value()),
                            row.timestampMs,
                            row.headers))));
        } finally {
            source.close(false);
        }
        replacement.replace(ours, theirs.place);
        if (log != null) {
            offsets.noteClosed(log, progress.positions);
        }
    }
}
