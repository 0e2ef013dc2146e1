package io.millrace.group;

import io.millrace.kafka.GroupMember;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.kafka.clients.consumer.ConsumerGroupMetadata;
import org.apache.kafka.clients.consumer.ConsumerPartitionAssignor;
import org.apache.kafka.common.Cluster;
import org.apache.kafka.common.Configurable;
import org.apache.kafka.common.KafkaException;
import org.jspecify.annotations.Nullable;

/** Connects the consumer's side of the classic group protocol to the {@link GroupMember} in its settings. */
public final class GroupAssignor implements ConsumerPartitionAssignor, Configurable {
    public static final String NAME = "millrace";

    private @Nullable GroupMember member;

    @Override
    public void configure(Map<String, ?> settings) {
        if (!(settings.get(GroupMember.SETTING) instanceof GroupMember given)) {
            throw new KafkaException(
                    "This assignor works only in a consumer of KafkaStreams. A KafkaClientSupplier must pass on all the settings that it is given.");
        }
        member = given;
    }

    @Override
    public String name() {
        return NAME;
    }

    @Override
    public List<RebalanceProtocol> supportedProtocols() {
        return List.of(RebalanceProtocol.COOPERATIVE);
    }

    @Override
    public ByteBuffer subscriptionUserData(Set<String> topics) {
        return member().claim();
    }

    @Override
    public GroupAssignment assign(Cluster cluster, GroupSubscription group) {
        Map<String, GroupMember.Claim> claims = new HashMap<>();
        group.groupSubscription()
                .forEach((id, given) ->
                        claims.put(id, new GroupMember.Claim(given.ownedPartitions(), given.userData())));
        Map<String, Integer> partitionCounts =
                cluster.topics().stream().collect(Collectors.toMap(topic -> topic, cluster::partitionCountForTopic));
        Map<String, Assignment> assignments = new HashMap<>();
        member().assign(claims, partitionCounts)
                .forEach((id, grant) -> assignments.put(id, new Assignment(grant.partitions(), grant.data())));
        return new GroupAssignment(assignments);
    }

    @Override
    public void onAssignment(Assignment assignment, ConsumerGroupMetadata generation) {
        member().onGranted(new GroupMember.Grant(assignment.partitions(), assignment.userData()));
    }

    private GroupMember member() {
        return Objects.requireNonNull(member, "The assignor has not been configured.");
    }
}
