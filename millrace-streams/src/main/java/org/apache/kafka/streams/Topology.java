package org.apache.kafka.streams;

import io.millrace.compat.BinaryOnly;
import io.millrace.compat.RemovedFromTopology;
import io.millrace.node.UserProcessors;
import io.millrace.plan.Graph;
import io.millrace.plan.NodeSpec;
import io.millrace.support.ClientsRelease;
import io.millrace.support.SoleEngine;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Pattern;
import org.apache.kafka.common.serialization.Deserializer;
import org.apache.kafka.common.serialization.Serializer;
import org.apache.kafka.streams.errors.TopologyException;
import org.apache.kafka.streams.processor.StateStore;
import org.apache.kafka.streams.processor.StreamPartitioner;
import org.apache.kafka.streams.processor.TimestampExtractor;
import org.apache.kafka.streams.processor.TopicNameExtractor;
import org.apache.kafka.streams.processor.api.ProcessorSupplier;
import org.apache.kafka.streams.state.StoreBuilder;

/**
 * A graph in which sources read topics, processors work on their records, and sinks write topics. Add parents before
 * their children. A null serializer, deserializer, timestamp extractor or reset policy stands for the configured default.
 */
public class Topology implements RemovedFromTopology<BinaryOnly<?, ?>> {
    final Graph graph;

    /** An empty topology. */
    public Topology() {
        SoleEngine.require();
        ClientsRelease.require();
        this.graph = new Graph(null);
    }

    /** An empty topology with the settings that apply while it is built, such as a processor wrapper. */
    public Topology(TopologyConfig config) {
        SoleEngine.require();
        ClientsRelease.require();
        this.graph = new Graph(Objects.requireNonNull(config, "topologyConfigs must not be null"));
    }

    /**
     * Where to start reading a partition that has no committed offset.
     *
     * @deprecated use {@link org.apache.kafka.streams.AutoOffsetReset}
     */
    @Deprecated
    public enum AutoOffsetReset {
        EARLIEST,
        LATEST
    }

    /** Adds a source that reads topics. */
    public synchronized Topology addSource(String name, String... topics) {
        return source(null, name, null, null, null, topics);
    }

    /**
     * Adds a source that reads topics.
     *
     * @deprecated use the overload that takes {@link org.apache.kafka.streams.AutoOffsetReset}
     */
    @Deprecated
    public synchronized Topology addSource(AutoOffsetReset offsetReset, String name, String... topics) {
        return source(current(offsetReset), name, null, null, null, topics);
    }

    /** Adds a source that reads topics. */
    public synchronized Topology addSource(
            org.apache.kafka.streams.AutoOffsetReset offsetReset, String name, String... topics) {
        return source(offsetReset, name, null, null, null, topics);
    }

    /** Adds a source that reads topics. */
    public synchronized Topology addSource(TimestampExtractor timestampExtractor, String name, String... topics) {
        return source(null, name, timestampExtractor, null, null, topics);
    }

    /**
     * Adds a source that reads topics.
     *
     * @deprecated use the overload that takes {@link org.apache.kafka.streams.AutoOffsetReset}
     */
    @Deprecated
    public synchronized Topology addSource(
            AutoOffsetReset offsetReset, TimestampExtractor timestampExtractor, String name, String... topics) {
        return source(current(offsetReset), name, timestampExtractor, null, null, topics);
    }

    /** Adds a source that reads topics. */
    public synchronized Topology addSource(
            org.apache.kafka.streams.AutoOffsetReset offsetReset,
            TimestampExtractor timestampExtractor,
            String name,
            String... topics) {
        return source(offsetReset, name, timestampExtractor, null, null, topics);
    }

    /** Adds a source that reads topics. */
    public synchronized <K, V> Topology addSource(
            String name, Deserializer<K> keyDeserializer, Deserializer<V> valueDeserializer, String... topics) {
        return source(null, name, null, keyDeserializer, valueDeserializer, topics);
    }

