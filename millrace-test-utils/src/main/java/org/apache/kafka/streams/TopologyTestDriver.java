package org.apache.kafka.streams;

import static org.apache.kafka.streams.DslStoreFormat.HEADERS;
import static org.apache.kafka.streams.DslStoreFormat.PLAIN;
import static org.apache.kafka.streams.DslStoreFormat.TIMESTAMPED;

import io.millrace.testing.Driver;
import io.millrace.testing.DriverStores;
import java.io.Closeable;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.Objects;
import java.util.Properties;
import java.util.Set;
import org.apache.kafka.common.Metric;
import org.apache.kafka.common.MetricName;
import org.apache.kafka.common.serialization.Deserializer;
import org.apache.kafka.common.serialization.Serializer;
import org.apache.kafka.streams.processor.StateStore;
import org.apache.kafka.streams.state.KeyValueStore;
import org.apache.kafka.streams.state.SessionStore;
import org.apache.kafka.streams.state.SessionStoreWithHeaders;
import org.apache.kafka.streams.state.ValueAndTimestamp;
import org.apache.kafka.streams.state.ValueTimestampHeaders;
import org.apache.kafka.streams.state.VersionedKeyValueStore;
import org.apache.kafka.streams.state.WindowStore;

/**
 * Runs a topology in a test, without a broker or threads. Every topic has one partition. A record that is piped in is
 * processed and committed before the call returns, along with all that it causes, so caches merge nothing across records.
 *
 * <p>With {@code millrace.test.restart.after.each.record=true}, the driver throws its processors and local state away
 * after each piped record, and recovers from the changelogs and committed offsets. Whatever a processor keeps in fields
 * or in a store without a changelog is then lost, and its schedules start again.
 *
 * <p>The store getters return null if there is no store of that name and kind.
 */
public class TopologyTestDriver implements Closeable {
    private final Driver driver;
    private final DriverStores stores;

    /** With the default configuration, and a wall clock that starts now. */
    public TopologyTestDriver(Topology topology) {
        this(topology, new Properties());
    }

    /** The configuration needs no application id and no bootstrap servers. */
    public TopologyTestDriver(Topology topology, Properties config) {
        this(topology, config, null);
    }

    /** With the default configuration. */
    public TopologyTestDriver(Topology topology, Instant initialWallClockTimeMs) {
        this(topology, new Properties(), initialWallClockTimeMs);
    }

    /** The wall clock starts at the given time, or now if that is null, and moves only when it is advanced. */
    public TopologyTestDriver(Topology topology, Properties config, Instant initialWallClockTime) {
        driver = new Driver(
                topology.graph::plan,
                config,
                Objects.requireNonNullElseGet(initialWallClockTime, Instant::now)
                        .toEpochMilli());
        stores = new DriverStores(driver);
    }

    /** A read-only view of the metrics. */
    public Map<MetricName, ? extends Metric> metrics() {
        return driver.metrics();
    }

    /** Moves the wall clock forward, and runs the punctuations that become due. */
    public void advanceWallClockTime(Duration advance) {
        driver.advanceWallClock(
                Objects.requireNonNull(advance, "advance must not be null").toMillis());
    }

    /** A topic whose records have the time that the driver's wall clock shows now, unless they bring their own. */
    public final <K, V> TestInputTopic<K, V> createInputTopic(
            String topicName, Serializer<K> keySerializer, Serializer<V> valueSerializer) {
        return createInputTopic(
                topicName, keySerializer, valueSerializer, Instant.ofEpochMilli(driver.nowMs()), Duration.ZERO);
    }

    /** A topic whose time starts as given, and advances after each record that brings none of its own. */
    public final <K, V> TestInputTopic<K, V> createInputTopic(
            String topicName,
            Serializer<K> keySerializer,
            Serializer<V> valueSerializer,
            Instant startTimestamp,
            Duration autoAdvance) {
        return new TestInputTopic<>(driver, topicName, keySerializer, valueSerializer, startTimestamp, autoAdvance);
    }

    /** Reads any topic that the topology writes, including repartition and changelog topics under their full names. */
    public final <K, V> TestOutputTopic<K, V> createOutputTopic(
            String topicName, Deserializer<K> keyDeserializer, Deserializer<V> valueDeserializer) {
        return new TestOutputTopic<>(driver, topicName, keyDeserializer, valueDeserializer);
    }

    /** The topics to which anything has been written. */
    public final Set<String> producedTopicNames() {
        return driver.producedTopics();
    }

    /** Every store by name, as its builder built it. */
    public Map<String, StateStore> getAllStateStores() {
        return driver.stores();
    }

    /**
     * A store of the application's own kind.
     *
     * @throws IllegalArgumentException if the store is of a kind that has its own getter
     */
    public StateStore getStateStore(String name) throws IllegalArgumentException {
        return stores.custom(name);
    }

    /** The bare values of a key-value store. If it keeps timestamps, what is put through this view gets -1. */
    public <K, V> KeyValueStore<K, V> getKeyValueStore(String name) {
        return stores.builtIn(name, KeyValueStore.class, PLAIN);
    }

    /** A key-value store that keeps timestamps. */
    public <K, V> KeyValueStore<K, ValueAndTimestamp<V>> getTimestampedKeyValueStore(String name) {
        return stores.builtIn(name, KeyValueStore.class, TIMESTAMPED);
    }

    /** A key-value store that keeps timestamps and headers. */
    public <K, V> KeyValueStore<K, ValueTimestampHeaders<V>> getTimestampedKeyValueStoreWithHeaders(String name) {
        return stores.builtIn(name, KeyValueStore.class, HEADERS);
    }

    /** A versioned store. */
    public <K, V> VersionedKeyValueStore<K, V> getVersionedKeyValueStore(String name) {
        return stores.builtIn(name, VersionedKeyValueStore.class, PLAIN);
    }

    /** The bare values of a window store. If it keeps timestamps, what is put through this view gets -1. */
    public <K, V> WindowStore<K, V> getWindowStore(String name) {
        return stores.builtIn(name, WindowStore.class, PLAIN);
    }

    /** A window store that keeps timestamps. */
    public <K, V> WindowStore<K, ValueAndTimestamp<V>> getTimestampedWindowStore(String name) {
        return stores.builtIn(name, WindowStore.class, TIMESTAMPED);
    }

    /** A window store that keeps timestamps and headers. */
    public <K, V> WindowStore<K, ValueTimestampHeaders<V>> getTimestampedWindowStoreWithHeaders(String name) {
        return stores.builtIn(name, WindowStore.class, HEADERS);
    }

    /** The bare values of a session store. */
    public <K, V> SessionStore<K, V> getSessionStore(String name) {
        return stores.builtIn(name, SessionStore.class, PLAIN);
    }

    /** A session store that keeps headers. */
    public <K, V> SessionStoreWithHeaders<K, V> getSessionStoreWithHeaders(String name) {
        return stores.builtIn(name, SessionStoreWithHeaders.class, HEADERS);
    }

    /** Closes processors and stores, and deletes the local state. Output that has not been read stays readable. */
    @Override
    public void close() {
        driver.close();
    }
}
