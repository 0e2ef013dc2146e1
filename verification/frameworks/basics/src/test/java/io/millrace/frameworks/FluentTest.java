package io.millrace.frameworks;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import com.bakdata.fluent_kafka_streams_tests.junit5.TestTopologyExtension;
import java.util.Map;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.StreamsBuilder;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** fluent-kafka-streams-tests, which finds the input and output topics in the topology's description. */
class FluentTest {
    @RegisterExtension
    final TestTopologyExtension<String, String> topology = new TestTopologyExtension<>(
            () -> Words.count(new StreamsBuilder(), "lines", "totals").build(),
            Map.of(
                    "application.id",
                    "fluent",
                    "bootstrap.servers",
                    "never-contacted:1",
                    "default.key.serde",
                    Serdes.StringSerde.class,
                    "default.value.serde",
                    Serdes.StringSerde.class));

    @BeforeEach
    void feed() {
        Engine.requireOnlyMillrace(getClass());
        topology.input().at(1_000).add("to be").at(2_000).add("be");
    }

    @Test
    void aStreamHasEveryUpdate() {
        var output = topology.streamOutput().withValueSerde(Serdes.Long());
        output.expectNextRecord().hasKey("to").hasValue(1L);
        output.expectNextRecord().hasKey("be").hasValue(1L);
        assertThatThrownBy(() -> output.expectNextRecord().hasValue(1L)).isInstanceOf(AssertionError.class);
        output.expectNoMoreRecord();
    }

    @Test
    void aTableHasTheLastUpdateOfEachKey() {
        assertThat(topology.tableOutput().withValueSerde(Serdes.Long()))
                .extracting(ProducerRecord::key, ProducerRecord::value, ProducerRecord::timestamp)
                .containsExactly(tuple("to", 1L, 1_000L), tuple("be", 2L, 2_000L));
        assertThat(topology.getTestDriver()
                        .<String, Long>getKeyValueStore("counts")
                        .get("be"))
                .isEqualTo(2);
    }
}
