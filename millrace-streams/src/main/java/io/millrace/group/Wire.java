package io.millrace.group;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.Set;
import java.util.TreeSet;
import org.apache.kafka.streams.errors.TaskAssignmentException;
import org.apache.kafka.streams.processor.TaskId;

/**
 * The encoding of the group's messages. Each starts with a version. Later releases may append fields, which earlier
 * ones ignore; the version changes only when that is not enough.
 */
final class Wire {
    private static final byte VERSION = 1;

    interface Encoder {
        void write(DataOutputStream out) throws IOException;
    }

    interface Decoder<T> {
        T read(DataInputStream in) throws IOException;
    }

    private Wire() {}

    static ByteBuffer encode(Encoder fields) {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (DataOutputStream out = new DataOutputStream(bytes)) {
            out.writeByte(VERSION);
            fields.write(out);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return ByteBuffer.wrap(bytes.toByteArray());
    }

    static <T> T decode(ByteBuffer message, Decoder<T> fields) {
        byte[] bytes = new byte[message.remaining()];
        message.duplicate().get(bytes);
        try (DataInputStream in = new DataInputStream(new ByteArrayInputStream(bytes))) {
            byte version = in.readByte();
            if (version != VERSION) {
                throw new TaskAssignmentException(
                        "A member of the group speaks version %d of Millrace's protocol, and this one version %d. Stop all instances, and start them with one release."
                                .formatted(version, VERSION));
            }
            return fields.read(in);
        } catch (IOException e) {
            throw new TaskAssignmentException(
                    "A member of the group sent a message that cannot be read. Run only Millrace under this application.id.",
                    e);
        }
    }

    static void writeTasks(DataOutputStream out, Set<TaskId> tasks) throws IOException {
        out.writeInt(tasks.size());
        for (TaskId task : tasks) {
            out.writeInt(task.subtopology());
            out.writeInt(task.partition());
        }
    }

    static Set<TaskId> readTasks(DataInputStream in) throws IOException {
        Set<TaskId> tasks = new TreeSet<>();
        for (int count = in.readInt(); count > 0; count--) {
            tasks.add(new TaskId(in.readInt(), in.readInt()));
        }
        return tasks;
    }
}
