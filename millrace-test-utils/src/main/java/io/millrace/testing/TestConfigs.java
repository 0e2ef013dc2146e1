package io.millrace.testing;

import java.util.HashMap;
import java.util.Map;
import org.apache.kafka.streams.StreamsConfig;

/** Makes configurations that need no cluster and do not log themselves. */
public final class TestConfigs {
    /** Has a driver lose its tasks and local state after each record, and recover as a new instance would. */
    static final String RESTART_AFTER_EACH_RECORD = "millrace.test.restart.after.each.record";

    /** Has a driver commit, and restart if it does, only after so many records or when its wall clock is advanced. */
    static final String RECORDS_PER_COMMIT = "millrace.test.records.per.commit";

    private TestConfigs() {}

    /** The application id is a default, like the bootstrap servers, to which nothing connects. */
    public static StreamsConfig of(Map<?, ?> given, String applicationId) {
        Map<Object, Object> all = new HashMap<>(given);
        all.putIfAbsent(StreamsConfig.APPLICATION_ID_CONFIG, applicationId);
        all.putIfAbsent(StreamsConfig.BOOTSTRAP_SERVERS_CONFIG, "dummy-bootstrap-host:0");
        return new StreamsConfig(all, false) {};
    }

    static StreamsConfig forDriver(Map<?, ?> given) {
        Map<Object, Object> all = new HashMap<>(given);
        all.keySet().removeIf(name -> name.toString().startsWith("millrace.test."));
        // The wall clock stands still in a test, and results must not wait for it.
        all.putIfAbsent(StreamsConfig.InternalConfig.EMIT_INTERVAL_MS_KSTREAMS_OUTER_JOIN_SPURIOUS_RESULTS_FIX, 0L);
        all.putIfAbsent(StreamsConfig.InternalConfig.EMIT_INTERVAL_MS_KSTREAMS_WINDOWED_AGGREGATION, 0L);
        return of(all, "dummy-topology-test-driver-app-id");
    }
}
