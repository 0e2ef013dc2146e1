package io.millrace.examples.flights;

import io.millrace.examples.support.DemoException;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Locale;

/** What both readers share. */
final class InputFiles {
    private InputFiles() {}

    static String code(String text) {
        return text.strip().toUpperCase(Locale.ROOT);
    }

    static DemoException unreadable(Path file, IOException cause) {
        String reason = cause.getMessage();
        if (cause instanceof NoSuchFileException) {
            reason = "there is no such file";
        } else if (cause instanceof AccessDeniedException) {
            reason = "permission is denied";
        }
        return new DemoException(
                "%s: cannot be read (%s). Check the path and its permissions.".formatted(file, reason), cause);
    }
}
