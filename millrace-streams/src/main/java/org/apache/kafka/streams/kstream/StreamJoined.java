package org.apache.kafka.streams.kstream;

import static java.util.Objects.requireNonNull;

import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.streams.state.DslStoreSuppliers;
import org.apache.kafka.streams.state.WindowBytesStoreSupplier;

/**
 * Options of a stream-stream join and of the window stores that hold its two sides. "This" is the left side, and
 * "other" the right. Each change returns a copy.
 */
public class StreamJoined<K, V1, V2> implements NamedOperation<StreamJoined<K, V1, V2>> {
    protected final Serde<K> keySerde;
    protected final Serde<V1> valueSerde;
    protected final Serde<V2> otherValueSerde;
    protected final WindowBytesStoreSupplier thisStoreSupplier;
    protected final WindowBytesStoreSupplier otherStoreSupplier;
    protected final String name;
    protected final String storeName;
    protected final boolean loggingEnabled;
    protected final Map<String, String> topicConfig;
    protected DslStoreSuppliers dslStoreSuppliers;

    protected StreamJoined(StreamJoined<K, V1, V2> streamJoined) {
        this(requireNonNull(streamJoined, "streamJoined must not be null").draft());
    }

    private StreamJoined(Draft<K, V1, V2> draft) {
        keySerde = draft.keySerde;
        valueSerde = draft.valueSerde;
        otherValueSerde = draft.otherValueSerde;
        thisStoreSupplier = draft.thisStoreSupplier;
        otherStoreSupplier = draft.otherStoreSupplier;
        name = draft.name;
        storeName = draft.storeName;
        loggingEnabled = draft.loggingEnabled;
        topicConfig = draft.topicConfig;
        dslStoreSuppliers = draft.dslStoreSuppliers;
    }

    static <K, V1, V2> StreamJoined<K, V1, V2> defaults() {
        return new StreamJoined<>(new Draft<>());
    }

    /** Uses these stores. They need distinct names, must retain duplicates, and must fit the join's size and grace. */
    public static <K, V1, V2> StreamJoined<K, V1, V2> with(
            WindowBytesStoreSupplier storeSupplier, WindowBytesStoreSupplier otherStoreSupplier) {
        return StreamJoined.<K, V1, V2>defaults()
                .withThisStoreSupplier(storeSupplier)
                .withOtherStoreSupplier(otherStoreSupplier);
    }

    public static <K, V1, V2> StreamJoined<K, V1, V2> with(DslStoreSuppliers storeSuppliers) {
        return StreamJoined.<K, V1, V2>defaults().withDslStoreSuppliers(storeSuppliers);
    }

    public static <K, V1, V2> StreamJoined<K, V1, V2> with(
            Serde<K> keySerde, Serde<V1> valueSerde, Serde<V2> otherValueSerde) {
        return StreamJoined.<K, V1, V2>defaults()
                .withKeySerde(keySerde)
                .withValueSerde(valueSerde)
                .withOtherValueSerde(otherValueSerde);
    }

    /** Names the stores only: see {@link #withStoreName} and {@link #withName}. */
    public static <K, V1, V2> StreamJoined<K, V1, V2> as(String storeName) {
        return StreamJoined.<K, V1, V2>defaults().withStoreName(storeName);
    }

    /** Names the join's nodes and repartition topics, but not its stores. */
    @Override
    public StreamJoined<K, V1, V2> withName(String name) {
        return copyWith(draft -> draft.name = name);
    }

    /** Sets the prefix of the names of the stores, and so of their changelogs. */
    public StreamJoined<K, V1, V2> withStoreName(String storeName) {
        return copyWith(draft -> draft.storeName = storeName);
    }

    public StreamJoined<K, V1, V2> withKeySerde(Serde<K> keySerde) {
        return copyWith(draft -> draft.keySerde = keySerde);
    }

    public StreamJoined<K, V1, V2> withValueSerde(Serde<V1> valueSerde) {
        return copyWith(draft -> draft.valueSerde = valueSerde);
    }

    public StreamJoined<K, V1, V2> withOtherValueSerde(Serde<V2> otherValueSerde) {
        return copyWith(draft -> draft.otherValueSerde = otherValueSerde);
    }

    /** Sets the kind of store for any side that has no supplier of its own. */
    public StreamJoined<K, V1, V2> withDslStoreSuppliers(DslStoreSuppliers dslStoreSuppliers) {
        return copyWith(draft -> draft.dslStoreSuppliers = dslStoreSuppliers);
    }

    public StreamJoined<K, V1, V2> withThisStoreSupplier(WindowBytesStoreSupplier thisStoreSupplier) {
        return copyWith(draft -> draft.thisStoreSupplier = thisStoreSupplier);
    }

    public StreamJoined<K, V1, V2> withOtherStoreSupplier(WindowBytesStoreSupplier otherStoreSupplier) {
        return copyWith(draft -> draft.otherStoreSupplier = otherStoreSupplier);
    }

    /** Keeps changelogs, as is the default, and creates them with these topic settings. */
    public StreamJoined<K, V1, V2> withLoggingEnabled(Map<String, String> config) {
        return withLogging(true, config);
    }

    /** Keeps no changelogs, so records that wait for a partner are lost with the local state. */
    public StreamJoined<K, V1, V2> withLoggingDisabled() {
        return withLogging(false, null);
    }

    private StreamJoined<K, V1, V2> withLogging(boolean enabled, Map<String, String> config) {
        return copyWith(draft -> {
            draft.loggingEnabled = enabled;
            draft.topicConfig = config == null ? new HashMap<>() : new HashMap<>(config);
        });
    }

    @Override
    public String toString() {
        return ("StreamJoin{keySerde=%s, valueSerde=%s, otherValueSerde=%s, thisStoreSupplier=%s, "
                        + "otherStoreSupplier=%s, name='%s', storeName='%s', loggingEnabled=%s, topicConfig=%s}")
                .formatted(
                        keySerde,
                        valueSerde,
                        otherValueSerde,
                        thisStoreSupplier,
                        otherStoreSupplier,
                        name,
                        storeName,
                        loggingEnabled,
                        topicConfig);
    }

    private StreamJoined<K, V1, V2> copyWith(Consumer<Draft<K, V1, V2>> change) {
        Draft<K, V1, V2> draft = draft();
        change.accept(draft);
        return new StreamJoined<>(draft);
    }

    private Draft<K, V1, V2> draft() {
        var draft = new Draft<K, V1, V2>();
        draft.keySerde = keySerde;
        draft.valueSerde = valueSerde;
        draft.otherValueSerde = otherValueSerde;
        draft.thisStoreSupplier = thisStoreSupplier;
        draft.otherStoreSupplier = otherStoreSupplier;
        draft.name = name;
        draft.storeName = storeName;
        draft.loggingEnabled = loggingEnabled;
        draft.topicConfig = topicConfig;
        draft.dslStoreSuppliers = dslStoreSuppliers;
        return draft;
    }

    /** The fields while they can still be assigned, so that a change names only the one it touches. */
    private static final class Draft<K, V1, V2> {
        Serde<K> keySerde;
        Serde<V1> valueSerde;
        Serde<V2> otherValueSerde;
        WindowBytesStoreSupplier thisStoreSupplier;
        WindowBytesStoreSupplier otherStoreSupplier;
        String name;
        String storeName;
        boolean loggingEnabled = true;
        Map<String, String> topicConfig = new HashMap<>();
        DslStoreSuppliers dslStoreSuppliers;
    }
}
