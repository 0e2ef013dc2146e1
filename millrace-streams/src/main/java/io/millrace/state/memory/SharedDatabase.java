package io.millrace.state.memory;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.millrace.state.LocalFiles;
import io.millrace.state.LogPosition;
import io.millrace.state.StoreLog;
import io.millrace.state.StoreSpec;
import io.millrace.state.apache.Marks;
import io.millrace.state.apache.StoredValues;
import io.millrace.state.apache.TaskOffsets;
import io.millrace.state.changelog.StoreProgress;
import io.millrace.state.rocksdb.Database;
import io.millrace.support.FileTrees;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Passes a key-value store's database between the engines.
 *
 * <p>While it is open, our notes are in the family in which Kafka Streams has kept its offsets since 4.3. Earlier releases
 * cannot open a database with that family, so closing drops it, and moves the progress to a file. That file holds for as
 * long as nobody writes to the database.
 */
final class SharedDatabase {
    private static final byte[] FIRST_KEY = {};
    private static final byte[] AFTER_PROGRESS = {1};
    private static final byte[] END_KEY = {-1};

    final StoredValues values;
    private final StoreSpec spec;
    private final @Nullable StoreLog log;
    private final Path file;
    private final TaskOffsets offsets;

    /** Whether the notes in the database are ours. If not, closing leaves them as they are. */
    private boolean ours;

    /** @param empty whether there is no database yet */
    SharedDatabase(Path taskDirectory, StoreSpec spec, @Nullable StoreLog log, TaskOffsets offsets, boolean empty) {
        this.values = new StoredValues(spec);
        this.spec = spec;
        this.log = log;
        this.file = LocalFiles.progressOf(taskDirectory, spec.name());
        this.offsets = offsets;
        this.ours = empty;
    }

    /** Makes the database ours, whoever has had it last. Returns its progress note, or null if it is as good as new. */
    byte @Nullable [] resume(Database database, Function<StoreProgress, byte[]> encoded) {
        Map<String, byte[]> theirs = new HashMap<>();
        database.scanNotes(FIRST_KEY, null, true, cursor -> {
            if (Marks.isTheirs(cursor.key())) {
                theirs.put(new String(cursor.key(), UTF_8), cursor.value());
            }
            return true;
        });
        byte[] own = theirs.isEmpty() ? database.getNote(DiskRows.PROGRESS_KEY) : null;
        if (own != null) {
            ours = true;
            return own;
        }
        byte[] parked = theirs.isEmpty() ? parkedAt(database.sequence()) : null;
        byte[] note = parked != null
                ? parked
                : inherit(database, Marks.of(theirs, database.directory))
                        .map(encoded)
                        .orElse(null);
        database.writeAhead(batch -> {
            if (!theirs.isEmpty()) {
                // Those that we had left before Kafka Streams ran are out of date.
                batch.deleteNotes(FIRST_KEY, END_KEY);
            }
            if (note != null) {
                batch.putNote(DiskRows.PROGRESS_KEY, note);
            }
        });
        ours = true;
        return note;
    }

    private Optional<StoreProgress> inherit(Database database, Marks marks) {
        if (!database.hasRows()
                && (log == null
                        || offsets.positionsOf(spec.givenName(), log, marks).isEmpty())) {
            return Optional.empty();
        }
        return Optional.of(offsets.inherit(spec.givenName(), log, marks, database.directory));
    }

    private byte @Nullable [] parkedAt(long sequence) {
        try {
            byte[] saved = Files.readAllBytes(file);
            return saved.length > Long.BYTES
                            && sequence > 0
                            && ByteBuffer.wrap(saved).getLong() == sequence
                    ? Arrays.copyOfRange(saved, Long.BYTES, saved.length)
                    : null;
        } catch (NoSuchFileException e) {
            return null;
        } catch (IOException e) {
            throw LocalFiles.failure(file, e);
        }
    }

    /** Deletes a database that has turned out to be of no use as it opened. */
    void abandon(Database database) {
        offsets.takeBack(spec.givenName(), log);
        database.close(true);
        FileTrees.delete(file);
        ours = true;
    }

    void close(Database database, boolean delete, Map<Integer, LogPosition> positions) {
        boolean closable = !delete && ours && database.isSound();
        byte[] note = closable ? database.getNote(DiskRows.PROGRESS_KEY) : null;
        // With an undo log or an undecided batch, the rows alone are not the store.
        boolean settled = closable && database.scanNotes(AFTER_PROGRESS, null, true, cursor -> false);
        if (settled) {
            database.closeWithoutNotes(sequence -> {
                if (note != null) {
                    LocalFiles.replace(
                            file,
                            ByteBuffer.allocate(Long.BYTES + note.length)
                                    .putLong(sequence)
                                    .put(note)
                                    .array());
                }
            });
        } else if (!delete
                && !ours
                && database.isSound()
                && database.scanNotes(FIRST_KEY, null, true, cursor -> false)) {
            // Opening it has added the family.
            database.closeWithoutNotes(sequence -> {});
        } else {
            database.close(delete);
        }
        if (!database.exists()) {
            FileTrees.delete(file);
        }
        if (log != null && (settled || !database.exists())) {
            offsets.noteClosed(log, database.exists() ? positions : Map.of());
        }
    }
}
