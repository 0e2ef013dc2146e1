package io.millrace.conformance.scenario;

import org.jspecify.annotations.Nullable;

/** One thing done to the test driver. */
public sealed interface Step {
    /** The value that every deserializer refuses. */
    String POISON = "poison";

    /** Pipes a record, which carries the header {@code h} unless {@code header} is null. */
    record Send(
            String topic,
            @Nullable String key,
            @Nullable String value,
            long timestampMs,
            @Nullable String header) implements Step {
        @Override
        public String toString() {
            return "%s <- %s : %s @%d%s"
                    .formatted(topic, key, value, timestampMs, header == null ? "" : " h=" + header);
        }
    }

    record AdvanceWallClock(int byMs) implements Step {
        @Override
        public String toString() {
            return "wall clock +" + byMs;
        }
    }
}
