package org.apache.kafka.streams.processor;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.streams.errors.StreamsException;
import org.junit.jupiter.api.Test;

class InvalidTimestampTest {
    @Test
    void failureLocatesTheRecordWithoutShowingIt() {
        var record = new ConsumerRecord<Object, Object>("orders", 3, 42, "secret key", "secret value");
        for (var extractor :
                new TimestampExtractor[] {new FailOnInvalidTimestamp(), new UsePartitionTimeOnInvalidTimestamp()}) {
            assertThatThrownBy(() -> extractor.extract(record, -1))
                    .isInstanceOf(StreamsException.class)
                    .hasMessageContaining("topic orders, partition 3, offset 42")
                    .hasMessageNotContaining("secret");
        }
    }
}
