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
        String name,
        StoreShape shape,
        DslStoreFormat format,
        boolean caching,
        boolean logging,
        Lifetime lifetime,
        ApacheLayout apache) {
    public StoreSpec(
            String name, StoreShape shape, DslStoreFormat format, boolean caching, boolean logging, Lifetime lifetime) {
        this(name, shape, format, caching, logging, lifetime, new ApacheLayout(ApacheLayout.Order.BY_KEY, format));
    }

    public StoreSpec(String name, StoreShape shape, DslStoreFormat format, boolean caching, boolean logging) {
        this(name, shape, format, caching, logging, Lifetime.RETENTION);
    }

    /** The name that the application has given, also for the rows within a store of its own. */
    public String givenName() {
        return name.replace(TaskState.REGISTERED_ROWS_SUFFIX, "");
    }

    /** Whether it is a byte store within one of the application's own, so that its values are packed already. */
    public boolean isWrapped() {
        return name.endsWith(TaskState.REGISTERED_ROWS_SUFFIX);
    }
}
