package io.millrace.bench;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.bench.data.Checksum;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class ReportTest {
    private static final int RECORDS = 1_200_000;

    @Test
    void givesMediansTheSpreadAndTheRatioToTheLastEngine() {
        var report = new Report();

        report.add("count", RECORDS, List.of(series(Engine.MILLRACE, 4, 2, 3), series(Engine.PEER, 12, 6)));

        assertThat(report.lines())
                .endsWith(
                        "| count             | 1,200,000 | millrace |   400,000 |    75% |          5.00 |  2.67x |",
                        "| count             | 1,200,000 | peer     |   150,000 |    67% |         15.00 |        |");
    }

    private static Series series(Engine engine, long... seconds) {
        return new Series(
                engine,
                LongStream.of(seconds)
                        .map(TimeUnit.SECONDS::toNanos)
                        .mapToObj(
                                nanos -> new Trial(RECORDS, new Timing(nanos, 2 * nanos), 0, new Checksum(0, 0), 0, 0))
                        .toList());
    }
}
