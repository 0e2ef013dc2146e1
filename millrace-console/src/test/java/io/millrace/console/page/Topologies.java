package io.millrace.console.page;

import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.Topology;
import org.apache.kafka.streams.kstream.Consumed;
import org.apache.kafka.streams.kstream.EmitStrategy;
import org.apache.kafka.streams.kstream.Grouped;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.kstream.Named;
import org.apache.kafka.streams.kstream.SessionWindows;
import org.apache.kafka.streams.kstream.Suppressed;
import org.apache.kafka.streams.kstream.TimeWindows;
import org.apache.kafka.streams.processor.api.Processor;
import org.apache.kafka.streams.processor.api.ProcessorContext;
import org.apache.kafka.streams.processor.api.Record;
import org.apache.kafka.streams.state.KeyValueStore;
import org.apache.kafka.streams.state.Stores;

/** What the page's tests run. All keys and values are strings. */
final class Topologies {
    static final String MARKUP_NODE = "<img src=x onerror=alert(1)>";
    static final String MARKUP_STORE = "<i>notes</i> & 100%";

    private static final Duration MINUTE = Duration.ofMinutes(1);

    private Topologies() {}

    /** A store of each kind over one topic. */
    static Topology stores(String topic) {
        StreamsBuilder builder = new StreamsBuilder();
        KStream<String, String> input = builder.stream(topic, Consumed.as("source"));
        input.toTable(Materialized.as(Stores.inMemoryKeyValueStore("latest")));
        input.toTable(Materialized.as(Stores.persistentVersionedKeyValueStore("history", Duration.ofDays(1))));
        input.groupByKey()
                .windowedBy(TimeWindows.ofSizeWithNoGrace(MINUTE))
                .aggregate(
                        () -> Long.MAX_VALUE,
                        (key, value, left) -> left - 1,
                        Materialized.<String, Long>as(
                                        Stores.inMemoryWindowStore("minutes", Duration.ofDays(1), MINUTE, false))
                                .withValueSerde(Serdes.Long()));
        input.groupByKey()
                .windowedBy(SessionWindows.ofInactivityGapWithNoGrace(MINUTE))
                .count(Materialized.as(Stores.inMemorySessionStore("visits", Duration.ofDays(1))));
        return builder.build()
                .addProcessor(MARKUP_NODE, Notes::new, "source")
                .addStateStore(
                        Stores.keyValueStoreBuilder(
                                        Stores.inMemoryKeyValueStore(MARKUP_STORE), Serdes.String(), Serdes.String())
                                .withLoggingDisabled(),
                        MARKUP_NODE);
    }

    private static final class Notes implements Processor<String, String, Void, Void> {
        private KeyValueStore<String, String> notes;

        @Override
        public void init(ProcessorContext<Void, Void> context) {
            notes = context.getStateStore(MARKUP_STORE);
        }

        @Override
        public void process(Record<String, String> record) {
            notes.put(record.key(), record.value());
        }
    }

    /** Counts the payments of each minute, and emits a minute once it is over. It fails on the value "poison". */
    static Topology payments(String topic, String output) {
        StreamsBuilder builder = new StreamsBuilder();
        builder.<String, String>stream(topic)
                .peek((key, value) -> {
                    if (value.equals("poison")) {
                        throw new IllegalArgumentException("Cannot take " + value);
                    }
                })
                .filter((key, value) -> value.equals("paid"), Named.as("only-paid"))
                .groupByKey(Grouped.with(Serdes.String(), Serdes.String()))
                .windowedBy(TimeWindows.ofSizeWithNoGrace(MINUTE))
                .count(
                        Named.as("per-minute"),
                        Materialized.as(Stores.inMemoryWindowStore("counts", MINUTE, MINUTE, false)))
                .suppress(Suppressed.untilWindowCloses(Suppressed.BufferConfig.unbounded())
                        .withName("final"))
                .toStream((window, count) -> window.key())
                .mapValues(count -> Long.toString(count))
                .to(output);
        return builder.build();
    }

    /** Counts the values of each minute behind a repartition, and emits a minute once it is over. */
    static Topology pages(String topic, String output) {
        StreamsBuilder builder = new StreamsBuilder();
        builder.<String, String>stream(topic)
                .groupBy((user, page) -> page, Grouped.with(Serdes.String(), Serdes.String()))
                .windowedBy(TimeWindows.ofSizeWithNoGrace(MINUTE))
                .emitStrategy(EmitStrategy.onWindowClose())
                .count()
                .toStream()
                .map((window, count) -> KeyValue.pair(window.key(), Long.toString(count)))
                .to(output);
        return builder.build();
    }

    /** 100 nodes: a source, and nine branches of eleven that each cross a repartition topic. One is a dead end. */
    static Topology large(String topic, String output) {
        StreamsBuilder builder = new StreamsBuilder();
        KStream<String, String> input = builder.stream(topic);
        for (int i = 0; i < 9; i++) {
            boolean passes = i != 6;
            KStream<String, String> branch = input.filter((key, value) -> passes, Named.as("region-" + i))
                    .selectKey((key, value) -> value)
                    .repartition();
            branch.mapValues(value -> value).to(output);
            branch.peek((key, value) -> {})
                    .flatMapValues(value -> List.of(value, value))
                    .filterNot((key, value) -> false)
                    .to(output);
        }
        return builder.build();
    }

    /** Keeps each value as an object that is stored as the JSON that came in. */
    static Topology documents(String topic) {
        Serde<Document> serde = Serdes.serdeFrom(
                (name, document) -> document.json().getBytes(StandardCharsets.UTF_8),
                (name, bytes) -> new Document(new String(bytes, StandardCharsets.UTF_8)));
        StreamsBuilder builder = new StreamsBuilder();
        KStream<String, String> input = builder.stream(topic);
        input.mapValues(Document::new)
                .toTable(Materialized.<String, Document>as(Stores.inMemoryKeyValueStore("documents"))
                        .withValueSerde(serde));
        input.filter((key, value) -> true)
                .filter((key, value) -> true)
                .map((key, value) -> KeyValue.pair(1L, value))
                .toTable(Materialized.<Long, String>as(Stores.inMemoryKeyValueStore("numbered"))
                        .withKeySerde(Serdes.Long()));
        return builder.build();
    }

    private record Document(String json) {}

    /** Of its three lambdas, the one of "price" is slow. */
    static Topology slowLambda(String topic, String output) {
        StreamsBuilder builder = new StreamsBuilder();
        builder.<String, String>stream(topic)
                .mapValues(value -> value.strip(), Named.as("tidy"))
                .mapValues(value -> slowly(value, 3), Named.as("price"))
                .filter((key, value) -> !value.isEmpty(), Named.as("valid"))
                .to(output);
        return builder.build();
    }

    /** Counts by key, with a serde that is slow. */
    static Topology slowSerde(String topic, String output) {
        Serde<Long> serde = Serdes.serdeFrom(
                (name, count) -> slowly(Serdes.Long().serializer().serialize(name, count), 1),
                Serdes.Long().deserializer());
        StreamsBuilder builder = new StreamsBuilder();
        builder.<String, String>stream(topic)
                .groupByKey()
                .count(Named.as("count"), Materialized.with(Serdes.String(), serde))
                .toStream()
                .mapValues(count -> Long.toString(count))
                .to(output);
        return builder.build();
    }

    private static <T> T slowly(T result, long ms) {
        LockSupport.parkNanos(Duration.ofMillis(ms).toNanos());
        return result;
    }
}
