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
import org.apache.kafka.streams.kstream.ValueJoinerWithKey;
import org.jspecify.annotations.Nullable;

/**
 * Joins each record of one stream with the stored records of the other.
 *
 * @param <T> the values of this side
 * @param <O> the values of the other side
 */
final class WindowJoinSide<K, T, O, V> implements Operator<K, T> {
    private final Side side;
    private final boolean keepsUnmatched;
    private final JoinSpan span;
    private final ValueJoinerWithKey<K, T, O, V> joiner;
    private final WindowRows partners;
    private final StoreCodec<K, O> codec;
    private final @Nullable Unmatched<K, ?, ?, V> unmatched;
    private final EventClock clock;
    private final OperatorContext<K, V> context;
    private final Receiver<K, V> out;
    private final Receiver<K, V> released;

    WindowJoinSide(
            WindowJoin<K, ?, ?, V> join,
            Side side,
            ValueJoinerWithKey<K, T, O, V> joiner,
            OperatorContext<K, V> context,
            Receiver<K, V> out) {
        RowBacked<K, O, WindowRows> store = context.rowStore(side == Side.LEFT ? join.rightStore() : join.leftStore());
        this.side = side;
        this.keepsUnmatched = join.kind().keeps(side);
        this.span = join.span(side);
        this.joiner = joiner;
        this.partners = store.rows();
        this.codec = store.codec();
        this.context = context;
        this.clock = context.clock(join.clock());
        this.out = out;
        this.released =
                (key, value, timestampMs, headers) -> out.accept(key, value, timestampMs, context.derive(headers));
        this.unmatched = Unmatched.sharedBy(join, context, released);
    }

    @Override
    public void accept(@Nullable K key, @Nullable T value, long timestampMs, Headers headers) {
        clock.observe(timestampMs);
        if (value == null || (key == null && !keepsUnmatched)) {
            context.dropped("its key or value is null");
            return;
        }
        if (key == null) {
            out.accept(null, joiner.apply(null, value, null), timestampMs, context.derive(headers));
            return;
        }
        if (unmatched != null) {
            unmatched.releaseDue(timestampMs, headers, released);
        }
        if (joinWithPartners(key, value, timestampMs, headers)) {
            if (unmatched != null) {
                unmatched.forgetEarlierAttempt(side, key, timestampMs, headers);
            }
            return;
        }
        if (!keepsUnmatched) {
            return;
        }
        if (unmatched != null && unmatched.mayStillMatch(side, timestampMs)) {
            unmatched.add(side, key, value, timestampMs, headers);
        } else {
            out.accept(key, joiner.apply(key, value, null), timestampMs, context.derive(headers));
        }
    }

    private boolean joinWithPartners(K key, T value, long timestampMs, Headers headers) {
        boolean matched = false;
        try (RowIterator rows = partners.fetch(
                codec.keyBytes(key, headers), span.firstMs(timestampMs), span.lastMs(timestampMs), true)) {
            while (rows.hasNext()) {
                Row partner = rows.next();
                long partnerMs = partner.startMs();
                O partnerValue = codec.value(partner.value(), new RecordHeaders(partner.headers()));
                if (unmatched != null) {
                    unmatched.remove(side.other(), key, partnerMs, timestampMs, headers);
                }
                out.accept(
                        key,
                        joiner.apply(key, value, partnerValue),
                        Math.max(timestampMs, partnerMs),
                        context.derive(headers));
                matched = true;
            }
        }
        return matched;
    }
}
