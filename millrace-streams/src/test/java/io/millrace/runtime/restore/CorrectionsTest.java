package io.millrace.runtime.restore;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Test;

class CorrectionsTest {
    private final Corrections corrections = new Corrections();

    @Test
    void aCommitIsUndoneFromItsLastRecordToItsFirst() {
        stray("counts", "a", "put");
        stray("counts", "b", "put");
        stray("counts", "c", null);
        stray("counts", "d", null);

        assertThat(corrections.take())
                .map(record -> new String(record.key(), UTF_8))
                .containsExactly("d", "c", "b", "a");
        assertThat(corrections.isEmpty()).isTrue();
    }

    private void stray(String topic, String key, String value) {
        byte[] keyBytes = key.getBytes(UTF_8);
        corrections.add(
                new ConsumerRecord<>(topic, 0, 0, keyBytes, value == null ? null : value.getBytes(UTF_8)),
                new ProducerRecord<>(topic, keyBytes, null));
    }
}
