package io.millrace.kafka;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;

/**
 * What one poll brought for one partition.
 *
 * @param next the position after it. Transaction markers move it without any record.
 */
public record Fetched(TopicPartition partition, List<ConsumerRecord<byte[], byte[]>> records, OffsetAndMetadata next) {
    static List<Fetched> of(ConsumerRecords<byte[], byte[]> polled) {
        Map<TopicPartition, OffsetAndMetadata> positions = polled.nextOffsets();
        List<Fetched> all = new ArrayList<>();
        positions.forEach((partition, next) -> all.add(new Fetched(partition, polled.records(partition), next)));
        // An interceptor that rebuilds the batch may have left the positions out.
        for (TopicPartition partition : polled.partitions()) {
            List<ConsumerRecord<byte[], byte[]>> records = polled.records(partition);
            if (!positions.containsKey(partition) && !records.isEmpty()) {
                ConsumerRecord<byte[], byte[]> last = records.get(records.size() - 1);
                all.add(new Fetched(
                        partition, records, new OffsetAndMetadata(last.offset() + 1, last.leaderEpoch(), "")));
            }
        }
        return all;
    }
}
