package io.millrace.bench.report;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.bench.Engine;
import io.millrace.bench.Usage;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ResultsTest {
    @TempDir
    Path directory;

    @Test
    void buildsOneTableFromSeveralInvocations() throws IOException {
        results().save(runs("count", Engine.PEER, 12, 6));
        results().save(runs("count", Engine.TUNED_PEER, 6));
        results().save(runs("count", Engine.MILLRACE, 4, 2, 3));

        assertThat(rows())
                .containsExactly(
                        "|count|1,200,000|millrace|400,000(75%)|5.00(67%)|300(67%)|3(67%)|2.67x|2.00x|",
                        "|count|1,200,000|peer|150,000(67%)|15.00(67%)|900(67%)|9(67%)||0.75x|",
                        "|count|1,200,000|tuned-peer|200,000|10.00|600|6|1.33x||");
        assertThat(directory.resolve("results.svg")).content().contains(">400,000 (2.67x)<");
    }

    @Test
    void newRunsReplaceThoseOfTheSameCaseAndAreNotComparedWithOtherConditions() throws IOException {
        results().save(runs("count", Engine.MILLRACE, 4, 2, 3));
        results().save(runs("count --keys 1", Engine.PEER, 6));
        results().save(runs("count", Engine.MILLRACE, 1));

        assertThat(rows())
                .containsExactly(
                        "|count|1,200,000|millrace|1,200,000|1.67|100|1|||",
                        "|count--keys1|1,200,000|peer|200,000|10.00|600|6|||");
    }

    private Results results() throws IOException {
        return new Results(directory.resolve("results.json"));
    }

    private List<String> rows() throws IOException {
        return results().table().stream()
                .skip(2)
                .map(row -> row.replace(" ", ""))
                .toList();
    }

    private static List<Run> runs(String workload, Engine engine, long... durations) {
        return LongStream.of(durations)
                .mapToObj(seconds -> {
                    long nanos = TimeUnit.SECONDS.toNanos(seconds);
                    return new Run(
                            workload,
                            1_200_000,
                            engine,
                            new Usage(nanos, 2 * nanos, seconds * 120_000_000, seconds << 20));
                })
                .toList();
    }
}
