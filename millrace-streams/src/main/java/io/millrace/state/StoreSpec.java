package io.millrace.state;

import org.apache.kafka.streams.DslStoreFormat;

/**
 * Everything that decides how a store of rows behaves.
 *
 * @param format what is kept beside each value: nothing, its timestamp, or its timestamp and headers
 * @param caching whether updates to one row may be merged before they are emitted
 * @param logging whether writes go to the store's changelog, if the task has one for it
 */
public record StoreSpec(
        String name, StoreShape shape, DslStoreFormat format, boolean caching, boolean logging, Lifetime lifetime) {
    public StoreSpec(String name, StoreShape shape, DslStoreFormat format, boolean caching, boolean logging) {
        this(name, shape, format, caching, logging, Lifetime.RETENTION);
    }
}
