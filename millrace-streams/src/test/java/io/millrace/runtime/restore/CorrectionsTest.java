package io.millrace.runtime.restore;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.state.LogTurn;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Test;

class CorrectionsTest {
    private final Corrections corrections = new Corrections();

    @Test
    void aCommitIsUndoneFromItsLastRecordToItsFirst() {
        stray("sessions", "a", "put");
        stray("counts", "b", "put");
        stray("windows", "c", "put");
        stray("windows", "d", "put");
        stray("seen", "e", "put");
        stray("counts", "f", null);
        stray("sessions", "g", null);
        Map<String, LogTurn> turns = Map.of(
                "seen", LogTurn.LAST, "sessions", LogTurn.FIRST, "counts", LogTurn.USUAL, "windows", LogTurn.LAST);
        List<TopicPartition> logs = Stream.of("seen", "sessions", "counts", "windows")
                .map(topic -> new TopicPartition(topic, 0))
                .toList();

        List<String> stages = new ArrayList<>();
        corrections.takeStages(logs, log -> turns.get(log.topic())).forEach(stage -> {
            StringBuilder keys = new StringBuilder();
            stage.forEach(record -> keys.append(new String(record.key(), UTF_8)));
            stages.add(keys.toString());
        });

        assertThat(stages).containsExactly("g", "f", "e", "dc", "b", "a");
        assertThat(corrections.isEmpty()).isTrue();
    }

    private void stray(String topic, String key, String value) {
        byte[] keyBytes = key.getBytes(UTF_8);
        corrections.add(
                new ConsumerRecord<>(topic, 0, 0, keyBytes, value == null ? null : value.getBytes(UTF_8)),
                new ProducerRecord<>(topic, keyBytes, null));
    }
}
