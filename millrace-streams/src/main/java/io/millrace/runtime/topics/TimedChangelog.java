package io.millrace.runtime.topics;

import io.millrace.checkpoint.TaskProgress;
import io.millrace.kafka.ClusterAdmin.TopicSettings;
import io.millrace.plan.LogHistory;
import io.millrace.plan.Plan;
import io.millrace.state.ShapedStoreBuilder;
import io.millrace.state.StoreKind;
import io.millrace.state.StoreLog;
import io.millrace.support.Durations;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.apache.kafka.common.config.TopicConfig;
import org.apache.kafka.streams.StreamsConfig;
import org.jspecify.annotations.Nullable;

/**
 * The changelog of a store of windows, sessions or versions, whose records brokers remove by their age.
 *
 * @param lifetimeMs how long the store's operator needs a row, which may be more than the retention
 */
record TimedChangelog(String topic, String store, int subtopology, LogHistory history, long lifetimeMs) {
    /** What stands for a history that brokers do not limit. */
    static final long UNLIMITED = -1;

    static List<TimedChangelog> allOf(Plan plan, StreamsConfig config) {
        List<TimedChangelog> all = new ArrayList<>();
        plan.subtopologies()
                .forEach((id, subtopology) -> subtopology.stores().forEach(store -> {
                    StoreLog log = store.log();
                    if (log != null && log.written() && store.builder() instanceof ShapedStoreBuilder<?> shaped) {
                        long lifetimeMs = shaped.lifetime().keptMs();
                        LogHistory.of(shaped, config)
                                .ifPresent(history -> all.add(
                                        new TimedChangelog(log.topic(), store.name(), id, history, lifetimeMs)));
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

    /** A store at this time needs no window or session from before the result. It leaves the changelog's usual margin. */
    long neededFromMs(long storeTimeMs) {
        long marginMs = Math.max(0, history.usualMs() - history.retentionMs());
        return Math.max(0, storeTimeMs) - Durations.sum(Math.max(history.retentionMs(), lifetimeMs), marginMs);
    }

    /** The time by which the row with this key expires: a window's start, or a session's end. Never, for any other key. */
    long rowTimeMs(byte @Nullable [] key) {
        int suffixBytes = Long.BYTES + (history.kind() == StoreKind.SESSION ? Long.BYTES : Integer.BYTES);
        return key == null || key.length < suffixBytes || history.ofVersions()
                ? Long.MAX_VALUE
                : ByteBuffer.wrap(key).getLong(key.length - suffixBytes);
    }
}
