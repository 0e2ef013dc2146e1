package io.millrace.group;

import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.apache.kafka.streams.processor.TaskId;

/**
 * The tasks of every process that can be reached. Each process is sent it, so it is encoded only once.
 *
 * @param byAddress by {@code application.server}
 * @param byConsole by the address of the console; empty for a process that has none itself
 */
public record Endpoints(Map<String, Hosted> byAddress, Map<String, Hosted> byConsole) {
    public static final Endpoints NONE = new Endpoints(Map.of());

    /** The tasks at one address. */
    public record Hosted(Set<TaskId> active, Set<TaskId> standbys) {}

    Endpoints(Map<String, Hosted> byAddress) {
        this(byAddress, Map.of());
    }

    ByteBuffer encode() {
        return MessageFormat.encode(out -> {
            write(out, byAddress);
            write(out, byConsole);
        });
    }

    private static void write(DataOutputStream out, Map<String, Hosted> hosts) throws IOException {
        MessageFormat.writeNumber(out, hosts.size());
        for (Map.Entry<String, Hosted> host : hosts.entrySet()) {
            out.writeUTF(host.getKey());
            MessageFormat.writeTasks(out, host.getValue().active());
            MessageFormat.writeTasks(out, host.getValue().standbys());
        }
    }

    public static Endpoints decode(ByteBuffer message) {
        return MessageFormat.decode(message, in -> new Endpoints(read(in), read(in)));
    }

    private static Map<String, Hosted> read(DataInputStream in) throws IOException {
        Map<String, Hosted> hosts = new TreeMap<>();
        for (int count = MessageFormat.readCount(in); count > 0; count--) {
            hosts.put(in.readUTF(), new Hosted(MessageFormat.readTasks(in), MessageFormat.readTasks(in)));
        }
        return hosts;
    }
}
