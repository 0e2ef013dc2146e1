package org.apache.kafka.streams.processor.internals;

/** Not public API. Applications ask it for the name of a changelog. */
public final class ProcessorStateManager {
    private ProcessorStateManager() {}

    /** The name of the topology may be null. */
    public static String storeChangelogTopic(String prefix, String store, String topology) {
        return prefix + "-" + (topology == null ? "" : topology + "-") + store + "-changelog";
    }
}
