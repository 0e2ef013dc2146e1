package org.apache.kafka.streams.processor.internals;

/** Not public API, and no thread. Probes compare {@code ThreadMetadata.threadState()} with the names of its states. */
public final class StreamThread {
    private StreamThread() {}

    /** The stages of a processing thread. */
    public enum State {
        CREATED,
        STARTING,
        PARTITIONS_REVOKED,
        PARTITIONS_ASSIGNED,
        RUNNING,
        PENDING_SHUTDOWN,
        DEAD;

        public boolean isAlive() {
            return this != CREATED && this != PENDING_SHUTDOWN && this != DEAD;
        }
    }
}
