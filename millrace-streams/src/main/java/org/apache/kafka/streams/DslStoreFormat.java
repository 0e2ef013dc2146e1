package org.apache.kafka.streams;

import java.util.Locale;

/** What a store that the DSL creates keeps beside each value. */
public enum DslStoreFormat {
    /** The value alone. */
    PLAIN,
    /** The value and its record's timestamp. */
    TIMESTAMPED,
    /** The value, and its record's timestamp and headers. */
    HEADERS;

    /** The same as {@link #name()}. */
    public final String name = name();

    /**
     * Finds a format by name, in any case.
     *
     * @throws IllegalArgumentException if no format has that name
     */
    public static DslStoreFormat of(String name) {
        return valueOf(name.toUpperCase(Locale.ROOT));
    }
}
