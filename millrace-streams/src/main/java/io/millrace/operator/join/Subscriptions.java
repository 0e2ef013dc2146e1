package io.millrace.operator.join;

import io.millrace.node.OperatorContext;
import io.millrace.state.KeyValueRows;
import io.millrace.state.Row;
import io.millrace.state.RowIterator;
import io.millrace.state.StoreCodec;
import java.nio.ByteBuffer;
import java.util.Objects;
import org.apache.kafka.common.header.Headers;
import org.jspecify.annotations.Nullable;

/** The subscriptions to one task's right rows. A row's key is the length of the foreign key, that key, and the primary key. */
final class Subscriptions<F> {
    private final KeyValueRows rows;
    private final StoreCodec<F, ?> foreignKeys;

    Subscriptions(ForeignKeyJoin<?, ?, F, ?, ?> join, OperatorContext<?, ?> context) {
        this.rows = context.<byte[], byte[], KeyValueRows>rowStore(join.store()).rows();
        this.foreignKeys = join.foreignKeyCodec(context);
    }

    /** Stores or removes the subscription, and returns whether it is to be passed on for an answer. */
    boolean receive(@Nullable F foreignKey, byte[] message, long timestampMs, Headers headers) {
        if (foreignKey == null) {
            return true;
        }
        Subscription subscription = new Subscription(message);
        byte[] rowKey = rowKey(foreignKey, subscription.primaryKey(), headers);
        if (headers.lastHeader(Subscription.REPEAT.key()) != null) {
            headers.remove(Subscription.REPEAT.key());
            Row stored = rows.get(rowKey);
            return stored != null
                    && Objects.equals(
                            subscription.hash(), new Subscription(Objects.requireNonNull(stored.value())).hash());
        }
        rows.put(rowKey, subscription.instruction().leaves() ? null : message, timestampMs, headers.toArray());
        return true;
    }

    RowIterator to(F foreignKey, Headers headers) {
        return rows.withPrefix(rowKey(foreignKey, new byte[0], headers));
    }

    private byte[] rowKey(F foreignKey, byte[] primaryKey, Headers headers) {
        byte[] foreign = foreignKeys.keyBytes(foreignKey, headers);
        return ByteBuffer.allocate(Integer.BYTES + foreign.length + primaryKey.length)
                .putInt(foreign.length)
                .put(foreign)
                .put(primaryKey)
                .array();
    }
}
