package io.millrace.bench.flink;

import static io.millrace.bench.flink.Connectors.RESULT;

import io.millrace.bench.workload.Hopping;
import io.millrace.bench.workload.Ports;
import java.time.Duration;
import org.apache.flink.streaming.api.windowing.assigners.SlidingEventTimeWindows;

/** The dataflow of each workload. */
final class Jobs {
    /** The default commit interval of Kafka Streams. */
    static final long COMMIT_EVERY_MS = 30_000;

    private Jobs() {}

    static void build(String workload, Connectors kafka) {
        kafka.output(switch (workload) {
            case "count" -> kafka.input(Ports.LEFT).process(new Counter(), RESULT);
            case "hopping" -> kafka.input(Ports.LEFT)
                        .window(SlidingEventTimeWindows.of(
                                Duration.ofMillis(Hopping.SIZE_MS), Duration.ofMillis(Hopping.ADVANCE_MS)))
                        .aggregate(new Summary(), new Summary.AsJson(), Summary.TOTALS, RESULT);
            case "stream-join" -> kafka.input(Ports.LEFT, Ports.RIGHT).process(new Joiner(), RESULT);
            default -> throw new IllegalArgumentException("There is no Flink job for " + workload + ".");
        });
    }
}
