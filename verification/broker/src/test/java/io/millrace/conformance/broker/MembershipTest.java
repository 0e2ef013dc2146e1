package io.millrace.conformance.broker;

import static io.millrace.conformance.broker.Scene.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.broker.Topics;
import java.io.IOException;
import java.nio.file.Files;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.common.GroupType;
import org.apache.kafka.streams.CloseOptions;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.processor.TaskId;
import org.apache.kafka.streams.processor.assignment.ApplicationState;
import org.apache.kafka.streams.processor.assignment.KafkaStreamsAssignment;
import org.apache.kafka.streams.processor.assignment.KafkaStreamsAssignment.AssignedTask;
import org.apache.kafka.streams.processor.assignment.KafkaStreamsState;
import org.apache.kafka.streams.processor.assignment.TaskAssignor;
import org.apache.kafka.streams.processor.assignment.TaskAssignor.TaskAssignment;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MembershipTest {
    @RegisterExtension
    final Scene scene = new Scene();

    /** Gives out one more task in each rebalance. */
    public static final class OneByOne implements TaskAssignor {
        @Override
        public TaskAssignment assign(ApplicationState application) {
            KafkaStreamsState only =
                    application.kafkaStreamsStates(true).values().iterator().next();
            KafkaStreamsAssignment tasks = KafkaStreamsAssignment.of(only.processId(), Set.of());
            application.allTasks().keySet().stream()
                    .sorted()
                    .limit(only.previousActiveTasks().size() + 1L)
                    .forEach(task -> tasks.assignTask(new AssignedTask(task, AssignedTask.Type.ACTIVE)));
            boolean complete = tasks.tasks().size() == application.allTasks().size();
            return new TaskAssignment(List.of(
                    complete ? tasks : tasks.withFollowupRebalance(Instant.now().plusMillis(50))));
        }
    }

    // A test that waited for a session's time-out would fail.
    @BeforeEach
    void makeSessionsLong() {
        scene.settings.put("session.timeout.ms", 600_000);
        scene.topics(2);
    }

    @Test
    void aRestartReplacesTheMembersThatWereLeftBehindAndGetsItsTasksBack() {
        KafkaStreams other = scene.start(scene.counting(), "a");
        scene.settings.put("num.stream.threads", 2);
        KafkaStreams first = scene.start(scene.counting(), "b");
        scene.sendWords(20, 1);
        scene.awaitTotals(20, 1);
        eventually(() -> {
            assertThat(List.of(first.state(), other.state())).containsOnly(KafkaStreams.State.RUNNING);
            assertThat(Scene.tasksOf(first).size())
                    .isBetween(2, 3)
                    .isEqualTo(4 - Scene.tasksOf(other).size());
        });
        List<TaskId> tasks = Scene.tasksOf(first);
        first.close(CloseOptions.groupMembershipOperation(CloseOptions.GroupMembershipOperation.REMAIN_IN_GROUP));
        assertThat(scene.members()).isEqualTo(3);

        scene.settings.put("num.stream.threads", 1);
        KafkaStreams second = scene.start(scene.counting(), "b");
        Scene.awaitTasks(second, 2);
        assertThat(Scene.tasksOf(second))
                .filteredOn(task -> task.subtopology() == 1)
                .isSubsetOf(tasks);
        scene.sendWords(20, 1);
        scene.awaitTotals(20, 2);

        second.close();
        Scene.awaitTasks(other, 4);
    }

    @ParameterizedTest
    @CsvSource({"at_least_once,false", "exactly_once_v2,false", "exactly_once_v2,true"})
    void twoProcessesFromOneStateDirectoryBothEndUpWorking(String guarantee, boolean named) throws IOException {
        scene.settings.putAll(
                Map.of("processing.guarantee", guarantee, "num.stream.threads", 2, "client.id", scene.id + "a"));
        scene.settings.compute("group.instance.id", (name, none) -> named ? "a" : null);
        KafkaStreams original = scene.start(scene.counting(), "a");
        scene.sendWords(20, 1);
        scene.awaitTotals(20, 1);
        eventually(() ->
                assertThat(scene.committed(scene.id + "-counts-repartition")).isGreaterThanOrEqualTo(20));
        eventually(() -> assertThat(scene.committed(scene.in)).isEqualTo(20));

        Files.copy(
                scene.files("a").resolve("millrace/process"),
                Files.createDirectories(scene.files("b").resolve("millrace")).resolve("process"));
        scene.settings.put("client.id", scene.id + "b");
        scene.settings.computeIfPresent("group.instance.id", (name, first) -> "b");
        KafkaStreams copy = scene.start(scene.counting(), "b");
        eventually(() -> {
            assertThat(Scene.tasksOf(copy)).hasSize(2);
            assertThat(Scene.tasksOf(original)).hasSize(2).doesNotContainAnyElementsOf(Scene.tasksOf(copy));
            assertThat(Files.mismatch(
                            scene.files("a").resolve("millrace/process"),
                            scene.files("b").resolve("millrace/process")))
                    .isNotNegative();
            assertThat(scene.members()).isEqualTo(4);
        });
        scene.sendWords(20, 2);
        scene.awaitTotals(20, 3);
        assertThat(scene.failures).isEmpty();
    }

    @Test
    void aUsersAssignorGetsTheRebalancesThatItAsksFor() {
        scene.settings.put("task.assignor.class", OneByOne.class.getName());
        Scene.awaitTasks(scene.start(scene.counting(), "a"), 4);
    }

    @Test
    void theStreamsProtocolIsAcceptedAndTheGroupIsClassic() {
        scene.settings.remove("session.timeout.ms");
        scene.settings.put("group.protocol", "streams");
        Scene.awaitTasks(scene.start(scene.copy(), "a"), 2);
        assertThat(Topics.await(Scene.BROKER
                                .admin()
                                .describeConsumerGroups(List.of(scene.id))
                                .all())
                        .get(scene.id)
                        .type())
                .isEqualTo(GroupType.CLASSIC);
    }
}
