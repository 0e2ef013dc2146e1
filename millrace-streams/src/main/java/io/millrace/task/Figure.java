package io.millrace.task;

import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.Base64;
import java.util.UUID;

/** The kinds of time that a task commits for a node or store, the most important first. */
enum Figure {
    /** The watermark that had reached a repartition sink, or the largest value if none can. Every watched sink has one. */
    SINK_WATERMARK("~m1"),
    /** The highest plausible timestamp that a sink has written, if something above it may delay or change timestamps. */
    SINK_HIGHEST("~h1"),
    /** For how long operators above such a sink may hold a record back. */
    SINK_DELAY("~d1"),
    /** The time before which such a sink will write nothing more, because quiet input has moved time on. */
    SINK_FLOOR("~i1"),
    CLOCK("~c1"),
    /** The highest plausible timestamp that a clock has seen, if the watermark keeps it short of that. */
    CLOCK_HIGHEST("~s1"),
    /** The time by which a store expires its rows, unless a clock of its name speaks for it. */
    STORE_CLOCK("~k1");

    /** Ends with the version of these entries. */
    private final String prefix;

    Figure(String prefix) {
        this.prefix = prefix;
    }

    /** The name is hashed, because generated names are long. */
    String entryOf(String name) {
        byte[] digest = ByteBuffer.allocate(Long.BYTES)
                .putLong(UUID.nameUUIDFromBytes(name.getBytes(StandardCharsets.UTF_8))
                        .getLeastSignificantBits())
                .array();
        return prefix + Base64.getEncoder().encodeToString(digest).substring(2, 10);
    }

    static boolean isFigure(String entry) {
        return Arrays.stream(values()).anyMatch(figure -> entry.startsWith(figure.prefix));
    }
}
