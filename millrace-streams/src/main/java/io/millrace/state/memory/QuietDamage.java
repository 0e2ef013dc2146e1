package io.millrace.state.memory;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.millrace.state.LocalFiles;
import io.millrace.state.rocksdb.ReadOnlyDatabase;
import io.millrace.state.rocksdb.UnreadableStoreException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.slf4j.LoggerFactory;

/** Finds the damage with which RocksDB would open an emptier database, and delete the tables that this does not list. */
final class QuietDamage {
    private static final String CURRENT = "CURRENT";

    /** Has the name and the length of the manifest as they were at a close. A manifest only grows. */
    private static final String CLOSED = "millrace-closed";

    private QuietDamage() {}

    static void noteClosed(Path database) {
        try {
            String manifest = manifestOf(database);
            Files.writeString(
                    database.resolve(CLOSED), manifest + " " + Files.size(database.resolve(manifest)), ISO_8859_1);
        } catch (IOException e) {
            LoggerFactory.getLogger(QuietDamage.class).debug("The manifest of {} was not noted.", database, e);
        }
    }

    /** To be called before the database is opened. */
    static void check(Path database) {
        if (!ReadOnlyDatabase.existsIn(database)) {
            return;
        }
        if (Files.notExists(database.resolve(CURRENT))) {
            throw new UnreadableStoreException("its file CURRENT is missing", null);
        }
        Path note = database.resolve(CLOSED);
        try {
            String[] noted =
                    Files.exists(note) ? Files.readString(note, ISO_8859_1).split(" ", -1) : new String[0];
            if (noted.length == 2
                    && noted[0].equals(manifestOf(database))
                    && noted[1].matches("\\d{1,18}")
                    && database.resolve(noted[0]).toFile().length() < Long.parseLong(noted[1])) {
                throw new UnreadableStoreException("its file %s has lost its end".formatted(noted[0]), null);
            }
            Files.deleteIfExists(note);
        } catch (IOException e) {
            throw LocalFiles.failure(note, e);
        }
    }

    private static String manifestOf(Path database) throws IOException {
        return Files.readString(database.resolve(CURRENT), ISO_8859_1).strip();
    }
}
