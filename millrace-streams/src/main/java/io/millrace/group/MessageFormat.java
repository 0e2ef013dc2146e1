package io.millrace.group;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import org.apache.kafka.streams.errors.TaskAssignmentException;
import org.apache.kafka.streams.processor.TaskId;

/**
 * The encoding of the group's messages. Each starts with a version. Later releases may append fields, which earlier
 * ones ignore; the version changes only when that is not enough.
 */
final class MessageFormat {
    private static final byte VERSION = 1;
    private static final int MORE = 0x80;

    interface Encoder {
        void write(DataOutputStream out) throws IOException;
    }

    interface Decoder<T> {
        T read(DataInputStream in) throws IOException;
    }

    private MessageFormat() {}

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

    /** Seven bits a byte, lowest first. The number must not be negative. */
    static void writeNumber(DataOutputStream out, long number) throws IOException {
        long rest = number;
        for (; rest >= MORE; rest >>>= 7) {
            out.writeByte((int) (rest | MORE));
        }
        out.writeByte((int) rest);
    }

    static long readNumber(DataInputStream in) throws IOException {
        long number = 0;
        for (int shift = 0; ; shift += 7) {
            int next = in.readUnsignedByte();
            number |= (long) (next % MORE) << shift;
            if (next < MORE) {
                return number;
            }
        }
    }

    static int readCount(DataInputStream in) throws IOException {
        return Math.toIntExact(readNumber(in));
    }

    /** In order, each as its distance from the one before: one to three bytes a task. */
    static void writeTasks(DataOutputStream out, Set<TaskId> tasks) throws IOException {
        writeNumber(out, tasks.size());
        TaskId last = new TaskId(0, 0);
        for (TaskId task : new TreeSet<>(tasks)) {
            int step = task.subtopology() - last.subtopology();
            if (step == 0) {
                writeNumber(out, 2L * (task.partition() - last.partition()));
            } else {
                writeNumber(out, 2L * step + 1);
                writeNumber(out, task.partition());
            }
            last = task;
        }
    }

    static SortedSet<TaskId> readTasks(DataInputStream in) throws IOException {
        SortedSet<TaskId> tasks = new TreeSet<>();
        TaskId last = new TaskId(0, 0);
        for (int count = readCount(in); count > 0; count--) {
            int code = readCount(in);
            last = code % 2 == 0
                    ? new TaskId(last.subtopology(), last.partition() + code / 2)
                    : new TaskId(last.subtopology() + code / 2, readCount(in));
            tasks.add(last);
        }
        return tasks;
    }
}