    /**
     * Adds a source that reads topics.
     *
     * @deprecated use the overload that takes {@link org.apache.kafka.streams.AutoOffsetReset}
     */
    @Deprecated
    public synchronized <K, V> Topology addSource(
            AutoOffsetReset offsetReset,
            String name,
            Deserializer<K> keyDeserializer,
            Deserializer<V> valueDeserializer,
            String... topics) {
        return source(current(offsetReset), name, null, keyDeserializer, valueDeserializer, topics);
    }

    /** Adds a source that reads topics. */
    public synchronized <K, V> Topology addSource(
            org.apache.kafka.streams.AutoOffsetReset offsetReset,
            String name,
            Deserializer<K> keyDeserializer,
            Deserializer<V> valueDeserializer,
            String... topics) {
        return source(offsetReset, name, null, keyDeserializer, valueDeserializer, topics);
    }

    /**
     * Adds a source that reads topics.
     *
     * @deprecated use the overload that takes {@link org.apache.kafka.streams.AutoOffsetReset}
     */
    @Deprecated
    public synchronized <K, V> Topology addSource(
            AutoOffsetReset offsetReset,
            String name,
            TimestampExtractor timestampExtractor,
            Deserializer<K> keyDeserializer,
            Deserializer<V> valueDeserializer,
            String... topics) {
        return source(current(offsetReset), name, timestampExtractor, keyDeserializer, valueDeserializer, topics);
    }

    /** Adds a source that reads topics. */
    public synchronized <K, V> Topology addSource(
            org.apache.kafka.streams.AutoOffsetReset offsetReset,
            String name,
            TimestampExtractor timestampExtractor,
            Deserializer<K> keyDeserializer,
            Deserializer<V> valueDeserializer,
            String... topics) {
        return source(offsetReset, name, timestampExtractor, keyDeserializer, valueDeserializer, topics);
    }

    /** Adds a source that reads the topics that match a pattern. */
    public synchronized Topology addSource(String name, Pattern topicPattern) {
        return source(null, name, null, null, null, topicPattern);
    }

    /**
     * Adds a source that reads the topics that match a pattern.
     *
     * @deprecated use the overload that takes {@link org.apache.kafka.streams.AutoOffsetReset}
     */
    @Deprecated
    public synchronized Topology addSource(AutoOffsetReset offsetReset, String name, Pattern topicPattern) {
        return source(current(offsetReset), name, null, null, null, topicPattern);
    }

    /** Adds a source that reads the topics that match a pattern. */
    public synchronized Topology addSource(
            org.apache.kafka.streams.AutoOffsetReset offsetReset, String name, Pattern topicPattern) {
        return source(offsetReset, name, null, null, null, topicPattern);
    }

    /** Adds a source that reads the topics that match a pattern. */
    public synchronized Topology addSource(TimestampExtractor timestampExtractor, String name, Pattern topicPattern) {
        return source(null, name, timestampExtractor, null, null, topicPattern);
    }

    /**
     * Adds a source that reads the topics that match a pattern.
     *
     * @deprecated use the overload that takes {@link org.apache.kafka.streams.AutoOffsetReset}
     */
    @Deprecated
    public synchronized Topology addSource(
            AutoOffsetReset offsetReset, TimestampExtractor timestampExtractor, String name, Pattern topicPattern) {
        return source(current(offsetReset), name, timestampExtractor, null, null, topicPattern);
    }

    /** Adds a source that reads the topics that match a pattern. */
    public synchronized Topology addSource(
            org.apache.kafka.streams.AutoOffsetReset offsetReset,
            TimestampExtractor timestampExtractor,
            String name,
            Pattern topicPattern) {
        return source(offsetReset, name, timestampExtractor, null, null, topicPattern);
    }

    /** Adds a source that reads the topics that match a pattern. */
    public synchronized <K, V> Topology addSource(
            String name, Deserializer<K> keyDeserializer, Deserializer<V> valueDeserializer, Pattern topicPattern) {
        return source(null, name, null, keyDeserializer, valueDeserializer, topicPattern);
    }

