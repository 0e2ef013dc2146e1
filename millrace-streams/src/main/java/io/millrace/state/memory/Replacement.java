package io.millrace.state.memory;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.millrace.state.LocalFiles;
import io.millrace.support.FileTrees;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.kafka.streams.errors.ProcessorStateException;

/**
 * Puts a converted copy of a store in the place of its source. The source holds until it is renamed, and the copy from then
 * on, so that a kill leaves one of them whole, and never both in their places. A task has one replacement at a time.
 */
final class Replacement {
    /** Where the copy is to be written. */
    final Path draft;

    private final Path task;
    private final Path work;
    private final Path retired;

    /** Names the copy's place, relative to the task's directory. */
    private final Path address;

    Replacement(Path taskDirectory) {
        this.task = taskDirectory;
        this.work = LocalFiles.ours(taskDirectory).resolve("converting");
        this.draft = work.resolve("new");
        this.retired = work.resolve("old");
        this.address = work.resolve("place");
    }

    /** The draft must be complete. */
    void replace(Path source, Path target) {
        LocalFiles.replace(address, task.relativize(target).toString().getBytes(UTF_8));
        LocalFiles.move(source, retired);
        settle();
    }

    /** Deletes files, of which a kill leaves all or none in their place. */
    void discard(Path files) {
        if (Files.exists(files)) {
            Path doomed = work.resolve("discarded");
            LocalFiles.move(files, doomed);
            FileTrees.delete(doomed);
        }
    }

    /** Completes what has got past the renaming of its source, and drops what has not. */
    void settle() {
        if (Files.exists(retired) && Files.exists(draft)) {
            try {
                Path target = task.resolve(Files.readString(address));
                if (FileTrees.list(target).stream()
                        .anyMatch(file -> file.toString().endsWith(".sst"))) {
                    throw new ProcessorStateException(
                            "A store was on its way from %s to %s when Kafka Streams started it afresh there. Delete the one that you do not want."
                                    .formatted(draft, target));
                }
                FileTrees.delete(target);
                LocalFiles.move(draft, target);
            } catch (IOException e) {
                throw LocalFiles.failure(address, e);
            }
        }
        FileTrees.delete(work);
    }
}
