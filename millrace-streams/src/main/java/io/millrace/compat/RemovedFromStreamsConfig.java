package io.millrace.compat;

/** The constants of {@code StreamsConfig} that Kafka Streams 4.0 removed. */
public interface RemovedFromStreamsConfig {
    /** @deprecated Is run as {@code exactly_once_v2}. */
    @Deprecated
    String EXACTLY_ONCE = "exactly_once";

    /** @deprecated Is run as {@code exactly_once_v2}. */
    @Deprecated
    String EXACTLY_ONCE_BETA = "exactly_once_beta";

    /** @deprecated Has no effect, as in 3.9. */
    @Deprecated
    String DEFAULT_WINDOWED_KEY_SERDE_INNER_CLASS = "default.windowed.key.serde.inner";

    /** @deprecated Has no effect, as in 3.9. */
    @Deprecated
    String DEFAULT_WINDOWED_VALUE_SERDE_INNER_CLASS = "default.windowed.value.serde.inner";

    /** @deprecated Has no effect. Use {@code metric.reporters}. */
    @Deprecated
    String AUTO_INCLUDE_JMX_REPORTER_CONFIG = "auto.include.jmx.reporter";

    /** @deprecated Is passed to the clients. Use {@code task.timeout.ms}. */
    @Deprecated
    String RETRIES_CONFIG = "retries";

    /** @deprecated Use {@code TOPOLOGY_OPTIMIZATION_CONFIG}. */
    @Deprecated
    String TOPOLOGY_OPTIMIZATION = "topology.optimization";

    // The oldest values of upgrade.from.
    String UPGRADE_FROM_0100 = "0.10.0";
    String UPGRADE_FROM_0101 = "0.10.1";
    String UPGRADE_FROM_0102 = "0.10.2";
    String UPGRADE_FROM_0110 = "0.11.0";
    String UPGRADE_FROM_10 = "1.0";
    String UPGRADE_FROM_11 = "1.1";
    String UPGRADE_FROM_20 = "2.0";
    String UPGRADE_FROM_21 = "2.1";
    String UPGRADE_FROM_22 = "2.2";
    String UPGRADE_FROM_23 = "2.3";
}
