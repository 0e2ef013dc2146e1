package io.millrace.dsl;

import io.millrace.node.OperatorFactory;
import io.millrace.operator.Change;
import io.millrace.operator.TableOutput;
import io.millrace.operator.suppress.Suppress;
import io.millrace.operator.window.WindowRule;
import io.millrace.state.typed.BuiltInSupplier;
import io.millrace.support.Suppression;
import io.millrace.support.SuppressionBuffer;
import java.util.List;
import org.apache.kafka.streams.DslStoreFormat;
import org.apache.kafka.streams.errors.TopologyException;
import org.apache.kafka.streams.kstream.KTable;
import org.apache.kafka.streams.kstream.Suppressed;
import org.apache.kafka.streams.state.KeyValueBytesStoreSupplier;
import org.apache.kafka.streams.state.Stores;

/** Holds a table's updates back. */
final class Suppressions {
    private static final String PREFIX = "KTABLE-SUPPRESS-";

    private Suppressions() {}

    static <K, V> KTable<K, V> suppress(DslTable<K, V> table, Suppressed<? super K> suppressed) {
        // As in Kafka Streams, a table that is versioned only through its parents is refused only by the build.
        if (table.versioned && table.queryableStoreName() != null) {
            refuseVersions();
        } else if (table.versioned) {
            table.dsl.beforeWriting(Suppressions::refuseVersions);
        }
        Suppression<?> suppression = Suppression.of(suppressed);
        Dsl dsl = table.dsl;
        String given = suppression.name();
        String name = given == null ? dsl.names.next(PREFIX) : given;
        List<WindowedResults> feeding = suppression.untilWindowCloses() ? aggregationsAbove(table.node) : List.of();
        feeding.forEach(results -> results.output().feedFinalResults());
        List<WindowRule> rules = feeding.stream().map(WindowedResults::rule).toList();
        String storeName = given == null ? dsl.names.nextStore(PREFIX) : given + "-store";
        SuppressionBuffer buffer = suppression.buffer();
        if (given == null && buffer.loggingEnabled()) {
            dsl.names.unnamedChangelog(storeName);
        }
        // The store lends its serdes to the operator, which writes whole entries as its rows.
        DslStore store = new DslStore(dsl, storeName, null, (suppliers, format) -> {
                    // An application that keeps its tables in memory may have no disk to write to.
                    boolean spills = buffer.loggingEnabled()
                            && table.node
                                    .findUpstream(above -> above.broughtStores.stream()
                                            .anyMatch(brought -> brought instanceof DslStore own
                                                    && own.isPersistent(suppliers, format)))
                                    .isPresent();
                    KeyValueBytesStoreSupplier supplier = !spills
                            ? Stores.inMemoryKeyValueStore(storeName)
                            : BuiltInSupplier.buffer(
                                    storeName, format == DslStoreFormat.HEADERS ? format : DslStoreFormat.PLAIN);
                    return format == DslStoreFormat.HEADERS
                            ? Stores.timestampedKeyValueStoreWithHeadersBuilder(
                                    supplier, table.keySerde, table.valueSerde)
                            : Stores.keyValueStoreBuilder(supplier, table.keySerde, table.valueSerde);
                })
                .holding("suppressed updates")
                .waitingForTime();
        OperatorFactory<K, Change<V>, K, Change<V>> operator =
                (context, out) -> new Suppress<>(context, out, suppression, rules, storeName);
        DslNode node = dsl.operator(
                        name,
                        List.of(table.node),
                        operator.timed(Suppress.timing(
                                suppression,
                                rules,
                                feeding.stream().allMatch(WindowedResults::emitsOnClose),
                                storeName)))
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
        throw new TopologyException("A versioned table cannot be suppressed.");
    }

    /** The windowed aggregations that feed this step. Every way up must lead to one. */
    private static List<WindowedResults> aggregationsAbove(DslNode node) {
        if (node.windowed.isPresent()) {
            return List.of(node.windowed.get());
        }
        if (node.parents.isEmpty()) {
            throw new TopologyException(
                    ("untilWindowCloses() needs windows. Records from %s reach suppress() without a "
                                    + "windowed aggregation: add one, or use Suppressed.untilTimeLimit().")
                            .formatted(node.name));
        }
        return node.parents.stream()
                .flatMap(parent -> aggregationsAbove(parent).stream())
                .toList();
    }
}
