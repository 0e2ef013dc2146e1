package io.millrace.state.memory;

import io.millrace.state.rocksdb.Batch;
import io.millrace.state.rocksdb.Database;
import java.nio.ByteBuffer;
import java.util.Iterator;
import org.rocksdb.RocksDBException;

/** The rows that an {@link Overflow} has replaced, kept in the store's own database so that no crash can part the two. */
final class UndoLog {
    private static final byte[] FIRST_KEY = {DiskRows.UNDO};
    private static final byte[] END_KEY = {DiskRows.UNDO + 1};

    interface RowWriter {
        void write(Batch batch, Entry row) throws RocksDBException;
    }

    private final Database database;
    private final RowLayout layout;
    private long nextPart;

    UndoLog(Database database, RowLayout layout) {
        this.database = database;
        this.layout = layout;
    }

    /** To be called before they are replaced on disk, with each address once. */
    void save(Iterator<Entry> rows) {
        while (rows.hasNext()) {
            byte[] key = ByteBuffer.allocate(1 + Long.BYTES)
                    .put(DiskRows.UNDO)
                    .putLong(nextPart++)
                    .array();
            byte[] part = RowParts.encodeNext(rows);
            database.write(part.length, batch -> batch.putNote(key, part));
        }
    }

    /** Writes the latest rows first, so that the earliest stay. After a crash it can be done again. */
    void apply(RowWriter writer) {
        database.scanNotes(FIRST_KEY, END_KEY, false, cursor -> {
            byte[] part = cursor.value();
            database.write(part.length, batch -> {
                for (Entry row : RowParts.decode(layout, part)) {
                    writer.write(batch, row);
                }
            });
            return true;
        });
    }

    static void delete(Batch batch) throws RocksDBException {
        batch.deleteNotes(FIRST_KEY, END_KEY);
    }
}