    /**
     * Adds a source that reads the topics that match a pattern.
     *
     * @deprecated use the overload that takes {@link org.apache.kafka.streams.AutoOffsetReset}
     */
    @Deprecated
    public synchronized <K, V> Topology addSource(
            AutoOffsetReset offsetReset,
            String name,
            Deserializer<K> keyDeserializer,
            Deserializer<V> valueDeserializer,
            Pattern topicPattern) {
        return source(current(offsetReset), name, null, keyDeserializer, valueDeserializer, topicPattern);
    }

    /** Adds a source that reads the topics that match a pattern. */
    public synchronized <K, V> Topology addSource(
            org.apache.kafka.streams.AutoOffsetReset offsetReset,
            String name,
            Deserializer<K> keyDeserializer,
            Deserializer<V> valueDeserializer,
            Pattern topicPattern) {
        return source(offsetReset, name, null, keyDeserializer, valueDeserializer, topicPattern);
    }

    /**
     * Adds a source that reads the topics that match a pattern.
     *
     * @deprecated use the overload that takes {@link org.apache.kafka.streams.AutoOffsetReset}
     */
    @Deprecated
    public synchronized <K, V> Topology addSource(
            AutoOffsetReset offsetReset,
            String name,
            TimestampExtractor timestampExtractor,
            Deserializer<K> keyDeserializer,
            Deserializer<V> valueDeserializer,
            Pattern topicPattern) {
        return source(current(offsetReset), name, timestampExtractor, keyDeserializer, valueDeserializer, topicPattern);
    }

    /** Adds a source that reads the topics that match a pattern. */
    public synchronized <K, V> Topology addSource(
            org.apache.kafka.streams.AutoOffsetReset offsetReset,
            String name,
            TimestampExtractor timestampExtractor,
            Deserializer<K> keyDeserializer,
            Deserializer<V> valueDeserializer,
            Pattern topicPattern) {
        return source(offsetReset, name, timestampExtractor, keyDeserializer, valueDeserializer, topicPattern);
    }

    /** Adds a sink that writes what its parents forward to a topic. */
    public synchronized Topology addSink(String name, String topic, String... parentNames) {
        return addSink(name, topic, null, null, (StreamPartitioner<Object, Object>) null, parentNames);
    }

    /** Adds a sink that writes what its parents forward to a topic. */
    public synchronized <K, V> Topology addSink(
            String name, String topic, StreamPartitioner<? super K, ? super V> partitioner, String... parentNames) {
        return addSink(name, topic, null, null, partitioner, parentNames);
    }

    /** Adds a sink that writes what its parents forward to a topic. */
    public synchronized <K, V> Topology addSink(
            String name,
            String topic,
            Serializer<K> keySerializer,
            Serializer<V> valueSerializer,
            String... parentNames) {
        return addSink(
                name, topic, keySerializer, valueSerializer, (StreamPartitioner<Object, Object>) null, parentNames);
    }

    /** Adds a sink that writes what its parents forward to a topic. */
    public synchronized <K, V> Topology addSink(
            String name,
            String topic,
            Serializer<K> keySerializer,
            Serializer<V> valueSerializer,
            StreamPartitioner<? super K, ? super V> partitioner,
            String... parentNames) {
        Objects.requireNonNull(topic, "topic must not be null");
        graph.addSink(
                new NodeSpec.Sink<K, V>(name, topic, null, keySerializer, valueSerializer, partitioner),
                parents(parentNames));
        return this;
    }

    /** Adds a sink that writes what its parents forward to a topic chosen for each record. */
    public synchronized <K, V> Topology addSink(
            String name, TopicNameExtractor<? super K, ? super V> topicExtractor, String... parentNames) {
        return addSink(name, topicExtractor, null, null, (StreamPartitioner<Object, Object>) null, parentNames);
    }

