package io.millrace.state.apache;

import io.millrace.state.Row;
import io.millrace.state.rocksdb.Loader;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.function.Consumer;

/** The buffer of a stream-table join. Its files lack the last field of its changelog's values, which is always 0. */
final class GraceFormat implements RowFormat {
    @Override
    public void read(byte[] key, byte[] value, Consumer<StoredRow> rows) {
        long timestampMs = ByteBuffer.wrap(key).getLong(1);
        rows.accept(
                new StoredRow(key, 0, 0, Arrays.copyOf(value, value.length + Long.BYTES), timestampMs, Row.NO_HEADERS));
    }

    /** Kafka Streams does not recover the records that wait here, whatever it finds. */
    @Override
    public void write(StoredRow row, Loader target) {}
}
