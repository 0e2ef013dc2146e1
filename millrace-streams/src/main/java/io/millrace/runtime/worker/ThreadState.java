package io.millrace.runtime.worker;

/** The stages of a processing thread, under the names that {@code ThreadMetadata} shows. */
public enum ThreadState {
    CREATED,
    STARTING,
    PARTITIONS_REVOKED,
    PARTITIONS_ASSIGNED,
    RUNNING,
    PENDING_SHUTDOWN,
    DEAD
}