    /** Adds a sink that writes what its parents forward to a topic chosen for each record. */
    public synchronized <K, V> Topology addSink(
            String name,
            TopicNameExtractor<? super K, ? super V> topicExtractor,
            StreamPartitioner<? super K, ? super V> partitioner,
            String... parentNames) {
        return addSink(name, topicExtractor, null, null, partitioner, parentNames);
    }

    /** Adds a sink that writes what its parents forward to a topic chosen for each record. */
    public synchronized <K, V> Topology addSink(
            String name,
            TopicNameExtractor<? super K, ? super V> topicExtractor,
            Serializer<K> keySerializer,
            Serializer<V> valueSerializer,
            String... parentNames) {
        return addSink(
                name,
                topicExtractor,
                keySerializer,
                valueSerializer,
                (StreamPartitioner<Object, Object>) null,
                parentNames);
    }

    /** Adds a sink that writes what its parents forward to a topic chosen for each record. */
    public synchronized <K, V> Topology addSink(
            String name,
            TopicNameExtractor<? super K, ? super V> topicExtractor,
            Serializer<K> keySerializer,
            Serializer<V> valueSerializer,
            StreamPartitioner<? super K, ? super V> partitioner,
            String... parentNames) {
        Objects.requireNonNull(topicExtractor, "topicExtractor must not be null");
        graph.addSink(
                new NodeSpec.Sink<K, V>(name, null, topicExtractor, keySerializer, valueSerializer, partitioner),
                parents(parentNames));
        return this;
    }

    /** Adds a processor, with the stores that its supplier declares. The supplier must return a new object each time. */
    public synchronized <KIn, VIn, KOut, VOut> Topology addProcessor(
            String name, ProcessorSupplier<KIn, VIn, KOut, VOut> processorSupplier, String... parentNames) {
        UserProcessors.requireFreshInstances(processorSupplier);
        graph.addProcessor(name, processorSupplier, parents(parentNames));
        return this;
    }

    /** Adds a store, and lets the named processors use it. */
    public synchronized <S extends StateStore> Topology addStateStore(
            StoreBuilder<S> storeBuilder, String... processorNames) {
        graph.addStore(storeBuilder);
        if (processorNames != null) {
            for (String processor : processorNames) {
                graph.connect(processor, storeBuilder.name());
            }
        }
        return this;
    }

    /** Adds a store that is filled from a topic and needs no changelog, with the default timestamp extractor. */
    public synchronized <K, V, S extends StateStore> Topology addReadOnlyStateStore(
            StoreBuilder<S> storeBuilder,
            String sourceName,
            Deserializer<K> keyDeserializer,
            Deserializer<V> valueDeserializer,
            String topic,
            String processorName,
            ProcessorSupplier<K, V, Void, Void> stateUpdateSupplier) {
        return addReadOnlyStateStore(
                storeBuilder,
                sourceName,
                null,
                keyDeserializer,
                valueDeserializer,
                topic,
                processorName,
                stateUpdateSupplier);
    }

    /**
     * Adds a store that is filled from a topic and needs no changelog. It is restored by copying that topic's records into it, so
     * the processor must store them unchanged.
     */
    public synchronized <K, V, S extends StateStore> Topology addReadOnlyStateStore(
            StoreBuilder<S> storeBuilder,
            String sourceName,
            TimestampExtractor timestampExtractor,
            Deserializer<K> keyDeserializer,
            Deserializer<V> valueDeserializer,
            String topic,
            String processorName,
            ProcessorSupplier<K, V, Void, Void> stateUpdateSupplier) {
        Objects.requireNonNull(storeBuilder, "storeBuilder must not be null").withLoggingDisabled();
        source(null, sourceName, timestampExtractor, keyDeserializer, valueDeserializer, new String[] {topic});
        addProcessor(processorName, stateUpdateSupplier, sourceName);
        addStateStore(storeBuilder, processorName);
        graph.restoreFromSource(storeBuilder.name(), topic);
        return this;
    }

