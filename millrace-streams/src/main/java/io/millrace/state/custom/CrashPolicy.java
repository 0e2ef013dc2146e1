package io.millrace.state.custom;

import io.millrace.config.Guarantee;
import java.util.Map;
import org.apache.kafka.streams.StreamsConfig;

/** What becomes of the files of a task's registered stores when they may hold writes that were never committed. */
public enum CrashPolicy {
    /** They are kept, and the input is processed again on top of them. */
    KEEP,
    /** They are deleted and restored, unless one of the persistent stores has no changelog to restore it from. */
    REBUILD_IF_ALL_LOGGED,
    /** They are deleted. Stores with a changelog are restored, and the others begin empty. */
    REBUILD;

    /** Goes by what the application itself has set, as an unset guarantee differs from an explicit at-least-once. */
    public static CrashPolicy of(Map<String, Object> appConfigs) {
        Object guarantee = appConfigs.get(StreamsConfig.PROCESSING_GUARANTEE_CONFIG);
        if (guarantee == null) {
            return REBUILD_IF_ALL_LOGGED;
        }
        return Guarantee.meansExactlyOnce(guarantee) ? REBUILD : KEEP;
    }
}
