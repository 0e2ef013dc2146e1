package io.millrace.conformance.broker;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Properties;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.Topology;
import org.apache.kafka.streams.errors.StreamsUncaughtExceptionHandler.StreamThreadExceptionResponse;
import org.apache.kafka.streams.kstream.EmitStrategy;
import org.apache.kafka.streams.kstream.Grouped;
import org.apache.kafka.streams.kstream.JoinWindows;
import org.apache.kafka.streams.kstream.KGroupedStream;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.kstream.SessionWindows;
import org.apache.kafka.streams.kstream.SlidingWindows;
import org.apache.kafka.streams.kstream.StreamJoined;
import org.apache.kafka.streams.kstream.TimeWindows;
import org.apache.kafka.streams.processor.StateRestoreListener;
import org.apache.kafka.streams.processor.StateStore;
import org.apache.kafka.streams.processor.api.ContextualProcessor;
import org.apache.kafka.streams.processor.api.Record;
import org.apache.kafka.streams.state.KeyValueBytesStoreSupplier;
import org.apache.kafka.streams.state.KeyValueStore;
import org.apache.kafka.streams.state.StoreBuilder;
import org.apache.kafka.streams.state.Stores;
import org.apache.kafka.streams.state.WindowStoreIterator;

/**
 * An application with each kind of persistent store, with a changelog and without. It uses only what Kafka Streams 3.9 and
 * 4.4 both have. As a process, it closes when its standard input does, and prints the logs that it has read from the start.
 */
final class StoresProcess {
    static final String TABLE = ".table";
    static final String GLOBAL = ".global";

    /** A setting: the process halts once this path exists under the application's directory. */
    static final String HALT_AT = "halt.at";

    private static final Serde<String> TEXT = Serdes.String();
    private static final Duration SPAN = Duration.ofSeconds(40);

    /** Longer than the input lasts, which still reaches two segments. */
    private static final Duration RETENTION = Duration.ofMinutes(20);

    private final StreamsBuilder builder = new StreamsBuilder();
    private final KStream<String, String> events;
    private final String out;

    private StoresProcess(String in, String out) {
        this.events = builder.stream(in);
        this.out = out;
    }

    static Topology topology(String in, String out, Properties settings) {
        StoresProcess application = new StoresProcess(in, out);
        application.tables(in);
        for (boolean logged : List.of(true, false)) {
            application.aggregates(logged);
            application.processors(logged);
        }
        return application.builder.build(settings);
    }

    private void tables(String in) {
        emit(
                "table",
                events.leftJoin(
                        builder.<String, String>table(in + TABLE, Materialized.as("table")),
                        (event, row) -> event + row));
        emit(
                "global",
                events.leftJoin(
                        builder.<String, String>globalTable(in + GLOBAL, Materialized.as("global")),
                        (key, event) -> key,
                        (event, row) -> event + row));
    }

    private void aggregates(boolean logged) {
        KGroupedStream<String, String> byKey = events.groupByKey(Grouped.with(TEXT, TEXT));
        TimeWindows windows = TimeWindows.ofSizeAndGrace(SPAN, SPAN);
        SlidingWindows sliding = SlidingWindows.ofTimeDifferenceAndGrace(SPAN, SPAN);
        SessionWindows sessions = SessionWindows.ofInactivityGapAndGrace(SPAN.dividedBy(2), SPAN);
        EmitStrategy closing = EmitStrategy.onWindowClose();
        emit(name("count", logged), byKey.count(store("count", logged)).toStream());
        emit(
                name("windows", logged),
                byKey.windowedBy(windows).count(timed("windows", logged)).toStream());
        emit(
                name("final", logged),
                byKey.windowedBy(windows)
                        .emitStrategy(closing)
                        .count(timed("final", logged))
                        .toStream());
        emit(
                name("sliding", logged),
                byKey.windowedBy(sliding)
                        .emitStrategy(closing)
                        .count(timed("sliding", logged))
                        .toStream());
        emit(
                name("sessions", logged),
                byKey.windowedBy(sessions).count(timed("sessions", logged)).toStream());
        emit(
                name("ended", logged),
                byKey.windowedBy(sessions)
                        .emitStrategy(closing)
                        .count(timed("ended", logged))
                        .toStream());

        StreamJoined<String, String, String> joined = StreamJoined.<String, String, String>as(name("join", logged));
        emit(
                name("join", logged),
                events.filter((key, event) -> event.hashCode() % 2 == 0)
                        .outerJoin(
                                events.filter((key, event) -> event.hashCode() % 2 != 0),
                                (left, right) -> left + "+" + right,
                                JoinWindows.ofTimeDifferenceWithNoGrace(SPAN.dividedBy(4)),
                                logged ? joined : joined.withLoggingDisabled())
                        .selectKey((key, pair) -> pair));
    }

