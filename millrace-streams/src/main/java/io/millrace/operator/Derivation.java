package io.millrace.operator;

import io.millrace.node.Operator;
import io.millrace.node.OperatorContext;
import io.millrace.node.OperatorFactory;
import io.millrace.node.UntypedContext;
import io.millrace.state.InputCursor;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.apache.kafka.streams.kstream.Predicate;
import org.apache.kafka.streams.kstream.ValueMapperWithKey;
import org.apache.kafka.streams.kstream.ValueTransformerWithKey;
import org.apache.kafka.streams.kstream.ValueTransformerWithKeySupplier;
import org.apache.kafka.streams.state.ValueAndTimestamp;
import org.jspecify.annotations.Nullable;

/** A table whose every row follows from the same row of its parent: by a filter, a mapper or a transformer. */
public final class Derivation<K, V, R> {
    /** The rule as one node of one task applies it. A null value stands for no row. */
    private interface Rule<K, V, R> {
        @Nullable
        R apply(K key, @Nullable V value);

        /** For a lookup, where the row has nothing to do with the record that is being processed. */
        default @Nullable R applyToRow(K key, @Nullable ValueAndTimestamp<V> row) {
            return apply(key, ValueAndTimestamp.getValueOrNull(row));
        }

        default void close() {}
    }

    private final Function<OperatorContext<?, ?>, Rule<K, V, R>> rules;
    private final boolean skipsAbsentRows;

    private Derivation(Function<OperatorContext<?, ?>, Rule<K, V, R>> rules, boolean skipsAbsentRows) {
        this.rules = rules;
        this.skipsAbsentRows = skipsAbsentRows;
    }

    /** Below a versioned table every deletion is sent on, since each marks a point in the row's history. */
    public static <K, V> Derivation<K, V, V> filter(Predicate<? super K, ? super V> predicate, boolean versioned) {
        return new Derivation<>(
                context -> (key, value) -> value != null && predicate.test(key, value) ? value : null, !versioned);
    }

    public static <K, V, R> Derivation<K, V, R> map(ValueMapperWithKey<? super K, ? super V, ? extends R> mapper) {
        return new Derivation<>(context -> (key, value) -> value == null ? null : mapper.apply(key, value), false);
    }

    public static <K, V, R> Derivation<K, V, R> transform(
            ValueTransformerWithKeySupplier<? super K, ? super V, ? extends R> supplier) {
        return new Derivation<>(
                context -> {
                    ValueTransformerWithKey<? super K, ? super V, ? extends R> transformer = supplier.get();
                    transformer.init(new UntypedContext(context));
                    return new Transforming<>(transformer, context.input());
                },
                false);
    }

    public OperatorFactory<K, Change<V>, K, Change<R>> operator(TableOutput output) {
        return (context, out) -> new Updater(rules.apply(context), new TableWriter<>(context, out, output));
    }

    /** The view of the derived table when it has no store. */
    public TableView<K, R> over(TableView<K, V> parent) {
        return new TableView<>() {
            @Override
            public Set<String> stores() {
                return parent.stores();
            }

            @Override
            public boolean isVersioned() {
                return parent.isVersioned();
            }

            @Override
            public Lookup<K, R> open(OperatorContext<?, ?> context) {
                return new DerivedLookup<>(parent.open(context), rules.apply(context));
            }
        };
    }

    private final class Updater implements Operator<K, Change<V>> {
        private final Rule<K, V, R> rule;
        private final TableWriter<K, R> table;

        Updater(Rule<K, V, R> rule, TableWriter<K, R> table) {
            this.rule = rule;
            this.table = table;
        }

        @Override
        public void accept(@Nullable K rowKey, @Nullable Change<V> update, long timestampMs, Headers headers) {
            K key = Objects.requireNonNull(rowKey);
            Change<V> change = Objects.requireNonNull(update);
            R newValue = rule.apply(key, change.newValue());
            R oldValue = null;
            byte[] keyBytes = null;
            if (table.sendsOldValues()) {
                if (table.isStored()) {
                    keyBytes = table.codec().keyBytes(key, headers);
                    oldValue = table.codec().value(table.row(keyBytes), headers);
                } else {
                    oldValue = rule.apply(key, change.oldValue());
                }
                if (skipsAbsentRows && newValue == null && oldValue == null) {
                    return;
                }
            }
            table.write(key, keyBytes, newValue, oldValue, change.isLatest(), timestampMs, headers);
        }

        @Override
        public void close() {
            rule.close();
        }
    }

    private record DerivedLookup<K, V, R>(TableView.Lookup<K, V> parent, Rule<K, V, R> rule)
            implements TableView.Lookup<K, R> {
        @Override
        public @Nullable ValueAndTimestamp<R> get(K key, Headers headers) {
            return derive(key, parent.get(key, headers));
        }

        @Override
        public @Nullable ValueAndTimestamp<R> get(K key, long asOfMs, Headers headers) {
            return derive(key, parent.get(key, asOfMs, headers));
        }

        private @Nullable ValueAndTimestamp<R> derive(K key, @Nullable ValueAndTimestamp<V> row) {
            return ValueAndTimestamp.make(
                    rule.applyToRow(key, row), row == null ? RowCodec.NO_TIMESTAMP : row.timestamp());
        }

        @Override
        public void close() {
            parent.close();
            rule.close();
        }
    }

    private record Transforming<K, V, R>(
            ValueTransformerWithKey<? super K, ? super V, ? extends R> transformer, InputCursor input)
            implements Rule<K, V, R> {
        @Override
        public @Nullable R apply(K key, @Nullable V value) {
            return transformer.transform(key, value);
        }

        @Override
        public @Nullable R applyToRow(K key, @Nullable ValueAndTimestamp<V> row) {
            InputCursor current = input.copy();
            input.moveTo(null, -1, -1, null, null);
            input.carry(row == null ? RowCodec.NO_TIMESTAMP : row.timestamp(), new RecordHeaders());
            try {
                return apply(key, ValueAndTimestamp.getValueOrNull(row));
            } finally {
                input.moveTo(current);
            }
        }

        @Override
        public void close() {
            transformer.close();
        }
    }
}
