package io.millrace.kafka;

import java.nio.ByteBuffer;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import org.apache.kafka.common.TopicPartition;

/** One thread's side of the group protocol. All calls come from within {@link GroupReader#poll}. */
public interface GroupMember {
    /** The consumer setting through which the member reaches the assignor. */
    String SETTING = "__millrace.group.member__";

    /** What a member tells the leader. */
    record Claim(List<TopicPartition> owned, ByteBuffer data) {}

    /** What the leader tells a member. */
    record Grant(List<TopicPartition> partitions, ByteBuffer data) {}

    /** Called as the member sets out to join. */
    ByteBuffer claim();

    /**
     * Called on the leader. Both maps of members are by member id.
     *
     * @param partitionCounts the subscribed topics as the consumer last saw them
     */
    Map<String, Grant> assign(Map<String, Claim> claims, Map<String, Integer> partitionCounts);

    /** The partitions are still ours, and their offsets may be committed. */
    void onRevoked(Collection<TopicPartition> partitions);

    /** All partitions may already be someone else's. */
    void onLost();

    /**
     * The member took no part in the end of some rebalance. Most likely it only joined the next one first. But a static
     * member that is late stays in the group, and another may then have had its partitions.
     */
    void onMissedGeneration();

    /** Ends a rebalance. Partitions that are new to the member are paused, and need a seek before they are resumed. */
    void onGranted(Grant grant);
}
