package io.millrace.dsl;

import io.millrace.node.OperatorFactory;
import io.millrace.operator.Change;
import io.millrace.operator.TableOutput;
import io.millrace.operator.suppress.Suppress;
import io.millrace.support.Suppression;
import io.millrace.support.SuppressionBuffer;
import java.util.List;
import org.apache.kafka.streams.DslStoreFormat;
import org.apache.kafka.streams.errors.TopologyException;
import org.apache.kafka.streams.kstream.KTable;
import org.apache.kafka.streams.kstream.Suppressed;
import org.apache.kafka.streams.state.Stores;

/** Holds a table's updates back. */
final class Suppressions {
    private static final String PREFIX = "KTABLE-SUPPRESS-";

    private Suppressions() {}

    static <K, V> KTable<K, V> suppress(DslTable<K, V> table, Suppressed<? super K> suppressed) {
        // As in Kafka Streams, a table that is versioned only through its parents is refused when the topology is
        // built.
        if (table.versioned && table.queryableStoreName() != null) {
            refuseVersions();
        } else if (table.versioned) {
            table.dsl.beforeWriting(Suppressions::refuseVersions);
        }
        Suppression<?> suppression = Suppression.of(suppressed);
        Dsl dsl = table.dsl;
        String given = suppression.name();
        String name = given == null ? dsl.names.next(PREFIX) : given;
        long waitMs = suppression.untilWindowCloses() ? graceMs(table.node) : suppression.timeLimitMs();
        String storeName = given == null ? dsl.names.nextStore(PREFIX) : given + "-store";
        SuppressionBuffer buffer = suppression.buffer();
        if (given == null && buffer.loggingEnabled()) {
            dsl.names.unnamedChangelog(storeName);
        }
        // The store lends its serdes to the operator, which writes whole entries as its rows.
        DslStore store = new DslStore(
                        dsl,
                        storeName,
                        null,
                        (suppliers, format) -> format == DslStoreFormat.HEADERS
                                ? Stores.timestampedKeyValueStoreWithHeadersBuilder(
                                        Stores.inMemoryKeyValueStore(storeName), table.keySerde, table.valueSerde)
                                : Stores.keyValueStoreBuilder(
                                        Stores.inMemoryKeyValueStore(storeName), table.keySerde, table.valueSerde))
                .holding("suppressed updates")
                .waitingForTime();
        OperatorFactory<K, Change<V>, K, Change<V>> operator =
                (context, out) -> new Suppress<>(context, out, suppression, waitMs, storeName);
        DslNode node = dsl.operator(name, List.of(table.node), operator)
                .with(DslNode.Trait.READS_OLD_VALUES)
                .bringing(
                        buffer.loggingEnabled()
                                ? store.withLoggingEnabled(buffer.topicConfig())
                                : store.withLoggingDisabled());

        // Lookups need the value that a key had when it entered the buffer.
        table.origin.sendOldValues(true);
        TableOrigin<K, V> origin = TableOrigin.derived(
                new TableOutput(null), table.origin, () -> Suppress.view(storeName, table.origin.view()));
        return new DslTable<>(dsl, node, table.keySerde, table.valueSerde, origin, false, null);
    }

    private static void refuseVersions() {
        throw new TopologyException("suppress() is only supported for non-versioned KTables");
    }

    /** The longest grace of the windowed aggregations that feed this step. Every way up must lead to one. */
    private static long graceMs(DslNode node) {
        if (node.graceMs.isPresent()) {
            return node.graceMs.getAsLong();
        }
        return node.parents.stream()
                .mapToLong(Suppressions::graceMs)
                .max()
                .orElseThrow(() -> new TopologyException(
                        ("Window close time is only defined for windowed computations. Records from %s reach suppress() without a "
                                        + "windowed aggregation: add one, or use Suppressed.untilTimeLimit().")
                                .formatted(node.name)));
    }
}
