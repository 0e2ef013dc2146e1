package io.millrace.group;

import java.io.DataInputStream;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import org.apache.kafka.streams.errors.MissingSourceTopicException;
import org.apache.kafka.streams.errors.StreamsException;
import org.apache.kafka.streams.errors.TaskAssignmentException;
import org.apache.kafka.streams.errors.TopologyException;
import org.apache.kafka.streams.processor.TaskId;

/**
 * What the leader tells one thread.
 *
 * @param ticket that of the application which this answers
 * @param detail explains an outcome other than {@code ASSIGNED}
 * @param tasks those meant for the thread. It gets their partitions only once their last owner has let go.
 * @param standbys those whose logs it is to follow
 * @param share what is meant for its process: all of it for one thread, and for the others only which of their last
 *     tasks stay
 * @param copied whether a later run has the same process id, so that this one must take another
 * @param followUpAtMs when the thread is to ask for another rebalance, or {@link #NEVER}
 * @param partitionCounts of the topics that tasks read
 * @param endpoints encoded {@link Endpoints} for that one thread, and empty for the others
 */
public record Decision(
        long ticket,
        Outcome outcome,
        String detail,
        Set<TaskId> tasks,
        Set<TaskId> standbys,
        Share share,
        boolean copied,
        long followUpAtMs,
        Map<String, Integer> partitionCounts,
        ByteBuffer endpoints) {
    public static final long NEVER = Long.MAX_VALUE;

    /** What holds before the first rebalance. */
    public static final Decision NONE = without(0, Outcome.ASSIGNED, "");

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
        BAD_ASSIGNMENT,
        FAILED
    }

    static Decision without(long ticket, Outcome outcome, String detail) {
        return new Decision(
                ticket,
                outcome,
                detail.substring(0, Math.min(detail.length(), MAX_DETAIL_CHARS)),
                Set.of(),
                Set.of(),
                Share.NONE,
                false,
                NEVER,
                Map.of(),
                ByteBuffer.allocate(0));
    }

    Decision with(ByteBuffer otherEndpoints) {
        return new Decision(
                ticket, outcome, detail, tasks, standbys, share, copied, followUpAtMs, partitionCounts, otherEndpoints);
    }

    /** Whether this is the one answer to a process that has its whole share, and the endpoints. */
    public boolean isForProcess() {
        return endpoints.hasRemaining();
    }

    /** What kept the leader from assigning, if anything. */
    public Optional<StreamsException> failure() {
        return switch (outcome) {
            case ASSIGNED, SHUTDOWN, SHUTDOWN_COMPLETE -> Optional.empty();
            case MISSING_SOURCE -> Optional.of(new MissingSourceTopicException(detail));
            case BAD_TOPOLOGY -> Optional.of(new TopologyException(detail));
            case BAD_ASSIGNMENT -> Optional.of(new TaskAssignmentException(detail));
            case FAILED -> Optional.of(new StreamsException(detail));
        };
    }

    ByteBuffer encode() {
        return Wire.encode(out -> {
            out.writeLong(ticket);
            out.writeUTF(outcome.name());
            out.writeUTF(detail);
            Wire.writeTasks(out, tasks);
            Wire.writeTasks(out, standbys);
            share.write(out);
            out.writeBoolean(copied);
            out.writeLong(followUpAtMs);
            Wire.writeNumber(out, partitionCounts.size());
            for (Map.Entry<String, Integer> topic : partitionCounts.entrySet()) {
                out.writeUTF(topic.getKey());
                Wire.writeNumber(out, topic.getValue());
            }
            Wire.writeNumber(out, endpoints.remaining());
            Channels.newChannel(out).write(endpoints.duplicate());
        });
    }

    public static Decision decode(ByteBuffer message) {
        return Wire.decode(
                message,
                in -> new Decision(
                        in.readLong(),
                        Outcome.valueOf(in.readUTF()),
                        in.readUTF(),
                        Wire.readTasks(in),
                        Wire.readTasks(in),
                        Share.read(in),
                        in.readBoolean(),
                        in.readLong(),
                        readCounts(in),
                        ByteBuffer.wrap(in.readNBytes(Wire.readCount(in)))));
    }

    private static Map<String, Integer> readCounts(DataInputStream in) throws IOException {
        Map<String, Integer> counts = new TreeMap<>();
        for (int count = Wire.readCount(in); count > 0; count--) {
            counts.put(in.readUTF(), Wire.readCount(in));
        }
        return counts;
    }
}
