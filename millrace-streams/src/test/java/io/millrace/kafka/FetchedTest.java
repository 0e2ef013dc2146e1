package io.millrace.kafka;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.LongStream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.Test;

class FetchedTest {
    private static final int VALUE_BYTES = 10_000;

    private static Fetched at(long... offsets) {
        List<ConsumerRecord<byte[], byte[]>> records = LongStream.of(offsets)
                .mapToObj(offset -> new ConsumerRecord<>("in", 0, offset, new byte[0], new byte[VALUE_BYTES]))
                .toList();
        return new Fetched(new TopicPartition("in", 0), records, new OffsetAndMetadata(100));
    }

    @Test
    void headersCount() {
        Fetched fetched = at(0);
        long without = fetched.bytes();
        fetched.records().get(0).headers().add("trace", new byte[5_000]);
        assertThat(without).isGreaterThan(VALUE_BYTES);
        assertThat(fetched.bytes()).isGreaterThan(without + 5_000);
    }

    @Test
    void aPartEndsAtTheFirstRecordThatItLeavesOut() {
        Fetched part = at(3, 4, 9, 10).upTo(VALUE_BYTES * 3 / 2);
        assertThat(part.records()).extracting(ConsumerRecord::offset).containsExactly(3L, 4L);
        assertThat(part.next().offset()).isEqualTo(9);
    }

    @Test
    void oneRecordOfAnySizeGetsThrough() {
        assertThat(at(3, 4).upTo(0).records())
                .extracting(ConsumerRecord::offset)
                .containsExactly(3L);
    }

    @Test
    void whatFitsKeepsItsPositionPastTheMarkers() {
        assertThat(at(3, 4).upTo(3 * VALUE_BYTES).next().offset()).isEqualTo(100);
    }
}
