package io.millrace.support;

import org.apache.kafka.streams.kstream.Suppressed;
import org.jspecify.annotations.Nullable;

/**
 * The readable form of a {@link Suppressed}.
 *
 * @param name null if one is to be generated
 * @param timeLimitMs the wait in event time; unused if {@code untilWindowCloses}, where the windows' grace decides
 */
public record Suppression<K>(
        @Nullable String name, boolean untilWindowCloses, long timeLimitMs, SuppressionBuffer buffer)
        implements Suppressed<K> {
    /** Throws {@link IllegalArgumentException} for anything that the factories of {@link Suppressed} did not make. */
    public static <K> Suppression<K> of(@Nullable Suppressed<K> suppressed) {
        if (suppressed instanceof Suppression<K> suppression) {
            return suppression;
        }
        throw new IllegalArgumentException(
                "suppress() takes only what Suppressed.untilWindowCloses() or Suppressed.untilTimeLimit() returns.");
    }

    @Override
    public Suppression<K> withName(@Nullable String name) {
        return new Suppression<>(name, untilWindowCloses, timeLimitMs, buffer);
    }
}
