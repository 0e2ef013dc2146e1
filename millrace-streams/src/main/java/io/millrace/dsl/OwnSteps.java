package io.millrace.dsl;

import io.millrace.dsl.DslNode.Trait;
import io.millrace.node.OperatorFactory;
import io.millrace.operator.Deduplication;
import io.millrace.operator.TableOperators;
import io.millrace.operator.async.AsyncCalls;
import io.millrace.operator.async.CallRule;
import io.millrace.operator.timer.KeyedTimers;
import io.millrace.operator.timer.RowExpiry;
import io.millrace.plan.Graph;
import io.millrace.state.ApacheLayout;
import io.millrace.state.typed.BuiltInSupplier;
import io.millrace.time.Timing;
import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.OptionalInt;
import java.util.Set;
import java.util.function.BiFunction;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.DslStoreFormat;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.KTable;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.kstream.Named;
import org.apache.kafka.streams.state.BuiltInDslStoreSuppliers;
import org.apache.kafka.streams.state.DslStoreSuppliers;
import org.apache.kafka.streams.state.KeyValueStore;
import org.apache.kafka.streams.state.StoreBuilder;
import org.apache.kafka.streams.state.Stores;
import org.jspecify.annotations.Nullable;

/** Adds the operators of {@code io.millrace.api}. One that has a name takes no number, so that adding it renames nothing. */
public final class OwnSteps {
    private OwnSteps() {}

    /** A null serde stands for the stream's. */
    public static <K, V, R> KStream<K, R> async(
            KStream<K, V> input,
            CallRule<K, V, R> rule,
            @Nullable Serde<K> keySerde,
            @Nullable Serde<V> valueSerde,
            Named named) {
        DslStream<K, V> given = DslStream.of(input);
        Dsl dsl = given.dsl;
        String name = nameOf(dsl, named, "MILLRACE-ASYNC-", AsyncCalls.STORE);
        Serde<K> keys = keySerde == null ? given.keySerde : keySerde;
        Serde<V> values = valueSerde == null ? given.valueSerde : valueSerde;
        DslNode node = dsl.operator(name, List.of(partitioned(given, name, keys, values)), AsyncCalls.node(name, rule))
                .with(Trait.CHANGES_VALUES, Trait.TAKES_NULL_KEYS)
                .bringing(rowStore(dsl, name + AsyncCalls.STORE, "records that await a call", keys, values));
        return new DslStream<>(dsl, node, keys, null, false);
    }

    /** A null {@code id} compares keys alone. */
    public static <K, V, I> KStream<K, V> distinct(
            KStream<K, V> input,
            @Nullable BiFunction<? super K, ? super V, ? extends I> id,
            Serde<I> idSerde,
            long withinMs,
            Named named) {
        DslStream<K, V> given = DslStream.of(input);
        Dsl dsl = given.dsl;
        String name = nameOf(dsl, named, "MILLRACE-DISTINCT-", "-ids");
        String storeName = name + "-ids";
        Deduplication.Rule<K, V, I> rule = new Deduplication.Rule<>(id, given.keySerde, idSerde, withinMs);
        DslStore store = new DslStore(
                        dsl,
                        storeName,
                        null,
                        (suppliers, format) -> Stores.windowStoreBuilder(
                                BuiltInSupplier.ordered(
                                        ApacheLayout.Order.NONE,
                                        BuiltInSupplier.window(
                                                storeName,
                                                hasDisk(suppliers),
                                                DslStoreFormat.PLAIN,
                                                Duration.ofMillis(rule.retentionMs()),
                                                Duration.ofMillis(withinMs),
                                                false)),
                                Serdes.ByteArray(),
                                Serdes.ByteArray()))
                .holding("ids in windows of " + withinMs + " ms");
        OperatorFactory<K, V, K, V> operator = (context, out) -> new Deduplication<>(context, out, rule, storeName);
        DslNode node = dsl.operator(name, List.of(partitioned(given, name, given.keySerde, given.valueSerde)), operator)
                .with(Trait.PASSES_ON, Trait.TAKES_NULL_KEYS)
                .bringing(store);
        return new DslStream<>(dsl, node, given.keySerde, given.valueSerde, false);
    }

    public static <K, V> KTable<K, V> expiring(KTable<K, V> input, long ageMs, boolean byWallClock, Named named) {
        DslTable<K, V> given = (DslTable<K, V>) input;
        if (given.versioned || given.node.windowed.isPresent()) {
            throw new IllegalArgumentException(
                    given.versioned
                            ? "The rows of a versioned table cannot expire. Give the table a key-value store."
                            : "Windows expire by their store's retention. Set that with Materialized.withRetention().");
        }
        Dsl dsl = given.dsl;
        String name = nameOf(dsl, named, "MILLRACE-EXPIRY-", RowExpiry.SCHEDULE);
        DslTable<K, V> table = given.node.has(Trait.OWNS_ROWS) ? given : copyOf(given, name);
        String store = table.origin.view().stores().iterator().next();
        if (!dsl.expiringStores.add(store)) {
            throw new IllegalArgumentException("The rows of store " + store + " expire already. A table has one age.");
        }
        RowExpiry.Rule rule = new RowExpiry.Rule(store, ageMs, byWallClock, true);
        DslNode node = dsl.operator(name, List.of(table.node), RowExpiry.node(name, rule))
                .using(List.of(store));
        expiryStores(dsl, name, rule).forEach(node::bringing);
        return new DslTable<>(
                dsl, node, table.keySerde, table.valueSerde, table.origin, false, table.queryableStoreName());
    }

