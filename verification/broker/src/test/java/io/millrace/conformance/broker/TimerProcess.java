package io.millrace.conformance.broker;

import io.millrace.api.Expiry;
import io.millrace.api.Timer;
import io.millrace.api.TimerProcessor;
import io.millrace.api.Timers;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.Objects;
import java.util.Properties;
import java.util.function.LongConsumer;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.Topology;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.kstream.Named;
import org.apache.kafka.streams.processor.api.ProcessorContext;
import org.apache.kafka.streams.processor.api.Record;
import org.apache.kafka.streams.state.KeyValueStore;
import org.apache.kafka.streams.state.Stores;

/** An application with timers and a table that expires, as a process that dies in the callback of a given timer. */
public final class TimerProcess {
    static final String HALT_AT = "test.halt.at.timer";
    static final int HALTED = 77;
    static final long AGE_MS = 1_000;

    /** The timers of a value {@code many FROM COUNT} have the times from here on, each once, in no order. */
    static final long MANY_FROM_MS = 10_000;

    static final int MANY = 1_000_000;

    private TimerProcess() {}

    public static void main(String[] args) throws IOException {
        Properties settings = Processes.settingsOf(args);
        long haltAt = Long.parseLong(settings.getProperty(HALT_AT));
        LongConsumer halting = fired -> {
            if (fired == haltAt) {
                Runtime.getRuntime().halt(HALTED);
            }
        };
        try (KafkaStreams streams = new KafkaStreams(topology(args[0], args[1], halting), settings)) {
            streams.start();
            System.in.readAllBytes();
        }
    }

    /** @param onFiring is told how many timers its task has fired in all */
    static Topology topology(String in, String out, LongConsumer onFiring) {
        StreamsBuilder builder = new StreamsBuilder();
        builder.addStateStore(
                Stores.keyValueStoreBuilder(Stores.inMemoryKeyValueStore("fired"), Serdes.String(), Serdes.Long()));
        KStream<String, String> input = builder.stream(in);
        input.process(Timers.processor(() -> new Alarms(onFiring)), Named.as("alarms"), "fired")
                .to(out);
        Expiry.after(
                        input.filter((key, value) -> value.equals("row")).toTable(Materialized.as("rows")),
                        Duration.ofMillis(AGE_MS),
                        Named.as("stale"))
                .toStream()
                .filter((key, value) -> value == null)
                .mapValues(value -> "expired")
                .to(out);
        return builder.build();
    }

    static Topology behindARepartition(String in, String out) {
        StreamsBuilder builder = new StreamsBuilder();
        builder.addStateStore(
                Stores.keyValueStoreBuilder(Stores.inMemoryKeyValueStore("fired"), Serdes.String(), Serdes.Long()));
        builder.<String, String>stream(in)
                .repartition()
                .process(Timers.processor(() -> new Alarms(fired -> {})), Named.as("alarms"), "fired")
                .to(out);
        return builder.build();
    }

    private static final class Alarms implements TimerProcessor<String, String, String, String> {
        private final LongConsumer onFiring;
        private ProcessorContext<String, String> context;
        private Timers<String> timers;
        private KeyValueStore<String, Long> counts;

        Alarms(LongConsumer onFiring) {
            this.onFiring = onFiring;
        }

        @Override
        public void init(ProcessorContext<String, String> given, Timers<String> own) {
            context = given;
            timers = own;
            counts = given.getStateStore("fired");
        }

        @Override
        public void process(Record<String, String> record) {
            String[] words = record.value().split(" ", -1);
            switch (words[0]) {
                case "row" -> timers.set(record.key(), "event", Instant.ofEpochMilli(record.timestamp() + AGE_MS));
                case "stop" -> {
                    Instant at = Instant.ofEpochMilli(record.timestamp());
                    if (timers.get(record.key(), "event").filter(at::isBefore).isPresent()) {
                        timers.cancel(record.key(), "event");
                    }
                }
                case "wall" ->
                    timers.setWallClock(
                            record.key(), "wall", Instant.ofEpochMilli(context.currentSystemTimeMs() + AGE_MS));
                case "many" -> {
                    long from = Long.parseLong(words[1]);
                    for (long i = from; i < from + Long.parseLong(words[2]); i++) {
                        // The factor shares no divisor with the modulus.
                        timers.set("k" + i, "many", Instant.ofEpochMilli(MANY_FROM_MS + i * 618_033 % MANY));
                    }
                }
                default -> {}
            }
        }

        /** Of the many, it reports each 10,000th, and fails on any that is out of turn. */
        @Override
        public void onTimer(Timer<String> timer) {
            long before = Objects.requireNonNullElse(counts.get("all"), 0L);
            counts.put("all", before + 1);
            onFiring.accept(before + 1);
            if (!timer.name().equals("many")) {
                context.forward(new Record<>(timer.key(), timer.name(), timer.timestamp()));
            } else if (timer.timestamp() != MANY_FROM_MS + before) {
                throw new IllegalStateException("%s fires after %d others".formatted(timer, before));
            } else if ((before + 1) % 10_000 == 0) {
                context.forward(new Record<>("fired", Long.toString(before + 1), timer.timestamp()));
            }
        }
    }
}
