package io.millrace.runtime.restore;

import io.millrace.state.LocalFiles;
import io.millrace.state.StoreLog;
import io.millrace.support.FileTrees;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.TreeMap;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.streams.errors.ProcessorStateException;

/** A task's stores that are filled from input topics, and have opened empty because their files were set aside as unreadable. */
final class DamagedTables {
    private final Path directory;

    /** By store. */
    private final Map<String, StoreLog> waiting = new TreeMap<>();

    /** The stores must be open. */
    DamagedTables(Path taskDirectory, Map<String, StoreLog> logs) {
        this.directory = taskDirectory;
        logs.forEach((store, log) -> {
            if (!log.written() && Files.exists(LocalFiles.damagedOf(taskDirectory, store))) {
                waiting.put(store, log);
            }
        });
    }

    /** Deletes the files if the topics have all their rows, and throws otherwise. */
    void settle(Map<TopicPartition, LogSpan> spans) {
        waiting.forEach((store, log) -> spans.forEach((partition, span) -> {
            Path files = LocalFiles.damagedOf(directory, store);
            if (log.covers(partition) && span.hasLostItsStart() && Files.exists(files)) {
                throw new ProcessorStateException(
                        ("The files of store '%s' are damaged, or those of another kind of store, and %s has lost its records before offset %d, so a rebuild could lose rows. "
                                        + "Replace %s with a copy from a standby or a backup. To go on with the rows that the topic still has, delete %s, where those files are now.")
                                .formatted(store, partition, span.start(), directory, files));
            }
        }));
        waiting.keySet().forEach(store -> FileTrees.delete(LocalFiles.damagedOf(directory, store)));
        waiting.clear();
    }
}