    /** Rows that are computed from another table's can expire only in a store of their own. */
    private static <K, V> DslTable<K, V> copyOf(DslTable<K, V> table, String name) {
        Dsl dsl = table.dsl;
        DslNode updates = dsl.fixedKeyOperator(name + "-updates", table.node, TableOperators.<K, V>toStream());
        Materialized<K, V, KeyValueStore<Bytes, byte[]>> store = Materialized.as(name + "-store");
        return DslTable.of(
                dsl,
                name + "-rows",
                updates,
                new Materialization<>(dsl, store).inheriting(table.keySerde, table.valueSerde));
    }

    /** Adds the node that expires the rows of a processor's store, and returns its name. */
    public static String addExpiry(Graph graph, List<String> parents, RowExpiry.Rule rule) {
        String name = rule.store() + "-expiry";
        graph.addOperator(name, RowExpiry.node(name, rule), expiryStores(new Dsl(graph), name, rule), parents);
        graph.connect(name, rule.store());
        return name;
    }

    private static Set<StoreBuilder<?>> expiryStores(Dsl dsl, String name, RowExpiry.Rule rule) {
        String clock = rule.byWallClock() ? "the wall clock" : "event time";
        return new LinkedHashSet<>(List.of(
                byteStore(dsl, name + RowExpiry.TIMES, "times of writes by " + clock),
                byteStore(dsl, name + RowExpiry.SCHEDULE, "keys in the order of " + clock)));
    }

    /** Adds a processor, and above it the node that keeps its timers. */
    public static void addTimerProcessor(
            Graph graph,
            String name,
            List<String> parents,
            OperatorFactory<?, Object, ?, ?> processor,
            Set<StoreBuilder<?>> brought,
            @Nullable Serde<?> keySerde) {
        Dsl dsl = new Dsl(graph);
        String timers = name + KeyedTimers.TIMERS;
        Set<StoreBuilder<?>> stores = new LinkedHashSet<>(List.of(
                rowStore(dsl, timers, "timers", keySerde, Serdes.ByteArray()),
                byteStore(dsl, name + KeyedTimers.SCHEDULE, "timers in the order of their times")));
        graph.addOperator(timers, KeyedTimers.above(name), stores, parents);
        graph.addOperator(name, processor.timed(Timing.PROCESSOR), brought, List.of(timers));
    }

    private static String nameOf(Dsl dsl, Named named, String prefix, String storeSuffix) {
        String given = Names.of(Objects.requireNonNull(named, "named must not be null"));
        if (given != null) {
            return given;
        }
        String name = dsl.names.next(prefix);
        dsl.names.unnamedStore(name + storeSuffix, true);
        return name;
    }

    /** The step from which a stream comes with equal keys in one task. */
    private static <K, V> DslNode partitioned(
            DslStream<K, V> stream, String name, @Nullable Serde<K> keys, @Nullable Serde<V> values) {
        // The nodes are named after the operator, so the numbers that they take come from a counter of their own.
        return stream.rekeyed
                ? Repartition.automatic(new Names(), name, keys, values)
                        .requested(null, OptionalInt.empty())
                        .addBelow(stream.dsl, stream.node)
                : stream.node;
    }

    private static DslStore byteStore(Dsl dsl, String name, String rows) {
        return rowStore(dsl, name, rows, Serdes.ByteArray(), Serdes.ByteArray());
    }

    /** The store lends its serdes to the operator, which writes rows of its own. */
    private static DslStore rowStore(
            Dsl dsl, String name, String rows, @Nullable Serde<?> keys, @Nullable Serde<?> values) {
        return new DslStore(
                        dsl,
                        name,
                        null,
                        (suppliers, format) -> Stores.keyValueStoreBuilder(
                                hasDisk(suppliers)
                                        ? BuiltInSupplier.buffer(name, DslStoreFormat.PLAIN)
                                        : Stores.inMemoryKeyValueStore(name),
                                keys,
                                values))
                .holding(rows)
                .waitingForTime();
    }

    /** An application that keeps all its stores in memory may have no disk to write to. */
    private static boolean hasDisk(DslStoreSuppliers suppliers) {
        return !(suppliers instanceof BuiltInDslStoreSuppliers.InMemoryDslStoreSuppliers);
    }
}
