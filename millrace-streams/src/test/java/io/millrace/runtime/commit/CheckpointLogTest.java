package io.millrace.runtime.commit;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.checkpoint.TaskCheckpoint;
import io.millrace.checkpoint.TaskProgress;
import io.millrace.kafka.Fetched;
import io.millrace.kafka.LogReader;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Test;

class CheckpointLogTest {
    private static final TopicPartition TOPIC = new TopicPartition("checkpoints", 0);
    private static final TopicPartition IDLE = new TopicPartition("in", 0);
    private static final TopicPartition BUSY = new TopicPartition("in", 1);

    private final List<ConsumerRecord<byte[], byte[]>> records = new ArrayList<>();
    private final CheckpointLog log = new CheckpointLog(TOPIC, new Reader());
    private int stableEnd = Integer.MAX_VALUE;
    private int recordsRead;

    private final class Reader implements LogReader {
        private int position;

        @Override
        public void read(TopicPartition partition, long fromOffset) {
            position = (int) fromOffset;
        }

        @Override
        public void stop(TopicPartition partition) {}

        @Override
        public List<Fetched> poll(long timeoutMs) {
            int from = position;
            position = Math.max(from, Math.min(from + 300, Math.min(stableEnd, records.size())));
            recordsRead += position - from;
            return List.of(
                    new Fetched(TOPIC, List.copyOf(records.subList(from, position)), new OffsetAndMetadata(position)));
        }

        @Override
        public void close() {}
    }

    /** Each checkpoint's input offset is its own offset in the topic. */
    private void append(TopicPartition input, int count) {
        for (int i = 0; i < count; i++) {
            TaskCheckpoint checkpoint = new TaskCheckpoint(
                    TaskProgress.NONE.orStartingAt(Map.of(input, (long) records.size())), Map.of(), Map.of(), 0);
            records.add(new ConsumerRecord<>(TOPIC.topic(), 0, records.size(), checkpoint.key(), checkpoint.encode()));
        }
    }

    private long offsetOf(TopicPartition input) {
        assertThat(log.catchUp(List.of(input), records.size())).isTrue();
        return log.latestOf(List.of(input)).get(input).progress().offsets().get(input);
    }

    @Test
    void readsBackOnlyAsFarAsItMust() {
        append(IDLE, 10);
        append(BUSY, 30_000);
        assertThat(offsetOf(BUSY)).isEqualTo(30_009);
        assertThat(recordsRead).isEqualTo(1_000);
        assertThat(offsetOf(IDLE)).isEqualTo(9);
        assertThat(offsetOf(BUSY)).isEqualTo(30_009);
    }

    @Test
    void aReaderThatSkipsAheadDoesNotTrustWhatItKnew() {
        append(IDLE, 1);
        assertThat(offsetOf(IDLE)).isZero();
        append(IDLE, 1);
        append(BUSY, 60_000);
        assertThat(offsetOf(IDLE)).isEqualTo(1);
    }

    @Test
    void anOpenTransactionHoldsItUp() {
        append(BUSY, 10);
        stableEnd = 5;
        assertThat(log.catchUp(List.of(BUSY), 10)).isFalse();
        stableEnd = 10;
        assertThat(offsetOf(BUSY)).isEqualTo(9);
    }
}
