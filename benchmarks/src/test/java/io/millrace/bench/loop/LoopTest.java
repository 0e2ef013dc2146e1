package io.millrace.bench.loop;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.bench.data.Event;
import io.millrace.bench.data.Feed;
import io.millrace.bench.data.Shape;
import io.millrace.bench.data.Tally;
import io.millrace.bench.workload.Ports;
import io.millrace.bench.workload.Workload;
import io.millrace.bench.workload.Workloads;
import java.nio.file.Path;
import java.util.Optional;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.apache.kafka.common.record.TimestampType;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LoopTest {
    @ParameterizedTest
    @ValueSource(
            strings = {
                "map-filter",
                "count",
                "hopping",
                "session",
                "stream-join",
                "orders-filter",
                "orders-profile",
                "orders-rekey",
                "orders-words",
                "orders-processor",
                "prefix-scan",
                "large-values",
                "large-updates"
            })
    void agreesWithThePlainComputationAcrossCommits(String name, @TempDir Path directory) {
        Workload workload = Workloads.named(name).orElseThrow();
        var feed = new Feed(1, 2_000, workload.rightShare(), 250, 6_000_000, new Shape(200, 3, 100));
        var sink = new Output(workload.newTally());

        try (Logic logic = Loop.logic(name, directory)) {
            workload.input(feed).forEach(event -> {
                logic.process(consumed(event), sink);
                if (event.timestampMs() % 30_000 == 0) {
                    logic.flush(sink);
                }
            });
            logic.flush(sink);
        }

        assertThat(sink.tally().checksum()).isEqualTo(workload.expected(feed));
    }

    private record Output(Tally tally) implements Sink {
        @Override
        public void output(byte[] key, byte[] value) {
            tally.add(key, value);
        }

        @Override
        public void changelog(byte[] key, byte[] value) {}
    }

    private static ConsumerRecord<String, String> consumed(Event event) {
        return new ConsumerRecord<>(
                event.right() ? Ports.RIGHT : Ports.LEFT,
                0,
                0,
                event.timestampMs(),
                TimestampType.CREATE_TIME,
                0,
                0,
                event.key(),
                event.value(),
                new RecordHeaders(),
                Optional.empty());
    }
}