    /** Adds a store that every instance fills from all partitions of a topic, with the default timestamp extractor. */
    public synchronized <K, V, S extends StateStore> Topology addGlobalStore(
            StoreBuilder<S> storeBuilder,
            String sourceName,
            Deserializer<K> keyDeserializer,
            Deserializer<V> valueDeserializer,
            String topic,
            String processorName,
            ProcessorSupplier<K, V, Void, Void> stateUpdateSupplier) {
        return addGlobalStore(
                storeBuilder,
                sourceName,
                null,
                keyDeserializer,
                valueDeserializer,
                topic,
                processorName,
                stateUpdateSupplier);
    }

    /** Adds a store that every instance fills from all partitions of a topic. Any processor may read it. */
    public synchronized <K, V, S extends StateStore> Topology addGlobalStore(
            StoreBuilder<S> storeBuilder,
            String sourceName,
            TimestampExtractor timestampExtractor,
            Deserializer<K> keyDeserializer,
            Deserializer<V> valueDeserializer,
            String topic,
            String processorName,
            ProcessorSupplier<K, V, Void, Void> stateUpdateSupplier) {
        UserProcessors.requireFreshInstances(stateUpdateSupplier);
        Objects.requireNonNull(storeBuilder, "storeBuilder must not be null");
        graph.addGlobalStore(
                storeBuilder,
                new NodeSpec.Source<>(
                        sourceName, topics(topic), null, keyDeserializer, valueDeserializer, timestampExtractor, null),
                processorName,
                UserProcessors.of(stateUpdateSupplier));
        return this;
    }

    /** Lets a processor use stores that have been added. */
    public synchronized Topology connectProcessorAndStateStores(String processorName, String... stateStoreNames) {
        Objects.requireNonNull(processorName, "processorName must not be null");
        if (Objects.requireNonNull(stateStoreNames, "stateStoreNames must not be null").length == 0) {
            throw new TopologyException("Name at least one store to connect.");
        }
        for (String store : stateStoreNames) {
            graph.connect(processorName, store);
        }
        return this;
    }

    /** The nodes as they are now, grouped into the sub-topologies that run as tasks. */
    public synchronized TopologyDescription describe() {
        return graph.describe();
    }

    private <K, V> Topology source(
            org.apache.kafka.streams.AutoOffsetReset reset,
            String name,
            TimestampExtractor timestamps,
            Deserializer<K> keys,
            Deserializer<V> values,
            String[] topics) {
        graph.addSource(new NodeSpec.Source<>(name, topics(topics), null, keys, values, timestamps, reset));
        return this;
    }

    private <K, V> Topology source(
            org.apache.kafka.streams.AutoOffsetReset reset,
            String name,
            TimestampExtractor timestamps,
            Deserializer<K> keys,
            Deserializer<V> values,
            Pattern pattern) {
        Objects.requireNonNull(pattern, "topicPattern must not be null");
        graph.addSource(new NodeSpec.Source<>(name, Set.of(), pattern, keys, values, timestamps, reset));
        return this;
    }

    private static Set<String> topics(String... topics) {
        Set<String> all = new LinkedHashSet<>();
        for (String topic : Objects.requireNonNull(topics, "topics must not be null")) {
            all.add(Objects.requireNonNull(topic, "topic name must not be null"));
        }
        return all;
    }

    private static List<String> parents(String... names) {
        return Arrays.asList(Objects.requireNonNull(names, "predecessorNames must not be null"));
    }

    private static org.apache.kafka.streams.AutoOffsetReset current(AutoOffsetReset reset) {
        if (reset == null) {
            return null;
        }
        return reset == AutoOffsetReset.EARLIEST
                ? org.apache.kafka.streams.AutoOffsetReset.earliest()
                : org.apache.kafka.streams.AutoOffsetReset.latest();
    }
}
