package io.millrace.group;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.kafka.GroupMember;
import io.millrace.plan.Layout;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.streams.processor.TaskId;
import org.junit.jupiter.api.Test;

class LeaderTest {
    private static final TopicPartition ZERO = new TopicPartition("in", 0);
    private static final TopicPartition ONE = new TopicPartition("in", 1);
    private static final Layout LAYOUT = new Layout(
            new TreeMap<>(Map.of(new TaskId(0, 0), Set.of(ZERO), new TaskId(0, 1), Set.of(ONE))), new TreeMap<>());

    private static GroupMember.Claim claim(int process, List<TopicPartition> owned, Set<TaskId> promised) {
        return new GroupMember.Claim(
                owned,
                new Application(process, new UUID(0, process), "host:" + process, promised, Set.of(), false).encode());
    }

    @Test
    void aTaskIsHandedOverOnlyAfterItsOwnerHasLetGo() {
        var first = Leader.assign(
                Map.of("old", claim(1, List.of(ZERO, ONE), Set.of()), "new", claim(2, List.of(), Set.of())),
                () -> LAYOUT);
        Decision promise = Decision.decode(first.get("new").data());
        assertThat(first.get("old").partitions()).hasSize(1);
        assertThat(first.get("new").partitions()).isEmpty();
        assertThat(promise.tasks()).hasSize(1);
        assertThat(promise.endpoints()).containsEntry("host:2", promise.tasks());

        var second = Leader.assign(
                Map.of(
                        "old",
                        claim(1, first.get("old").partitions(), Set.of()),
                        "new",
                        claim(2, List.of(), promise.tasks())),
                () -> LAYOUT);
        assertThat(second.get("old").partitions()).isEqualTo(first.get("old").partitions());
        assertThat(second.get("new").partitions())
                .hasSize(1)
                .doesNotContainAnyElementsOf(first.get("old").partitions());
    }

    @Test
    void aTaskThatTwoMembersClaimGoesToNeither() {
        var grants = Leader.assign(
                Map.of("a", claim(1, List.of(ZERO), Set.of()), "b", claim(2, List.of(ZERO), Set.of())), () -> LAYOUT);
        assertThat(grants.values().stream().flatMap(grant -> grant.partitions().stream()))
                .containsExactly(ONE);
    }

    @Test
    void appendedFieldsAreIgnoredButAnotherVersionIsRefused() {
        ByteBuffer message = claim(1, List.of(), Set.of()).data();
        ByteBuffer longer = ByteBuffer.allocate(message.remaining() + 4)
                .put(message.duplicate())
                .rewind();
        assertThat(Application.decode(longer)).isEqualTo(Application.decode(message));
        assertThatThrownBy(() -> Application.decode(longer.put(0, (byte) 2))).hasMessageContaining("version 2");
    }
}
