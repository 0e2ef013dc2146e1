package io.millrace.dsl;

import io.millrace.dsl.DslNode.Trait;
import io.millrace.node.UserProcessors;
import io.millrace.operator.StoredView;
import io.millrace.operator.TableOperators;
import io.millrace.operator.TableOutput;
import io.millrace.plan.NodeSpec;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Pattern;
import org.apache.kafka.common.serialization.Deserializer;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.AutoOffsetReset;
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

    private final Dsl dsl;
    /** By the set of topics, or by the text of the pattern. */
    private final Map<Object, Streamed> firstByTopics = new HashMap<>();

    Sources(Dsl dsl) {
        this.dsl = dsl;
    }

    /** Reads the topics, or those that match the pattern if there is one. */
    public <K, V> KStream<K, V> stream(Collection<String> topics, @Nullable Pattern pattern, Consumed<K, V> consumed) {
        Options<K, V> options = new Options<>(consumed);
        NodeSpec.Source<K, V> spec = options.spec(dsl.names.node(options.name(), SOURCE), topics, pattern);
        DslNode node = add(spec);
        Streamed streamed = new Streamed(node, spec.reset());
        Streamed first = firstByTopics.putIfAbsent(pattern == null ? spec.topics() : pattern.pattern(), streamed);
        if (first != null) {
            dsl.beforeWriting(() -> share(first, streamed));
        }
        return new DslStream<>(dsl, node, options.keySerde(), options.valueSerde(), false);
    }

    public <K, V> KTable<K, V> table(
            String topic, Consumed<K, V> consumed, Materialized<K, V, KeyValueStore<Bytes, byte[]>> materialized) {
        Options<K, V> options = new Options<>(consumed);
        Materialization<K, V, ?> store = options.store(dsl, topic, materialized);
        DslNode source = add(options.tableSource(dsl, topic));
        String name = dsl.names.node(options.name(), TABLE_SOURCE);
        DslTable<K, V> table = DslTable.of(dsl, name, source, store);
        dsl.add(name, List.of(), (node, graph) -> {
            if (dsl.optimizes(StreamsConfig.REUSE_KTABLE_SOURCE_TOPICS)
                    && !table.node.broughtStores.isEmpty()
                    && !dsl.expiringStores.contains(store.name())) {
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
            throw new TopologyException("A global table cannot have a versioned store.");
        }
        store.withLoggingDisabled();
        DslStore builder = store.keyValueStore();
        NodeSpec.Source<K, V> source = options.tableSource(dsl, topic);
        String name = dsl.names.node(options.name(), TABLE_SOURCE);
        dsl.add(
                name,
                List.of(),
                (node, graph) -> graph.addGlobalStore(
                        builder, source, name, TableOperators.source(new TableOutput(store.name()))));
        return new DslGlobalTable<>(new StoredView<>(store.name(), false), store.givenName());
    }

    public <K, V> void globalStore(
            StoreBuilder<?> store, String topic, Consumed<K, V> consumed, ProcessorSupplier<K, V, Void, Void> updater) {
        Options<K, V> options = new Options<>(consumed);
        UserProcessors.requireFreshInstances(updater);
        store.withLoggingDisabled();
        NodeSpec.Source<K, V> source = options.tableSource(dsl, topic);
        String name = dsl.names.node(options.name(), TABLE_SOURCE);
        dsl.add(
                name,
                List.of(),
                (node, graph) -> graph.addGlobalStore(store, source, name, UserProcessors.of(updater)));
    }

    /** The topic's options for a table that was given only its store's. */
    public <K, V> Consumed<K, V> consumedLike(Materialized<K, V, KeyValueStore<Bytes, byte[]>> materialized) {
        Materialization<K, V, ?> store = new Materialization<>(dsl, materialized);
        return Consumed.with(store.keySerde(), store.valueSerde());
    }

    static <T> @Nullable Deserializer<T> deserializer(@Nullable Serde<T> serde) {
        return serde == null ? null : serde.deserializer();
    }

    private DslNode add(NodeSpec.Source<?, ?> spec) {
        return dsl.add(spec.name(), List.of(), (node, graph) -> graph.addSource(spec))
                .with(Trait.SOURCE);
    }

    /** A topic can have only one source, so a second stream of the very same topics hangs below the first. */
    private void share(Streamed first, Streamed second) {
        if (!Objects.equals(first.reset, second.reset)) {
            throw new TopologyException("Streams that read the same topic must agree on its reset policy.");
        }
        dsl.remove(second.node, List.of(first.node));
    }

    private record Streamed(DslNode node, @Nullable AutoOffsetReset reset) {}

    private static final class Options<K, V> extends Consumed<K, V> {
        Options(Consumed<K, V> consumed) {
            super(Objects.requireNonNull(consumed, "consumed must not be null"));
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
            return new NodeSpec.Source<>(
                    name,
                    new LinkedHashSet<>(topics),
                    pattern,
                    deserializer(keySerde),
                    deserializer(valueSerde),
                    timestampExtractor,
                    resetPolicy);
        }

        /** Takes a number. */
        NodeSpec.Source<K, V> tableSource(Dsl dsl, String topic) {
            return spec(dsl.names.node(processorName, "-source", SOURCE), List.of(topic), null);
        }

        /** The store holds what the topic holds, so it takes the topic's serdes whatever it was given. */
        Materialization<K, V, ?> store(
                Dsl dsl, String topic, Materialized<K, V, KeyValueStore<Bytes, byte[]>> materialized) {
            Materialization<K, V, ?> store = new Materialization<>(dsl, materialized);
            store.withKeySerde(keySerde).withValueSerde(valueSerde);
            return store.orNamed(Objects.requireNonNull(topic, "topic must not be null") + "-");
        }
    }
}
