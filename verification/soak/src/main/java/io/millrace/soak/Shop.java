package io.millrace.soak;

import static java.util.stream.Collectors.joining;

import java.time.Duration;
import java.util.stream.Stream;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.Topology;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.kstream.Repartitioned;
import org.apache.kafka.streams.kstream.TimeWindows;
import org.apache.kafka.streams.processor.api.ContextualProcessor;
import org.apache.kafka.streams.processor.api.Record;
import org.apache.kafka.streams.state.KeyValueStore;
import org.apache.kafka.streams.state.Stores;
import org.jspecify.annotations.Nullable;

/** The application. Its rows list the events that they have taken in, so an update shows what was lost or doubled. */
final class Shop {
    static final String ID = "shop";
    static final String INPUT = "events";
    static final String OUTPUT = "updates";
    static final String BASKETS = "baskets";
    static final String VISITS = "visits";
    static final int PARTITIONS = 4;
    static final Duration WINDOW = Duration.ofSeconds(10);

    /** No event may be late, or the right result would depend on when the faults strike. */
    private static final Duration GRACE = Duration.ofDays(30);

    private Shop() {}

    static Topology topology() {
        var builder = new StreamsBuilder();
        builder.addStateStore(
                Stores.keyValueStoreBuilder(Stores.persistentKeyValueStore(BASKETS), Serdes.String(), Serdes.String()));
        KStream<String, String> byCustomer = builder.<String, String>stream(INPUT)
                .selectKey((shop, event) -> Integer.toString(Event.parse(event).customer()))
                .repartition(Repartitioned.as("by-customer"));
        byCustomer.process(Baskets::new, BASKETS).to(OUTPUT);
        byCustomer
                .groupByKey()
                .windowedBy(TimeWindows.ofSizeAndGrace(WINDOW, GRACE))
                .aggregate(() -> "", (customer, event, ids) -> append(ids, Event.parse(event)), Materialized.as(VISITS))
                .toStream()
                .map((window, ids) -> KeyValue.pair(
                        Update.window(window.key(), window.window().start()), ids))
                .to(OUTPUT);
        return builder.build();
    }

    private static String append(@Nullable String ids, Event event) {
        return ids == null || ids.isEmpty() ? Integer.toString(event.id()) : ids + "," + event.id();
    }

    private static final class Baskets extends ContextualProcessor<String, String, String, String> {
        @Override
        public void process(Record<String, String> record) {
            KeyValueStore<String, String> baskets = context().getStateStore(BASKETS);
            Event event = Event.parse(record.value());
            String ids = append(baskets.get(record.key()), event);
            context().forward(record.withKey(Update.basket(record.key())).withValue(ids));
            // A checkout that at-least-once repeats must spare later events, or the application itself would lose them.
            String kept = event.checkout() ? laterThan(event, ids) : ids;
            if (kept.isEmpty()) {
                baskets.delete(record.key());
            } else {
                baskets.put(record.key(), kept);
            }
        }

        private static String laterThan(Event event, String ids) {
            return Stream.of(ids.split(",", -1))
                    .filter(id -> Integer.parseInt(id) > event.id())
                    .collect(joining(","));
        }
    }
}
