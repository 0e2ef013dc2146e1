package org.apache.kafka.streams.kstream;

import static java.util.Objects.requireNonNull;

import java.util.regex.Pattern;
import org.apache.kafka.streams.errors.TopologyException;

/**
 * The name of an operator. Generated names shift when operators are added or removed; given ones stay, and so do the
 * topics and stores derived from them.
 */
public class Named implements NamedOperation<Named> {
    private static final int MAX_LENGTH = 249;
    private static final Pattern LEGAL = Pattern.compile("[a-zA-Z0-9._-]+");

    /** Null if a name is to be generated. */
    protected String name;

    protected Named(Named named) {
        this(requireNonNull(named, "named must not be null").name);
    }

    protected Named(String name) {
        if (name != null) {
            validate(name);
        }
        this.name = name;
    }

    /** Throws {@link TopologyException} unless the name would be legal for a Kafka topic. */
    public static Named as(String name) {
        return new Named(requireNonNull(name, "name must not be null"));
    }

    static Named generated() {
        return new Named((String) null);
    }

    @Override
    public Named withName(String name) {
        return as(name);
    }

    /** Throws {@link TopologyException} unless the name would be legal for a Kafka topic. */
    protected static void validate(String name) {
        requireNonNull(name, "name must not be null");
        if (name.isEmpty()) {
            throw new TopologyException("A name needs at least one character.");
        }
        if (name.equals(".") || name.equals("..")) {
            throw new TopologyException("The names \".\" and \"..\" are not allowed.");
        }
        if (name.length() > MAX_LENGTH) {
            throw new TopologyException(
                    "A name may have at most " + MAX_LENGTH + " characters, but this has more: " + name);
        }
        if (!LEGAL.matcher(name).matches()) {
            throw new TopologyException(
                    "Name \"" + name + "\" may hold only ASCII letters, digits, dots, underscores and hyphens.");
        }
    }
}
