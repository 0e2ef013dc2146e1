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
 * @param ticket that of the {@link SubscriptionData} which this answers
 * @param detail explains an outcome other than {@code ASSIGNED}
 * @param tasks those meant for the thread. It gets their partitions only once their last owner has let go.
 * @param standbys those whose logs it is to follow
 * @param share what is meant for its process: all of it for one thread, and for the others only which of their last
 *     tasks stay
 * @param copied whether a later run has the same process id, so that this one must take another
 * @param followUpAtMs when the thread is to ask for another rebalance, or {@link #NEVER}
 * @param partitionCounts of the topics that tasks read
 * @param endpoints encoded {@link Endpoints} for that one thread, and empty for the others
 * @param contested whether another member has claimed a partition that this one claims
 */
public record AssignmentData(
        long ticket,
        Outcome outcome,
        String detail,
        Set<TaskId> tasks,
        Set<TaskId> standbys,
        ProcessAssignment share,
        boolean copied,
        long followUpAtMs,
        Map<String, Integer> partitionCounts,
        ByteBuffer endpoints,
        boolean contested) {
    public static final long NEVER = Long.MAX_VALUE;

    /** What holds before the first rebalance. */
    public static final AssignmentData NONE = without(0, Outcome.ASSIGNED, "");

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

    static AssignmentData without(long ticket, Outcome outcome, String detail) {
        return new AssignmentData(
                ticket,
                outcome,
                detail.substring(0, Math.min(detail.length(), MAX_DETAIL_CHARS)),
                Set.of(),
                Set.of(),
                ProcessAssignment.NONE,
                false,
                NEVER,
                Map.of(),
                ByteBuffer.allocate(0),
                false);
    }

    AssignmentData with(ByteBuffer otherEndpoints) {
        return new AssignmentData(
                ticket,
                outcome,
                detail,
                tasks,
                standbys,
                share,
                copied,
                followUpAtMs,
                partitionCounts,
                otherEndpoints,
                contested);
    }

    AssignmentData asContested() {
        return new AssignmentData(
                ticket,
                outcome,
                detail,
                tasks,
                standbys,
                share,
                copied,
                followUpAtMs,
                partitionCounts,
                endpoints,
                true);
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
        return MessageFormat.encode(out -> {
            out.writeLong(ticket);
            out.writeUTF(outcome.name());
            out.writeUTF(detail);
            MessageFormat.writeTasks(out, tasks);
            MessageFormat.writeTasks(out, standbys);
            share.write(out);
            out.writeBoolean(copied);
            out.writeLong(followUpAtMs);
            MessageFormat.writeNumber(out, partitionCounts.size());
            for (Map.Entry<String, Integer> topic : partitionCounts.entrySet()) {
                out.writeUTF(topic.getKey());
                MessageFormat.writeNumber(out, topic.getValue());
            }
            MessageFormat.writeNumber(out, endpoints.remaining());
            Channels.newChannel(out).write(endpoints.duplicate());
            out.writeBoolean(contested);
        });
    }

    public static AssignmentData decode(ByteBuffer message) {
        return MessageFormat.decode(
                message,
                in -> new AssignmentData(
                        in.readLong(),
                        Outcome.valueOf(in.readUTF()),
                        in.readUTF(),
                        MessageFormat.readTasks(in),
                        MessageFormat.readTasks(in),
                        ProcessAssignment.read(in),
                        in.readBoolean(),
                        in.readLong(),
                        readCounts(in),
                        ByteBuffer.wrap(in.readNBytes(MessageFormat.readCount(in))),
                        // A leader of the first release does not say.
                        in.read() != 0));
    }

    private static Map<String, Integer> readCounts(DataInputStream in) throws IOException {
        Map<String, Integer> counts = new TreeMap<>();
        for (int count = MessageFormat.readCount(in); count > 0; count--) {
            counts.put(in.readUTF(), MessageFormat.readCount(in));
        }
        return counts;
    }
}
