package org.apache.kafka.streams.processor;

import io.millrace.compat.TaskIdBytes;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Objects;
import org.apache.kafka.streams.errors.TaskIdFormatException;

/** Identifies a task: one partition of one sub-topology, written as in {@code 0_3}. */
public class TaskId implements Comparable<TaskId> {
    public static final String NAMED_TOPOLOGY_DELIMITER = "__";

    /** @deprecated Use {@link #subtopology()}. */
    @Deprecated
    public final int topicGroupId;

    /** @deprecated Use {@link #partition()}. */
    @Deprecated
    public final int partition;

    private final String topologyName;

    public TaskId(int subtopology, int partition) {
        this(subtopology, partition, null);
    }

    /** Creates the id of a task in a named topology. An empty name counts as none. */
    public TaskId(int subtopology, int partition, String topologyName) {
        this.topicGroupId = subtopology;
        this.partition = partition;
        this.topologyName = "".equals(topologyName) ? null : topologyName;
    }

    /**
     * Reads what {@link #toString} writes.
     *
     * @throws TaskIdFormatException if the text is not a task id
     */
    public static TaskId parse(String text) {
        if (text == null) {
            throw new TaskIdFormatException(text);
        }
        int nameEnd = text.indexOf(NAMED_TOPOLOGY_DELIMITER);
        String name = nameEnd < 0 ? null : text.substring(0, nameEnd);
        String[] numbers = text.substring(nameEnd < 0 ? 0 : nameEnd + NAMED_TOPOLOGY_DELIMITER.length())
                .split("_", -1);
        if (numbers.length != 2) {
            throw new TaskIdFormatException(text);
        }
        try {
            return new TaskId(Integer.parseInt(numbers[0]), Integer.parseInt(numbers[1]), name);
        } catch (NumberFormatException e) {
            throw new TaskIdFormatException(text, e);
        }
    }

    public int subtopology() {
        return topicGroupId;
    }

    public int partition() {
        return partition;
    }

    /** The name of the topology, or null if it has none. */
    public String topologyName() {
        return topologyName;
    }

    /** Orders by topology name, sub-topology and partition. Either both ids have a topology name, or neither. */
    @Override
    public int compareTo(TaskId other) {
        if ((topologyName == null) != (other.topologyName == null)) {
            throw new IllegalStateException(
                    "Cannot order " + this + " and " + other + ": only one has a topology name");
        }
        int order = topologyName == null ? 0 : topologyName.compareTo(other.topologyName);
        if (order == 0) {
            order = Integer.compare(topicGroupId, other.topicGroupId);
        }
        return order != 0 ? order : Integer.compare(partition, other.partition);
    }

    @Override
    public boolean equals(Object other) {
        return other instanceof TaskId that
                && topicGroupId == that.topicGroupId
                && partition == that.partition
                && Objects.equals(topologyName, that.topologyName);
    }

    @Override
    public int hashCode() {
        // The factor exceeds any likely partition count, so that the tasks of one application do not collide.
        return topicGroupId * 1_000_003 + partition + Objects.hashCode(topologyName);
    }

    @Override
    public String toString() {
        return (topologyName == null ? "" : topologyName + NAMED_TOPOLOGY_DELIMITER) + topicGroupId + "_" + partition;
    }

    /** @deprecated Use {@link #toString}. */
    @Deprecated
    public void writeTo(DataOutputStream out, int version) throws IOException {
        out.write(TaskIdBytes.of(this, version));
    }

    /** @deprecated Use {@link #toString}. */
    @Deprecated
    public void writeTo(ByteBuffer out, int version) {
        out.put(TaskIdBytes.of(this, version));
    }

    /** @deprecated Use {@link #parse}. */
    @Deprecated
    public static TaskId readFrom(DataInputStream in, int version) throws IOException {
        return TaskIdBytes.read(in, version);
    }

    /** @deprecated Use {@link #parse}. */
    @Deprecated
    public static TaskId readFrom(ByteBuffer in, int version) {
        return TaskIdBytes.read(in, version);
    }
}
