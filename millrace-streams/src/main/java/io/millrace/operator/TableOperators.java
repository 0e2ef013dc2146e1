package io.millrace.operator;

import io.millrace.node.OperatorFactory;
import java.util.Objects;
import java.util.regex.Pattern;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.kstream.KeyValueMapper;
import org.jspecify.annotations.Nullable;

/** The operators that turn a stream into a table, and a table into a stream or into groups. */
public final class TableOperators {
    /** The releases of Kafka Streams that cannot read an old and a new value from one record. */
    private static final Pattern BEFORE_PAIRED_CHANGES = Pattern.compile("[0-2]\\..*|3\\.[0-4]");

    private TableOperators() {}

    /** Reads each record as the new value of its key. */
    public static <K, V> OperatorFactory<K, V, K, Change<V>> source(TableOutput output) {
        return (context, out) -> {
            TableWriter<K, V> table = new TableWriter<>(context, out, output);
            return (key, value, timestampMs, headers) -> {
                if (key == null) {
                    context.dropped("its key is null");
                } else if (table.isStored()) {
                    byte[] keyBytes = table.codec().keyBytes(key, headers);
                    V old = table.needsOldValues() ? table.codec().value(table.row(keyBytes), headers) : null;
                    table.write(key, keyBytes, value, old, true, timestampMs, headers);
                } else {
                    table.write(key, null, value, null, true, timestampMs, headers);
                }
            };
        };
    }

    public static <K, V> OperatorFactory<K, Change<V>, K, V> toStream() {
        return StreamOperators.mapValues((key, change) -> change.newValue());
    }

    /**
     * Takes a row out of its old group and adds it to its new one.
     *
     * @param latestOnly whether to ignore updates that a versioned table filed behind a later one
     */
    public static <K, V, KOut, VOut> OperatorFactory<K, Change<V>, KOut, Change<VOut>> regroup(
            KeyValueMapper<? super K, ? super V, ? extends KeyValue<? extends KOut, ? extends VOut>> selector,
            boolean latestOnly) {
        return (context, out) -> {
            boolean pairsChanges =
                    !(context.appConfigs().get(StreamsConfig.UPGRADE_FROM_CONFIG) instanceof String release
                            && BEFORE_PAIRED_CHANGES.matcher(release).matches());
            return (key, value, timestampMs, headers) -> {
                Change<V> change = Objects.requireNonNull(value);
                if (latestOnly && !change.isLatest()) {
                    return;
                }
                KeyValue<? extends KOut, ? extends VOut> added = select(selector, key, change.newValue());
                KeyValue<? extends KOut, ? extends VOut> removed = select(selector, key, change.oldValue());
                if (pairsChanges && added != null && removed != null && removed.key.equals(added.key)) {
                    // In one record, so that nobody sees the group without the row.
                    out.accept(
                            added.key, new Change<>(added.value, removed.value), timestampMs, context.derive(headers));
                    return;
                }
                if (removed != null) {
                    out.accept(removed.key, new Change<>(null, removed.value), timestampMs, context.derive(headers));
                }
                if (added != null) {
                    out.accept(added.key, new Change<>(added.value, null), timestampMs, context.derive(headers));
                }
            };
        };
    }

    private static <K, V, P extends KeyValue<?, ?>> @Nullable P select(
            KeyValueMapper<? super K, ? super V, P> selector, @Nullable K key, @Nullable V value) {
        P pair = value == null ? null : selector.apply(key, value);
        return pair == null || pair.key == null || pair.value == null ? null : pair;
    }
}
