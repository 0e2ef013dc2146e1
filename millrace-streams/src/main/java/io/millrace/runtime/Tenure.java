package io.millrace.runtime;

import java.util.Set;
import org.apache.kafka.common.TopicPartition;

/**
 * One unbroken time for which a member of the group has had a task, as far as its thread knows. Compared by identity.
 * Its times are those of {@link System#nanoTime}, since a lease must not follow a clock that can be set.
 */
final class Tenure {
    final String memberId;
    final Set<TopicPartition> inputs;
    final long sinceNanos = System.nanoTime();
    /** When its thread last took part in the group. */
    volatile long polledAtNanos = sinceNanos;

    Tenure(String memberId, Set<TopicPartition> inputs) {
        this.memberId = memberId;
        this.inputs = inputs;
    }
}
