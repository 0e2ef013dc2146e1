package io.millrace.examples.manual;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.List;
import java.util.Objects;
import org.apache.kafka.common.serialization.LongDeserializer;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.TopologyTestDriver;
import org.apache.kafka.streams.errors.LogAndContinueExceptionHandler;
import org.apache.kafka.streams.errors.LogAndContinueProcessingExceptionHandler;
import org.apache.kafka.streams.kstream.Consumed;
import org.apache.kafka.streams.kstream.EmitStrategy;
import org.apache.kafka.streams.kstream.Grouped;
import org.apache.kafka.streams.kstream.JoinWindows;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.KTable;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.kstream.Produced;
import org.apache.kafka.streams.kstream.TimeWindows;
import org.apache.kafka.streams.processor.PunctuationType;
import org.apache.kafka.streams.processor.api.ContextualProcessor;
import org.apache.kafka.streams.processor.api.ProcessorContext;
import org.apache.kafka.streams.processor.api.Record;
import org.apache.kafka.streams.state.KeyValueStore;
import org.apache.kafka.streams.state.Stores;
import org.junit.jupiter.api.Test;

/** Runs the snippets of docs/manual/guide.md that need no broker. */
class GuideTest extends Snippets {
    @Test
    void wordsAreCounted() {
        builder.stream("lines", Consumed.with(Serdes.String(), Serdes.String()))
                .flatMapValues(line -> List.of(line.split(" ")))
                .groupBy((key, word) -> word, Grouped.with(Serdes.String(), Serdes.String()))
                .count(Materialized.as("counts"))
                .toStream()
                .to("word-counts", Produced.with(Serdes.String(), Serdes.Long()));

        try (var driver = new TopologyTestDriver(builder.build(), settings)) {
            var lines = driver.createInputTopic("lines", new StringSerializer(), new StringSerializer());
            lines.pipeInput("to be or not to be");

            assertThat(driver.<String, Long>getKeyValueStore("counts").get("be"))
                    .isEqualTo(2L);
        }
    }

    @Test
    void aUserWhoMovesLeavesTheOldCity() {
        KTable<String, String> cityByUser = builder.table("users");
        cityByUser
                .groupBy((user, city) -> KeyValue.pair(city, user))
                .count()
                .toStream()
                .to("residents", Produced.valueSerde(Serdes.Long()));

        assertThat(run("residents", new LongDeserializer(), "users ann Oslo 0", "users ann Rome 1"))
                .containsExactly("Oslo=1", "Oslo=0", "Rome=1");
    }

    @Test
    void aMinuteIsReportedOnceItsGraceHasPassed() {
        builder.<String, String>stream("clicks")
                .groupByKey()
                .windowedBy(TimeWindows.ofSizeAndGrace(Duration.ofMinutes(1), Duration.ofSeconds(10)))
                .emitStrategy(EmitStrategy.onWindowClose())
                .count()
                .toStream(
                        (window, count) -> window.key() + "@" + window.window().startTime())
                .to("clicks-per-minute", Produced.valueSerde(Serdes.Long()));

        assertThat(run(
                        "clicks-per-minute",
                        new LongDeserializer(),
                        "clicks home x 1",
                        "clicks home x 65",
                        "clicks home x 2",
                        "clicks home x 71"))
                .containsExactly("home@1970-01-01T00:00:00Z=2");
    }

    @Test
    void anOrderIsUnpaidOnceItsWindowHasClosed() {
        KStream<String, String> orders = builder.stream("orders");
        KStream<String, String> payments = builder.stream("payments");
        orders.leftJoin(
                        payments,
                        (order, payment) -> order + (payment == null ? " is unpaid" : " is paid"),
                        JoinWindows.ofTimeDifferenceWithNoGrace(Duration.ofMinutes(5)))
                .to("order-status");

        assertThat(run(
                        "order-status",
                        new StringDeserializer(),
                        "orders 1 tea 0",
                        "orders 2 jam 0",
                        "payments 1 card 60",
                        "payments 3 card 400"))
                .containsExactly("1=tea is paid", "2=jam is unpaid");
    }

    static final class Tally extends ContextualProcessor<String, String, String, Long> {
        private KeyValueStore<String, Long> counts;

        @Override
        public void init(ProcessorContext<String, Long> context) {
            super.init(context);
            counts = context.getStateStore("tally");
            context.schedule(Duration.ofMinutes(1), PunctuationType.WALL_CLOCK_TIME, this::report);
        }

        @Override
        public void process(Record<String, String> record) {
            counts.put(record.key(), Objects.requireNonNullElse(counts.get(record.key()), 0L) + 1);
        }

        private void report(long nowMs) {
            try (var rows = counts.all()) {
                rows.forEachRemaining(row -> context().forward(new Record<>(row.key, row.value, nowMs)));
            }
        }
    }

    @Test
    void aTallyIsReportedAfterAMinuteAndOnceForSeveral() {
        builder.addStateStore(
                Stores.keyValueStoreBuilder(Stores.persistentKeyValueStore("tally"), Serdes.String(), Serdes.Long()));
        builder.<String, String>stream("events")
                .process(Tally::new, "tally")
                .to("tallies", Produced.valueSerde(Serdes.Long()));

        try (var driver = driver()) {
            pipe(driver, "events a x 0", "events b x 1", "events a x 2");
            driver.advanceWallClockTime(Duration.ofSeconds(59));
            assertThat(read(driver, "tallies", new LongDeserializer())).isEmpty();
            driver.advanceWallClockTime(Duration.ofMinutes(5));
            assertThat(read(driver, "tallies", new LongDeserializer())).containsExactly("a=2", "b=1");
        }
    }

    @Test
    void recordsThatFailBecomeDeadLetters() {
        settings.put("deserialization.exception.handler", LogAndContinueExceptionHandler.class);
        settings.put("processing.exception.handler", LogAndContinueProcessingExceptionHandler.class);
        settings.put("errors.dead.letter.queue.topic.name", "dead-letters");

        builder.stream("numbers", Consumed.with(Serdes.String(), Serdes.Integer()))
                .mapValues(number -> "fits " + Math.multiplyExact(number, 2))
                .to("doubled");

        assertThat(run(
                        "dead-letters",
                        new StringDeserializer(),
                        "numbers short x 0",
                        "numbers large zzzz 1",
                        "numbers good 0000 2"))
                .containsExactly("short=x", "large=zzzz");
    }
}
