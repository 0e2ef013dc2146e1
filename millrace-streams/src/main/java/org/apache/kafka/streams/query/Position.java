package org.apache.kafka.streams.query;

import java.util.Collections;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.kafka.common.annotation.InterfaceStability;

/** The highest input offset that a store has seen in each topic partition. Mutable, and safe to share between threads. */
@InterfaceStability.Evolving
public class Position {
    private final Map<String, Map<Integer, Long>> offsets = new ConcurrentHashMap<>();

    private Position() {}

    public static Position emptyPosition() {
        return new Position();
    }

    /** Copies offsets, given by topic and then by partition. */
    public static Position fromMap(Map<String, ? extends Map<Integer, Long>> map) {
        Position position = new Position();
        if (map != null) {
            map.forEach((topic, partitions) -> position.offsets.put(topic, new ConcurrentHashMap<>(partitions)));
        }
        return position;
    }

    /** Advances this position in one partition. An offset never moves back. */
    public Position withComponent(String topic, int partition, long offset) {
        offsets.computeIfAbsent(topic, unused -> new ConcurrentHashMap<>()).merge(partition, offset, Math::max);
        return this;
    }

    public Position copy() {
        return fromMap(offsets);
    }

    /** Advances this position to wherever the other, which may be null, is ahead. */
    public Position merge(Position other) {
        if (other != null) {
            other.offsets.forEach((topic, partitions) ->
                    partitions.forEach((partition, offset) -> withComponent(topic, partition, offset)));
        }
        return this;
    }

    public Set<String> getTopics() {
        return Collections.unmodifiableSet(offsets.keySet());
    }

    /** The offsets by partition, empty for an unknown topic. */
    public Map<Integer, Long> getPartitionPositions(String topic) {
        return Collections.unmodifiableMap(offsets.getOrDefault(topic, Collections.emptyMap()));
    }

    public boolean isEmpty() {
        return offsets.isEmpty();
    }

    @Override
    public boolean equals(Object other) {
        return other instanceof Position that && Objects.equals(offsets, that.offsets);
    }

    @Override
    public int hashCode() {
        throw new UnsupportedOperationException("Position is mutable, so it cannot be a key of a hash collection");
    }

    @Override
    public String toString() {
        return "Position{position=" + offsets + "}";
    }
}
