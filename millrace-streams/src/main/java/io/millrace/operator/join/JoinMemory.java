package io.millrace.operator.join;

import io.millrace.node.Operator;
import io.millrace.node.OperatorContext;
import io.millrace.node.Receiver;
import io.millrace.state.RowBacked;
import io.millrace.state.StoreCodec;
import io.millrace.state.WindowRows;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.apache.kafka.streams.kstream.internals.SessionWindow;
import org.jspecify.annotations.Nullable;

/** Stores each record of one side after the join has seen it, so that in a join of a stream with itself it meets itself once. */
final class JoinMemory<K, V> implements Operator<K, V> {
    private final WindowRows rows;
    private final StoreCodec<K, V> codec;
    private final Receiver<K, V> out;

    JoinMemory(String storeName, JoinSpan span, OperatorContext<K, V> context, Receiver<K, V> out) {
        RowBacked<K, V, WindowRows> store = context.rowStore(storeName);
        this.rows = store.rows();
        this.codec = store.codec();
        this.out = out;
        rows.onExpiredWrite(() -> {
            long timestampMs = context.input().timestamp();
            // A session's is the kind of window that includes both of its ends, as a join's does.
            context.late(
                    new SessionWindow(span.firstMs(timestampMs), span.lastMs(timestampMs)),
                    timestampMs,
                    context.timeOfStore(storeName));
        });
    }

    @Override
    public void accept(@Nullable K key, @Nullable V value, long timestampMs, Headers headers) {
        out.accept(key, value, timestampMs, headers);
        if (key != null) {
            Headers written = value == null ? new RecordHeaders(headers) : headers;
            byte[] keyBytes = codec.keyBytes(key, written);
            byte[] valueBytes = codec.valueBytes(value, written);

            rows.put(keyBytes, timestampMs, valueBytes, timestampMs, written.toArray());
        }
    }
}
