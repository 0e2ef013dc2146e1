package io.millrace.state.changelog;

import io.millrace.state.InputCursor;
import io.millrace.state.LogPosition;
import io.millrace.time.EventClock;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.HashMap;
import java.util.Map;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.streams.query.Position;
import org.jspecify.annotations.Nullable;

/** How far a store has come, apart from its rows. A store has one of these for now, one for its last seal and one for its last commit. */
public final class StoreProgress {
    /** Set in a position's saved time, except by release 0.1.0, which can still read it. */
    private static final long SECOND_VERSION = 1L << 62;

    public final EventClock clock = new EventClock();

    /** By partition of the store's log. */
    public final Map<Integer, LogPosition> positions = new HashMap<>();

    /** The last sequence that a duplicate was given. */
    public int sequence;

    /** The time from which rows stay although they have expired. It is not saved, so they last only while the store is open. */
    public long pastFromMs = Long.MAX_VALUE;

    private static final class InputOffset {
        final TopicPartition partition;
        long offset;

        InputOffset(TopicPartition partition) {
            this.partition = partition;
        }
    }

    private final Map<TopicPartition, InputOffset> inputs = new HashMap<>();
    private @Nullable InputOffset recent;

    /** Notes the input record that has just written to the store, for the position that queries see. */
    public void reflect(InputCursor input) {
        String topic = input.topic();
        if (topic == null) {
            return;
        }
        InputOffset current = recent;
        if (current == null
                || current.partition.partition() != input.partition()
                || !current.partition.topic().equals(topic)) {
            current = offsetOf(new TopicPartition(topic, input.partition()));
            recent = current;
        }
        current.offset = Math.max(current.offset, input.offset());
    }

    /** The same for a record that another engine has processed, or that is restored from an input. */
    public void reflect(TopicPartition input, long offset) {
        InputOffset known = offsetOf(input);
        known.offset = Math.max(known.offset, offset);
    }

    private InputOffset offsetOf(TopicPartition partition) {
        return inputs.computeIfAbsent(partition, InputOffset::new);
    }

    public Position position() {
        Position position = Position.emptyPosition();
        for (InputOffset input : inputs.values()) {
            position = position.withComponent(input.partition.topic(), input.partition.partition(), input.offset);
        }
        return position;
    }

    public StoreProgress copy() {
        StoreProgress copy = new StoreProgress();
        copy.catchUpWith(this);
        copy.positions.putAll(positions);
        return copy;
    }

    /** Leaves out the log's positions, which only a confirmed commit knows. */
    public void catchUpWith(StoreProgress other) {
        clock.advanceTo(other.clock.nowMs());
        sequence = other.sequence;
        pastFromMs = other.pastFromMs;
        other.inputs.forEach((partition, input) -> offsetOf(partition).offset = input.offset);
    }

    public void writeTo(DataOutput out) throws IOException {
        out.writeLong(clock.nowMs());
        out.writeInt(sequence);
        out.writeInt(positions.size());
        for (Map.Entry<Integer, LogPosition> partition : positions.entrySet()) {
            LogPosition position = partition.getValue();
            out.writeInt(partition.getKey());
            out.writeLong(position.nextOffset());
            out.writeLong(position.topicId().getMostSignificantBits());
            out.writeLong(position.topicId().getLeastSignificantBits());
            out.writeLong(position.caughtUpAtMs() | (position.fromFirstRelease() ? 0 : SECOND_VERSION));
        }
        out.writeInt(inputs.size());
        for (InputOffset input : inputs.values()) {
            out.writeUTF(input.partition.topic());
            out.writeInt(input.partition.partition());
            out.writeLong(input.offset);
        }
    }

    public static StoreProgress readFrom(DataInput in) throws IOException {
        StoreProgress progress = new StoreProgress();
        progress.clock.observe(in.readLong());
        progress.sequence = in.readInt();
        for (int left = in.readInt(); left > 0; left--) {
            progress.positions.put(in.readInt(), readPosition(in));
        }
        for (int left = in.readInt(); left > 0; left--) {
            progress.offsetOf(new TopicPartition(in.readUTF(), in.readInt())).offset = in.readLong();
        }
        return progress;
    }

    private static LogPosition readPosition(DataInput in) throws IOException {
        long nextOffset = in.readLong();
        Uuid topicId = new Uuid(in.readLong(), in.readLong());
        long time = in.readLong();
        return new LogPosition(
                nextOffset, topicId, time < 0 ? time : time & ~SECOND_VERSION, (time & SECOND_VERSION) == 0);
    }
}
