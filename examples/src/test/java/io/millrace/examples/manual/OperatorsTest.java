package io.millrace.examples.manual;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.api.Async;
import io.millrace.api.AsyncOptions;
import io.millrace.api.Distinct;
import io.millrace.api.Expiry;
import io.millrace.api.Timer;
import io.millrace.api.TimerProcessor;
import io.millrace.api.Timers;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import org.apache.kafka.common.serialization.LongDeserializer;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.KTable;
import org.apache.kafka.streams.kstream.Named;
import org.apache.kafka.streams.kstream.Produced;
import org.apache.kafka.streams.processor.api.ProcessorContext;
import org.apache.kafka.streams.processor.api.Record;
import org.apache.kafka.streams.state.Stores;
import org.junit.jupiter.api.Test;

/** Runs the snippets of docs/manual/operators.md. */
class OperatorsTest extends Snippets {
    private static final long WEEK_SECONDS = Duration.ofDays(7).toSeconds();

    interface Prices {
        CompletionStage<String> quote(String order);
    }

    interface Bank {
        String charge(String order, String token) throws IOException;
    }

    record Order(String id) {}

    @Test
    void aSlowKeyHoldsUpNoOtherAndARetryHasTheSameToken() {
        Map<String, CompletableFuture<String>> quotes =
                Map.of("tea", new CompletableFuture<>(), "jam", new CompletableFuture<>());
        Prices prices = quotes::get;
        Set<String> tokens = new HashSet<>();
        Bank bank = (order, token) -> {
            if (tokens.add(token)) {
                throw new IOException("Busy");
            }
            return "charged " + order;
        };
        KStream<String, String> orders = builder.stream("orders");
        KStream<String, String> priced =
                Async.mapValues(orders, (id, order) -> prices.quote(order), 500, Named.as("quote"));

        Async.mapValuesBlocking(
                        priced,
                        (id, order, token) -> bank.charge(order, token),
                        AsyncOptions.maxInFlight(20)
                                .withTimeout(Duration.ofSeconds(5))
                                .withRetries(5),
                        Named.as("charge"))
                .to("receipts");

        try (var driver = driver()) {
            pipe(driver, "orders 1 tea 0", "orders 2 jam 1");
            quotes.get("jam").complete("3.10");
            assertThat(read(driver, "receipts", new StringDeserializer())).isEmpty();
            driver.advanceWallClockTime(Duration.ofSeconds(1));
            assertThat(read(driver, "receipts", new StringDeserializer())).containsExactly("2=charged 3.10");
        }
    }

    static final class Deadline implements TimerProcessor<String, String, String, String> {
        private ProcessorContext<String, String> context;
        private Timers<String> timers;

        @Override
        public void init(ProcessorContext<String, String> context, Timers<String> timers) {
            this.context = context;
            this.timers = timers;
        }

        @Override
        public void process(Record<String, String> event) {
            Instant at = Instant.ofEpochMilli(event.timestamp());
            if (event.value().equals("placed")) {
                timers.set(event.key(), "pay", at.plus(Duration.ofMinutes(15)));
            } else if (timers.get(event.key(), "pay").filter(at::isBefore).isPresent()) {
                timers.cancel(event.key(), "pay");
            }
        }

        @Override
        public void onTimer(Timer<String> timer) {
            context.forward(new Record<>(timer.key(), "overdue", timer.timestamp()));
        }
    }

    @Test
    void anUnpaidOrderIsOverdue() {
        builder.<String, String>stream("order-events")
                .process(Timers.processor(Deadline::new), Named.as("deadline"))
                .to("overdue");

        assertThat(run(
                        "overdue",
                        new StringDeserializer(),
                        "order-events 1 placed 0",
                        "order-events 2 placed 0",
                        "order-events 1 paid 899",
                        "order-events 3 placed 900"))
                .containsExactly("2=overdue");
    }

    @Test
    void aStaleCartGetsATombstone() {
        KTable<String, String> carts = builder.table("carts");
        Expiry.after(carts, Duration.ofDays(7), Named.as("stale-carts"))
                .toStream()
                .to("live-carts");

        assertThat(run(
                        "live-carts",
                        new StringDeserializer(),
                        "carts ann tea 0",
                        "carts bob jam 1",
                        "carts eve ham " + WEEK_SECONDS))
                .containsExactly("ann=tea", "bob=jam", "ann=null", "eve=ham");
    }

    @Test
    void aProcessorsStoreForgetsAQuietKey() {
        builder.addStateStore(Expiry.after(
                Stores.keyValueStoreBuilder(Stores.persistentKeyValueStore("tally"), Serdes.String(), Serdes.Long()),
                Duration.ofDays(7)));

        builder.<String, String>stream("events")
                .process(GuideTest.Tally::new, "tally")
                .to("tallies", Produced.valueSerde(Serdes.Long()));

        try (var driver = driver()) {
            pipe(driver, "events a x 0", "events b x 1", "events c x " + WEEK_SECONDS);
            driver.advanceWallClockTime(Duration.ofMinutes(1));
            assertThat(read(driver, "tallies", new LongDeserializer())).containsExactly("b=1", "c=1");
        }
    }

    @Test
    void anIdPassesOnceAnHourForEachKey() {
        KStream<String, Order> orders = builder.<String, String>stream("orders").mapValues(Order::new);
        KStream<String, Order> once = Distinct.by(
                orders, (customer, order) -> order.id(), Serdes.String(), Duration.ofHours(1), Named.as("once"));

        once.mapValues(Order::id).to("once");

        assertThat(run(
                        "once",
                        new StringDeserializer(),
                        "orders ann 1 0",
                        "orders bob 1 1",
                        "orders ann 1 3599",
                        "orders ann 1 3600"))
                .containsExactly("ann=1", "bob=1", "ann=1");
    }
}
