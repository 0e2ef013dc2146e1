package io.millrace.config;

import org.apache.kafka.common.IsolationLevel;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.state.HostInfo;

/**
 * The settings that the runtime reads again and again.
 *
 * @param isolation of the main consumer
 * @param transactionTimeoutIsFixed whether the user has chosen for how long readers of the output may be held up
 * @param outboxBytes how much one thread's tasks may hold for their next commit before they pause
 */
public record RuntimeSettings(
        Guarantee guarantee,
        IsolationLevel isolation,
        long pollMs,
        long taskTimeoutMs,
        long purgeIntervalMs,
        long cleanupDelayMs,
        String endpoint,
        boolean commitIntervalIsSet,
        long caughtUpCommitMs,
        long backlogCommitMs,
        int transactionTimeoutMs,
        boolean transactionTimeoutIsFixed,
        long outboxBytes) {
    /** Between two polls a thread looks at its clock, which tells a long wait from a freeze. */
    private static final long MAX_POLL_MS = 500;

    private static final long CAUGHT_UP_COMMIT_MS = 500;

    /** Under exactly-once nobody sees a result before its commit. */
    private static final long EXACTLY_ONCE_BACKLOG_MS = 2_000;

    /** Outside exactly-once Kafka Streams ignores the setting, and a process that dies holds the others up for that long. */
    private static final int MAX_OWN_TRANSACTION_MS = 10_000;

    private static final long MAX_OUTBOX_BYTES = 16L << 20;

    /** The outboxes of an instance fill at most this fraction of the heap, and as much again is being committed. */
    private static final int OUTBOX_HEAP_DIVISOR = 32;

    public static RuntimeSettings of(StreamsConfig config) {
        Guarantee guarantee = Guarantee.of(config);
        boolean exactlyOnce = guarantee == Guarantee.EXACTLY_ONCE;
        boolean chosen = new MillraceSettings(config).commitIntervalIsSet();
        long intervalMs = config.getLong(StreamsConfig.COMMIT_INTERVAL_MS_CONFIG);
        HostInfo endpoint = HostInfo.buildFromEndpoint(config.getString(StreamsConfig.APPLICATION_SERVER_CONFIG));
        ClientConfigs clients = new ClientConfigs(config);
        int threads = Math.max(1, config.getInt(StreamsConfig.NUM_STREAM_THREADS_CONFIG));
        return new RuntimeSettings(
                guarantee,
                Guarantee.isolationOf(config.getMainConsumerConfigs("", "", 0)),
                Math.min(MAX_POLL_MS, config.getLong(StreamsConfig.POLL_MS_CONFIG)),
                config.getLong(StreamsConfig.TASK_TIMEOUT_MS_CONFIG),
                config.getLong(StreamsConfig.REPARTITION_PURGE_INTERVAL_MS_CONFIG),
                config.getLong(StreamsConfig.STATE_CLEANUP_DELAY_MS_CONFIG),
                endpoint == null ? "" : config.getString(StreamsConfig.APPLICATION_SERVER_CONFIG),
                chosen,
                chosen || exactlyOnce ? intervalMs : CAUGHT_UP_COMMIT_MS,
                exactlyOnce && !chosen ? EXACTLY_ONCE_BACKLOG_MS : intervalMs,
                exactlyOnce
                        ? clients.transactionTimeoutMs()
                        : Math.min(clients.transactionTimeoutMs(), MAX_OWN_TRANSACTION_MS),
                exactlyOnce && clients.transactionTimeoutIsSet(),
                Math.min(MAX_OUTBOX_BYTES, Runtime.getRuntime().maxMemory() / OUTBOX_HEAP_DIVISOR / threads));
    }

    public boolean exactlyOnce() {
        return guarantee == Guarantee.EXACTLY_ONCE;
    }
}
