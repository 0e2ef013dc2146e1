package io.millrace.operator;

import io.millrace.node.OperatorFactory;
import io.millrace.state.Row;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.streams.errors.StreamsException;
import org.apache.kafka.streams.kstream.Aggregator;
import org.jspecify.annotations.Nullable;

/** Aggregation without windows. A result carries the highest timestamp of all that went into it. */
public final class Aggregates {
    private Aggregates() {}

    public static <K, V, A> OperatorFactory<K, V, K, Change<A>> ofStream(Fold<K, V, A> fold, TableOutput output) {
        return (context, out) -> {
            TableWriter<K, A> table = new TableWriter<>(context, out, output);
            RowCodec<K, A> codec = table.codec();
            LiveAggregates<K, V, A> live = LiveAggregates.of(context, table.live(), fold);
            return (key, value, timestampMs, headers) -> {
                if (key == null || value == null) {
                    context.dropped("its key or value is null");
                    return;
                }
                byte[] keyBytes = codec.keyBytes(key, headers);
                if (live != null
                        && live.add(key, codec.keyBytesToWrite(key, keyBytes, headers), 0, value, timestampMs)) {
                    return;
                }
                Row row = table.row(keyBytes);
                long resultMs = Math.max(timestampMs, table.timestampMs(row));
                A result = fold.add(key, value, fold.orInitial(codec.value(row, headers)));
                table.write(key, keyBytes, result, oldValue(table, row, headers), true, resultMs, headers);
            };
        };
    }

    /** For the groups of a table, whose rows also leave: each change is subtracted first and added second. */
    public static <K, V, A> OperatorFactory<K, Change<V>, K, Change<A>> ofTable(
            Fold<K, V, A> fold, Aggregator<? super K, ? super V, A> subtractor, TableOutput output) {
        return (context, out) -> {
            TableWriter<K, A> table = new TableWriter<>(context, out, output);
            RowCodec<K, A> codec = table.codec();
            return (key, change, timestampMs, headers) -> {
                if (key == null || change == null) {
                    throw new StreamsException(
                            "The key of a group was read back as null on its way to store %s. Check the key serde of groupBy()."
                                    .formatted(output.store()));
                }
                byte[] keyBytes = codec.keyBytes(key, headers);
                Row row = table.row(keyBytes);
                long resultMs = Math.max(timestampMs, table.timestampMs(row));
                A old = codec.value(row, headers);
                A result =
                        change.oldValue() == null || old == null ? old : subtractor.apply(key, change.oldValue(), old);
                if (change.newValue() != null) {
                    result = fold.add(key, change.newValue(), fold.orInitial(result));
                }
                table.write(key, keyBytes, result, oldValue(table, row, headers), true, resultMs, headers);
            };
        };
    }

    /** Read afresh, since an aggregator may have changed the one that it was given. */
    private static <A> @Nullable A oldValue(TableWriter<?, A> table, @Nullable Row row, Headers headers) {
        return table.needsOldValues() ? table.codec().value(row, headers) : null;
    }
}
