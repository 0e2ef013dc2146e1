package io.millrace.runtime.restore;

import io.millrace.group.LocalTasks;
import io.millrace.state.LocalFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Says how far a closed task's files have come, so that they need not be opened to join the group. It steers only the
 * assignment, so losing it does no harm. Files without one were open when their process died.
 */
final class PositionFile {
    private static final Logger LOG = LoggerFactory.getLogger(PositionFile.class);
    private static final String PREFIX = "1 ";

    private final Path file;

    PositionFile(Path taskDirectory) {
        this.file = LocalFiles.positionOf(taskDirectory);
    }

    long read() {
        try {
            String text = Files.readString(file);
            return text.startsWith(PREFIX) ? Math.max(0, Long.parseLong(text.substring(PREFIX.length()))) : 0;
        } catch (IOException | NumberFormatException e) {
            return LocalTasks.INTERRUPTED;
        }
    }

    /** Does nothing for a task that has no files. */
    void write(long position) {
        try {
            Files.writeString(file, PREFIX + position);
        } catch (IOException e) {
            LOG.debug("{} was not written.", file, e);
        }
    }

    void delete() {
        try {
            Files.deleteIfExists(file);
        } catch (IOException e) {
            LOG.debug("{} was not deleted.", file, e);
        }
    }
}
