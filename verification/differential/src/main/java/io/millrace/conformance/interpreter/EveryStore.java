package io.millrace.conformance.interpreter;

import java.io.Closeable;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.Properties;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.errors.StreamsUncaughtExceptionHandler.StreamThreadExceptionResponse;
import org.apache.kafka.streams.kstream.EmitStrategy;
import org.apache.kafka.streams.kstream.Grouped;
import org.apache.kafka.streams.kstream.JoinWindows;
import org.apache.kafka.streams.kstream.KGroupedStream;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.KTable;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.kstream.SessionWindows;
import org.apache.kafka.streams.kstream.SlidingWindows;
import org.apache.kafka.streams.kstream.Suppressed;
import org.apache.kafka.streams.kstream.TimeWindows;
import org.apache.kafka.streams.processor.StateStore;
import org.apache.kafka.streams.processor.api.ContextualProcessor;
import org.apache.kafka.streams.processor.api.Record;
import org.apache.kafka.streams.state.KeyValueStore;
import org.apache.kafka.streams.state.StoreBuilder;
import org.apache.kafka.streams.state.Stores;
import org.apache.kafka.streams.state.TimestampedKeyValueStoreWithHeaders;
import org.apache.kafka.streams.state.ValueTimestampHeaders;
import org.apache.kafka.streams.state.VersionedKeyValueStore;
import org.apache.kafka.streams.state.VersionedRecord;
import org.apache.kafka.streams.state.WindowStore;

/**
 * An application with every kind of store, most of them under generated names. It starts on whichever engine loaded it,
 * and reports its failures. Values of events begin with L or R, and name a row of each table after a colon.
 */
public final class EveryStore implements BiFunction<Properties, Consumer<Throwable>, Closeable> {
    /** The setting that holds what the names of the input topics begin with. */
    public static final String INPUTS = "inputs";

    /** Begins the keys of results whose updates depend on timing, so that only the last one is settled. */
    public static final String EVENTUAL = "eventual ";

    private static final Serde<String> TEXT = Serdes.String();
    private static final Duration SPAN = Duration.ofSeconds(10);
    private static final Duration HISTORY = Duration.ofHours(1);

    /** Does something with a store, and returns what it found there. */
    private interface Visit<S> {
        Object apply(S store, Record<String, String> record);
    }

    private final StreamsBuilder builder = new StreamsBuilder();
    private String output = "";

    @Override
    public Closeable apply(Properties settings, Consumer<Throwable> failures) {
        output = settings.getProperty("application.id") + ".out";
        String inputs = settings.getProperty(INPUTS);
        KStream<String, String> events = builder.stream(inputs + ".events");
        aggregate(events);
        join(events, inputs);
        process(events);
        KafkaStreams streams = new KafkaStreams(builder.build(), settings);
        streams.setUncaughtExceptionHandler(failure -> {
            failures.accept(failure);
            return StreamThreadExceptionResponse.SHUTDOWN_CLIENT;
        });
        streams.start();
        return streams::close;
    }

    private void aggregate(KStream<String, String> events) {
        KGroupedStream<String, String> byKey = events.groupByKey(Grouped.with(TEXT, TEXT));
        TimeWindows tumbling = TimeWindows.ofSizeAndGrace(SPAN, Duration.ofSeconds(2));
        emit("count", byKey.count());
        emit("repartitioned", events.groupBy((key, value) -> row(value)).count());
        emit("hopping", byKey.windowedBy(tumbling.advanceBy(SPAN.dividedBy(2))).count());
        emit(
                "sliding",
                byKey.windowedBy(SlidingWindows.ofTimeDifferenceWithNoGrace(SPAN))
                        .count());
        emit(
                "session",
                byKey.windowedBy(SessionWindows.ofInactivityGapWithNoGrace(SPAN.dividedBy(2)))
                        .count());
        emit(
                "suppressed",
                byKey.windowedBy(tumbling)
                        .count()
                        .suppress(Suppressed.untilWindowCloses(Suppressed.BufferConfig.unbounded())));
        // With the default retention, Kafka Streams loses final results when time jumps.
        emit(
                "final",
                byKey.windowedBy(tumbling)
                        .emitStrategy(EmitStrategy.onWindowClose())
                        .count(Materialized.<String, Long, WindowStore<Bytes, byte[]>>as("final")
                                .withRetention(HISTORY)));
    }

