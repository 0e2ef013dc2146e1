package io.millrace.kafka;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.apache.kafka.clients.admin.Config;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.junit.jupiter.api.Test;

class TopicLimitsTest {
    @Test
    void tombstonesStayUnlessACompactedTopicLimitsTheirLife() {
        assertThat(lifeMs("compact,delete", "5")).isEqualTo(5);
        assertThat(lifeMs("compact", "0")).isZero();
        assertThat(lifeMs("compact", "-1")).isEqualTo(Long.MAX_VALUE);
        assertThat(lifeMs("delete", "5")).isEqualTo(Long.MAX_VALUE);
    }

    private static long lifeMs(String policy, String retentionMs) {
        return KafkaClusterAdmin.limitsOf(new Config(List.of(
                        new ConfigEntry("cleanup.policy", policy),
                        new ConfigEntry("delete.retention.ms", retentionMs))))
                .tombstoneLifeMs();
    }
}
