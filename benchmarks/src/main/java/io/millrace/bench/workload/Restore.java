package io.millrace.bench.workload;

import static io.millrace.bench.workload.Ports.TEXT;

import io.millrace.bench.data.Event;
import io.millrace.bench.data.Feed;
import io.millrace.bench.data.Shape;
import io.millrace.bench.data.Tally;
import io.millrace.bench.data.Wire;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.StoreQueryParameters;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.state.KeyValueStore;
import org.apache.kafka.streams.state.QueryableStoreTypes;

/** Restores a table onto an empty disk. The feed is its changelog, which is thus the same for every engine. */
public final class Restore implements Workload {
    /** 8 million records draw 4 million of these keys. */
    static final Shape LARGE = new Shape(5_000_000, 1, 300);

    private static final String STORE = "rows";

    private final boolean large;

    Restore(boolean large) {
        this.large = large;
    }

    public static String changelog(String applicationId) {
        return applicationId + "-" + STORE + "-changelog";
    }

    /** Lets what was restored be checked like any other result. */
    public static void copyStoreToOutput(KafkaStreams streams, String bootstrapServers) {
        var store = streams.store(
                StoreQueryParameters.fromNameAndType(STORE, QueryableStoreTypes.<String, String>keyValueStore()));
        Map<String, Object> settings = Map.of("bootstrap.servers", bootstrapServers);
        try (var producer = new KafkaProducer<>(settings, TEXT.serializer(), TEXT.serializer());
                var rows = store.all()) {
            rows.forEachRemaining(row -> {
                var unused = producer.send(new ProducerRecord<>(Ports.OUTPUT, row.key, row.value));
            });
        }
    }

    @Override
    public String name() {
        return large ? "large-restore" : "restore";
    }

    @Override
    public int defaultRecords() {
        return large ? 8_000_000 : Workload.super.defaultRecords();
    }

    @Override
    public Shape shape() {
        return large ? LARGE : Shape.USUAL;
    }

    @Override
    public String heap() {
        return large ? SMALL_HEAP : Workload.super.heap();
    }

    @Override
    public Stream<Event> input(Feed feed) {
        return Stream.empty();
    }

    @Override
    public void build(Ports ports) {
        ports.left()
                .toTable(Materialized.<String, String, KeyValueStore<Bytes, byte[]>>as(STORE)
                        .withKeySerde(TEXT)
                        .withValueSerde(TEXT));
    }

    @Override
    public void expect(Feed feed, Tally result) {
        feed.events().forEach(event -> result.add(Wire.text(event.key()), Wire.text(event.value())));
    }
}
