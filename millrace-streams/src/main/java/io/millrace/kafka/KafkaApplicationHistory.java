package io.millrace.kafka;

import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.ConsumerGroupDescription;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.TopicCollection;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.errors.GroupIdNotFoundException;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.errors.UnknownTopicIdException;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;
import org.apache.kafka.streams.KafkaClientSupplier;
import org.apache.kafka.streams.StreamsConfig;

/** Looks into a real cluster. Its consumers and producers last for one call, as they are needed only at the start. */
final class KafkaApplicationHistory implements ApplicationHistory {
    private static final byte[] KEY = "state".getBytes(StandardCharsets.UTF_8);
    private static final Duration POLL = Duration.ofMillis(50);
    private static final Duration READ_TIMEOUT = Duration.ofSeconds(30);

    private static final int SAMPLE_PARTITIONS = 8;
    private static final int SAMPLE_OFFSETS = 32;
    private static final int FETCH_BYTES = 1 << 20;
    private static final int KEYS_HEAP_DIVISOR = 8;

    private final Admin admin;
    private final ClusterAdmin cluster;
    private final StreamsConfig config;
    private final KafkaClientSupplier supplier;
    private final String name;

    KafkaApplicationHistory(
            Admin admin, ClusterAdmin cluster, StreamsConfig config, KafkaClientSupplier supplier, String name) {
        this.admin = admin;
        this.cluster = cluster;
        this.config = config;
        this.supplier = supplier;
        this.name = name;
    }

    @Override
    public Members members() {
        String id = config.getString(StreamsConfig.APPLICATION_ID_CONFIG);
        ConsumerGroupDescription group = Futures.await(Futures.gather(
                        admin.describeConsumerGroups(List.of(id)).describedGroups(),
                        GroupIdNotFoundException.class::isInstance))
                .get(id);
        return group == null || group.members().isEmpty()
                ? new Members(0, Optional.empty())
                : new Members(
                        group.members().size(),
                        Optional.of(group.partitionAssignor()).filter(assignor -> !assignor.isEmpty()));
    }

    @Override
    public Map<TopicPartition, OffsetAndMetadata> commitsOf(String group) {
        return Futures.await(Futures.of(admin.listConsumerGroupOffsets(group).partitionsToOffsetAndMetadata()));
    }

    @Override
    public boolean hasRecordsFrom(Map<TopicPartition, Long> offsets) {
        return first(offsets, ends(offsets.keySet())).isPresent();
    }

    @Override
    public boolean hasRows(Set<TopicPartition> partitions) {
        Map<TopicPartition, Long> starts = Futures.await(cluster.startOffsets(partitions));
        Map<TopicPartition, Long> ends = ends(partitions);
        Consumer<byte[], byte[]> consumer = consumer();
        try {
            // The latest records most often settle it.
            for (long offsets : List.of((long) SAMPLE_OFFSETS, Long.MAX_VALUE)) {
                for (TopicPartition log : partitions) {
                    long end = ends.getOrDefault(log, 0L);
                    long start = Math.max(starts.getOrDefault(log, 0L), end - offsets);
                    LiveKeys keys = new LiveKeys(Runtime.getRuntime().maxMemory() / KEYS_HEAP_DIVISOR);
                    if (start < end && keys.anyAfter(() -> show(consumer, log, start, end, keys))) {
                        return true;
                    }
                }
            }
            return false;
        } finally {
            consumer.close(CloseOptions.timeout(Duration.ZERO));
        }
    }

    private static void show(
            Consumer<byte[], byte[]> consumer, TopicPartition log, long start, long end, LiveKeys keys) {
        consumer.assign(List.of(log));
        consumer.seek(log, start);
        long movedNanos = System.nanoTime();
        for (long position = start; position < end; ) {
            for (ConsumerRecord<byte[], byte[]> record : consumer.poll(POLL)) {
                if (record.key() != null) {
                    keys.see(record.key(), record.value() != null);
                }
            }
            if (consumer.position(log) > position) {
                position = consumer.position(log);
                movedNanos = System.nanoTime();
            } else if (System.nanoTime() - movedNanos > READ_TIMEOUT.toNanos()) {
                throw new TimeoutException("Could not read %s to the end.".formatted(log));
            }
        }
    }

    @Override
    public Optional<byte[]> last(String topic) {
        TopicPartition partition = new TopicPartition(topic, 0);
        Map<TopicPartition, Long> ends = ends(Set.of(partition));
        return first(Map.of(partition, ends.getOrDefault(partition, 0L) - 1), ends)
                .map(ConsumerRecord::value);
    }

