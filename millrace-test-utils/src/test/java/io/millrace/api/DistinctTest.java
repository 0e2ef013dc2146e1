package io.millrace.api;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.List;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class DistinctTest {
    private static final Duration WITHIN = Duration.ofMillis(100);

    private final StreamsBuilder builder = new StreamsBuilder();
    private final KStream<String, String> in = builder.stream("in", Rig.STRINGS);

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void passesTheFirstOfEachIdWithinItsKey(boolean restarts) {
        Distinct.by(in, (key, value) -> value, Serdes.String(), WITHIN, Named.as("once"))
                .to("out");
        try (Rig rig = new Rig(builder, restarts)) {
            rig.pipe("a", "x", 150);
            rig.pipe("a", "x", 150);
            rig.pipe("a", "x", 51);
            rig.pipe("b", "x", 160);
            rig.pipe("ax", "", 160);
            rig.pipe("a", null, 170);
            rig.pipe("a", null, 170);
            rig.pipe(null, "x", 180);
            rig.pipe(null, "x", 181);
            rig.pipe("a", "x", 249);
            rig.pipe("a", "x", 250);
            assertThat(rig.out())
                    .containsExactly(
                            "a=x@150", "b=x@160", "ax=@160", "a=null@170", "a=null@170", "null=x@180", "a=x@250");
        }
    }

    @Test
    void recordsOfOneSourceRecordAreComparedWithEachOther() {
        Distinct.byKey(
                        in.flatMap((key, value) -> List.of(KeyValue.pair(value, key), KeyValue.pair(value, key))),
                        WITHIN,
                        Named.as("once"))
                .to("out");
        try (Rig rig = new Rig(
                builder,
                false,
                "default.key.serde",
                Serdes.StringSerde.class,
                "default.value.serde",
                Serdes.StringSerde.class)) {
            rig.pipe("a", "x", 1);
            rig.pipe("b", "x", 2);
            assertThat(rig.out()).containsExactly("x=a@1");
            assertThat(rig.metric("duplicates-total")).isEqualTo(3);
            assertThat(rig.driver.producedTopicNames()).contains("app-once-repartition");
        }
        assertThat(builder.build().describe().toString()).contains("Processor: once (stores: [once-ids])");
    }

    @Test
    void aRecordThatIsTooOldToRememberPasses() {
        Distinct.byKey(in, WITHIN, Named.as("once")).to("out");
        try (Rig rig = new Rig(builder, false)) {
            rig.pipe("a", "x", 1_000_000);
            rig.pipe("b", "x", 1);
            assertThat(rig.out()).hasSize(2);
            assertThat(rig.metric("dropped-records-total")).isZero();
        }
    }
}
