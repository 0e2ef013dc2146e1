package io.millrace.compat;

import java.io.DataInputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Objects;
import org.apache.kafka.streams.errors.TaskAssignmentException;
import org.apache.kafka.streams.processor.TaskId;

/** A task id as the old assignment protocol wrote it: two ints and, from version 10, a name of counted UTF-16 units. */
public final class TaskIdBytes {
    private static final int FIRST_WITH_NAMES = 10;

    private TaskIdBytes() {}

    public static byte[] of(TaskId id, int version) {
        String name = Objects.requireNonNullElse(id.topologyName(), "");
        if (version < FIRST_WITH_NAMES && !name.isEmpty()) {
            throw new TaskAssignmentException("Protocol version " + version + " has no room for a topology's name.");
        }
        ByteBuffer bytes = ByteBuffer.allocate(3 * Integer.BYTES + name.length() * Character.BYTES);
        bytes.putInt(id.subtopology()).putInt(id.partition());
        if (version >= FIRST_WITH_NAMES) {
            bytes.putInt(name.length());
            name.chars().forEach(unit -> bytes.putChar((char) unit));
        }
        return Arrays.copyOf(bytes.array(), bytes.position());
    }

    public static TaskId read(DataInputStream in, int version) throws IOException {
        int subtopology = in.readInt();
        int partition = in.readInt();
        StringBuilder name = new StringBuilder();
        for (int left = version < FIRST_WITH_NAMES ? 0 : in.readInt(); left > 0; left--) {
            name.append(in.readChar());
        }
        return new TaskId(subtopology, partition, name.toString());
    }

    public static TaskId read(ByteBuffer in, int version) {
        int subtopology = in.getInt();
        int partition = in.getInt();
        StringBuilder name = new StringBuilder();
        for (int left = version < FIRST_WITH_NAMES ? 0 : in.getInt(); left > 0; left--) {
            name.append(in.getChar());
        }
        return new TaskId(subtopology, partition, name.toString());
    }
}
