package io.millrace.bench;

import java.util.Locale;

/** An implementation of the Kafka Streams API. */
public enum Engine {
    MILLRACE,
    /** Millrace with the rule of Kafka Streams for event time behind a repartition. */
    NO_WATERMARKS,
    /** Apache Kafka Streams. */
    PEER;

    /** The application, its libraries and this engine, as {@code ./bench} resolved them. */
    public String classPath() {
        String classPath = System.getProperty("bench.classpath." + (this == PEER ? PEER : MILLRACE));
        if (classPath == null) {
            throw new BenchException("No class path is set for " + this + ". Start the benchmark with ./bench.");
        }
        return classPath;
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
}
