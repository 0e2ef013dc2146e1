package io.millrace.runtime.topics;

import io.millrace.kafka.ClusterAdmin;
import io.millrace.kafka.Fetched;
import io.millrace.kafka.Futures;
import io.millrace.kafka.LogReader;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.ApiException;
import org.apache.kafka.common.errors.RetriableException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Deletes the expired start of the window changelogs that a replay has written. Brokers would, but a transaction's
 * marker bears their own time and keeps its segment. Markers also answer a search by time, so the records are read.
 */
final class ReplayPurge {
    private static final Logger LOG = LoggerFactory.getLogger(ReplayPurge.class);
    private static final long POLL_MS = 50;

    /** Commits may be waiting for the same thread. The next round goes on from where this one stops. */
    private static final long READING_MS = 2_000;

    /**
     * What one partition must keep.
     *
     * @param retainedFromMs the oldest timestamp that the topic's retention keeps
     * @param neededFromMs the oldest time of a row that its store, as committed, can need
     * @param committedMs its task's stream time, as committed
     */
    record Limits(TimedChangelog log, long retainedFromMs, long neededFromMs, long committedMs) {
        private boolean keep(Times record) {
            return record.timestampMs < 0 || record.timestampMs >= retainedFromMs || record.rowMs >= neededFromMs;
        }
    }

    private record Times(long timestampMs, long rowMs) {
        /** Stands for the end of a log. */
        static final Times NONE = new Times(Long.MAX_VALUE, Long.MAX_VALUE);
    }

    private final ClusterAdmin admin;
    private final Supplier<LogReader> readers;
    private final LongSupplier clock;

    /** The stream time up to which old data was written, for each partition that may still hold some. */
    private final Map<TopicPartition, Long> replayedToMs = new ConcurrentHashMap<>();

    /** The first record that had to stay. Nothing is read while that holds. Only the rounds use it. */
    private final Map<TopicPartition, Times> heads = new HashMap<>();

    private final Set<String> refused = ConcurrentHashMap.newKeySet();

    ReplayPurge(ClusterAdmin admin, Supplier<LogReader> readers, LongSupplier clock) {
        this.admin = admin;
        this.readers = readers;
        this.clock = clock;
    }

    /** For any thread. */
    void replays(TopicPartition partition, long streamTimeMs) {
        replayedToMs.merge(partition, streamTimeMs, Math::max);
    }

    /** The partitions of this topic that are worth a round. */
    Set<TopicPartition> replayedIn(String topic) {
        return replayedToMs.keySet().stream()
                .filter(partition -> partition.topic().equals(topic) && !refused.contains(topic))
                .collect(Collectors.toSet());
    }

    /** One round. It waits for the cluster. */
    void run(Map<TopicPartition, Limits> limits) {
        Map<TopicPartition, Limits> due = new HashMap<>(limits);
        heads.forEach((partition, head) -> due.computeIfPresent(partition, (same, its) -> its.keep(head) ? null : its));
        if (due.isEmpty()) {
            return;
        }
        Map<TopicPartition, Long> before = Map.copyOf(replayedToMs);
        Map<TopicPartition, Times> found = new HashMap<>();
        try {
            expiredStarts(due, found).forEach(this::purge);
        } catch (RetriableException | OffsetOutOfRangeException e) {
            LOG.debug("Expired records of {} are left for the next round.", due.keySet(), e);
            return;
        }
        heads.keySet().removeAll(due.keySet());
        found.forEach((partition, head) -> {
            long toMs = before.getOrDefault(partition, Long.MAX_VALUE);
            if (head.timestampMs <= toMs) {
                heads.put(partition, head);
            } else if (Objects.requireNonNull(due.get(partition)).committedMs >= toMs) {
                // Before that commit, the log may lack the old records.
                replayedToMs.remove(partition, toMs);
            }
        });
    }

    /** By topic, the offsets before which all has expired. It notes what follows them, where it has read that far. */
    private Map<String, Map<TopicPartition, Long>> expiredStarts(
            Map<TopicPartition, Limits> limits, Map<TopicPartition, Times> found) {
        List<TopicPartition> partitions = List.copyOf(limits.keySet());
        Map<TopicPartition, Long> starts = Futures.await(admin.startOffsets(partitions));
        Map<TopicPartition, Long> ends = Futures.await(admin.endOffsets(partitions, IsolationLevel.READ_COMMITTED));
        Map<String, Map<TopicPartition, Long>> offsets = new HashMap<>();
        try (LogReader reader = readers.get()) {
            starts.forEach(reader::read);
            long startMs = clock.getAsLong();
            while (found.size() < partitions.size() && Math.abs(clock.getAsLong() - startMs) < READING_MS) {
                for (Fetched fetched : reader.poll(POLL_MS)) {
                    TopicPartition partition = fetched.partition();
                    Limits its = Objects.requireNonNull(limits.get(partition));
                    for (ConsumerRecord<byte[], byte[]> record : fetched.records()) {
                        Times times = new Times(record.timestamp(), its.log.rowTimeMs(record.key()));
                        if (its.keep(times)) {
                            found.put(partition, times);
                            break;
                        }
                        offsets.computeIfAbsent(partition.topic(), first -> new HashMap<>())
                                .put(partition, record.offset() + 1);
                    }
                    if (fetched.next().offset() >= ends.getOrDefault(partition, 0L)) {
                        found.putIfAbsent(partition, Times.NONE);
                    }
                    if (found.containsKey(partition)) {
                        reader.stop(partition);
                    }
                }
            }
        }
        return offsets;
    }

    private void purge(String topic, Map<TopicPartition, Long> offsets) {
        try {
            Futures.await(admin.purge(offsets));
        } catch (RetriableException e) {
            throw e;
        } catch (ApiException e) {
            refused.add(topic);
            LOG.info(
                    "What a replay writes to {} stays for its retention.ms from then, as the application may not delete records there. Cause: {}",
                    topic,
                    e.toString());
        }
    }
}
