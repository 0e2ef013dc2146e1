package io.millrace.plan;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.Set;
import java.util.regex.Pattern;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.errors.MissingSourceTopicException;
import org.apache.kafka.streams.errors.TopologyException;
import org.apache.kafka.streams.processor.TaskId;
import org.junit.jupiter.api.Test;

class TopicLayoutTest {
    private final Graph graph = new Graph(null);

    @Test
    void aTaskReadsItsPartitionOfEveryTopicThatHasOne() {
        source("in", "a", "b");

        assertThat(layout(Map.of("a", 1, "b", 2)).tasks())
                .isEqualTo(Map.of(
                        new TaskId(0, 0), Set.of(new TopicPartition("a", 0), new TopicPartition("b", 0)),
                        new TaskId(0, 1), Set.of(new TopicPartition("b", 1))));
    }

    @Test
    void aJoinedRepartitionTopicFollowsTheUsersTopicButPassesOnItsWritersCount() {
        source("left", "a");
        source("right", "c");
        repartition("right", "rekeyed");
        graph.copartition(Set.of("left", "rekeyed"));
        graph.addOperator("join", (context, out) -> out::accept, Set.of(), List.of("left", "rekeyed"));
        repartition("join", "after");

        Map<String, InternalTopic> topics = layout(Map.of("a", 2, "c", 3)).internalTopics();

        assertThat(topics.get("app-rekeyed").partitions()).isEqualTo(2);
        assertThat(topics.get("app-after").partitions()).isEqualTo(3);
    }

    @Test
    void anExistingRepartitionTopicKeepsItsCountWhenTheInputGrows() {
        source("in", "a");
        repartition("in", "rekeyed");

        assertThat(layout(Map.of("a", 8, "app-rekeyed", 4))
                        .internalTopics()
                        .get("app-rekeyed")
                        .partitions())
                .isEqualTo(4);
    }

    @Test
    void joinedTopicsOfDifferentSizesAreRefusedByName() {
        source("left", "orders");
        source("right", "payments");
        graph.copartition(Set.of("left", "right"));

        assertThatThrownBy(() -> layout(Map.of("orders", 4, "payments", 3)))
                .isInstanceOf(TopologyException.class)
                .hasMessageContainingAll("orders=4", "payments=3", "repartition()");
    }

    @Test
    void aMissingSourceIsNamed() {
        source("in", "a", "b");

        assertThatThrownBy(() -> layout(Map.of("a", 1)))
                .isInstanceOf(MissingSourceTopicException.class)
                .hasMessageContaining("[b]");
    }

    @Test
    void aPatternLeavesTheApplicationsOwnTopicsAlone() {
        graph.addSource(new NodeSpec.Source<>("in", Set.of(), Pattern.compile("a.*"), null, null, null, null));
        repartition("in", "rekeyed");

        assertThat(layout(Map.of("a1", 1, "app-rekeyed", 1, "b", 1)).tasks().get(new TaskId(0, 0)))
                .containsExactly(new TopicPartition("a1", 0));
    }

    private void source(String name, String... topics) {
        graph.addSource(new NodeSpec.Source<>(name, Set.of(topics), null, null, null, null, null));
    }

    private void repartition(String parent, String topic) {
        graph.addRepartitionTopic(topic, OptionalInt.empty());
        graph.addSink(new NodeSpec.Sink<>(topic + "-sink", topic, null, null, null, null), List.of(parent));
        source(topic, topic);
    }

    private TopicLayout layout(Map<String, Integer> existing) {
        return TopicLayout.of(
                graph.plan(new StreamsConfig(Map.of("application.id", "app", "bootstrap.servers", "unused:1"))),
                existing);
    }
}
