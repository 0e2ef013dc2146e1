package io.millrace.operator.join;

import io.millrace.node.Operator;
import io.millrace.node.OperatorContext;
import io.millrace.node.Receiver;
import io.millrace.operator.Change;
import io.millrace.operator.join.Subscription.Instruction;
import io.millrace.state.StoreCodec;
import java.util.Arrays;
import java.util.Objects;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.jspecify.annotations.Nullable;

/** Tells the right table's tasks which of their rows each left row points at. */
final class Subscriber<K, L, F> implements Operator<K, Change<L>> {
    private final ForeignKeyJoin<K, L, F, ?, ?> join;
    private final StoreCodec<K, L> primaryKeys;
    private final StoreCodec<F, L> foreignKeys;
    private final StoreCodec<K, L> hashed;
    private final OperatorContext<F, byte[]> context;
    private final Receiver<F, byte[]> out;

    Subscriber(ForeignKeyJoin<K, L, F, ?, ?> join, OperatorContext<F, byte[]> context, Receiver<F, byte[]> out) {
        this.join = join;
        this.primaryKeys = join.primaryKeyCodec(context);
        this.foreignKeys = join.foreignKeyCodec(context);
        this.hashed = join.hashCodec(context);
        this.context = context;
        this.out = out;
    }

    @Override
    public void accept(@Nullable K rowKey, @Nullable Change<L> update, long timestampMs, Headers headers) {
        K key = Objects.requireNonNull(rowKey);
        Change<L> change = Objects.requireNonNull(update);
        if (!change.isLatest()) {
            context.dropped("a versioned table already has a later update");
            return;
        }
        if (change.oldValue() == null && change.newValue() == null) {
            return;
        }
        F from = foreignKey(key, change.oldValue());
        F to = foreignKey(key, change.newValue());
        boolean inner = join.kind() == JoinKind.INNER;
        if (inner && from == null && to == null) {
            context.dropped("its foreign key is null");
            return;
        }
        // A left join serializes the old key even if there is no new one, which shows in the headers that this adds.
        boolean moved = from != null
                && ((inner && to == null)
                        || !Arrays.equals(
                                to == null ? null : foreignKeys.keyBytes(to, headers),
                                foreignKeys.keyBytes(from, headers)));
        ValueHash hash = ValueHash.of(hashed, change.newValue(), headers);
        if (inner && to == null) {
            send(from, Instruction.LEAVE_AND_ANSWER, hash, key, timestampMs, context.derive(headers));
            return;
        }
        if (moved) {
            send(from, Instruction.LEAVE, hash, key, timestampMs, context.derive(headers));
        }
        send(
                to,
                inner && !moved ? Instruction.ANSWER_IF_FOUND : Instruction.ANSWER,
                hash,
                key,
                timestampMs,
                context.derive(headers));
    }

    /** Asks for the response to this value once more, if the value is subscribed and its right row exists. */
    void askAgain(K key, L value, @Nullable ValueHash hash, long timestampMs, Headers headers) {
        F to = foreignKey(key, value);
        if (to != null) {
            send(
                    to,
                    Instruction.ANSWER_IF_FOUND,
                    hash,
                    key,
                    timestampMs,
                    new RecordHeaders(headers).add(Subscription.REPEAT));
        }
    }

    private @Nullable F foreignKey(K key, @Nullable L value) {
        return value == null ? null : join.foreignKeys().apply(key, value);
    }

    private void send(
            @Nullable F to,
            Instruction instruction,
            @Nullable ValueHash hash,
            K key,
            long timestampMs,
            Headers headers) {
        byte[] primaryKey = primaryKeys.keyBytes(key, headers);
        out.accept(
                to,
                Subscription.toBytes(
                        instruction, hash, primaryKey, context.taskId().partition()),
                timestampMs,
                headers);
    }
}
