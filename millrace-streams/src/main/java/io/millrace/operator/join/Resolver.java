package io.millrace.operator.join;

import io.millrace.node.Operator;
import io.millrace.node.OperatorContext;
import io.millrace.node.Receiver;
import io.millrace.state.StoreCodec;
import java.util.Objects;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.streams.state.ValueAndTimestamp;
import org.jspecify.annotations.Nullable;

/**
 * Joins each response with its left row, unless that row has changed since it asked.
 *
 * <p>In an inner join, an outdated response that says "no right row" cannot just be dropped. The row's newer value is
 * answered only if its right row exists, so nothing else may ever delete an earlier result. The result is deleted here,
 * and since the newer value's response may have overtaken this one, it is asked for again.
 */
final class Resolver<K, L, R, V> implements Operator<K, Response<R>> {
    private final ForeignKeyJoin<K, L, ?, R, V> join;
    private final EmittedView<K, L> rows;
    private final StoreCodec<K, L> hashed;
    private final OperatorContext<K, V> context;
    private final Receiver<K, V> out;

    Resolver(ForeignKeyJoin<K, L, ?, R, V> join, OperatorContext<K, V> context, Receiver<K, V> out) {
        this.join = join;
        this.rows = new EmittedView<>(join.leftTable(), context);
        this.hashed = join.hashCodec(context);
        this.context = context;
        this.out = out;
    }

    @Override
    public void accept(@Nullable K rowKey, @Nullable Response<R> received, long timestampMs, Headers headers) {
        K key = Objects.requireNonNull(rowKey);
        Response<R> response = Objects.requireNonNull(received);
        Response.unmark(headers);
        L left = ValueAndTimestamp.getValueOrNull(rows.get(key, headers));
        ValueHash hash = ValueHash.of(hashed, left, headers);
        boolean deletes = response.value() == null && join.kind() == JoinKind.INNER;
        if (Objects.equals(hash, response.hash())) {
            out.accept(
                    key,
                    deletes || left == null ? null : join.joiner().apply(left, response.value()),
                    timestampMs,
                    headers);
        } else if (deletes) {
            if (left != null) {
                join.subscriberIn(context).askAgain(key, left, hash, timestampMs, headers);
            }
            out.accept(key, null, timestampMs, headers);
        } else {
            context.dropped("its left row has changed since it subscribed");
        }
    }

    @Override
    public void close() {
        rows.close();
    }
}
