package io.millrace.runtime;

/** The stages of a processing thread, under the names that {@code ThreadMetadata} shows. */
enum ThreadState {
    CREATED,
    STARTING,
    PARTITIONS_REVOKED,
    PARTITIONS_ASSIGNED,
    RUNNING,
    PENDING_SHUTDOWN,
    DEAD
}
