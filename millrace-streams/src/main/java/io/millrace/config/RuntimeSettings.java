package io.millrace.config;

import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.state.HostInfo;

/** The settings that the runtime reads again and again. */
public record RuntimeSettings(
        boolean exactlyOnce,
        long pollMs,
        long taskTimeoutMs,
        long purgeIntervalMs,
        long cleanupDelayMs,
        String endpoint,
        boolean commitIntervalIsSet,
        long caughtUpCommitMs,
        long backlogCommitMs,
        long rebalanceCommitMs) {
    /** A poll returns as soon as it has records, so a longer one would only delay a close. */
    private static final long MAX_POLL_MS = 500;

    private static final long CAUGHT_UP_COMMIT_MS = 500;
    private static final long MAX_TRANSACTION_BACKLOG_MS = 2_000;

    public static RuntimeSettings of(StreamsConfig config) {
        boolean exactlyOnce = ConfigRules.isExactlyOnce(config);
        boolean chosen = new MillraceSettings(config).commitIntervalIsSet();
        long caughtUpMs = config.getLong(StreamsConfig.COMMIT_INTERVAL_MS_CONFIG);
        long backlogMs = caughtUpMs;
        long rebalanceMs = Long.MAX_VALUE;
        if (exactlyOnce) {
            long timeoutMs = Long.parseLong(
                    String.valueOf(config.getProducerConfigs("").get(ProducerConfig.TRANSACTION_TIMEOUT_CONFIG))
                            .trim());
            // A transaction that lasted its whole time-out could never be committed.
            caughtUpMs = Math.min(caughtUpMs, timeoutMs * 4 / 5);
            backlogMs = chosen ? caughtUpMs : Math.max(caughtUpMs, Math.min(MAX_TRANSACTION_BACKLOG_MS, timeoutMs / 5));
            rebalanceMs = Math.max(backlogMs, timeoutMs / 2);
        } else if (!chosen) {
            caughtUpMs = CAUGHT_UP_COMMIT_MS;
        }
        HostInfo endpoint = HostInfo.buildFromEndpoint(config.getString(StreamsConfig.APPLICATION_SERVER_CONFIG));
        return new RuntimeSettings(
                exactlyOnce,
                Math.min(MAX_POLL_MS, config.getLong(StreamsConfig.POLL_MS_CONFIG)),
                config.getLong(StreamsConfig.TASK_TIMEOUT_MS_CONFIG),
                config.getLong(StreamsConfig.REPARTITION_PURGE_INTERVAL_MS_CONFIG),
                config.getLong(StreamsConfig.STATE_CLEANUP_DELAY_MS_CONFIG),
                endpoint == null ? "" : config.getString(StreamsConfig.APPLICATION_SERVER_CONFIG),
                chosen,
                caughtUpMs,
                backlogMs,
                rebalanceMs);
    }
}
