package io.millrace.group;

import java.nio.ByteBuffer;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.apache.kafka.streams.processor.TaskId;

/** The tasks of every process that has an {@code application.server}. Each process is sent it, so it is encoded only once. */
public record Endpoints(Map<String, Hosted> byAddress) {
    public static final Endpoints NONE = new Endpoints(Map.of());

    /** The tasks at one address. */
    public record Hosted(Set<TaskId> active, Set<TaskId> standbys) {}

    ByteBuffer encode() {
        return Wire.encode(out -> {
            Wire.writeNumber(out, byAddress.size());
            for (Map.Entry<String, Hosted> endpoint : byAddress.entrySet()) {
                out.writeUTF(endpoint.getKey());
                Wire.writeTasks(out, endpoint.getValue().active());
                Wire.writeTasks(out, endpoint.getValue().standbys());
            }
        });
    }

    public static Endpoints decode(ByteBuffer message) {
        return Wire.decode(message, in -> {
            Map<String, Hosted> byAddress = new TreeMap<>();
            for (int count = Wire.readCount(in); count > 0; count--) {
                byAddress.put(in.readUTF(), new Hosted(Wire.readTasks(in), Wire.readTasks(in)));
            }
            return new Endpoints(byAddress);
        });
    }
}
