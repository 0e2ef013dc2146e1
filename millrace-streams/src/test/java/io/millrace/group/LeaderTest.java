package io.millrace.group;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.group.ModelGroup.Host;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import java.util.function.Function;
import org.apache.kafka.clients.consumer.ConsumerPartitionAssignor.GroupAssignment;
import org.apache.kafka.clients.consumer.ConsumerPartitionAssignor.GroupSubscription;
import org.apache.kafka.common.config.ConfigException;
import org.apache.kafka.streams.errors.TaskAssignmentException;
import org.apache.kafka.streams.processor.TaskId;
import org.apache.kafka.streams.processor.assignment.ApplicationState;
import org.apache.kafka.streams.processor.assignment.KafkaStreamsAssignment;
import org.apache.kafka.streams.processor.assignment.KafkaStreamsAssignment.AssignedTask;
import org.apache.kafka.streams.processor.assignment.KafkaStreamsState;
import org.apache.kafka.streams.processor.assignment.TaskAssignor;
import org.junit.jupiter.api.Test;

class LeaderTest {
    private static final TaskId TASK = new TaskId(0, 0);

    /** Does what the script in its settings says. */
    public static final class Scripted implements TaskAssignor {
        private Script script;

        @Override
        public void configure(Map<String, ?> settings) {
            script = (Script) settings.get("script");
        }

        @Override
        public TaskAssignment assign(ApplicationState application) {
            return new TaskAssignment(application.kafkaStreamsStates(true).values().stream()
                    .map(script.rule)
                    .toList());
        }

        @Override
        public void onAssignmentComputed(
                GroupAssignment assignment, GroupSubscription subscription, AssignmentError error) {
            script.reports.add(error + " " + assignment.groupAssignment().size() + "/"
                    + subscription.groupSubscription().size());
        }
    }

    private record Script(Function<KafkaStreamsState, KafkaStreamsAssignment> rule, List<String> reports) {
        Script(Function<KafkaStreamsState, KafkaStreamsAssignment> rule) {
            this(rule, new ArrayList<>());
        }

        ModelGroup group() {
            return new ModelGroup(Map.of("task.assignor.class", Scripted.class.getName(), "script", this), 1);
        }
    }

    private static KafkaStreamsAssignment holding(KafkaStreamsState state, boolean active) {
        return KafkaStreamsAssignment.of(
                state.processId(),
                Set.of(new AssignedTask(TASK, active ? AssignedTask.Type.ACTIVE : AssignedTask.Type.STANDBY)));
    }

    @Test
    void aTaskIsHandedOverOnlyAfterItsOwnerHasLetGoAndItsStandbyKeepsUpMeanwhile() {
        ModelGroup group = new ModelGroup(Map.of(), 2);
        Host old = group.join(1);
        group.settle();
        Host fresh = group.join(1);
        group.rebalance();
        group.catchUp();

        group.rebalance();
        AssignmentData promise = fresh.members.get(0).decision;
        assertThat(old.running()).hasSize(1);
        assertThat(fresh.running()).isEmpty();
        assertThat(promise.standbys()).hasSize(1).isEqualTo(promise.tasks());
        assertThat(Endpoints.decode(promise.endpoints()).byAddress())
                .containsEntry("host:1", new Endpoints.Hosted(promise.tasks(), Set.of()));

        group.rebalance();
        assertThat(fresh.running()).isEqualTo(promise.tasks());
        assertThat(fresh.members.get(0).decision.standbys()).isEmpty();
    }

    @Test
    void aTaskThatTwoMembersClaimGoesToNeither() {
        ModelGroup group = new ModelGroup(Map.of(), 1);
        Host first = group.join(1);
        group.settle();
        group.join(1).members.get(0).partitions = first.members.get(0).partitions;
        group.rebalance();
        assertThat(group.hosts).allMatch(host -> host.running().isEmpty());
    }

    @Test
    void theEarlierOfTwoRunsWithOneIdMustTakeAnother() {
        ModelGroup group = new ModelGroup(Map.of(), 4);
        Host original = group.join(2);
        Host copy = group.join(original.run.process(), 2);
        group.settle();
        assertThat(original.members).allMatch(member -> member.decision.copied());
        assertThat(copy.members).noneMatch(member -> member.decision.copied());
        assertThat(copy.share().active()).hasSize(2);
    }

    @Test
    void aUsersAssignorSeesLagsAndIsObeyed() {
        Script script = new Script(
                state -> holding(state, state.lagFor(TASK) == 7).withFollowupRebalance(Instant.ofEpochMilli(99)));
        ModelGroup group = script.group();
        Host cold = group.join(1);
        Host near = group.join(2);
        near.positions.put(TASK, ModelGroup.END - 7);
        group.rebalance();
        assertThat(near.running()).containsExactly(TASK);
        assertThat(cold.members.get(0).decision.standbys()).containsExactly(TASK);
        assertThat(near.members)
                .extracting(member -> member.decision.followUpAtMs())
                .containsExactly(99L, AssignmentData.NEVER);
        assertThat(script.reports).containsExactly("NONE 3/3");
    }

    @Test
    void anInvalidAssignmentIsReportedAndStopsAll() {
        Script script = new Script(state -> holding(state, true));
        ModelGroup group = script.group();
        group.join(1);
        Host host = group.join(1);
        group.rebalance();
        assertThat(script.reports).containsExactly("ACTIVE_TASK_ASSIGNED_MULTIPLE_TIMES 0/2");
        assertThat(host.members.get(0).decision.failure().orElseThrow())
                .isInstanceOf(TaskAssignmentException.class)
                .hasMessageContaining("MULTIPLE_TIMES");
    }

    @Test
    void anAssignorThatCannotDecideIsAskedAgain() {
        ModelGroup group = new Script(state -> holding(state, true)).group();
        Host host = group.join(1);
        group.rebalance();
        group.endsAreKnown = false;
        group.rebalance();
        assertThat(host.running()).containsExactly(TASK);
        assertThat(host.members.get(0).decision.followUpAtMs()).isEqualTo(1_000);
    }

    @Test
    void aClassThatIsNoAssignorIsRefusedAtOnce() {
        assertThatThrownBy(() -> new ModelGroup(Map.of("task.assignor.class", "java.lang.String")))
                .isInstanceOf(ConfigException.class)
                .hasMessageContaining("task.assignor.class");
    }

    @Test
    void appendedFieldsAreIgnoredButAnotherVersionIsRefused() {
        Set<TaskId> tasks = Set.of(new TaskId(0, 300), new TaskId(200, 0), new TaskId(200, 70_000));
        SubscriptionData sent = new SubscriptionData(
                -1,
                new ProcessRun(new UUID(1, 2), 3, 4, "host:1", "rack", Map.of("zone", "a")),
                new LocalTasks(
                        tasks,
                        Set.of(TASK),
                        Set.of(),
                        tasks,
                        Map.of(TASK, LocalTasks.INTERRUPTED, new TaskId(1, 1), 1L << 50)),
                true,
                "");
        ByteBuffer message = sent.encode();
        ByteBuffer longer =
                ByteBuffer.allocate(message.remaining() + 4).put(message).rewind();
        assertThat(SubscriptionData.decode(longer)).isEqualTo(sent);
        assertThatThrownBy(() -> SubscriptionData.decode(longer.put(0, (byte) 2)))
                .hasMessageContaining("version 2");
    }
}
