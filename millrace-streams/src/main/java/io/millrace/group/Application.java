package io.millrace.group;

import java.nio.ByteBuffer;
import java.util.Set;
import java.util.UUID;
import org.apache.kafka.streams.processor.TaskId;

/**
 * What a thread tells the leader when it joins.
 *
 * @param ticket differs on every join. The broker starts no rebalance for a member that says what it said before, and
 *     hands a restarted static member the answer that its predecessor got.
 * @param endpoint the process's {@code application.server}, or empty
 * @param promised the tasks that the last rebalance meant for this thread, whether or not it has them yet
 * @param local the tasks of which the process has state
 * @param shutdown whether the process asks all others to stop
 */
public record Application(
        long ticket, UUID process, String endpoint, Set<TaskId> promised, Set<TaskId> local, boolean shutdown) {
    public ByteBuffer encode() {
        return Wire.encode(out -> {
            out.writeLong(ticket);
            out.writeLong(process.getMostSignificantBits());
            out.writeLong(process.getLeastSignificantBits());
            out.writeUTF(endpoint);
            Wire.writeTasks(out, promised);
            Wire.writeTasks(out, local);
            out.writeBoolean(shutdown);
        });
    }

    static Application decode(ByteBuffer message) {
        return Wire.decode(
                message,
                in -> new Application(
                        in.readLong(),
                        new UUID(in.readLong(), in.readLong()),
                        in.readUTF(),
                        Wire.readTasks(in),
                        Wire.readTasks(in),
                        in.readBoolean()));
    }
}
