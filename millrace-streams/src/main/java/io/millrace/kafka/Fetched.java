package io.millrace.kafka;

import io.millrace.trace.Tracer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.Headers;
import org.jspecify.annotations.Nullable;

/**
 * What one poll brought for one partition.
 *
 * @param next the position after it. Transaction markers move it without any record.
 */
public record Fetched(TopicPartition partition, List<ConsumerRecord<byte[], byte[]>> records, OffsetAndMetadata next) {
    /** The objects around a record's key and value. */
    private static final int RECORD_BYTES = 192;

    private static final int HEADER_BYTES = 96;

    static List<Fetched> of(ConsumerRecords<byte[], byte[]> polled) {
        Map<TopicPartition, OffsetAndMetadata> positions = polled.nextOffsets();
        List<Fetched> all = new ArrayList<>();
        positions.forEach((partition, next) -> all.add(new Fetched(partition, recordsOf(polled, partition), next)));
        // An interceptor that rebuilds the batch may have left the positions out.
        for (TopicPartition partition : polled.partitions()) {
            List<ConsumerRecord<byte[], byte[]>> records = recordsOf(polled, partition);
            if (!positions.containsKey(partition) && !records.isEmpty()) {
                ConsumerRecord<byte[], byte[]> last = records.get(records.size() - 1);
                all.add(new Fetched(
                        partition, records, new OffsetAndMetadata(last.offset() + 1, last.leaderEpoch(), "")));
            }
        }
        return all;
    }

    /** The agent takes each step of an iteration over the consumer's own list for the processing of a record. */
    private static List<ConsumerRecord<byte[], byte[]>> recordsOf(
            ConsumerRecords<byte[], byte[]> polled, TopicPartition partition) {
        return Tracer.AGENT == null ? polled.records(partition) : List.copyOf(polled.records(partition));
    }

    /** What the records take of the heap. */
    public long bytes() {
        long bytes = 0;
        for (ConsumerRecord<byte[], byte[]> record : records) {
            bytes += bytesOf(record);
        }
        return bytes;
    }

    /** The first records, as far as the one with which they reach this size. */
    public Fetched upTo(long maxBytes) {
        int count = 0;
        for (long bytes = 0; count < records.size() && bytes <= maxBytes; count++) {
            bytes += bytesOf(records.get(count));
        }
        return first(count);
    }

    Fetched first(int count) {
        if (count == records.size()) {
            return this;
        }
        ConsumerRecord<byte[], byte[]> following = records.get(count);
        return new Fetched(
                partition,
                List.copyOf(records.subList(0, count)),
                new OffsetAndMetadata(following.offset(), following.leaderEpoch(), ""));
    }

    private static long bytesOf(ConsumerRecord<byte[], byte[]> record) {
        return RECORD_BYTES + lengthOf(record.key()) + lengthOf(record.value()) + bytesOf(record.headers());
    }

    /** Reading a header also makes it let go of the fetch that it came in. */
    static long bytesOf(Headers headers) {
        long bytes = 0;
        for (Header header : headers.toArray()) {
            bytes += HEADER_BYTES + header.key().length() + lengthOf(header.value());
        }
        return bytes;
    }

    private static long lengthOf(byte @Nullable [] data) {
        return data == null ? 0 : data.length;
    }
}
