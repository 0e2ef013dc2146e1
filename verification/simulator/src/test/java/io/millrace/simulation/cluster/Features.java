package io.millrace.simulation.cluster;

/**
 * What a cluster offers an application.
 *
 * @param forbiddenTopic one that the application may not see or create, or empty
 * @param maxMetadataChars the brokers' {@code offset.metadata.max.bytes}
 */
public record Features(Transactions transactions, boolean topicIds, String forbiddenTopic, int maxMetadataChars) {
    public static final Features ALL = new Features(Transactions.OFFERED, true, "", 4_096);

    public enum Transactions {
        OFFERED,
        FORBIDDEN,
        /** As on one broker with the default replication factor. */
        NO_COORDINATOR
    }
}
