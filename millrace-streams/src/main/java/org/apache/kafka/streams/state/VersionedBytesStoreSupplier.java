package org.apache.kafka.streams.state;

/** Creates stores that implement {@link VersionedBytesStore}. */
public interface VersionedBytesStoreSupplier extends KeyValueBytesStoreSupplier {
    /** How far behind stream time old versions can be read and written. */
    long historyRetentionMs();
}
