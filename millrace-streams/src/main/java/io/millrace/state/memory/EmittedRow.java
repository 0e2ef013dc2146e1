package io.millrace.state.memory;

import io.millrace.state.Row;
import org.apache.kafka.common.header.Header;
import org.jspecify.annotations.Nullable;

/** A row that leaves a cache together with its value as an object. */
record EmittedRow(Entry row, @Nullable Object object) implements Row {
    @Override
    public byte[] key() {
        return row.key();
    }

    @Override
    public long startMs() {
        return row.startMs();
    }

    @Override
    public long endMs() {
        return row.endMs();
    }

    @Override
    public byte @Nullable [] value() {
        return row.value();
    }

    @Override
    public long timestampMs() {
        return row.timestampMs();
    }

    @Override
    public Header[] headers() {
        return row.headers();
    }
}
