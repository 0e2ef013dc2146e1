package org.apache.kafka.streams;

import java.util.Objects;

/** How far one partition of a local store is behind its changelog. */
public class LagInfo {
    private final long currentOffsetPosition;
    private final long endOffsetPosition;

    LagInfo(long current, long end) {
        this.currentOffsetPosition = current;
        this.endOffsetPosition = end;
    }

    public long currentOffsetPosition() {
        return currentOffsetPosition;
    }

    public long endOffsetPosition() {
        return endOffsetPosition;
    }

    /** The number of offsets still to apply, never negative. */
    public long offsetLag() {
        return Math.max(0, endOffsetPosition - currentOffsetPosition);
    }

    @Override
    public boolean equals(Object other) {
        return other instanceof LagInfo that
                && currentOffsetPosition == that.currentOffsetPosition
                && endOffsetPosition == that.endOffsetPosition;
    }

    @Override
    public int hashCode() {
        return Objects.hash(currentOffsetPosition, endOffsetPosition);
    }

    @Override
    public String toString() {
        return "LagInfo { currentOffsetPosition=" + currentOffsetPosition + ", endOffsetPosition=" + endOffsetPosition
                + ", offsetLag=" + offsetLag() + "}";
    }
}
