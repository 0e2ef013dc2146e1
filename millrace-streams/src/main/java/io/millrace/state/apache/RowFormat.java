package io.millrace.state.apache;

import io.millrace.state.rocksdb.Loader;
import java.util.function.Consumer;

/** Translates between Millrace's rows and the keys and values in the databases of Kafka Streams. */
interface RowFormat {
    void read(byte[] key, byte[] value, Consumer<StoredRow> rows);

    /** Takes rows by segment, and within one in the order of their keys. It may hold some until {@link #finish}. */
    void write(StoredRow row, Loader target);

    default void finish(Loader target) {}
}
