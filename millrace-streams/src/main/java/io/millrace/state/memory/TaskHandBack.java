package io.millrace.state.memory;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.millrace.state.ApacheLayout;
import io.millrace.state.LocalFiles;
import io.millrace.state.apache.Marks;
import io.millrace.state.apache.TaskOffsets;
import io.millrace.state.custom.CrashPolicy;
import io.millrace.state.rocksdb.DatabaseSettings;
import io.millrace.state.rocksdb.FamilyNames;
import io.millrace.state.rocksdb.ReadOnlyDatabase;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.streams.errors.ProcessorStateException;

/** Turns the files of a closed task into those of Kafka Streams. It goes by what they say of their stores. */
public final class TaskHandBack {
    private static final DatabaseSettings SETTINGS = new DatabaseSettings(64L << 20, null, Map.of());

    private TaskHandBack() {}

    /**
     * Can be repeated, also after a kill.
     *
     * @param partition negative for the global stores
     * @return the names of the stores that needed it
     */
    public static List<String> run(Path directory, int partition) {
        TaskOffsets offsets = new TaskOffsets(directory, partition, Set.of(), CrashPolicy.KEEP);
        TaskFiles files = new TaskFiles(directory, offsets, SETTINGS);
        List<String> stores = new ArrayList<>();
        for (StoreDescription store : storesIn(directory)) {
            try {
                files.handBack(store.spec(), store.log());
            } finally {
                offsets.publish();
            }
            stores.add(store.spec().givenName());
        }
        return stores;
    }

    private static List<StoreDescription> storesIn(Path directory) {
        List<StoreDescription> stores = new ArrayList<>();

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
                StoreDescription store = StoreDescription.in(note)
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
