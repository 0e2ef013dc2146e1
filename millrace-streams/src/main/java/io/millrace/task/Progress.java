package io.millrace.task;

import io.millrace.time.EventClock;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Base64;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;

/** The figures that a task commits with its offsets: what its operators have emitted, and their clocks. */
final class Progress {
    /** Brokers accept 4,096 characters of metadata by default, which Base64 fills with this many bytes. */
    private static final int MAX_BYTES = 3072;
    /** Also the version of these entries. A clock's name is hashed, because generated names are long. */
    private static final String CLOCK_PREFIX = "~c1";

    private final Map<String, Long> entries = new TreeMap<>();
    private final Map<String, EventClock> clocks = new TreeMap<>();

    /** Takes in what was committed for one input partition. Partitions may differ in age, so the largest value wins. */
    void resume(Map<String, Long> committed) {
        committed.forEach((name, value) -> entries.merge(name, value, Math::max));
    }

    long get(String name) {
        return entries.getOrDefault(name, -1L);
    }

    void set(String name, long value) {
        entries.put(name, value);
    }

    EventClock clock(String name) {
        return clocks.computeIfAbsent(entryOf(name), entry -> {
            EventClock clock = new EventClock();
            clock.observe(get(entry));
            return clock;
        });
    }

    long committedTimeMs(String clock, long otherwiseMs) {
        return entries.getOrDefault(entryOf(clock), otherwiseMs);
    }

    private static String entryOf(String clock) {
        byte[] digest = ByteBuffer.allocate(Long.BYTES)
                .putLong(UUID.nameUUIDFromBytes(clock.getBytes(StandardCharsets.UTF_8))
                        .getLeastSignificantBits())
                .array();
        return CLOCK_PREFIX + Base64.getEncoder().encodeToString(digest).substring(2, 10);
    }

    /** Clocks that do not fit are left out. Those start afresh after a restart, as all do in Kafka Streams. */
    Map<String, Long> snapshot() {
        Map<String, Long> snapshot = new TreeMap<>(entries);
        snapshot.keySet().removeIf(name -> name.startsWith(CLOCK_PREFIX));
        // Keeps room for the value that each partition puts there.
        snapshot.put(CommitMetadata.OWN_OFFSET, -1L);
        clocks.forEach((name, clock) -> {
            snapshot.put(name, clock.nowMs());
            if (CommitMetadata.sizeBytes(snapshot) > MAX_BYTES) {
                snapshot.remove(name);
            }
        });
        return snapshot;
    }
}
