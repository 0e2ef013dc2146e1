package io.millrace.kafka;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.Map;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.kafka.clients.producer.Callback;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(60)
class KeptRecordsTest {
    private static final ProducerRecord<byte[], byte[]> LARGE = new ProducerRecord<>("t", new byte[10 << 20]);

    private final AtomicInteger ended = new AtomicInteger();
    private final Callback counting = (metadata, cause) -> ended.incrementAndGet();

    @Test
    void aRecordBeyondTheBoundWaitsUntilAnEarlierSendHasEnded() {
        KeptRecords kept = new KeptRecords(Map.of("max.block.ms", Long.MAX_VALUE));
        Callback first = kept.keep(LARGE, counting);
        FutureTask<Callback> second = new FutureTask<>(() -> kept.keep(LARGE, counting));
        Thread sender = new Thread(second);

        sender.start();
        while (sender.isAlive() && sender.getState() != Thread.State.TIMED_WAITING) {
            Thread.onSpinWait();
        }
        assertThat(second).isNotDone();
        first.onCompletion(null, null);

        assertThat(second).succeedsWithin(Duration.ofMinutes(1));
        assertThat(ended).hasValue(1);
    }

    @Test
    void aRecordThatFindsNoRoomInTimeIsLeftToTheProducer() {
        KeptRecords kept = new KeptRecords(Map.of("max.block.ms", "1", "buffer.memory", "${file:settings:buffer}"));

        assertThat(kept.keep(LARGE, counting)).isNotSameAs(counting);
        assertThat(kept.keep(LARGE, counting)).isSameAs(counting);
    }

    @Test
    void aRecordThatIsLargerThanTheBoundGoesAlone() {
        KeptRecords kept = new KeptRecords(Map.of("max.block.ms", 0));

        assertThat(kept.keep(new ProducerRecord<>("t", new byte[20 << 20]), counting))
                .isNotSameAs(counting);
        assertThat(kept.keep(new ProducerRecord<>("t", new byte[1]), counting)).isSameAs(counting);
    }
}
