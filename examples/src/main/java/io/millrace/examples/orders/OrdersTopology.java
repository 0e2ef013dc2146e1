package io.millrace.examples.orders;

import io.millrace.api.Async;
import io.millrace.api.Distinct;
import io.millrace.api.Expiry;
import io.millrace.api.Timer;
import io.millrace.api.TimerProcessor;
import io.millrace.api.Timers;
import io.millrace.json.Json;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.CompletionStage;
import java.util.function.Function;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.Topology;
import org.apache.kafka.streams.kstream.Consumed;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.KTable;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.kstream.Named;
import org.apache.kafka.streams.kstream.Produced;
import org.apache.kafka.streams.processor.api.ProcessorContext;
import org.apache.kafka.streams.processor.api.Record;
import org.apache.kafka.streams.state.KeyValueStore;
import org.apache.kafka.streams.state.Stores;
import org.jspecify.annotations.Nullable;

/** Invoices each order once, at a price from another service, and keeps its status for a while. All keys are order ids. */
final class OrdersTopology {
    record Order(String item, int quantity) {}

    enum Step {
        INVOICED,
        PAID,
        OVERDUE
    }

    record Status(Step step, @Nullable BigDecimal amount) {}

    static final Serde<String> ID = Serdes.String();
    static final Serde<Order> ORDER = Json.serde(Order.class);
    static final Serde<BigDecimal> AMOUNT = Json.serde(BigDecimal.class);
    static final Serde<Status> STATUS = Json.serde(Status.class);

    static final Duration TIME_TO_PAY = Duration.ofSeconds(2);
    static final Duration KEEP = Duration.ofSeconds(3);

    private static final String PAYMENTS = "payments";

    private OrdersTopology() {}

    static Topology build(String prefix, Function<String, CompletionStage<BigDecimal>> priceOf) {
        var builder = new StreamsBuilder();
        KStream<String, Order> orders = builder.stream(prefix + "orders", Consumed.with(ID, ORDER));
        KStream<String, Status> payments = builder.stream(prefix + "payments", Consumed.with(ID, AMOUNT))
                .mapValues(amount -> new Status(Step.PAID, amount));

        KStream<String, Order> once = Distinct.byKey(orders, Duration.ofHours(1), Named.as("once"));
        KStream<String, Status> invoices = Async.mapValues(
                once,
                (id, order) -> priceOf.apply(order.item()).thenApply(price -> invoice(order, price)),
                100,
                Named.as("price"));
        builder.addStateStore(Expiry.afterWallClock(
                Stores.keyValueStoreBuilder(Stores.persistentKeyValueStore(PAYMENTS), ID, STATUS),
                Duration.ofHours(1)));
        KTable<String, Status> statuses = invoices.merge(payments)
                .process(Timers.processor(Deadline::new, ID), Named.as("deadline"), PAYMENTS)
                .toTable(Materialized.<String, Status, KeyValueStore<Bytes, byte[]>>as("statuses")
                        .withKeySerde(ID)
                        .withValueSerde(STATUS)
                        .withCachingDisabled());
        Expiry.afterWallClock(statuses, KEEP, Named.as("forget"))
                .toStream()
                .to(prefix + "statuses", Produced.with(ID, STATUS));
        return builder.build();
    }

    private static Status invoice(Order order, BigDecimal price) {
        return new Status(Step.INVOICED, price.multiply(BigDecimal.valueOf(order.quantity())));
    }

    /** Passes each status on, and adds one for an invoice that no payment follows in time. */
    @SuppressWarnings("NullAway.Init") // The fields are set in init.
    private static final class Deadline implements TimerProcessor<String, Status, String, Status> {
        private ProcessorContext<String, Status> context;
        private Timers<String> timers;

        @Override
        public void init(ProcessorContext<String, Status> context, Timers<String> timers) {
            this.context = context;
            this.timers = timers;
        }

        @Override
        public void process(Record<String, Status> record) {
            KeyValueStore<String, Status> payments = context.getStateStore(PAYMENTS);
            if (record.value().step() == Step.PAID) {
                payments.put(record.key(), record.value());
                timers.cancel(record.key(), "pay");
                context.forward(record);
            } else if (payments.get(record.key()) == null) {
                // A payment does not wait for the price service, so in a backlog it can come before its invoice.
                Instant now = Instant.ofEpochMilli(context.currentSystemTimeMs());
                timers.setWallClock(record.key(), "pay", now.plus(TIME_TO_PAY));
                context.forward(record);
            }
        }

        @Override
        public void onTimer(Timer<String> timer) {
            context.forward(new Record<>(timer.key(), new Status(Step.OVERDUE, null), timer.timestamp()));
        }
    }
}
