package io.millrace.state;

import io.millrace.support.FileTrees;
import java.io.IOException;
import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import org.apache.kafka.streams.errors.ProcessorStateException;

/** Our files in a task's directory. Whatever else is there belongs to users' own stores. */
public final class LocalFiles {
    private static final String OURS = ".millrace";

    private LocalFiles() {}

    public static Path ours(Path taskDirectory) {
        return taskDirectory.resolve(OURS);
    }

    public static Path databaseOf(Path taskDirectory, String store) {
        return ours(taskDirectory).resolve(URLEncoder.encode(store, StandardCharsets.UTF_8) + ".db");
    }

    public static void createPrivate(Path directory) {
        try {
            if (directory.getFileSystem().supportedFileAttributeViews().contains("posix")) {
                Files.createDirectories(
                        directory, PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
            } else {
                Files.createDirectories(directory);
            }
        } catch (IOException e) {
            throw failure(directory, e);
        }
    }

    public static void deleteUsersFiles(Path taskDirectory) {
        FileTrees.delete(taskDirectory, path -> !path.equals(taskDirectory) && !path.startsWith(ours(taskDirectory)));
    }

    public static ProcessorStateException failure(Path path, Exception cause) {
        return new ProcessorStateException(
                "Cannot change %s. Check that state.dir is writable and that its disk has room.".formatted(path),
                cause);
    }
}
