package org.apache.kafka.streams.query;

import java.util.Objects;
import org.apache.kafka.common.annotation.InterfaceStability;

/** The position that a store must have reached before it may answer a query. */
@InterfaceStability.Evolving
public class PositionBound {
    private final Position position;

    private PositionBound(Position position) {
        this.position = position;
    }

    public static PositionBound unbounded() {
        return new PositionBound(Position.emptyPosition());
    }

    /** Bounds by a copy of the position. */
    public static PositionBound at(Position position) {
        return new PositionBound(position.copy());
    }

    public boolean isUnbounded() {
        return position.isEmpty();
    }

    public Position position() {
        return position;
    }

    @Override
    public boolean equals(Object other) {
        return other instanceof PositionBound that && Objects.equals(position, that.position);
    }

    @Override
    public int hashCode() {
        throw new UnsupportedOperationException("PositionBound is mutable, so it cannot be a key of a hash collection");
    }

    @Override
    public String toString() {
        return "PositionBound{position=" + position + "}";
    }
}
