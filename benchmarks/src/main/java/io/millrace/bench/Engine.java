package io.millrace.bench;

import io.millrace.bench.loop.Loop;
import io.millrace.bench.operators.Lookup;
import java.util.Locale;
import java.util.Set;

/** What runs a workload. */
public enum Engine {
    MILLRACE("millrace"),
    /** Millrace with the rule of Kafka Streams for event time behind a repartition. */
    NO_WATERMARKS("millrace"),
    /** Millrace with the JSON serdes declared lossless. */
    LOSSLESS("millrace"),
    /** Apache Kafka Streams. */
    PEER("peer"),
    /** Apache Kafka Streams with a large cache and large batches. */
    TUNED_PEER("peer"),
    /** Plain clients and hash maps. */
    LOOP("peer"),
    FLINK_HEAP("flink"),
    FLINK_ROCKSDB("flink"),
    /** Confluent's parallel consumer, in the order of keys. */
    PARALLEL_CONSUMER("parallel");

    private final String libraries;

    Engine(String libraries) {
        this.libraries = libraries;
    }

    /** The application, its libraries and this engine, as {@code ./bench} resolved them. */
    public String classPath() {
        String classPath = System.getProperty("bench.classpath." + libraries);
        if (classPath == null) {
            throw new BenchException("No class path is set for " + this + ". Start the benchmark with ./bench.");
        }
        return classPath;
    }

    boolean isMillrace() {
        return libraries.equals("millrace");
    }

    /** Whether it runs a topology of Kafka Streams. */
    boolean isStreams() {
        return isMillrace() || this == PEER || this == TUNED_PEER;
    }

    boolean isFlink() {
        return this == FLINK_HEAP || this == FLINK_ROCKSDB;
    }

    boolean runs(String workload, int records) {
        if (workload.startsWith("lookup") && !isMillrace()) {
            return this == PEER
                    ? records <= Lookup.MAX_BLOCKING_RECORDS
                    : workload.equals("lookup") && (this == FLINK_HEAP || this == PARALLEL_CONSUMER);
        }
        if (isFlink()) {
            return Set.of("count", "hopping", "stream-join").contains(workload);
        }
        return this == LOOP ? Loop.runs(workload) : this != PARALLEL_CONSUMER;
    }

    String mainClass() {
        if (this == PARALLEL_CONSUMER) {
            return "io.millrace.bench.parallel.ParallelLookup";
        }
        if (isFlink()) {
            return "io.millrace.bench.flink.FlinkApplication";
        }
        return (this == LOOP ? Loop.class : StreamsApplication.class).getName();
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
}
