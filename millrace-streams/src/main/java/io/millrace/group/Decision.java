package io.millrace.group;

import java.nio.ByteBuffer;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import org.apache.kafka.streams.errors.MissingSourceTopicException;
import org.apache.kafka.streams.errors.StreamsException;
import org.apache.kafka.streams.errors.TopologyException;
import org.apache.kafka.streams.processor.TaskId;

/**
 * What the leader tells one thread.
 *
 * @param ticket that of the application which this answers
 * @param detail explains an outcome other than {@code ASSIGNED}
 * @param tasks those meant for the thread. It gets their partitions only once their last owner has let go.
 * @param processTasks those meant for any thread of its process
 * @param endpoints the tasks of every process that has an {@code application.server}
 * @param partitionCounts of the topics that tasks read
 */
public record Decision(
        long ticket,
        Outcome outcome,
        String detail,
        Set<TaskId> tasks,
        Set<TaskId> processTasks,
        Map<String, Set<TaskId>> endpoints,
        Map<String, Integer> partitionCounts) {
    private static final int MAX_DETAIL_CHARS = 8_000;

    /** Sent by name. */
    public enum Outcome {
        ASSIGNED,
        /** A process asks all to stop, and some have yet to. */
        SHUTDOWN,
        /** Only processes that ask for the shutdown are left. */
        SHUTDOWN_COMPLETE,
        MISSING_SOURCE,
        BAD_TOPOLOGY,
        FAILED
    }

    static Decision without(long ticket, Outcome outcome, String detail) {
        return new Decision(
                ticket,
                outcome,
                detail.substring(0, Math.min(detail.length(), MAX_DETAIL_CHARS)),
                Set.of(),
                Set.of(),
                Map.of(),
                Map.of());
    }

    /** What kept the leader from assigning, if anything. */
    public Optional<StreamsException> failure() {
        return switch (outcome) {
            case ASSIGNED, SHUTDOWN, SHUTDOWN_COMPLETE -> Optional.empty();
            case MISSING_SOURCE -> Optional.of(new MissingSourceTopicException(detail));
            case BAD_TOPOLOGY -> Optional.of(new TopologyException(detail));
            case FAILED -> Optional.of(new StreamsException(detail));
        };
    }

    ByteBuffer encode() {
        return Wire.encode(out -> {
            out.writeLong(ticket);
            out.writeUTF(outcome.name());
            out.writeUTF(detail);
            Wire.writeTasks(out, tasks);
            Wire.writeTasks(out, processTasks);
            out.writeInt(endpoints.size());
            for (Map.Entry<String, Set<TaskId>> endpoint : endpoints.entrySet()) {
                out.writeUTF(endpoint.getKey());
                Wire.writeTasks(out, endpoint.getValue());
            }
            out.writeInt(partitionCounts.size());
            for (Map.Entry<String, Integer> topic : partitionCounts.entrySet()) {
                out.writeUTF(topic.getKey());
                out.writeInt(topic.getValue());
            }
        });
    }

    public static Decision decode(ByteBuffer message) {
        return Wire.decode(message, in -> {
            long ticket = in.readLong();
            Outcome outcome = Outcome.valueOf(in.readUTF());
            String detail = in.readUTF();
            Set<TaskId> tasks = Wire.readTasks(in);
            Set<TaskId> processTasks = Wire.readTasks(in);
            Map<String, Set<TaskId>> endpoints = new TreeMap<>();
            for (int count = in.readInt(); count > 0; count--) {
                endpoints.put(in.readUTF(), Wire.readTasks(in));
            }
            Map<String, Integer> partitionCounts = new TreeMap<>();
            for (int count = in.readInt(); count > 0; count--) {
                partitionCounts.put(in.readUTF(), in.readInt());
            }
            return new Decision(ticket, outcome, detail, tasks, processTasks, endpoints, partitionCounts);
        });
    }
}
