package org.apache.kafka.streams.processor.assignment;

import java.util.Objects;
import java.util.UUID;

/** Identifies an instance of the application, across restarts if its state directory survives. */
public class ProcessId implements Comparable<ProcessId> {
    private final UUID id;

    /** Wraps the given id. */
    public ProcessId(UUID id) {
        this.id = id;
    }

    /** Returns an id that no other instance has. */
    public static ProcessId randomProcessId() {
        return new ProcessId(UUID.randomUUID());
    }

    /** Returns the wrapped id. */
    public UUID id() {
        return id;
    }

    @Override
    public int compareTo(ProcessId other) {
        return id.compareTo(other.id);
    }

    @Override
    public boolean equals(Object other) {
        return other instanceof ProcessId that && Objects.equals(id, that.id);
    }

    @Override
    public int hashCode() {
        return Objects.hashCode(id);
    }

    @Override
    public String toString() {
        return String.valueOf(id);
    }
}
