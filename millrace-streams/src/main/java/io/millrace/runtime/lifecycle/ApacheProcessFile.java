package io.millrace.runtime.lifecycle;

import io.millrace.state.LocalFiles;
import io.millrace.support.FileTrees;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Instant;

/**
 * The file in which Kafka Streams keeps its process id. With new ids, its instances would get each other's tasks after
 * going back. So Millrace holds the file aside while it runs, and puts it back. Each call needs the directory's lock.
 */
final class ApacheProcessFile {
    private static final String NAME = "kafka-streams-process-metadata";

    /** Dates the file that Millrace has put back. A copy that loses this has lost the dates of the tasks' files too. */
    private static final FileTime PUT_BACK = FileTime.from(Instant.parse("2000-01-01T00:00:00Z"));

    private ApacheProcessFile() {}

    static Path placeIn(Path directory) {
        return directory.resolve(NAME);
    }

    private static Path asideIn(Path directory) {
        return LocalFiles.ofProcess(directory).resolve(NAME);
    }

    /** Whether Kafka Streams may have had the directory since Millrace. It writes the file only if that is missing. */
    static boolean showsRunIn(Path directory) {
        Path place = placeIn(directory);
        if (!Files.isRegularFile(place)) {
            return false;
        }
        long putBackAtMs = asideIn(directory).toFile().lastModified();
        return place.toFile().lastModified() != PUT_BACK.toMillis()
                || StateDirectory.taskDirectoriesIn(directory).stream()
                        .flatMap(task -> FileTrees.list(task).stream())
                        .anyMatch(file -> file.toFile().lastModified() > putBackAtMs);
    }

    static void setAside(Path directory) {
        if (Files.isRegularFile(placeIn(directory))) {
            LocalFiles.move(placeIn(directory), asideIn(directory));
        }
    }

    /** Must come after the last change to a task. Does nothing while an {@link ApacheBarrier} is in its place. */
    static void putBack(Path directory) {
        Path place = placeIn(directory);
        Path aside = asideIn(directory);
        if (Files.exists(place) || !Files.exists(aside)) {
            return;
        }
        try {
            byte[] content = Files.readAllBytes(aside);
            // Written again, so that it is dated by the same clock as the tasks' files.
            LocalFiles.replace(aside, content);
            LocalFiles.replace(place, content);
            Files.setLastModifiedTime(place, PUT_BACK);
        } catch (IOException e) {
            throw LocalFiles.failure(place, e);
        }
    }
}
