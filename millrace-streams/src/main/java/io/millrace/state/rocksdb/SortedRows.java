package io.millrace.state.rocksdb;

import org.jspecify.annotations.Nullable;
import org.rocksdb.RocksDBException;

/** At least one change to a database's rows, in ascending order of their keys and one for each key. */
public interface SortedRows {
    interface Sink {
        /** A null value deletes the row. Neither array is kept. */
        void put(byte[] key, byte @Nullable [] value) throws RocksDBException;
    }

    /** May be called again. */
    void writeTo(Sink sink) throws RocksDBException;
}
