package io.millrace.kafka;

import static org.assertj.core.api.Assertions.assertThat;

import java.lang.reflect.Proxy;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.DescribeTopicsResult;
import org.apache.kafka.clients.admin.ListOffsetsOptions;
import org.apache.kafka.clients.admin.ListOffsetsResult;
import org.apache.kafka.clients.admin.ListOffsetsResult.ListOffsetsResultInfo;
import org.apache.kafka.clients.admin.TopicDescription;
import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.common.KafkaFuture;
import org.apache.kafka.common.Node;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.TopicPartitionInfo;
import org.apache.kafka.common.errors.TimeoutException;
import org.apache.kafka.common.internals.KafkaFutureImpl;
import org.junit.jupiter.api.Test;

class PolledEndsTest {
    private static final TopicPartition SOUND = new TopicPartition("a", 0);
    private static final TopicPartition TROUBLED = new TopicPartition("a", 1);

    private final List<String> calls = new ArrayList<>();
    private final PolledEnds ends = new PolledEnds((Admin) Proxy.newProxyInstance(
            Admin.class.getClassLoader(),
            new Class<?>[] {Admin.class},
            (admin, method, arguments) -> method.getName().equals("listOffsets")
                    ? list((Map<?, ?>) arguments[0], (ListOffsetsOptions) arguments[1])
                    : describe()));

    // Of the troubled partition.
    private boolean hasLeader = true;
    private int answersInMs;

    private ListOffsetsResult list(Map<?, ?> asked, ListOffsetsOptions options) {
        Map<TopicPartition, KafkaFuture<ListOffsetsResultInfo>> answers = new HashMap<>();
        for (Object partition : asked.keySet()) {
            KafkaFutureImpl<ListOffsetsResultInfo> answer = new KafkaFutureImpl<>();
            if (partition.equals(TROUBLED)) {
                calls.add(options.timeoutMs() + " ms");
            }
            if (partition.equals(SOUND) || (hasLeader && answersInMs <= options.timeoutMs())) {
                answer.complete(new ListOffsetsResultInfo(7, -1, Optional.empty()));
            } else {
                answer.completeExceptionally(new TimeoutException());
            }
            answers.put((TopicPartition) partition, answer);
        }
        return new ListOffsetsResult(answers);
    }

    private DescribeTopicsResult describe() {
        calls.add("leader?");
        Node leader = hasLeader ? new Node(1, "localhost", 9092) : Node.noNode();
        TopicDescription topic =
                new TopicDescription("a", false, List.of(new TopicPartitionInfo(1, leader, List.of(), List.of())));
        return new DescribeTopicsResult(null, Map.of("a", KafkaFuture.completedFuture(topic))) {};
    }

    private Set<Integer> answered() {
        Set<Integer> answered = new TreeSet<>();
        ends.of(Set.of(SOUND, TROUBLED), IsolationLevel.READ_COMMITTED).forEach((partition, end) -> {
            assertThat(end).isDone();
            if (!end.isCompletedExceptionally()) {
                answered.add(partition.partition());
            }
        });
        return answered;
    }

    @Test
    void aPartitionIsNotAskedAgainUntilItHasALeader() {
        hasLeader = false;
        assertThat(answered()).containsExactly(0);
        assertThat(answered()).containsExactly(0);
        hasLeader = true;
        assertThat(answered()).containsExactly(0, 1);
        assertThat(answered()).containsExactly(0, 1);
        assertThat(calls).containsExactly("2000 ms", "leader?", "leader?", "4000 ms", "2000 ms");
    }

    @Test
    void aSlowLeaderIsGivenMoreTime() {
        answersInMs = 5_000;
        assertThat(answered()).containsExactly(0);
        assertThat(answered()).containsExactly(0);
        assertThat(answered()).containsExactly(0, 1);
    }
}
