package org.apache.kafka.streams;

import java.time.Duration;
import java.util.Objects;
import java.util.Optional;
import org.apache.kafka.clients.consumer.internals.AutoOffsetResetStrategy.StrategyType;

/** Where a source starts reading a partition for which the group has no valid offset. */
public class AutoOffsetReset {
    protected final StrategyType offsetResetStrategy;
    protected final Optional<Duration> duration;

    private AutoOffsetReset(StrategyType offsetResetStrategy, Optional<Duration> duration) {
        this.offsetResetStrategy = offsetResetStrategy;
        this.duration = duration;
    }

    protected AutoOffsetReset(AutoOffsetReset other) {
        this(other.offsetResetStrategy, other.duration);
    }

    /** Fails instead of choosing an offset. */
    public static AutoOffsetReset none() {
        return new AutoOffsetReset(StrategyType.NONE, Optional.empty());
    }

    public static AutoOffsetReset earliest() {
        return new AutoOffsetReset(StrategyType.EARLIEST, Optional.empty());
    }

    public static AutoOffsetReset latest() {
        return new AutoOffsetReset(StrategyType.LATEST, Optional.empty());
    }

    /** Starts at the first record that is no older than the duration, which must not be negative. */
    public static AutoOffsetReset byDuration(Duration duration) {
        if (duration.isNegative()) {
            throw new IllegalArgumentException("The duration to go back by must be zero or more.");
        }
        return new AutoOffsetReset(StrategyType.BY_DURATION, Optional.of(duration));
    }

    @Override
    public boolean equals(Object other) {
        return other instanceof AutoOffsetReset that
                && offsetResetStrategy == that.offsetResetStrategy
                && Objects.equals(duration, that.duration);
    }

    @Override
    public int hashCode() {
        return Objects.hash(offsetResetStrategy, duration);
    }
}
