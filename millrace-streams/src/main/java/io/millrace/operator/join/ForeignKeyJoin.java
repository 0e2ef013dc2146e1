package io.millrace.operator.join;

import io.millrace.node.Operator;
import io.millrace.node.OperatorContext;
import io.millrace.node.OperatorFactory;
import io.millrace.operator.Change;
import io.millrace.operator.TableView;
import io.millrace.state.RowIterator;
import io.millrace.state.StoreCodec;
import io.millrace.support.DefaultSerdes;
import java.util.Objects;
import java.util.function.BiFunction;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.streams.kstream.ValueJoiner;
import org.apache.kafka.streams.state.ValueAndTimestamp;
import org.jspecify.annotations.Nullable;

/**
 * A join of each left row with the right row that it points at, which may live in another task. The left row sends a
 * {@link Subscription} there, and gets a {@link Response} at once and whenever the right row changes.
 *
 * @param <F> the foreign keys, which are the keys of the right table
 * @param topic the subscriptions' topic, without the application's prefix
 * @param store where the right table's tasks keep the subscriptions
 */
public record ForeignKeyJoin<K, L, F, R, V>(
        JoinKind kind,
        TableView<K, L> leftTable,
        TableView<F, R> rightTable,
        BiFunction<? super K, ? super L, ? extends F> foreignKeys,
        ValueJoiner<? super L, ? super R, ? extends V> joiner,
        String topic,
        String store,
        @Nullable Serde<K> keySerde,
        @Nullable Serde<L> leftSerde,
        @Nullable Serde<F> foreignKeySerde) {

    public OperatorFactory<K, Change<L>, F, byte[]> subscribe() {
        return (context, out) -> {
            Subscriber<K, L, F> subscriber = new Subscriber<>(this, context, out);
            context.shared(topic, Subscriber.class, () -> subscriber);
            return subscriber;
        };
    }

    @SuppressWarnings("unchecked") // Only this join has a topic of that name.
    Subscriber<K, L, F> subscriberIn(OperatorContext<?, ?> context) {
        return context.shared(topic, Subscriber.class, () -> {
            throw new IllegalStateException("A response came before the left table's nodes had started.");
        });
    }

    public OperatorFactory<F, byte[], F, byte[]> keepSubscriptions() {
        return (context, out) -> {
            Subscriptions<F> subscriptions = new Subscriptions<>(this, context);
            return (foreignKey, subscription, timestampMs, headers) -> {
                if (subscriptions.receive(foreignKey, Objects.requireNonNull(subscription), timestampMs, headers)) {
                    out.accept(foreignKey, subscription, timestampMs, headers);
                }
            };
        };
    }

    public OperatorFactory<F, byte[], K, Response<R>> answerSubscriptions() {
        return (context, out) -> new Operator<>() {
            private final EmittedView<F, R> rows = new EmittedView<>(rightTable, context);
            private final StoreCodec<K, L> primaryKeys = primaryKeyCodec(context);

            @Override
            public void accept(@Nullable F foreignKey, byte @Nullable [] message, long timestampMs, Headers headers) {
                Subscription subscription = new Subscription(Objects.requireNonNull(message));
                Subscription.Instruction instruction = subscription.instruction();
                if (instruction == Subscription.Instruction.LEAVE) {
                    return;
                }
                ValueAndTimestamp<R> row = foreignKey == null ? null : rows.get(foreignKey, headers);
                if (row != null || instruction != Subscription.Instruction.ANSWER_IF_FOUND) {
                    out.accept(
                            primaryKeys.key(subscription.primaryKey(), headers),
                            subscription.answer(instruction.leaves() ? null : ValueAndTimestamp.getValueOrNull(row)),
                            row == null ? timestampMs : Math.max(timestampMs, row.timestamp()),
                            headers);
                }
            }

            @Override
            public void close() {
                rows.close();
            }
        };
    }

    public OperatorFactory<F, Change<R>, K, Response<R>> announceChanges() {
        return (context, out) -> {
            Subscriptions<F> subscriptions = new Subscriptions<>(this, context);
            StoreCodec<K, L> primaryKeys = primaryKeyCodec(context);
            return (foreignKey, update, timestampMs, headers) -> {
                Change<R> change = Objects.requireNonNull(update);
                if (!change.isLatest()) {
                    context.dropped("a versioned table already has a later update");
                    return;
                }
                try (RowIterator rows = subscriptions.to(Objects.requireNonNull(foreignKey), headers)) {
                    while (rows.hasNext()) {
                        Subscription subscription = new Subscription(
                                Objects.requireNonNull(rows.next().value()));
                        K key = primaryKeys.key(subscription.primaryKey(), headers);
                        out.accept(key, subscription.answer(change.newValue()), timestampMs, context.derive(headers));
                    }
                }
            };
        };
    }

    public OperatorFactory<K, Response<R>, K, V> resolve() {
        return (context, out) -> new Resolver<>(this, context, out);
    }

    // Serdes that register schemas need a topic name for each type, so the parts of a subscription get made-up ones.

    StoreCodec<K, L> primaryKeyCodec(OperatorContext<?, ?> context) {
        return codec(context, "-pk", keySerde);
    }

    StoreCodec<F, L> foreignKeyCodec(OperatorContext<?, ?> context) {
        return codec(context, "-fk", foreignKeySerde);
    }

    StoreCodec<K, L> hashCodec(OperatorContext<?, ?> context) {
        return codec(context, "-vh", keySerde);
    }

    private <T> StoreCodec<T, L> codec(OperatorContext<?, ?> context, String suffix, @Nullable Serde<T> keys) {
        DefaultSerdes defaults = context.defaultSerdes();
        return new StoreCodec<>(
                store, context.internalTopic(topic) + suffix, defaults.key(keys), defaults.value(leftSerde));
    }
}
