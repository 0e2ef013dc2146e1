package io.millrace.support;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.Random;
import org.apache.kafka.common.utils.Utils;
import org.junit.jupiter.api.Test;

class KeyPartitionsTest {
    @Test
    void keysGoWhereTheProducerSendsThem() {
        Random random = new Random(1);
        for (int i = 0; i < 1000; i++) {
            byte[] key = new byte[random.nextInt(20)];
            random.nextBytes(key);
            int partitions = 1 + random.nextInt(1000);

            assertThat(KeyPartitions.of(key, partitions)).isEqualTo(Utils.toPositive(Utils.murmur2(key)) % partitions);
        }
    }
}
