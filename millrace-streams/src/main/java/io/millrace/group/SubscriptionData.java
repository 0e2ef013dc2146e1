package io.millrace.group;

import java.io.DataInputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;

/**
 * What a thread tells the leader when it joins.
 *
 * @param ticket differs on every join. The broker starts no rebalance for a member that says what it said before, and
 *     hands a restarted static member the answer that its predecessor got.
 * @param shutdown whether the process asks all others to stop
 * @param console the address of the process's console, or empty
 */
public record SubscriptionData(long ticket, ProcessRun run, LocalTasks localTasks, boolean shutdown, String console) {
    public ByteBuffer encode() {
        return MessageFormat.encode(out -> {
            out.writeLong(ticket);
            out.writeLong(run.process().getMostSignificantBits());
            out.writeLong(run.process().getLeastSignificantBits());
            out.writeLong(run.startedMs());
            out.writeLong(run.nonce());
            out.writeUTF(run.endpoint());
            out.writeUTF(run.rack());
            MessageFormat.writeNumber(out, run.tags().size());
            for (Map.Entry<String, String> tag : new TreeMap<>(run.tags()).entrySet()) {
                out.writeUTF(tag.getKey());
                out.writeUTF(tag.getValue());
            }
            localTasks.write(out);
            out.writeBoolean(shutdown);
            out.writeUTF(console);
        });
    }

    static SubscriptionData decode(ByteBuffer message) {
        return MessageFormat.decode(
                message,
                in -> new SubscriptionData(
                        in.readLong(), readRun(in), LocalTasks.read(in), in.readBoolean(), in.readUTF()));
    }

    private static ProcessRun readRun(DataInputStream in) throws IOException {
        return new ProcessRun(
                new UUID(in.readLong(), in.readLong()),
                in.readLong(),
                in.readLong(),
                in.readUTF(),
                in.readUTF(),
                readTags(in));
    }

    private static Map<String, String> readTags(DataInputStream in) throws IOException {
        Map<String, String> tags = new TreeMap<>();
        for (int count = MessageFormat.readCount(in); count > 0; count--) {
            tags.put(in.readUTF(), in.readUTF());
        }
        return tags;
    }
}
