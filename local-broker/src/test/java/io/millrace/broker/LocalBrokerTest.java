package io.millrace.broker;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.TopicExistsException;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(300)
class LocalBrokerTest {
    @Test
    void servesTransactionsWithOldTimestampsAndLeavesNoFiles() {
        Path data;
        try (var broker = LocalBroker.start()) {
            data = dataDirectory(broker);
            broker.createTopic("history", 1);
            assertThatThrownBy(() -> broker.createTopic("history", 1)).isInstanceOf(TopicExistsException.class);

            Map<String, Object> settings =
                    Map.of("bootstrap.servers", broker.bootstrapServers(), "transactional.id", "writer");
            try (var producer = new KafkaProducer<>(settings, new StringSerializer(), new StringSerializer())) {
                producer.initTransactions();
                producer.beginTransaction();
                var unused = producer.send(new ProducerRecord<>("history", 0, 1_000L, "key", "old"));
                producer.commitTransaction();
            }

            assertThat(firstRecord(broker, "history").timestamp()).isEqualTo(1_000L);
            assertThat(broker.topics().uncommitted("nobody", List.of("history")))
                    .as("the record and its commit marker")
                    .isEqualTo(2);
            var afterTheRecord = Map.of(new TopicPartition("history", 0), new OffsetAndMetadata(1));
            Topics.await(broker.admin()
                    .alterConsumerGroupOffsets("finished", afterTheRecord)
                    .all());
            assertThat(broker.topics().uncommitted("finished", List.of("history")))
                    .as("only the marker")
                    .isZero();
            assertThat(data).isDirectory();
        }
        assertThat(data.getParent()).doesNotExist();
    }

    @Test
    void forkedBrokerKeepsItsRecordsWhenKilledAndLeavesNoFiles() {
        Path data;
        try (var broker = LocalBroker.fork(Map.of(), List.of("-XX:TieredStopAtLevel=1"))) {
            data = dataDirectory(broker);
            broker.createTopic("events", 3);

            Map<String, Object> settings = Map.of("bootstrap.servers", broker.bootstrapServers());
            try (var producer = new KafkaProducer<>(settings, new StringSerializer(), new StringSerializer())) {
                var unused = producer.send(new ProducerRecord<>("events", 0, 1_000L, "key", "old"));
            }
            List<ProcessHandle> before = ProcessHandle.current().children().toList();

            broker.killAndRestart();

            assertThat(broker.topics().endOffsets(List.of("events"))).hasSize(3);
            assertThat(firstRecord(broker, "events").value()).isEqualTo("old");
            assertThat(ProcessHandle.current().children()).hasSize(1).doesNotContainAnyElementsOf(before);
        }
        assertThat(ProcessHandle.current().children()).isEmpty();
        assertThat(data.getParent()).doesNotExist();
    }

    private static ConsumerRecord<String, String> firstRecord(LocalBroker broker, String topic) {
        Map<String, Object> settings = Map.of(
                "bootstrap.servers", broker.bootstrapServers(),
                "group.id", "reader",
                "auto.offset.reset", "earliest",
                "isolation.level", "read_committed");
        try (var consumer = new KafkaConsumer<>(settings, new StringDeserializer(), new StringDeserializer())) {
            consumer.subscribe(List.of(topic));
            var records = new ArrayList<ConsumerRecord<String, String>>();
            while (records.isEmpty()) {
                consumer.poll(Duration.ofMillis(100)).forEach(records::add);
            }
            return records.get(0);
        }
    }

    private static Path dataDirectory(LocalBroker broker) {
        var directories =
                Topics.await(broker.admin().describeLogDirs(List.of(1)).allDescriptions());
        return Path.of(directories.get(1).keySet().iterator().next());
    }
}
