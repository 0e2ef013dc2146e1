package io.millrace.support;

import java.net.URL;
import java.util.Objects;
import org.apache.kafka.streams.errors.StreamsException;
import org.jspecify.annotations.Nullable;

/** Makes sure that Apache's implementation of the API is not on the class path beside ours, since the two would mix. */
public final class SoleEngine {
    /** Apache's main jar has this class. Its test jars do not, and neither does Millrace. */
    private static final String APACHE_ONLY = "org.apache.kafka.streams.processor.internals.StreamTask";

    private static final @Nullable URL RIVAL = findRival();

    private SoleEngine() {}

    /** Throws if Apache's jar is there. */
    public static void require() {
        if (RIVAL != null) {
            throw new StreamsException(
                    ("Apache Kafka Streams is on the class path beside Millrace, at %s, and both define the same classes. Remove "
                                    + "org.apache.kafka:kafka-streams, or exclude it from the dependency that brings it in.")
                            .formatted(RIVAL));
        }
    }

    // A copy in a parent loader does no harm: that this class was loaded shows that ours come first.
    private static @Nullable URL findRival() {
        ClassLoader ours = SoleEngine.class.getClassLoader();
        try {
            Class<?> rival = Class.forName(APACHE_ONLY, false, ours);
            return Objects.equals(rival.getClassLoader(), ours) ? rival.getResource("StreamTask.class") : null;
        } catch (ClassNotFoundException | LinkageError absent) {
            return null;
        }
    }
}
