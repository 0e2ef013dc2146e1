package io.millrace.state.memory;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.millrace.state.ApacheLayout;
import io.millrace.state.LocalFiles;
import io.millrace.state.LogPosition;
import io.millrace.state.StoreLog;
import io.millrace.state.apache.ApacheStore;
import io.millrace.state.apache.Marks;
import io.millrace.state.apache.RequiredOffsets;
import io.millrace.state.apache.TaskOffsets;
import io.millrace.state.custom.CrashPolicy;
import io.millrace.state.custom.SavedPositions;
import io.millrace.state.memory.StoreDescription.Found;
import io.millrace.state.rocksdb.DatabaseSettings;
import io.millrace.state.rocksdb.FamilyNames;
import io.millrace.state.rocksdb.ReadOnlyDatabase;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.kafka.streams.errors.ProcessorStateException;

/** Turns the files of a closed task into those of Kafka Streams. It goes by what they say of their stores. */
public final class TaskHandBack {
    private static final DatabaseSettings SETTINGS = new DatabaseSettings(64L << 20, null, Map.of());
    private static final String REMEDY = "Start the application on Millrace and close it, then try again.";

    private TaskHandBack() {}

    /**
     * Can be repeated, also after a kill.
     *
     * @param partition negative for the global stores
     * @return the names of the stores that needed it
     * @throws ProcessorStateException if only a start on Millrace can make the files safe for Kafka Streams
     */
    public static List<String> run(Path directory, int partition) {
        TaskOffsets offsets = new TaskOffsets(directory, partition, Set.of(), CrashPolicy.KEEP);
        TaskFiles files = new TaskFiles(directory, offsets, SETTINGS);
        List<Found> stores = storesIn(directory);
        RequiredOffsets required = RequiredOffsets.in(directory);
        SavedPositions registered = vouchedPositions(directory, stores);
        if (!required.closed()) {
            requireOffsets(directory, required, stores, registered, offsets);
            // Without the file, a start after half a hand-back would take the stores for those of a killed Kafka
            // Streams.
            required.byStore().values().stream()
                    .filter(log -> !offsets.hasOffset(log))
                    .forEach(log -> offsets.noteClosed(log, Map.of()));
            offsets.publish();
        }
        for (Found store : stores) {
            try {
                files.handBack(store.spec(), store.log());
            } finally {
                offsets.publish();
            }
        }
        registered.byStore().forEach((store, progress) -> {
            StoreLog log = required.byStore().get(store);
            // A closed task has listed all its logs. Where one is missing, Kafka Streams has run since.
            if (log != null && !offsets.hasOffset(log) && (!required.closed() || offsets.lists(store, log))) {
                offsets.noteClosed(log, progress.positions);
            }
        });
        offsets.publish();
        RequiredOffsets.NONE.saveIn(directory);
        return stores.stream().map(store -> store.spec().givenName()).toList();
    }

    /**
     * The positions of the application's own stores, if their files hold only committed writes. After a kill, that is so if
     * they merely wrap built-in stores.
     */
    private static SavedPositions vouchedPositions(Path directory, List<Found> stores) {
        SavedPositions saved = SavedPositions.in(directory);
        if (!saved.inUse()) {
            return saved;
        }
        Set<String> wrappers = stores.stream()
                .filter(store -> store.spec().isWrapped())
                .map(store -> store.spec().givenName())
                .collect(Collectors.toSet());
        if (!saved.byStore().isEmpty()
                && wrappers.containsAll(saved.byStore().keySet())
                && !LocalFiles.hasUsersFiles(directory)) {
            SavedPositions vouched = new SavedPositions(false, saved.byStore());
            vouched.saveIn(directory);
            return vouched;
        }
        // A start on Millrace deletes such files, and would take converted segments for some of them.
        if (stores.stream()
                .anyMatch(store -> store.log() == null
                        && !ApacheStore.isShared(store.spec())
                        && !saved.byStore().containsKey(store.spec().givenName()))) {
            throw new ProcessorStateException(
                    "The custom stores in %s were not closed, and may hold uncommitted writes. %s"
                            .formatted(directory, REMEDY));
        }
        return new SavedPositions(true, Map.of());
    }

    private static void requireOffsets(
            Path directory,
            RequiredOffsets required,
            List<Found> stores,
            SavedPositions registered,
            TaskOffsets offsets) {
        Map<String, Map<Integer, LogPosition>> positions = new HashMap<>();
        stores.forEach(store -> positions.put(store.spec().givenName(), store.positions()));
        registered.byStore().forEach((store, progress) -> positions.put(store, progress.positions));
        long nowMs = System.currentTimeMillis();
        required.byStore().forEach((store, log) -> {
            if (!offsets.hasOffset(log) && !RequiredOffsets.isRecent(positions.getOrDefault(store, Map.of()), nowMs)) {
                throw new ProcessorStateException(
                        ("Store '%s' in %s was not closed, and its files have no recent offset. Under exactly-once, "
                                        + "Kafka Streams would delete the task, and with it rows that no changelog has. %s")
                                .formatted(store, directory, REMEDY));
            }
        });
    }

    private static List<Found> storesIn(Path directory) {
        List<Found> stores = new ArrayList<>();
        for (Path database : LocalFiles.databasesIn(directory)) {
            boolean own = database.startsWith(LocalFiles.ours(directory));
            byte[] note = null;
            try (ReadOnlyDatabase found = new ReadOnlyDatabase(database)) {
                // A shared database has such a note only if Millrace was the last to open it, and did not close it.
                if (own || found.get(Marks.FAMILY, Marks.STATUS.getBytes(UTF_8)) == null) {
                    note = found.get(own ? FamilyNames.DEFAULT : Marks.FAMILY, DiskRows.PROGRESS_KEY);
                }
            }
            if (note != null) {
                Found store = StoreDescription.in(note)
                        .orElseThrow(() -> new ProcessorStateException(
                                "%s was last written by release 0.1.0. Start the application on this release and close it, then try again."
                                        .formatted(database)));
                if (store.spec().apache().order() != ApacheLayout.Order.NONE) {
                    stores.add(store);
                }
            }
        }
        return stores;
    }
}
