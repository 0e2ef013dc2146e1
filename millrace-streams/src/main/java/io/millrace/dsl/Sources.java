package io.millrace.dsl;

import io.millrace.dsl.DslNode.Trait;
import io.millrace.node.UserProcessors;
import io.millrace.operator.StoredView;
import io.millrace.operator.TableOperators;
import io.millrace.operator.TableOutput;
import io.millrace.plan.Graph;
import io.millrace.plan.NodeSpec;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Pattern;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.errors.TopologyException;
import org.apache.kafka.streams.kstream.Consumed;
import org.apache.kafka.streams.kstream.GlobalKTable;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.KTable;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.processor.api.ProcessorSupplier;
import org.apache.kafka.streams.state.KeyValueStore;
import org.apache.kafka.streams.state.StoreBuilder;
import org.jspecify.annotations.Nullable;

/** The streams, tables and global stores that start at a topic. */
public final class Sources {
    static final String SOURCE = "KSTREAM-SOURCE-";
    private static final String TABLE_SOURCE = "KTABLE-SOURCE-";
    private static final String SOURCE_SUFFIX = "-source";

    private final Dsl dsl;

    public Sources(Dsl dsl) {
        this.dsl = dsl;
    }

    /** Reads the topics, or those that match the pattern if there is one. */
    public <K, V> KStream<K, V> stream(Collection<String> topics, @Nullable Pattern pattern, Consumed<K, V> consumed) {
        Options<K, V> options = new Options<>(consumed);
        DslNode node = add(options.spec(dsl.names.node(options.name(), SOURCE), topics, pattern), true);
        return new DslStream<>(dsl, node, options.keySerde(), options.valueSerde(), false);
    }

    public <K, V> KTable<K, V> table(
            String topic, Consumed<K, V> consumed, Materialized<K, V, KeyValueStore<Bytes, byte[]>> materialized) {
        Options<K, V> options = new Options<>(consumed);
        Materialization<K, V, ?> store = options.store(dsl, topic, materialized);
        DslNode source =
                add(options.spec(dsl.names.node(options.name(), SOURCE_SUFFIX, SOURCE), List.of(topic), null), false);
        String name = dsl.names.node(options.name(), TABLE_SOURCE);
        DslTable<K, V> table = DslTable.of(dsl, name, source, store);
        dsl.add(name, List.of(), (node, graph) -> {
            if (dsl.optimizes(StreamsConfig.REUSE_KTABLE_SOURCE_TOPICS) && !table.node.broughtStores.isEmpty()) {
                graph.restoreFromSource(store.name(), topic);
            }
        });
        return table;
    }

    public <K, V> GlobalKTable<K, V> globalTable(
            String topic, Consumed<K, V> consumed, Materialized<K, V, KeyValueStore<Bytes, byte[]>> materialized) {
        Options<K, V> options = new Options<>(consumed);
        Materialization<K, V, ?> store = options.store(dsl, topic, materialized);
        if (store.isVersioned()) {
            throw new TopologyException("GlobalTables cannot be versioned.");
        }
        store.withLoggingDisabled();
        DslStore builder = store.keyValueStore();
        NodeSpec.Source<K, V> source =
                options.spec(dsl.names.node(options.name(), SOURCE_SUFFIX, SOURCE), List.of(topic), null);
        String name = dsl.names.node(options.name(), TABLE_SOURCE);
        dsl.add(
                name,
                List.of(),
                (node, graph) -> graph.addGlobalStore(
                        builder,
                        source,
                        name,
                        () -> graph.addOperator(
                                name,
                                TableOperators.source(new TableOutput(store.name())),
                                Set.of(builder),
                                List.of(source.name()))));
        return new DslGlobalTable<>(new StoredView<>(store.name(), false), store.givenName());
    }

    public <K, V> void globalStore(
            StoreBuilder<?> store, String topic, Consumed<K, V> consumed, ProcessorSupplier<K, V, Void, Void> updater) {
        Options<K, V> options = new Options<>(consumed);
        UserProcessors.requireFreshInstances(updater);
        store.withLoggingDisabled();
        NodeSpec.Source<K, V> source =
                options.spec(dsl.names.node(options.name(), SOURCE_SUFFIX, SOURCE), List.of(topic), null);
        String name = dsl.names.node(options.name(), TABLE_SOURCE);
        dsl.add(
                name,
                List.of(),
                (node, graph) -> graph.addGlobalStore(
                        store, source, name, () -> graph.addProcessor(name, updater, List.of(source.name()))));
    }

    private DslNode add(NodeSpec.Source<?, ?> spec, boolean shareable) {
        return dsl.add(spec.name(), List.of(), new Reader(spec, shareable)).with(Trait.SOURCE);
    }

    /** Has streams of the very same topics share the first one's source, since a topic can have only one. */
    static void mergeDuplicates(Dsl dsl, List<DslNode> nodes) {
        Map<Object, DslNode> firstByTopics = new HashMap<>();
        for (DslNode node : nodes) {
            if (node.writer instanceof Reader reader && reader.shareable) {
                NodeSpec.Source<?, ?> spec = reader.spec;
                DslNode first = firstByTopics.putIfAbsent(
                        spec.pattern() == null ? spec.topics() : spec.pattern().pattern(), node);
                if (first != null) {
                    if (!Objects.equals(((Reader) first.writer).spec.reset(), spec.reset())) {
                        throw new TopologyException(
                                "Can't configure different offset reset policies on the same input topic(s)");
                    }
                    dsl.remove(node, List.of(first));
                }
            }
        }
    }

    private record Reader(NodeSpec.Source<?, ?> spec, boolean shareable) implements DslNode.Writer {
        @Override
        public void write(DslNode node, Graph graph) {
            graph.addSource(spec);
        }
    }

    private static final class Options<K, V> extends Consumed<K, V> {
        Options(Consumed<K, V> consumed) {
            super(Objects.requireNonNull(consumed, "consumed can't be null"));
        }

        @Nullable
        String name() {
            return processorName;
        }

        @Nullable
        Serde<K> keySerde() {
            return keySerde;
        }

        @Nullable
        Serde<V> valueSerde() {
            return valueSerde;
        }

        NodeSpec.Source<K, V> spec(String name, Collection<String> topics, @Nullable Pattern pattern) {
            topics.forEach(topic -> Objects.requireNonNull(topic, "topic can't be null"));
            return new NodeSpec.Source<>(
                    name,
                    new LinkedHashSet<>(topics),
                    pattern,
                    keySerde == null ? null : keySerde.deserializer(),
                    valueSerde == null ? null : valueSerde.deserializer(),
                    timestampExtractor,
                    resetPolicy);
        }

        /** The store holds what the topic holds, so it takes the topic's serdes whatever it was given. */
        Materialization<K, V, ?> store(
                Dsl dsl, String topic, Materialized<K, V, KeyValueStore<Bytes, byte[]>> materialized) {
            Materialization<K, V, ?> store = new Materialization<>(dsl, materialized);
            store.withKeySerde(keySerde).withValueSerde(valueSerde);
            return store.orNamed(Objects.requireNonNull(topic, "topic can't be null") + "-");
        }
    }

    /** The topic's options for a table that was given only its store's. */
    public <K, V> Consumed<K, V> consumedLike(Materialized<K, V, KeyValueStore<Bytes, byte[]>> materialized) {
        Materialization<K, V, ?> store = new Materialization<>(dsl, materialized);
        return Consumed.with(store.keySerde(), store.valueSerde());
    }
}
