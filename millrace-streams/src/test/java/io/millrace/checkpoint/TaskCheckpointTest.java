package io.millrace.checkpoint;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.time.Held;
import io.millrace.time.NameHash;
import io.millrace.time.TaskTimes;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.junit.jupiter.api.Test;

class TaskCheckpointTest {
    private static final TaskCheckpoint SMALL = new TaskCheckpoint(
            new TaskProgress(
                    Map.of(new TopicPartition("a", 1), new InputPosition(2, Optional.empty(), 4, 3)),
                    new TaskTimes(
                            Map.of(new NameHash(0xa00000000001L), new TaskTimes.Clock(5, 6)),
                            Map.of(new NameHash(2), 7L),
                            Map.of(new NameHash(3), new TaskTimes.Sink(8, new Held(9, 16))),
                            Set.of(new NameHash(10)),
                            Map.of(new NameHash(4), 15L),
                            new TaskTimes.Rewinds(1, 2, false)),
                    Map.of("s", 11L)),
            Map.of(new TopicPartition("c", 1), 12L),
            Map.of("a", 13),
            14);

    private static final byte[] VERSION_1 = HexFormat.of().parseHex("""
            01 000000000000000e
            00000001 0001 61 00000001 0000000000000002 ffffffff 0000000000000004 0000000000000003
            00000001 a00000000001 0000000000000005 0000000000000006
            00000001 000000000002 0000000000000007
            00000001 000000000003 0000000000000008 0000000000000009 0000000000000010
            00000001 00000000000a
            00000001 000000000004 000000000000000f
            0000000000000001 0000000000000002
            00000001 0001 73 000000000000000b
            00000001 0001 63 00000001 000000000000000c
            00000001 0001 61 0000000d
            """.replaceAll("\\s", ""));

    @Test
    void hasTheDocumentedBytes() {
        assertThat(SMALL.key()).asString(StandardCharsets.UTF_8).isEqualTo("a-1");
        assertThat(SMALL.encode()).isEqualTo(VERSION_1);
        assertThat(TaskCheckpoint.decode(VERSION_1)).contains(SMALL);
    }

    @Test
    void appendedFieldsAreIgnoredAndDamageOrAnotherVersionIsNoCheckpoint() {
        assertThat(TaskCheckpoint.decode(Arrays.copyOf(VERSION_1, VERSION_1.length + 5)))
                .contains(SMALL);
        for (int length = 0; length < VERSION_1.length; length++) {
            assertThat(TaskCheckpoint.decode(Arrays.copyOf(VERSION_1, length))).isEmpty();
        }
        byte[] later = VERSION_1.clone();
        later[0] = 2;
        assertThat(TaskCheckpoint.decode(later)).isEmpty();
    }

    @Test
    void oneTopicWithoutAnIdMakesAllUnknown() {
        assertThat(TaskCheckpoint.hashOf(List.of(new Uuid(1, 2), Uuid.ZERO_UUID)))
                .isEqualTo(TaskCheckpoint.NO_TOPIC_IDS);
        assertThat(TaskCheckpoint.hashOf(List.of(new Uuid(1, 2), new Uuid(4, 8))))
                .isEqualTo(TaskCheckpoint.hashOf(List.of(new Uuid(4, 8), new Uuid(1, 2))))
                .isNotEqualTo(TaskCheckpoint.hashOf(List.of(new Uuid(1, 2), new Uuid(4, 9))));
    }
}
