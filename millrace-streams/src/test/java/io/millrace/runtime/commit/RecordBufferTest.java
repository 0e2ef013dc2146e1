package io.millrace.runtime.commit;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.task.Outbox;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.streams.errors.ProductionExceptionHandler;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RecordBufferTest {
    @ParameterizedTest
    @ValueSource(longs = {0, 100_000, Long.MAX_VALUE})
    void givesBackWhatItWasGivenAsOftenAsItIsAsked(long maxHeapBytes) {
        Random random = new Random(maxHeapBytes);
        Outbox.SendFailureHandler handler = (record, cause) -> ProductionExceptionHandler.Response.fail();
        List<String> added = new ArrayList<>();
        try (RecordBuffer buffer = new RecordBuffer(maxHeapBytes)) {
            for (int i = 0; i < 500; i++) {
                ProducerRecord<byte[], byte[]> record = new ProducerRecord<>(
                        "t" + random.nextInt(3),
                        random.nextBoolean() ? null : i,
                        random.nextBoolean() ? null : (long) i,
                        bytes(random),
                        bytes(random));
                for (int headers = random.nextInt(3); headers > 0; headers--) {
                    record.headers().add("é" + headers, bytes(random));
                }
                Outbox.SendFailureHandler own = random.nextInt(5) == 0 ? handler : null;
                added.add(describe(i, record, own));
                buffer.add(record, own);
                if (record.value() != null) {
                    // A serializer may use its array again.
                    Arrays.fill(record.value(), (byte) 0);
                }
            }
            for (int reading = 0; reading < 2; reading++) {
                List<String> read = new ArrayList<>();
                buffer.forEach((index, record, own) -> read.add(describe(index, record, own)));
                assertThat(read).isEqualTo(added);
            }
        }
    }

    private static byte[] bytes(Random random) {
        if (random.nextInt(5) == 0) {
            return null;
        }
        byte[] bytes = new byte[random.nextInt(random.nextInt(50) == 0 ? 400_000 : 300)];
        random.nextBytes(bytes);
        return bytes;
    }

    private static String describe(
            int index, ProducerRecord<byte[], byte[]> record, Outbox.SendFailureHandler handler) {
        return Arrays.asList(
                        index,
                        record.topic(),
                        record.partition(),
                        record.timestamp(),
                        Arrays.hashCode(record.key()),
                        Arrays.hashCode(record.value()),
                        record.headers().hashCode(),
                        handler != null)
                .toString();
    }
}
