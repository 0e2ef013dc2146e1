package io.millrace.runtime.commit;

import io.millrace.checkpoint.TaskCheckpoint;
import io.millrace.kafka.Fetched;
import io.millrace.kafka.LogReader;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.utils.Bytes;

/**
 * The latest checkpoint of each input partition, as far as this process has read the topic or written it. It reads from
 * near the end and goes back only as far as it must, since the brokers may not have compacted the topic for long.
 * Safe for any thread.
 */
final class CheckpointLog implements AutoCloseable {
    private static final long FIRST_WINDOW_OFFSETS = 1_000;
    private static final int WINDOW_GROWTH = 4;

    /** A reader that is further behind starts again at the end. */
    private static final long MAX_FORWARD_OFFSETS = 50_000;

    private static final long POLL_MS = 50;

    private record Written(long offset, TaskCheckpoint checkpoint) {}

    private final TopicPartition partition;
    private final LogReader reader;

    /** One entry for each input partition of the application. */
    private final Map<TopicPartition, Written> latest = new ConcurrentHashMap<>();

    // All records from 'from' up to but without 'to' have been read. Those from 'searchFrom' are being added.
    private long from;
    private long to;
    private long searchFrom;
    private long searchedTo;
    private long readerAt = -1;

    CheckpointLog(TopicPartition partition, LogReader reader) {
        this.partition = partition;
        this.reader = reader;
    }

    void add(long offset, TaskCheckpoint checkpoint) {
        Written written = new Written(offset, checkpoint);
        checkpoint
                .progress()
                .inputs()
                .keySet()
                .forEach(input ->
                        latest.merge(input, written, (one, other) -> one.offset() > other.offset() ? one : other));
    }

    Map<TopicPartition, TaskCheckpoint> latestOf(Collection<TopicPartition> inputs) {
        Map<TopicPartition, TaskCheckpoint> found = new HashMap<>();
        for (TopicPartition input : inputs) {
            Written written = latest.get(input);
            if (written != null) {
                found.put(input, written.checkpoint());
            }
        }
        return found;
    }

    /**
     * Reads until it knows these inputs' last checkpoints before this offset, or that they have none.
     *
     * @return false if it must be called again, as when an open transaction holds it up
     */
    synchronized boolean catchUp(Collection<TopicPartition> inputs, long end) {
        if (end - to > (to == 0 ? FIRST_WINDOW_OFFSETS : MAX_FORWARD_OFFSETS)) {
            from = end - FIRST_WINDOW_OFFSETS;
            to = from;
            searchFrom = from;
        }
        to = read(to, end);
        if (to < end) {
            return false;
        }
        while (from > 0 && !inputs.stream().allMatch(this::isFound)) {
            if (searchFrom == from) {
                searchFrom = Math.max(0, from - WINDOW_GROWTH * (to - from));
                searchedTo = searchFrom;
            }
            searchedTo = read(searchedTo, from);
            if (searchedTo < from) {
                return false;
            }
            from = searchFrom;
        }
        return true;
    }

    /** An entry from before the range that has been read may have a successor in between. */
    private boolean isFound(TopicPartition input) {
        Written written = latest.get(input);
        return written != null && written.offset() >= from;
    }

    /** Returns how far it came before a poll brought nothing. */
    private long read(long start, long end) {
        if (start >= end) {
            return start;
        }
        if (readerAt != start) {
            reader.read(partition, start);
            readerAt = start;
        }
        long before;
        do {
            before = readerAt;
            for (Fetched fetched : reader.poll(POLL_MS)) {
                addLastOfEachKey(fetched.records());
                readerAt = fetched.next().offset();
            }
        } while (readerAt > before && readerAt < end);
        return readerAt;
    }

    private void addLastOfEachKey(List<ConsumerRecord<byte[], byte[]>> records) {
        Set<Bytes> seen = new HashSet<>();
        for (int i = records.size() - 1; i >= 0; i--) {
            ConsumerRecord<byte[], byte[]> record = records.get(i);
            if (record.key() != null && record.value() != null && seen.add(Bytes.wrap(record.key()))) {
                TaskCheckpoint.decode(record.value()).ifPresent(checkpoint -> add(record.offset(), checkpoint));
            }
        }
    }

    @Override
    public synchronized void close() {
        reader.close();
    }
}
