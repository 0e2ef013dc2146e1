package io.millrace.state.tier;

import io.millrace.state.Checkpoint;
import io.millrace.state.InputCursor;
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

/** How far a store has come, apart from its rows. A store has one of these for now and one for its last commit. */
final class Progress {
    final EventClock clock = new EventClock();

    /** By partition of the store's log. */
    final Map<Integer, Checkpoint> checkpoints = new HashMap<>();

    /** The last sequence that a duplicate was given. */
    int sequence;

    private static final class InputOffset {
        final TopicPartition partition;
        long offset;

        InputOffset(TopicPartition partition) {
            this.partition = partition;
        }
    }

    private final Map<TopicPartition, InputOffset> inputs = new HashMap<>();
    private @Nullable InputOffset recent;

    void reflect(InputCursor input) {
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

    private InputOffset offsetOf(TopicPartition partition) {
        return inputs.computeIfAbsent(partition, InputOffset::new);
    }

    Position position() {
        Position position = Position.emptyPosition();
        for (InputOffset input : inputs.values()) {
            position = position.withComponent(input.partition.topic(), input.partition.partition(), input.offset);
        }
        return position;
    }

    void catchUpWith(Progress other) {
        clock.observe(other.clock.nowMs());
        sequence = other.sequence;
        checkpoints.putAll(other.checkpoints);
        other.inputs.forEach((partition, input) -> offsetOf(partition).offset = input.offset);
    }

    void writeTo(DataOutput out) throws IOException {
        out.writeLong(clock.nowMs());
        out.writeInt(sequence);
        out.writeInt(checkpoints.size());
        for (Map.Entry<Integer, Checkpoint> partition : checkpoints.entrySet()) {
            Checkpoint checkpoint = partition.getValue();
            out.writeInt(partition.getKey());
            out.writeLong(checkpoint.nextOffset());
            out.writeLong(checkpoint.topicId().getMostSignificantBits());
            out.writeLong(checkpoint.topicId().getLeastSignificantBits());
            out.writeLong(checkpoint.caughtUpAtMs());
        }
        out.writeInt(inputs.size());
        for (InputOffset input : inputs.values()) {
            out.writeUTF(input.partition.topic());
            out.writeInt(input.partition.partition());
            out.writeLong(input.offset);
        }
    }

    static Progress readFrom(DataInput in) throws IOException {
        Progress progress = new Progress();
        progress.clock.observe(in.readLong());
        progress.sequence = in.readInt();
        for (int left = in.readInt(); left > 0; left--) {
            progress.checkpoints.put(
                    in.readInt(), new Checkpoint(in.readLong(), new Uuid(in.readLong(), in.readLong()), in.readLong()));
        }
        for (int left = in.readInt(); left > 0; left--) {
            progress.offsetOf(new TopicPartition(in.readUTF(), in.readInt())).offset = in.readLong();
        }
        return progress;
    }
}
