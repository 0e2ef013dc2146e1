package io.millrace.simulation;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.kafka.streams.kstream.KStream;

/** One use of the operators of {@code io.millrace.api}, and what plain Java says it must send. It serves one run. */
interface Subject {
    /** For a result whose timestamp depends on when it comes. */
    long ANY_TIME = -1;

    record Outcome(String key, String value, long timestampMs) {
        boolean is(Event event) {
            return key.equals(event.key())
                    && value.equals(event.value())
                    && (timestampMs == ANY_TIME || timestampMs == event.timestampMs());
        }

        static Outcome of(Event event) {
            return new Outcome(event.key(), event.value(), event.timestampMs());
        }
    }

    /** Its results keep their keys, and have values. */
    KStream<String, String> addBelow(KStream<String, String> input);

    /** Comes before any record. */
    void begin(World world);

    default Map<String, Object> settings() {
        return Map.of();
    }

    /** The results that must come, once every partition has reached this time. */
    List<Outcome> owed(List<Event> sent, long reachedMs);

    /** Further results that may come, because they depend on the speed of tasks or on a cache. */
    default List<Outcome> allowed(List<Event> sent) {
        return List.of();
    }

    /** Says what else is not yet as it must be. */
    default Optional<String> outstanding(List<Event> sent, long reachedMs, List<Event> results) {
        return Optional.empty();
    }

    /** Values are a letter and a number. One in five stands for a deletion. */
    static int numberOf(String value) {
        return Integer.parseInt(value.substring(1));
    }

    static boolean deletes(String value) {
        return value.startsWith("x");
    }
}
