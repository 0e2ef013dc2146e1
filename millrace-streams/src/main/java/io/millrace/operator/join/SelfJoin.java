package io.millrace.operator.join;

import io.millrace.node.Operator;
import io.millrace.node.OperatorContext;
import io.millrace.node.Receiver;
import io.millrace.state.Row;
import io.millrace.state.RowBacked;
import io.millrace.state.RowIterator;
import io.millrace.state.StoreCodec;
import io.millrace.state.WindowRows;
import io.millrace.time.EventClock;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.jspecify.annotations.Nullable;

/** Joins a stream with itself over one store, with the results in the order that two stores would give. */
final class SelfJoin<K, T, V> implements Operator<K, T> {
    private final WindowJoin<K, T, T, V> join;
    private final JoinSpan asLeft;
    private final JoinSpan asRight;
    private final long retentionMs;
    private final WindowRows partners;
    private final StoreCodec<K, T> codec;
    private final EventClock clock;
    private final OperatorContext<K, V> context;
    private final Receiver<K, V> out;

    SelfJoin(WindowJoin<K, T, T, V> join, OperatorContext<K, V> context, Receiver<K, V> out) {
        RowBacked<K, T, WindowRows> store = context.rowStore(join.leftStore());
        this.join = join;
        this.asLeft = join.span(Side.LEFT);
        this.asRight = join.span(Side.RIGHT);
        this.retentionMs = join.windows().size() + join.windows().gracePeriodMs();
        this.partners = store.rows();
        this.codec = store.codec();
        this.clock = context.clock(context.nodeName());
        this.context = context;
        this.out = out;
    }

    @Override
    public void accept(@Nullable K key, @Nullable T value, long timestampMs, Headers headers) {
        if (value == null || (key == null && join.kind() == JoinKind.INNER)) {
            context.dropped("its key or value is null");
            return;
        }
        if (key == null) {
            emit(null, value, null, timestampMs, headers);
            if (join.kind() == JoinKind.OUTER) {
                emit(null, null, value, timestampMs, headers);
            }
            return;
        }
        clock.observe(timestampMs);
        V withItself = join.joiner().apply(key, value, value);
        Headers ownHeaders = context.derive(headers);
        boolean owesItself = timestampMs > clock.oldestRetainedMs(retentionMs)
                || timestampMs >= clock.closeTimeMs(join.windows().gracePeriodMs());

        byte[] keyBytes = codec.keyBytes(key, headers);
        try (RowIterator rows = fetch(keyBytes, asLeft, timestampMs)) {
            while (rows.hasNext()) {
                Row right = rows.next();
                emit(key, value, valueOf(right), Math.max(timestampMs, right.startMs()), headers);
            }
        }
        try (RowIterator rows = fetch(keyBytes, asRight, timestampMs)) {
            while (rows.hasNext()) {
                Row left = rows.next();
                if (owesItself && left.startMs() > timestampMs) {
                    owesItself = false;
                    out.accept(key, withItself, timestampMs, ownHeaders);
                }
                emit(key, valueOf(left), value, Math.max(timestampMs, left.startMs()), headers);
            }
        }
        if (owesItself) {
            out.accept(key, withItself, timestampMs, ownHeaders);
        }
    }

    private RowIterator fetch(byte[] key, JoinSpan span, long timestampMs) {
        return partners.fetch(key, span.firstMs(timestampMs), span.lastMs(timestampMs), true);
    }

    private @Nullable T valueOf(Row row) {
        return codec.value(row.value(), new RecordHeaders(row.headers()));
    }

    private void emit(@Nullable K key, @Nullable T left, @Nullable T right, long timestampMs, Headers headers) {
        out.accept(key, join.joiner().apply(key, left, right), timestampMs, context.derive(headers));
    }
}
