package io.millrace.state.rocksdb;

import org.rocksdb.RocksDBException;
import org.rocksdb.WriteBatch;

/** Changes to the rows and notes of a {@link Database}, of which all or none survive a crash. */
public final class Batch {
    private final WriteBatch changes;
    private final Families families;

    Batch(WriteBatch changes, Families families) {
        this.changes = changes;
        this.families = families;
    }

    public void put(byte[] key, byte[] value) throws RocksDBException {
        changes.put(families.rows(), key, value);
    }

    public void delete(byte[] key) throws RocksDBException {
        changes.delete(families.rows(), key);
    }

    public void deleteRange(byte[] from, byte[] end) throws RocksDBException {
        changes.deleteRange(families.rows(), from, end);
    }

    public void putNote(byte[] key, byte[] value) throws RocksDBException {
        changes.put(families.notes(), key, value);
    }

    public void deleteNote(byte[] key) throws RocksDBException {
        changes.delete(families.notes(), key);
    }

    public void deleteNotes(byte[] from, byte[] end) throws RocksDBException {
        changes.deleteRange(families.notes(), from, end);
    }
}
