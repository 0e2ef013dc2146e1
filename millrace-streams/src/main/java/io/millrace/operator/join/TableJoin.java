package io.millrace.operator.join;

import io.millrace.node.Operator;
import io.millrace.node.OperatorContext;
import io.millrace.node.OperatorFactory;
import io.millrace.operator.Change;
import io.millrace.operator.RowCodec;
import io.millrace.operator.TableOutput;
import io.millrace.operator.TableView;
import io.millrace.operator.TableWriter;
import java.util.LinkedHashSet;
import java.util.Objects;
import java.util.Set;
import java.util.function.BiFunction;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.streams.kstream.ValueJoiner;
import org.apache.kafka.streams.state.ValueAndTimestamp;
import org.jspecify.annotations.Nullable;

/** A join of two tables on their key: a node for the changes of each, one that merges them, and the view of the result. */
public record TableJoin<K, L, R, V>(
        JoinKind kind,
        TableView<K, L> leftTable,
        TableView<K, R> rightTable,
        ValueJoiner<? super L, ? super R, ? extends V> joiner,
        TableOutput output)
        implements TableView<K, V> {

    public OperatorFactory<K, Change<L>, K, Change<V>> left() {
        return side(Side.LEFT, rightTable, this::result);
    }

    public OperatorFactory<K, Change<R>, K, Change<V>> right() {
        return side(Side.RIGHT, leftTable, (right, left) -> result(left, right));
    }

    public OperatorFactory<K, Change<V>, K, Change<V>> merge() {
        return (context, out) -> {
            TableWriter<K, V> table = new TableWriter<>(context, out, output);
            return (key, update, timestampMs, headers) -> {
                Change<V> change = Objects.requireNonNull(update);
                table.write(
                        Objects.requireNonNull(key),
                        null,
                        change.newValue(),
                        change.oldValue(),
                        true,
                        timestampMs,
                        headers);
            };
        };
    }

    private <T, O> OperatorFactory<K, Change<T>, K, Change<V>> side(
            Side side, TableView<K, O> otherTable, BiFunction<@Nullable T, @Nullable O, @Nullable V> result) {
        return OperatorFactory.oneToOne((context, out) -> new Operator<K, Change<T>>() {
            private final EmittedView<K, O> others = new EmittedView<>(otherTable, context);

            // The other table's latest row spares downstream a result that is about to be replaced, but makes
            // old values wrong. Joins further down ask only whether there was a row, which here depends on it
            // only in an inner join.
            private final boolean exact =
                    output.sendsOldValues() && (kind == JoinKind.INNER || output.needsExactOldValues());

            @Override
            public void accept(@Nullable K key, @Nullable Change<T> update, long timestampMs, Headers headers) {
                Change<T> change = Objects.requireNonNull(update);
                if (!change.isLatest()) {
                    context.dropped("a versioned table already has a later update");
                    return;
                }
                K rowKey = Objects.requireNonNull(key);
                ValueAndTimestamp<O> row = exact ? others.get(rowKey, headers) : others.latest(rowKey, headers);
                if (row == null && !mattersAlone(rowKey, change, headers)) {
                    return;
                }
                O other = ValueAndTimestamp.getValueOrNull(row);
                V newValue = result.apply(change.newValue(), other);
                V oldValue = output.sendsOldValues() ? result.apply(change.oldValue(), other) : null;
                out.accept(
                        key,
                        new Change<>(newValue, oldValue),
                        Math.max(timestampMs, timestampMs(row)),
                        context.derive(headers));
            }

            private boolean mattersAlone(K key, Change<T> change, Headers headers) {
                if (kind.keeps(side)) {
                    return change.newValue() != null || change.oldValue() != null;
                }
                // Of two deletions that are both held, each would leave the result to the other.
                return kind == JoinKind.INNER
                        && !exact
                        && change.newValue() == null
                        && others.isBehind()
                        && others.get(key, headers) != null;
            }

            @Override
            public void close() {
                others.close();
            }
        });
    }

    private @Nullable V result(@Nullable L left, @Nullable R right) {
        boolean exists =
                left == null ? right != null && kind.keeps(Side.RIGHT) : right != null || kind.keeps(Side.LEFT);
        return exists ? joiner.apply(left, right) : null;
    }

    @Override
    public Set<String> stores() {
        Set<String> stores = new LinkedHashSet<>(leftTable.stores());
        stores.addAll(rightTable.stores());
        return stores;
    }

    @Override
    public Lookup<K, V> open(OperatorContext<?, ?> context) {
        Lookup<K, L> lefts = leftTable.open(context);
        Lookup<K, R> rights = rightTable.open(context);
        return new Lookup<>() {
            @Override
            public @Nullable ValueAndTimestamp<V> get(K key, Headers headers) {
                ValueAndTimestamp<L> left = lefts.get(key, headers);
                ValueAndTimestamp<R> right = left != null || kind.keeps(Side.RIGHT) ? rights.get(key, headers) : null;
                return ValueAndTimestamp.make(
                        result(ValueAndTimestamp.getValueOrNull(left), ValueAndTimestamp.getValueOrNull(right)),
                        Math.max(timestampMs(left), timestampMs(right)));
            }

            @Override
            public void close() {
                lefts.close();
                rights.close();
            }
        };
    }

    private static long timestampMs(@Nullable ValueAndTimestamp<?> row) {
        return row == null ? RowCodec.NO_TIMESTAMP : row.timestamp();
    }
}
