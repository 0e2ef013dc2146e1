package io.millrace.compat;

import static java.util.Objects.requireNonNull;

import org.apache.kafka.streams.kstream.Named;
import org.jspecify.annotations.Nullable;

/** A name that can be read, or absent. */
final class Name extends Named {
    private Name() {
        super((String) null);
    }

    private Name(Named named) {
        super(named);
    }

    static Named generated() {
        return new Name();
    }

    static @Nullable String of(Named named) {
        return new Name(requireNonNull(named, "named must not be null")).name;
    }
}
