package io.millrace.kafka;

import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.kafka.clients.admin.ConsumerGroupDescription;
import org.apache.kafka.clients.admin.MemberDescription;
import org.apache.kafka.common.GroupState;
import org.apache.kafka.common.TopicPartition;

/**
 * The members that a group's coordinator counts.
 *
 * @param stable false during a rebalance, when the coordinator does not tell the members' partitions
 * @param partitions by member id
 */
public record GroupMembers(boolean stable, Map<String, Set<TopicPartition>> partitions) {
    static GroupMembers of(ConsumerGroupDescription group) {
        return new GroupMembers(
                group.groupState() == GroupState.STABLE,
                group.members().stream()
                        .collect(Collectors.toMap(
                                MemberDescription::consumerId,
                                member -> member.assignment().topicPartitions())));
    }

    /** Whether a member that was given these partitions, and has not let go of them, still had them. */
    public boolean confirms(String memberId, Set<TopicPartition> claimed) {
        Set<TopicPartition> assigned = partitions.get(memberId);
        return assigned != null && (!stable || assigned.containsAll(claimed));
    }
}
