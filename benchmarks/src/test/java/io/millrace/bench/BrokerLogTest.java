package io.millrace.bench;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.broker.LocalBroker;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(300)
class BrokerLogTest {
    @Test
    void countsWhatWasWrittenToTheChosenTopicsBetweenTwoMoments() throws Exception {
        try (var broker = LocalBroker.start();
                var producer = new KafkaProducer<>(
                        Map.of("bootstrap.servers", broker.bootstrapServers(), "transactional.id", "writer"),
                        new StringSerializer(),
                        new StringSerializer())) {
            broker.createTopic("counted-1", 2);
            broker.createTopic("other", 1);
            producer.initTransactions();
            commit(producer);
            BrokerLog before = logAfter(broker, 1);
            for (int i = 0; i < 3; i++) {
                commit(producer);
            }

            BrokerLog.Writes writes = logAfter(broker, 4).since(before);

            assertThat(writes.transactions()).isEqualTo(3);
            assertThat(writes.markers()).isEqualTo(6);
            assertThat(writes.batches()).isEqualTo(6);
        }
    }

    private static void commit(Producer<String, String> producer) {
        producer.beginTransaction();
        for (var record : List.of(
                new ProducerRecord<>("counted-1", 0, "key", "value"),
                new ProducerRecord<>("counted-1", 1, "key", "value"),
                new ProducerRecord<>("other", 0, "key", "value"))) {
            var unused = producer.send(record);
        }
        producer.commitTransaction();
    }

    /** Markers are written after the commit has returned. */
    private static BrokerLog logAfter(LocalBroker broker, int commits) throws IOException, InterruptedException {
        while (broker.topics().endOffsets(List.of("counted-1")).values().stream()
                .anyMatch(end -> end < 2L * commits)) {
            Thread.sleep(10);
        }
        return BrokerLog.of(broker.logDirectory(1), "counted-1"::equals);
    }
}
