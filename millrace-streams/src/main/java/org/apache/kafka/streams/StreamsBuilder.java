package org.apache.kafka.streams;

import static java.util.Objects.requireNonNull;

import io.millrace.compat.BinaryOnly;
import io.millrace.compat.RemovedFromStreamsBuilder;
import io.millrace.dsl.Dsl;
import io.millrace.dsl.Sources;
import java.util.Collection;
import java.util.Collections;
import java.util.List;
import java.util.Properties;
import java.util.regex.Pattern;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.kstream.Consumed;
import org.apache.kafka.streams.kstream.GlobalKTable;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.KTable;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.processor.api.ProcessorSupplier;
import org.apache.kafka.streams.state.KeyValueStore;
import org.apache.kafka.streams.state.StoreBuilder;

/**
 * Defines a {@link Topology} in terms of streams and tables.
 *
 * <p>Stores and internal topics that you do not name are numbered in the order of the calls. Name them if the
 * application is to keep its state when operators are added or removed.
 */
public class StreamsBuilder implements RemovedFromStreamsBuilder<BinaryOnly<?, ?>> {
    /** What {@link #build()} fills and returns. */
    protected final Topology topology;

    private final Dsl dsl;
    private final Sources sources;

    public StreamsBuilder() {
        this.topology = new Topology();
        this.dsl = new Dsl(topology.graph);
        this.sources = dsl.sources;
    }

    /** A builder that obeys the settings which matter while a topology is defined, such as {@code processor.wrapper.class}. */
    @SuppressWarnings({"this-escape", "ConstructorInvokesOverridable"}) // Subclasses supply their own kind of topology.
    public StreamsBuilder(TopologyConfig topologyConfigs) {
        this.topology = newTopology(topologyConfigs);
        this.dsl = new Dsl(topology.graph);
        this.sources = dsl.sources;
    }

    /** Creates the empty topology. It is called from the constructor. */
    protected Topology newTopology(TopologyConfig topologyConfigs) {
        return new Topology(topologyConfigs);
    }

    /** Reads a topic as a stream, with the default serdes. */
    public synchronized <K, V> KStream<K, V> stream(String topic) {
        return stream(Collections.singleton(topic));
    }

    /** Reads a topic as a stream. Grouping and joins by key expect it to be partitioned by key. */
    public synchronized <K, V> KStream<K, V> stream(String topic, Consumed<K, V> consumed) {
        return stream(Collections.singleton(topic), consumed);
    }

    /** Reads several topics as one stream, with the default serdes. */
    public synchronized <K, V> KStream<K, V> stream(Collection<String> topics) {
        return stream(topics, Consumed.with(null, null));
    }

    /** Reads several topics as one stream. Records keep their order only within a partition. */
    public synchronized <K, V> KStream<K, V> stream(Collection<String> topics, Consumed<K, V> consumed) {
        return sources.stream(requireNonNull(topics, "topics must not be null"), null, consumed);
    }

    /** Reads all topics that match as one stream, with the default serdes. */
    public synchronized <K, V> KStream<K, V> stream(Pattern topicPattern) {
        return stream(topicPattern, Consumed.with(null, null));
    }

    /** Reads all topics that match as one stream, including those that are created later. */
    public synchronized <K, V> KStream<K, V> stream(Pattern topicPattern, Consumed<K, V> consumed) {
        return sources.stream(List.of(), requireNonNull(topicPattern, "topicPattern must not be null"), consumed);
    }

    /**
     * Reads a topic as a table: each record replaces the row of its key, a null value deletes it, and records without
     * a key are dropped. The store uses the serdes of {@code consumed}, and can be queried if it is named.
     */
    public synchronized <K, V> KTable<K, V> table(
            String topic, Consumed<K, V> consumed, Materialized<K, V, KeyValueStore<Bytes, byte[]>> materialized) {
        return sources.table(topic, consumed, materialized);
    }

    /** Reads a topic as a table, with the default serdes. It gets a store only if an operator needs one. */
    public synchronized <K, V> KTable<K, V> table(String topic) {
        return table(topic, Consumed.<K, V>with(null, null));
    }

    /** Reads a topic as a table. It gets a store only if an operator needs one. */
    public synchronized <K, V> KTable<K, V> table(String topic, Consumed<K, V> consumed) {
        return sources.table(topic, consumed, Materialized.with(null, null));
    }

    /** Reads a topic as a table, with the serdes of its store. */
    public synchronized <K, V> KTable<K, V> table(
            String topic, Materialized<K, V, KeyValueStore<Bytes, byte[]>> materialized) {
        return sources.table(topic, sources.consumedLike(materialized), materialized);
    }

    /** Reads a whole topic into a table on every instance. */
    public synchronized <K, V> GlobalKTable<K, V> globalTable(String topic, Consumed<K, V> consumed) {
        return sources.globalTable(topic, consumed, Materialized.with(null, null));
    }

    /** Reads a whole topic into a table on every instance, with the default serdes. */
    public synchronized <K, V> GlobalKTable<K, V> globalTable(String topic) {
        return globalTable(topic, Consumed.<K, V>with(null, null));
    }

    /**
     * Reads a whole topic into a table on every instance. The store uses the serdes of {@code consumed}, has no
     * changelog, and cannot be versioned.
     */
    public synchronized <K, V> GlobalKTable<K, V> globalTable(
            String topic, Consumed<K, V> consumed, Materialized<K, V, KeyValueStore<Bytes, byte[]>> materialized) {
        return sources.globalTable(topic, consumed, materialized);
    }

    /** Reads a whole topic into a table on every instance, with the serdes of its store. */
    public synchronized <K, V> GlobalKTable<K, V> globalTable(
            String topic, Materialized<K, V, KeyValueStore<Bytes, byte[]>> materialized) {
        return sources.globalTable(topic, sources.consumedLike(materialized), materialized);
    }

    /** Adds a store for the processors and transformers that name it. */
    public synchronized StreamsBuilder addStateStore(StoreBuilder<?> builder) {
        dsl.addStore(requireNonNull(builder, "builder must not be null"));
        return this;
    }

    /**
     * Adds a store that the given processor fills from the whole of a topic, on every instance. Every processor can
     * read it without naming it.
     */
    public synchronized <KIn, VIn> StreamsBuilder addGlobalStore(
            StoreBuilder<?> storeBuilder,
            String topic,
            Consumed<KIn, VIn> consumed,
            ProcessorSupplier<KIn, VIn, Void, Void> stateUpdateSupplier) {
        sources.globalStore(
                requireNonNull(storeBuilder, "storeBuilder must not be null"), topic, consumed, stateUpdateSupplier);
        return this;
    }

    /** Returns the topology without optimizing it. A further call adds what is new to the same object. */
    public synchronized Topology build() {
        return build(null);
    }

    /** Returns the topology, optimized as {@code topology.optimization} in the properties says. They may be null. */
    public synchronized Topology build(Properties props) {
        dsl.build(props);
        return topology;
    }
}