    private void processors(boolean logged) {
        AtomicBoolean untouched = new AtomicBoolean(true);
        visit(
                logged,
                Stores.keyValueStoreBuilder(Stores.persistentKeyValueStore(name("plain", logged)), TEXT, TEXT),
                StoresProcess::append);
        visit(
                logged,
                Stores.keyValueStoreBuilder(
                        Stores.persistentTimestampedKeyValueStore(name("bare", logged)), TEXT, TEXT),
                StoresProcess::append);
        visit(
                logged,
                Stores.keyValueStoreBuilder(
                        wrapped(Stores.persistentKeyValueStore(name("wrapped", logged))), TEXT, TEXT),
                StoresProcess::append);
        visit(
                logged,
                Stores.windowStoreBuilder(
                        Stores.persistentWindowStore(name("times", logged), RETENTION, SPAN, false), TEXT, TEXT),
                (store, record) -> {
                    store.put(record.key(), record.value(), record.timestamp());
                    List<String> found = new ArrayList<>();
                    try (WindowStoreIterator<String> rows = store.fetch(record.key(), 0, Long.MAX_VALUE)) {
                        rows.forEachRemaining(row -> found.add(row.value + "@" + row.key));
                    }
                    return found;
                });
        visit(
                logged,
                Stores.versionedKeyValueStoreBuilder(
                        Stores.persistentVersionedKeyValueStore(
                                name("versions", logged), RETENTION, SPAN.multipliedBy(2)),
                        TEXT,
                        TEXT),
                (store, record) -> {
                    // After any restart, Kafka Streams reads only those segments of such a store that it has written to
                    // since.
                    if (untouched.getAndSet(false)) {
                        LongStream.range(0, 15)
                                .forEach(back -> store.put(
                                        record.value() + "/" + back,
                                        null,
                                        record.timestamp() - back * 2 * SPAN.toMillis()));
                    }
                    int hash = record.value().hashCode();
                    store.put(
                            record.key(),
                            hash % 3 == 0 ? null : record.value(),
                            record.timestamp() - Math.floorMod(hash, 5) * 30_000L);
                    return LongStream.range(0, 60)
                            .mapToObj(back -> store.get(record.key(), record.timestamp() - back * 10_000))
                            .map(version -> version == null ? "-" : version.value() + "@" + version.timestamp())
                            .toList();
                });
    }

    private static Object append(KeyValueStore<String, String> store, Record<String, String> record) {
        String all = store.get(record.key()) + record.value();
        store.put(record.key(), record.value().endsWith("7") ? null : all);
        return all;
    }

    /** Hides whose store it supplies, as a library's supplier does. */
    static KeyValueBytesStoreSupplier wrapped(KeyValueBytesStoreSupplier inner) {
        return new KeyValueBytesStoreSupplier() {
            @Override
            public String name() {
                return inner.name();
            }

            @Override
            public KeyValueStore<Bytes, byte[]> get() {
                return inner.get();
            }

            @Override
            public String metricsScope() {
                return inner.metricsScope();
            }
        };
    }

    private <S extends StateStore> void visit(
            boolean logged, StoreBuilder<S> store, BiFunction<S, Record<String, String>, Object> visit) {
        builder.addStateStore(logged ? store : store.withLoggingDisabled());
        emit(
                store.name(),
                events.process(
                        () -> new ContextualProcessor<String, String, String, Object>() {
                            @Override
                            public void process(Record<String, String> record) {
                                S opened = context().getStateStore(store.name());
                                context()
                                        .forward(record.withKey(record.value()).withValue(visit.apply(opened, record)));
                            }
                        },
                        store.name()));
    }

    private static String name(String kind, boolean logged) {
        return logged ? kind : "unlogged-" + kind;
    }

    private static <S extends StateStore> Materialized<String, Long, S> store(String kind, boolean logged) {
        Materialized<String, Long, S> store = Materialized.as(name(kind, logged));
        return logged ? store : store.withLoggingDisabled();
    }

    private static <S extends StateStore> Materialized<String, Long, S> timed(String kind, boolean logged) {
        return StoresProcess.<S>store(kind, logged).withRetention(RETENTION);
    }

    private void emit(String label, KStream<?, ?> results) {
        results.map((key, value) -> KeyValue.pair(label + "/" + key, value == null ? null : value.toString()))
                .to(out);
    }

    /** Names the stores that read a log from its start. */
    static StateRestoreListener onRebuild(Consumer<String> stores) {
        return new StateRestoreListener() {
            @Override
            public void onRestoreStart(TopicPartition log, String store, long from, long to) {
                if (from == 0 && to > 0) {
                    stores.accept(store);
                }
            }

            @Override
            public void onBatchRestored(TopicPartition log, String store, long offset, long records) {}

            @Override
            public void onRestoreEnd(TopicPartition log, String store, long records) {}
        };
    }

    public static void main(String[] arguments) throws IOException {
        Properties settings = new Properties();
        Stream.of(arguments)
                .skip(2)
                .map(setting -> setting.split("=", 2))
                .forEach(setting -> settings.put(setting[0], setting[1]));
        try (KafkaStreams streams = new KafkaStreams(topology(arguments[0], arguments[1], settings), settings)) {
            streams.setGlobalStateRestoreListener(onRebuild(System.out::println));
            streams.setUncaughtExceptionHandler(failure -> {
                failure.printStackTrace();
                Runtime.getRuntime().halt(1);
                return StreamThreadExceptionResponse.SHUTDOWN_CLIENT;
            });
            streams.start();
            if (settings.containsKey(HALT_AT)) {
                Path awaited = Path.of(
                        settings.getProperty("state.dir"),
                        settings.getProperty("application.id"),
                        settings.getProperty(HALT_AT));
                while (Files.notExists(awaited)) {
                    LockSupport.parkNanos(20_000);
                }
                Runtime.getRuntime().halt(0);
            }
            System.in.readAllBytes();
            while (settings.containsKey("num.standby.replicas") && hasEmptyStandby(streams)) {
                LockSupport.parkNanos(100_000_000);
            }
        }
    }

    private static boolean hasEmptyStandby(KafkaStreams streams) {
        return streams.allLocalStorePartitionLags().values().stream()
                .flatMap(partitions -> partitions.values().stream())
                .anyMatch(lag -> lag.endOffsetPosition() > 0 && lag.currentOffsetPosition() <= 0);
    }
}
