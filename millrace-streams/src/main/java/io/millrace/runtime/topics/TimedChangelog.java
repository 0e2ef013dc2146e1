package io.millrace.runtime.topics;

import io.millrace.checkpoint.TaskProgress;
import io.millrace.kafka.ClusterAdmin.TopicSettings;
import io.millrace.plan.LogHistory;
import io.millrace.plan.Plan;
import io.millrace.state.StoreLog;
import java.util.ArrayList;
import java.util.List;
import org.apache.kafka.common.config.TopicConfig;
import org.apache.kafka.streams.StreamsConfig;

/** The changelog of a store of windows, sessions or versions, whose records brokers remove by their age. */
record TimedChangelog(String topic, String store, int subtopology, LogHistory history) {
    /** What stands for a history that brokers do not limit. */
    static final long UNLIMITED = -1;

    static List<TimedChangelog> allOf(Plan plan, StreamsConfig config) {
        List<TimedChangelog> all = new ArrayList<>();
        plan.subtopologies()
                .forEach((id, subtopology) -> subtopology.stores().forEach(store -> {
                    StoreLog log = store.log();
                    if (log != null && log.written()) {
                        LogHistory.of(store.builder(), config)
                                .ifPresent(
                                        history -> all.add(new TimedChangelog(log.topic(), store.name(), id, history)));
                    }
                }));
        return List.copyOf(all);
    }

    /** The value in force. One that the application cannot see is taken to be the usual one. */
    long valueMs(TopicSettings settings) {
        String value = settings.values().get(history.setting());
        return value == null ? history.usualMs() : Long.parseLong(value);
    }

    /** How long brokers keep a record after its timestamp. */
    long keptMs(TopicSettings settings) {
        String removal = history.ofVersions() ? TopicConfig.CLEANUP_POLICY_COMPACT : TopicConfig.CLEANUP_POLICY_DELETE;
        boolean removes = settings.values()
                .getOrDefault(TopicConfig.CLEANUP_POLICY_CONFIG, removal)
                .contains(removal);
        boolean restamps = "LogAppendTime".equals(settings.values().get(TopicConfig.MESSAGE_TIMESTAMP_TYPE_CONFIG));
        return removes && !restamps ? valueMs(settings) : UNLIMITED;
    }

    /** A processor may choose windows far ahead of its records, whose timestamps are all that the brokers see. */
    long timeMs(TaskProgress progress) {
        return Math.min(progress.storeTimeMs(store), progress.streamTimeMs());
    }
}
