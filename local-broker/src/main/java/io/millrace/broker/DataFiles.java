package io.millrace.broker;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.stream.Stream;

/** Copies a broker's data. */
final class DataFiles {
    private DataFiles() {}

    /** Leaves out the indexes of segments, which are large sparse files that a broker rebuilds. */
    static void copyWithoutIndexes(Path source, Path target) throws IOException {
        try (Stream<Path> files = Files.walk(source)) {
            for (Path file : files.toList()) {
                Path copy = target.resolve(source.relativize(file));
                if (Files.isDirectory(file)) {
                    Files.createDirectories(copy);
                } else if (!file.toString().endsWith("index")) {
                    copyIfPresent(file, copy);
                }
            }
        }
    }

    private static void copyIfPresent(Path file, Path copy) throws IOException {
        try {
            Files.copy(file, copy);
        } catch (NoSuchFileException renamed) {
            // A running broker writes its checkpoints under temporary names.
        }
    }
}
