package io.millrace.conformance.broker;

import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.Topology;
import org.apache.kafka.streams.kstream.EmitStrategy;
import org.apache.kafka.streams.kstream.Grouped;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.Suppressed;
import org.apache.kafka.streams.kstream.TimeWindows;
import org.apache.kafka.streams.kstream.Windowed;

/** The application of {@link BacklogTest}. As a process it is slow, and stops dead in a transaction to be killed. */
public final class BacklogProcess {
    static final String BEGUN = "has begun";
    static final String MIDWAY = "is midway";
    static final Instant START = Instant.parse("2024-01-01T00:00:00Z");

    private static final Instant FATAL_MINUTE = START.plus(Duration.ofMinutes(45));
    private static final int RECORDS_BETWEEN_PAUSES = 200;
    private static final Duration PAUSE = Duration.ofMillis(20);

    private BacklogProcess() {}

    public static void main(String[] arguments) throws IOException {
        AtomicInteger records = new AtomicInteger();
        Runnable onRecord = () -> {
            int before = records.getAndIncrement();
            if (before == 0) {
                System.out.println(BEGUN);
            }
            if (before % RECORDS_BETWEEN_PAUSES == 0) {
                LockSupport.parkNanos(PAUSE.toNanos());
            }
        };
        Consumer<Instant> onMinute = minute -> {
            if (minute.isAfter(FATAL_MINUTE)) {
                System.out.println(MIDWAY);
                while (true) {
                    LockSupport.park();
                }
            }
        };
        new KafkaStreams(counting(arguments[0], arguments[1], onRecord, onMinute), Processes.settingsOf(arguments))
                .start();
        System.in.readAllBytes();
        Runtime.getRuntime().halt(0);
    }

    static Topology counting(String in, String out) {
        return counting(in, out, () -> {}, minute -> {});
    }

    /** Final counts of each word by minute, and a hop further on, of each first letter by hour. Neither has any grace. */
    private static Topology counting(String in, String out, Runnable onRecord, Consumer<Instant> onMinute) {
        StreamsBuilder builder = new StreamsBuilder();
        KStream<Windowed<String>, Long> minutes = builder.<String, String>stream(in)
                .peek((key, word) -> onRecord.run())
                .groupBy((key, word) -> word)
                .windowedBy(TimeWindows.ofSizeWithNoGrace(Duration.ofMinutes(1)))
                .emitStrategy(EmitStrategy.onWindowClose())
                .count()
                .toStream()
                .peek((minute, count) -> onMinute.accept(minute.window().startTime()));
        minutes.map(BacklogProcess::asText).to(out);
        minutes.groupBy((minute, count) -> minute.key().substring(0, 1), Grouped.with(Serdes.String(), Serdes.Long()))
                .windowedBy(TimeWindows.ofSizeWithNoGrace(Duration.ofHours(1)))
                .reduce(Long::sum)
                .suppress(Suppressed.untilWindowCloses(Suppressed.BufferConfig.unbounded()))
                .toStream()
                .map(BacklogProcess::asText)
                .to(out);
        return builder.build();
    }

    private static KeyValue<String, String> asText(Windowed<String> window, Long count) {
        return KeyValue.pair(window.key(), window.key() + " " + window.window().startTime() + " " + count);
    }
}
