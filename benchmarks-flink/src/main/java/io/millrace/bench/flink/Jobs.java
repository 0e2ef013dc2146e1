package io.millrace.bench.flink;

import static io.millrace.bench.flink.Connectors.RESULT;

import io.millrace.bench.operators.Lookup;
import io.millrace.bench.workload.Hopping;
import io.millrace.bench.workload.Ports;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import org.apache.flink.api.common.eventtime.WatermarkStrategy;
import org.apache.flink.streaming.api.datastream.AsyncDataStream;
import org.apache.flink.streaming.api.windowing.assigners.SlidingEventTimeWindows;

/** The dataflow of each workload. */
final class Jobs {
    /** The default commit interval of Kafka Streams. */
    static final long COMMIT_EVERY_MS = 30_000;

    private Jobs() {}

    static void build(String workload, Connectors kafka) {
        kafka.output(
                switch (workload) {
                    case "count" -> kafka.input(Ports.LEFT).process(new Counter(), RESULT);
                    case "hopping" ->
                        kafka.input(Ports.LEFT)
                                .window(SlidingEventTimeWindows.of(
                                        Duration.ofMillis(Hopping.SIZE_MS), Duration.ofMillis(Hopping.ADVANCE_MS)))
                                .aggregate(new Summary(), new Summary.AsJson(), Summary.TOTALS, RESULT);
                    case "stream-join" -> kafka.input(Ports.LEFT, Ports.RIGHT).process(new Joiner(), RESULT);
                    // In no order, which asks less of Flink than Millrace gives. Results wait for watermarks, so there
                    // are none.
                    case "lookup" ->
                        AsyncDataStream.unorderedWait(
                                        kafka.rows(WatermarkStrategy.noWatermarks(), Ports.LEFT),
                                        new Caller(),
                                        30,
                                        TimeUnit.SECONDS,
                                        Lookup.IN_FLIGHT)
                                .returns(RESULT);
                    default -> throw new IllegalArgumentException("There is no Flink job for " + workload + ".");
                });
    }
}