    private void join(KStream<String, String> events, String inputs) {
        KStream<String, String> left = events.filter((key, value) -> value.startsWith("L"));
        KStream<String, String> right = events.filter((key, value) -> value.startsWith("R"));
        emit(
                "outer",
                left.outerJoin(right, EveryStore::pair, JoinWindows.ofTimeDifferenceWithNoGrace(SPAN.dividedBy(3))));
        KTable<String, String> lefts = left.toTable();
        emit("tables", lefts.outerJoin(right.toTable(), EveryStore::pair));
        emit(
                EVENTUAL + "foreign key",
                lefts.join(builder.<String, String>table(inputs + ".table"), EveryStore::row, EveryStore::pair));
        emit(
                EVENTUAL + "regrouped",
                lefts.groupBy((key, value) -> KeyValue.pair(row(value), value)).count());
        emit(
                "global",
                events.leftJoin(
                        builder.<String, String>globalTable(inputs + ".global"),
                        (key, value) -> row(value),
                        EveryStore::pair));
    }

    private void process(KStream<String, String> events) {
        visit(
                events,
                Stores.keyValueStoreBuilder(Stores.lruMap("lru", 3), TEXT, TEXT),
                (KeyValueStore<String, String> store, Record<String, String> record) -> {
                    String before = store.get(record.key());
                    store.put(record.key(), record.value());
                    return before;
                });
        visit(
                events,
                Stores.versionedKeyValueStoreBuilder(
                        Stores.persistentVersionedKeyValueStore("versions", HISTORY), TEXT, TEXT),
                (VersionedKeyValueStore<String, String> store, Record<String, String> record) -> {
                    store.put(record.key(), record.value(), record.timestamp());
                    VersionedRecord<String> old = store.get(record.key(), record.timestamp() - 3 * SPAN.toMillis());
                    return old == null ? "none" : old.value() + "@" + old.timestamp();
                });
        visit(
                events,
                Stores.timestampedKeyValueStoreWithHeadersBuilder(
                        Stores.persistentTimestampedKeyValueStoreWithHeaders("headers"), TEXT, TEXT),
                (TimestampedKeyValueStoreWithHeaders<String, String> store, Record<String, String> record) -> {
                    ValueTimestampHeaders<String> before = store.get(record.key());
                    Headers headers =
                            new RecordHeaders().add("seen", record.value().getBytes(StandardCharsets.UTF_8));
                    store.put(record.key(), ValueTimestampHeaders.make("row", record.timestamp(), headers));
                    return before == null
                            ? "none"
                            : new String(before.headers().lastHeader("seen").value(), StandardCharsets.UTF_8) + "@"
                                    + before.timestamp();
                });
    }

    private <S extends StateStore> void visit(KStream<String, String> events, StoreBuilder<S> store, Visit<S> visit) {
        builder.addStateStore(store);
        KStream<String, String> found = events.process(
                () -> new ContextualProcessor<String, String, String, String>() {
                    @Override
                    public void process(Record<String, String> record) {
                        S opened = context().getStateStore(store.name());
                        context().forward(record.withValue(pair(record.value(), visit.apply(opened, record))));
                    }
                },
                store.name());
        emit(store.name(), found);
    }

    private void emit(String label, KTable<?, ?> table) {
        emit(label, table.toStream());
    }

    private void emit(String label, KStream<?, ?> results) {
        results.map((key, value) -> KeyValue.pair(label + "/" + key, String.valueOf(value)))
                .to(output);
    }

    private static String row(String event) {
        return event.substring(event.indexOf(':') + 1);
    }

    private static String pair(Object first, Object second) {
        return first + "+" + second;
    }
}
