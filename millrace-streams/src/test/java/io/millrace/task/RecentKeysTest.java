package io.millrace.task;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.concurrent.atomic.AtomicInteger;
import org.apache.kafka.common.serialization.Deserializer;
import org.apache.kafka.common.serialization.IntegerDeserializer;
import org.junit.jupiter.api.Test;

class RecentKeysTest {
    private static final byte[] SEVEN = {0, 0, 0, 7};

    @Test
    void namingAKeyNeverCallsTheApplicationsDeserializer() {
        AtomicInteger calls = new AtomicInteger();
        Deserializer<Integer> own = (topic, bytes) -> calls.incrementAndGet();
        Deserializer<Integer> subclass = new IntegerDeserializer() {
            @Override
            public Integer deserialize(String topic, byte[] bytes) {
                return calls.incrementAndGet();
            }
        };

        assertThat(RecentKeys.text("ada".getBytes(UTF_8), own)).isEqualTo("ada");
        assertThat(RecentKeys.text(SEVEN, own)).isEqualTo("AAAABw==");
        assertThat(RecentKeys.text(SEVEN, subclass)).isEqualTo("AAAABw==");
        assertThat(calls).hasValue(0);
    }

    @Test
    void kafkasNumbersAreShownAsNumbersUnlessMalformed() {
        assertThat(RecentKeys.text(SEVEN, new IntegerDeserializer())).isEqualTo("7");
        assertThat(RecentKeys.text(new byte[] {7}, new IntegerDeserializer())).isEqualTo("Bw==");
    }
}
