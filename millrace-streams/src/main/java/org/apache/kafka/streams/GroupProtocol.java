package org.apache.kafka.streams;

import java.util.Locale;

/** The values of {@code group.protocol}: how the instances of an application agree on who runs which task. */
public enum GroupProtocol {
    /** One of the instances computes the assignment. */
    CLASSIC,
    /** The broker computes the assignment. */
    STREAMS;

    /** The same as {@link #name()}. */
    public final String name = name();

    /**
     * Finds a protocol by name, in any case.
     *
     * @throws IllegalArgumentException if no protocol has that name
     */
    public static GroupProtocol of(String name) {
        return valueOf(name.toUpperCase(Locale.ROOT));
    }
}