    @Override
    public void sample(
            Set<TopicPartition> partitions, java.util.function.Consumer<ConsumerRecord<byte[], byte[]>> viewer) {
        Map<TopicPartition, Long> starts = Futures.await(cluster.startOffsets(partitions));
        Map<TopicPartition, Long> ends = Futures.await(cluster.endOffsets(partitions, IsolationLevel.READ_COMMITTED));
        Map<String, Integer> taken = new HashMap<>();
        Map<TopicPartition, Long> from = new HashMap<>();
        ends.forEach((partition, end) -> {
            long start = Math.max(starts.getOrDefault(partition, end), end - SAMPLE_OFFSETS);
            if (start < end && taken.merge(partition.topic(), 1, Integer::sum) <= SAMPLE_PARTITIONS) {
                from.put(partition, start);
            }
        });
        if (from.isEmpty()) {
            return;
        }
        Consumer<byte[], byte[]> consumer = consumer();
        try {
            consumer.assign(from.keySet());
            from.forEach(consumer::seek);
            Set<TopicPartition> open = new HashSet<>(from.keySet());
            long startNanos = System.nanoTime();
            while (!open.isEmpty() && System.nanoTime() - startNanos < READ_TIMEOUT.toNanos()) {
                consumer.poll(POLL).forEach(viewer);
                List<TopicPartition> done = open.stream()
                        .filter(log -> consumer.position(log) >= ends.getOrDefault(log, 0L))
                        .toList();
                consumer.pause(done);
                done.forEach(open::remove);
            }
        } finally {
            consumer.close(CloseOptions.timeout(Duration.ZERO));
        }
    }

    // The high watermarks, since committed records may lie behind a transaction that is still open.
    private Map<TopicPartition, Long> ends(Set<TopicPartition> partitions) {
        return Futures.await(cluster.endOffsets(partitions, IsolationLevel.READ_UNCOMMITTED));
    }

    private Optional<ConsumerRecord<byte[], byte[]>> first(
            Map<TopicPartition, Long> offsets, Map<TopicPartition, Long> ends) {
        Map<TopicPartition, Long> from = new HashMap<>(Futures.await(cluster.startOffsets(offsets.keySet())));
        offsets.forEach((partition, offset) -> from.merge(partition, offset, Math::max));
        from.entrySet().removeIf(start -> start.getValue() >= ends.getOrDefault(start.getKey(), 0L));
        if (from.isEmpty()) {
            return Optional.empty();
        }
        Consumer<byte[], byte[]> consumer = consumer();
        try {
            consumer.assign(from.keySet());
            from.forEach(consumer::seek);
            long startNanos = System.nanoTime();
            while (from.keySet().stream().anyMatch(log -> consumer.position(log) < ends.getOrDefault(log, 0L))) {
                var records = consumer.poll(POLL).iterator();
                if (records.hasNext()) {
                    return Optional.of(records.next());
                }
                if (System.nanoTime() - startNanos > READ_TIMEOUT.toNanos()) {
                    throw new TimeoutException("Could not read %s to the end.".formatted(from.keySet()));
                }
            }
            return Optional.empty();
        } finally {
            consumer.close(CloseOptions.timeout(Duration.ZERO));
        }
    }

    private Consumer<byte[], byte[]> consumer() {
        Map<String, Object> settings = new HashMap<>(config.getRestoreConsumerConfigs(name + ClientNames.CONSUMER));
        settings.put(ConsumerConfig.ISOLATION_LEVEL_CONFIG, "read_committed");
        // Running instances may purge a repartition topic meanwhile.
        settings.put(ConsumerConfig.AUTO_OFFSET_RESET_CONFIG, "earliest");
        settings.put(ConsumerConfig.FETCH_MIN_BYTES_CONFIG, 1);
        // A fetch at the end of one partition holds up that for the next.
        settings.put(ConsumerConfig.FETCH_MAX_WAIT_MS_CONFIG, (int) POLL.toMillis());
        settings.put(ConsumerConfig.FETCH_MAX_BYTES_CONFIG, FETCH_BYTES);
        // A compressed fetch may hold far more than its size.
        settings.put(ConsumerConfig.MAX_POLL_RECORDS_CONFIG, SAMPLE_OFFSETS);
        return supplier.getRestoreConsumer(settings);
    }

    @Override
    public void append(String topic, byte[] value) {
        Map<String, Object> settings = new HashMap<>(config.getProducerConfigs(name + ClientNames.PRODUCER));
        settings.remove(ProducerConfig.TRANSACTIONAL_ID_CONFIG);
        settings.put(ProducerConfig.LINGER_MS_CONFIG, 0);
        Producer<byte[], byte[]> producer = supplier.getProducer(settings);
        try {
            CompletableFuture<Void> sent = new CompletableFuture<>();
            var unused = producer.send(new ProducerRecord<>(topic, 0, KEY, value), (where, failure) -> {
                if (failure == null) {
                    sent.complete(null);
                } else {
                    sent.completeExceptionally(failure);
                }
            });
            Futures.await(sent);
        } finally {
            producer.close(Duration.ZERO);
        }
    }

    @Override
    public void delete(String topic, Uuid topicId) {
        if (topicId.equals(Uuid.ZERO_UUID)) {
            Futures.await(Futures.gather(
                    admin.deleteTopics(List.of(topic)).topicNameValues(),
                    UnknownTopicOrPartitionException.class::isInstance));
            return;
        }
        Futures.await(Futures.gather(
                admin.deleteTopics(TopicCollection.ofTopicIds(List.of(topicId))).topicIdValues(),
                UnknownTopicIdException.class::isInstance));
    }
}
