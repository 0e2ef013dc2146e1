package io.millrace.broker;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.BooleanSupplier;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.consumer.ConsumerGroupMetadata;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.TopicPartitionInfo;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;

@Timeout(300)
@DisabledOnOs(OS.WINDOWS)
class ClusterTest {
    private static final TopicPartition EVENTS = new TopicPartition("events", 0);

    @Test
    void replicatesEveryTopicOutlivesAPausedLeaderAndLeavesNothing() throws Exception {
        Path files;
        try (var cluster = LocalBroker.cluster(3, Map.of("message.max.bytes", "123456"))) {
            files = cluster.logDirectory(2);
            cluster.createTopic(EVENTS.topic(), 1);
            commitATransaction(cluster.bootstrapServers());
            for (String topic : List.of(EVENTS.topic(), "__consumer_offsets", "__transaction_state")) {
                assertThat(firstPartition(cluster.admin(), topic).replicas())
                        .as(topic)
                        .hasSize(3);
                assertThat(setting(cluster, topic, "min.insync.replicas"))
                        .as(topic)
                        .isEqualTo("2");
            }
            assertThat(setting(cluster, EVENTS.topic(), "max.message.bytes")).isEqualTo("123456");

            int leader =
                    firstPartition(cluster.admin(), EVENTS.topic()).leader().id();
            cluster.process(leader).pause();
            // Any request may go to the paused broker, and must then be tried elsewhere.
            try (Admin impatient = Admin.create(Map.of(
                    "bootstrap.servers",
                    cluster.bootstrapServers(),
                    "request.timeout.ms",
                    500,
                    "socket.connection.setup.timeout.ms",
                    500))) {
                await(() -> firstPartition(impatient, EVENTS.topic()).leader().id() != leader);
            }
            cluster.process(leader).resume();
            await(cluster.topics()::areFullyReplicated);
            assertThat(cluster.topics().endOffsets(List.of(EVENTS.topic()))).containsEntry(EVENTS, 2L);

            cluster.process(1).pause();
        }
        assertThat(ProcessHandle.current().children()).isEmpty();
        assertThat(files).doesNotExist();
    }

    private static void commitATransaction(String servers) {
        Map<String, Object> settings =
                Map.of("bootstrap.servers", servers, "transactional.id", "writer", "group.id", "reader");
        try (var producer = new KafkaProducer<>(settings, new StringSerializer(), new StringSerializer());
                var consumer = new KafkaConsumer<>(settings, new StringDeserializer(), new StringDeserializer())) {
            ConsumerGroupMetadata group = consumer.groupMetadata();
            producer.initTransactions();
            producer.beginTransaction();
            var unused = producer.send(new ProducerRecord<>(EVENTS.topic(), "value"));
            producer.sendOffsetsToTransaction(Map.of(EVENTS, new OffsetAndMetadata(0)), group);
            producer.commitTransaction();
        }
    }

    private static TopicPartitionInfo firstPartition(Admin admin, String topic) {
        return Topics.await(admin.describeTopics(List.of(topic)).allTopicNames())
                .get(topic)
                .partitions()
                .get(0);
    }

    private static String setting(LocalBroker cluster, String topic, String name) {
        var resource = new ConfigResource(ConfigResource.Type.TOPIC, topic);
        return Topics.await(cluster.admin().describeConfigs(List.of(resource)).all())
                .get(resource)
                .get(name)
                .value();
    }

    private static void await(BooleanSupplier done) throws InterruptedException {
        while (!done.getAsBoolean()) {
            Thread.sleep(100);
        }
    }
}
