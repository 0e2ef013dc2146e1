package io.millrace.runtime.lifecycle;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import io.millrace.state.LocalFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermission;
import java.util.Optional;
import java.util.UUID;
import org.apache.kafka.streams.errors.ProcessorStateException;
import org.slf4j.LoggerFactory;

/** A directory among the temporary files that a later process finds again, and in which no other user can have put anything. */
final class PrivateTempDirectory {
    private PrivateTempDirectory() {}

    /** The one that stands in for another directory. Empty if it cannot be created, or is not private. */
    static Optional<Path> insteadOf(Path directory, Path temporaryFiles) {
        String subject = System.getProperty("user.name") + "/"
                + directory.toAbsolutePath().normalize();
        Path path = temporaryFiles.resolve("millrace-" + UUID.nameUUIDFromBytes(subject.getBytes(UTF_8)));
        try {
            LocalFiles.createPrivate(path);
            if (!isPrivate(path, temporaryFiles)) {
                throw new IOException("Other users can change it.");
            }
            return Optional.of(path);
        } catch (IOException | ProcessorStateException | UnsupportedOperationException e) {
            LoggerFactory.getLogger(PrivateTempDirectory.class)
                    .info(
                            "Cannot keep this process's id in {}, so a restart after a crash waits for session.timeout.ms. Cause: {}",
                            path,
                            e.toString());
            return Optional.empty();
        }
    }

    private static boolean isPrivate(Path path, Path temporaryFiles) throws IOException {
        if (!Files.isDirectory(path, NOFOLLOW_LINKS)) {
            return false;
        }
        if (!path.getFileSystem().supportedFileAttributeViews().contains("posix")) {
            return true;
        }
        // In a container, the process's user may have no name to look up.
        Path own = Files.createTempFile(temporaryFiles, "millrace", null);
        try {
            var rights = Files.getPosixFilePermissions(path, NOFOLLOW_LINKS);
            return Files.getOwner(path, NOFOLLOW_LINKS).equals(Files.getOwner(own))
                    && !rights.contains(PosixFilePermission.GROUP_WRITE)
                    && !rights.contains(PosixFilePermission.OTHERS_WRITE);
        } finally {
            Files.delete(own);
        }
    }
}
