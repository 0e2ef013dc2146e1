package org.apache.kafka.streams.state;

import java.util.Objects;
import org.apache.kafka.streams.DslStoreFormat;

/** What the DSL needs of a key-value store. */
public class DslKeyValueParams {
    private final String name;
    private final DslStoreFormat dslStoreFormat;

    /**
     * Asks for the timestamped or the plain format.
     *
     * @deprecated Pass a {@link DslStoreFormat}.
     */
    @Deprecated
    public DslKeyValueParams(String name, boolean isTimestamped) {
        this(name, isTimestamped ? DslStoreFormat.TIMESTAMPED : DslStoreFormat.PLAIN);
    }

    public DslKeyValueParams(String name, DslStoreFormat dslStoreFormat) {
        this.name = Objects.requireNonNull(name, "name must not be null");
        this.dslStoreFormat = Objects.requireNonNull(dslStoreFormat, "dslStoreFormat must not be null");
    }

    public String name() {
        return name;
    }

    public DslStoreFormat dslStoreFormat() {
        return dslStoreFormat;
    }

    /**
     * Whether the format is exactly the timestamped one.
     *
     * @deprecated Use {@link #dslStoreFormat}.
     */
    @Deprecated
    public boolean isTimestamped() {
        return dslStoreFormat == DslStoreFormat.TIMESTAMPED;
    }

    @Override
    public boolean equals(Object other) {
        return other instanceof DslKeyValueParams that
                && Objects.equals(name, that.name)
                && dslStoreFormat == that.dslStoreFormat;
    }

    @Override
    public int hashCode() {
        return Objects.hash(name, dslStoreFormat);
    }

    @Override
    public String toString() {
        return "DslKeyValueParams{name='" + name + "'dslStoreFormat=" + dslStoreFormat + "}";
    }
}
