package io.millrace.console.query;

import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * One page of a routed query's result.
 *
 * @param next the cursor of the following page, or null if this is the last
 * @param sources the copies that were read, by partition
 */
public record Answer<K, V>(
        List<Entry<K, V>> entries, @Nullable String next, List<Source> sources) {
    /**
     * One row of a store. Times are milliseconds since the epoch.
     *
     * @param value null only if the store's serde reads it so
     * @param timestamp null if the store keeps none
     * @param start of the window or session, or of the version's validity; null in a key-value store
     * @param end likewise, and null for the latest version
     */
    public record Entry<K, V>(
            K key,
            @Nullable V value,
            @Nullable Long timestamp,
            @Nullable Long start,
            @Nullable Long end,
            int partition) {}

    /**
     * The copy of one partition that answered.
     *
     * @param instance the address of its console
     * @param role {@code active}, {@code standby}, {@code restoring}, {@code global}, or {@code unconfirmed} for an
     *     owner that the brokers did not vouch for
     * @param lag how many offsets of its changelog it has yet to apply; null if unknown
     */
    public record Source(
            int partition,
            String instance,
            String role,
            @Nullable Long lag) {}

    /** Returns the value of the first entry, which for a query of one key is the only one. */
    public Optional<V> value() {
        return entries.stream().findFirst().map(Entry::value);
    }
}
