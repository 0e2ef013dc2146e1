package io.millrace.dsl;

import java.util.LinkedHashSet;
import java.util.Set;
import org.apache.kafka.streams.errors.TopologyException;
import org.apache.kafka.streams.kstream.Named;
import org.jspecify.annotations.Nullable;

/** Generates the names of nodes and stores from one counter, and remembers which internal resources got such a name. */
final class Names {
    private static final int DIGITS = 10;

    private final Set<String> unnamedChangelogs = new LinkedHashSet<>();
    private final Set<String> unnamedStores = new LinkedHashSet<>();
    private final Set<String> unnamedRepartitions = new LinkedHashSet<>();
    private int counter;

    /** The user's name, or null. */
    static @Nullable String of(Named named) {
        return new NamedReader(named).name();
    }

    /** The prefix, which ends in a dash, and the next number. */
    String next(String prefix) {
        String number = Integer.toString(counter++);
        return prefix + "0".repeat(DIGITS - number.length()) + number;
    }

    String nextStore(String prefix) {
        return next(prefix + "STATE-STORE-");
    }

    /** The user's name or a generated one. A number is taken either way, so that naming one node renames no other. */
    String node(@Nullable String given, String prefix) {
        return node(given, "", prefix);
    }

    String node(Named named, String prefix) {
        return node(of(named), prefix);
    }

    /** As {@link #node(String, String)}, for one of several nodes that share the user's name. */
    String node(@Nullable String given, String suffix, String prefix) {
        String generated = next(prefix);
        return given == null ? generated : given + suffix;
    }

    void unnamedStore(String store, boolean logged) {
        unnamedStores.add(store);
        if (logged) {
            unnamedChangelog(store);
        }
    }

    void unnamedChangelog(String store) {
        unnamedChangelogs.add(store + "-changelog");
    }

    boolean isUnnamed(String store) {
        return unnamedStores.contains(store) || unnamedChangelogs.contains(store + "-changelog");
    }

    void unnamedRepartition(String topic) {
        unnamedRepartitions.add(topic);
    }

    /** Refuses stores and internal topics whose names would change when an operator is added before them. */
    void requireExplicit() {
        String report = list("changelog topic(s)", unnamedChangelogs)
                + list("state store(s)", unnamedStores)
                + list("repartition topic(s)", unnamedRepartitions);
        if (!report.isEmpty()) {
            throw new TopologyException(report);
        }
    }

    private static String list(String kind, Set<String> names) {
        return names.isEmpty() ? "" : "Unnamed " + kind + ": " + String.join(", ", names) + "\n";
    }

    private static final class NamedReader extends Named {
        NamedReader(Named named) {
            super(named);
        }

        @Nullable
        String name() {
            return name;
        }
    }
}
