package io.millrace.conformance.cases;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import org.apache.kafka.streams.errors.TopologyException;
import org.apache.kafka.streams.kstream.JoinWindows;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.Repartitioned;
import org.apache.kafka.streams.kstream.ValueTransformerWithKey;
import org.apache.kafka.streams.processor.ProcessorContext;
import org.junit.jupiter.api.Test;

class BadJoinCasesTest extends CaseTest {
    @Test
    void sidesThatAskForDifferentPartitionCountsAreRefusedByTheBuilder() {
        repartitioned("left", 2)
                .join(
                        repartitioned("right", 4),
                        String::concat,
                        JoinWindows.ofTimeDifferenceWithNoGrace(Duration.ZERO));

        assertThatThrownBy(builder::build)
                .isInstanceOf(TopologyException.class)
                .hasMessageContaining("left-repartition=2, right-repartition=4");
    }

    @Test
    void failureInALookupNamesTheRecordThatCausedIt() {
        builder.<String, String>stream("in")
                .join(builder.<String, String>table("rows").transformValues(RefusesAbsentRows::new), String::concat);
        start();

        assertThatThrownBy(() -> send("in", "a", "x", 1)).hasMessageContaining("topic=in, partition=0, offset=0");
    }

    private KStream<String, String> repartitioned(String name, int partitions) {
        return builder.<String, String>stream(name)
                .repartition(Repartitioned.<String, String>as(name).withNumberOfPartitions(partitions));
    }

    private static final class RefusesAbsentRows implements ValueTransformerWithKey<String, String, String> {
        @Override
        public void init(ProcessorContext context) {}

        @Override
        public String transform(String key, String value) {
            return value.strip();
        }

        @Override
        public void close() {}
    }
}
