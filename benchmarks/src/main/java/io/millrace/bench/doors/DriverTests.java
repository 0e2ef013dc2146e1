package io.millrace.bench.doors;

import java.time.Duration;
import java.time.Instant;
import java.util.SplittableRandom;
import java.util.stream.LongStream;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.Topology;
import org.apache.kafka.streams.TopologyTestDriver;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.TimeWindows;

/** Tests with a {@link TopologyTestDriver}. The small topology keeps no state, and the large one has two stores. */
final class DriverTests {
    private static final int TINY_TESTS = 200;
    private static final int TINY_RECORDS = 5;
    private static final int LONG_RECORDS = 20_000;

    private DriverTests() {}

    static void measure(Visit visit) {
        visit.once("the first test of a JVM", 1, () -> test(visit, TINY_RECORDS, new SplittableRandom(1)));
        var random = new SplittableRandom(1);
        visit.once(
                "a test of 5 records",
                TINY_TESTS,
                () -> LongStream.generate(() -> test(visit, TINY_RECORDS, random))
                        .limit(TINY_TESTS)
                        .sum());
        visit.once("a record of a long test", LONG_RECORDS, () -> test(visit, LONG_RECORDS, new SplittableRandom(1)));
    }

    private static long test(Visit visit, int records, SplittableRandom random) {
        try (var driver = new TopologyTestDriver(topology(visit.size), visit.settings())) {
            var input = driver.createInputTopic(
                    "input", new StringSerializer(), new StringSerializer(), Instant.EPOCH, Duration.ofMillis(100));
            var output = driver.createOutputTopic("output", new StringDeserializer(), new StringDeserializer());
            for (int record = 0; record < records; record++) {
                input.pipeInput(Size.key(random.nextInt(records)), Size.key(random.nextInt(100)));
            }
            long answers = 0;
            for (var entry : output.readKeyValuesToList()) {
                answers = 31 * answers + Visit.fingerprint(entry.key, entry.value);
            }
            return answers;
        }
    }

    private static Topology topology(Size size) {
        var builder = new StreamsBuilder();
        KStream<String, String> events = builder.<String, String>stream("input")
                .filter((key, value) -> !value.endsWith("0"))
                .mapValues(value -> value.substring(1));
        if (size == Size.LARGE) {
            events = events.groupByKey()
                    .reduce((earlier, later) -> later)
                    .toStream()
                    .groupBy((key, value) -> value)
                    .windowedBy(TimeWindows.ofSizeWithNoGrace(Size.WINDOW))
                    .count()
                    .toStream((window, count) -> window.key())
                    .mapValues(count -> count.toString());
        }
        events.to("output");
        return builder.build();
    }
}
