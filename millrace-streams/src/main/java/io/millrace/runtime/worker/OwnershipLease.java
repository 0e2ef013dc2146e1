package io.millrace.runtime.worker;

import java.util.Set;
import org.apache.kafka.common.TopicPartition;

/**
 * One unbroken time for which a member of the group has had a task, as far as its thread knows. Compared by identity.
 * Its times are those of {@link System#nanoTime}, since a lease must not follow a clock that can be set.
 */
public final class OwnershipLease {
    public final String memberId;
    public final Set<TopicPartition> inputs;
    public final long sinceNanos = System.nanoTime();
    /** When its thread last took part in the group. */
    public volatile long polledAtNanos = sinceNanos;

    OwnershipLease(String memberId, Set<TopicPartition> inputs) {
        this.memberId = memberId;
        this.inputs = inputs;
    }
}
