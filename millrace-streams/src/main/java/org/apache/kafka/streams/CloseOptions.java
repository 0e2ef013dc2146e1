package org.apache.kafka.streams;

import java.time.Duration;
import java.util.Objects;
import java.util.Optional;

/** How long closing may take, and whether the instance leaves its group. The {@code with} methods change this object. */
public class CloseOptions {
    /** What a closing instance does about its membership. */
    public enum GroupMembershipOperation {
        /** Leaves the choice to the engine. */
        DEFAULT,
        /** Leaves, so that its tasks move at once. */
        LEAVE_GROUP,
        /** Keeps its place until its session times out. */
        REMAIN_IN_GROUP
    }

    protected GroupMembershipOperation operation = GroupMembershipOperation.DEFAULT;
    protected Optional<Duration> timeout = Optional.of(Duration.ofMillis(Long.MAX_VALUE));

    private CloseOptions() {}

    protected CloseOptions(CloseOptions other) {
        this.operation = other.operation;
        this.timeout = other.timeout;
    }

    public static CloseOptions timeout(Duration timeout) {
        return new CloseOptions().withTimeout(timeout);
    }

    public static CloseOptions groupMembershipOperation(GroupMembershipOperation operation) {
        return new CloseOptions().withGroupMembershipOperation(operation);
    }

    /** Sets how long to wait; null waits without limit. */
    public CloseOptions withTimeout(Duration timeout) {
        this.timeout = Optional.ofNullable(timeout);
        return this;
    }

    public CloseOptions withGroupMembershipOperation(GroupMembershipOperation operation) {
        this.operation = Objects.requireNonNull(operation, "operation must not be null");
        return this;
    }
}
