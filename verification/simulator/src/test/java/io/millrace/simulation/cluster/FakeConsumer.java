package io.millrace.simulation.cluster;

import io.millrace.kafka.ClientNames;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Queue;
import java.util.TreeMap;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.consumer.ConsumerGroupMetadata;
import org.apache.kafka.clients.consumer.ConsumerRebalanceListener;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.NoOffsetForPartitionException;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.consumer.OffsetCommitCallback;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;

/** The methods of a {@link Consumer} that the engine calls. A poll never waits, and brings some of what there is. */
final class FakeConsumer {
    private static final class Cursor {
        long position = -1;
        boolean paused;
        OptionalLong fetchedEnd = OptionalLong.empty();
    }

    private final FakeCluster cluster;
    private final Link link;
    private final IsolationLevel isolation;
    private final int maxRecords;
    private final boolean polledUnderLock;
    private final Queue<Runnable> commitAnswers = new ArrayDeque<>();
    private final Map<TopicPartition, Cursor> cursors = new TreeMap<>(FakeCluster.BY_NAME);
    /** Null without a group. */
    private final FakeMembership membership;

    FakeConsumer(FakeCluster cluster, Link link, Map<String, Object> settings) {
        this.cluster = cluster;
        this.link = link;
        this.polledUnderLock =
                String.valueOf(settings.get(ConsumerConfig.CLIENT_ID_CONFIG)).endsWith(ClientNames.CHECKPOINT_CONSUMER);
        this.isolation = "read_committed".equals(settings.get(ConsumerConfig.ISOLATION_LEVEL_CONFIG))
                ? IsolationLevel.READ_COMMITTED
                : IsolationLevel.READ_UNCOMMITTED;
        this.maxRecords = (int) FakeCluster.number(settings, ConsumerConfig.MAX_POLL_RECORDS_CONFIG, 500);
        this.membership = settings.get(ConsumerConfig.GROUP_ID_CONFIG) == null
                ? null
                : new FakeMembership(cluster, link, settings, this);
    }

    List<TopicPartition> assigned() {
        return List.copyOf(cursors.keySet());
    }

    private Cursor cursor(TopicPartition partition) {
        Cursor cursor = cursors.get(partition);
        if (cursor == null) {
            throw new IllegalStateException("No current assignment for partition " + partition);
        }
        return cursor;
    }

    public void subscribe(Collection<String> topics, ConsumerRebalanceListener listener) {
        membership.subscribe(topics, listener);
    }

    public void assign(Collection<TopicPartition> partitions) {
        cursors.keySet().retainAll(partitions);
        partitions.forEach(partition -> cursors.putIfAbsent(partition, new Cursor()));
    }

    public ConsumerRecords<byte[], byte[]> poll(Duration timeout) {
        if (polledUnderLock) {
            link.passAtOnce();
        } else {
            link.pass("a poll");
        }
        if (!commitAnswers.isEmpty() && cluster.time.oneIn(2)) {
            commitAnswers.remove().run();
        }
        if (membership != null) {
            membership.poll();
        } else if (cursors.isEmpty()) {
            throw new IllegalStateException("The consumer has no partitions.");
        }
        Map<TopicPartition, Long> outOfRange = new LinkedHashMap<>();
        cursors.forEach((partition, cursor) -> {
            Log log = cluster.log(partition);
            if (cursor.position < 0) {
                throw new NoOffsetForPartitionException(partition);
            }
            if (!cursor.paused && (cursor.position < log.start() || cursor.position > log.highWatermark())) {
                outOfRange.put(partition, cursor.position);
            }
        });
        if (!outOfRange.isEmpty()) {
            throw new OffsetOutOfRangeException(outOfRange);
        }
        return fetch();
    }

    private ConsumerRecords<byte[], byte[]> fetch() {
        Map<TopicPartition, List<ConsumerRecord<byte[], byte[]>>> records = new LinkedHashMap<>();
        Map<TopicPartition, OffsetAndMetadata> positions = new LinkedHashMap<>();
        cursors.forEach((partition, cursor) -> {
            if (cursor.paused || cluster.time.oneIn(4) || (membership != null && link.delays(partition))) {
                return;
            }
            Log log = cluster.log(partition);
            long end = log.end(isolation);
            cursor.fetchedEnd = OptionalLong.of(end);
            if (cursor.position < end) {
                long next = Math.min(end, cursor.position + cluster.time.between(1, maxRecords));
                List<ConsumerRecord<byte[], byte[]>> read = log.read(cursor.position, next, isolation);
                if (!read.isEmpty()) {
                    records.put(partition, read);
                }
                positions.put(partition, new OffsetAndMetadata(next));
                cursor.position = next;
            }
        });
        return new ConsumerRecords<>(records, positions) {
            // Its own copy has another order in each JVM, and a seed would not always give the same run.
            @Override
            public Map<TopicPartition, OffsetAndMetadata> nextOffsets() {
                return positions;
            }
        };
    }

    public void seek(TopicPartition partition, long offset) {
        cursor(partition).position = offset;
    }

    public void seek(TopicPartition partition, OffsetAndMetadata offset) {
        seek(partition, offset.offset());
    }

    public long position(TopicPartition partition, Duration timeout) {
        return cursor(partition).position;
    }

    public void pause(Collection<TopicPartition> partitions) {
        partitions.forEach(partition -> cursor(partition).paused = true);
    }

    public void resume(Collection<TopicPartition> partitions) {
        partitions.forEach(partition -> cursor(partition).paused = false);
    }

    public OptionalLong currentLag(TopicPartition partition) {
        Cursor cursor = cursor(partition);
        return cursor.fetchedEnd.isEmpty()
                ? cursor.fetchedEnd
                : OptionalLong.of(cursor.fetchedEnd.getAsLong() - cursor.position);
    }

    public void commitSync(Map<TopicPartition, OffsetAndMetadata> offsets) {
        membership.commit(offsets);
    }

    public void commitAsync(Map<TopicPartition, OffsetAndMetadata> offsets, OffsetCommitCallback callback) {
        try {
            membership.commit(offsets);
            commitAnswers.add(() -> callback.onComplete(offsets, null));
        } catch (KafkaException e) {
            commitAnswers.add(() -> callback.onComplete(offsets, e));
        }
    }

    /** No poll waits. */
    public void wakeup() {}

    public ConsumerGroupMetadata groupMetadata() {
        return membership.metadata();
    }

    public void enforceRebalance(String reason) {
        cluster.time.note(membership.thread, "asks for a rebalance: %s", reason);
        membership.rejoin();
    }

    public void close(CloseOptions options) {
        link.pass("closing a consumer");
        if (membership != null) {
            membership.close(options.groupMembershipOperation());
        }
    }
}
