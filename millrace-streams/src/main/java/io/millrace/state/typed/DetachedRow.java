package io.millrace.state.typed;

import io.millrace.state.Row;
import org.apache.kafka.common.header.Header;
import org.jspecify.annotations.Nullable;

/** A row that no later write changes. */
@SuppressWarnings("ArrayRecordComponent") // Rows are never compared, and their arrays never changed.
record DetachedRow(byte[] key, long startMs, long endMs, byte @Nullable [] value, long timestampMs, Header[] headers)
        implements Row {
    static Row of(Row row) {
        return new DetachedRow(row.key(), row.startMs(), row.endMs(), row.value(), row.timestampMs(), row.headers());
    }
}
