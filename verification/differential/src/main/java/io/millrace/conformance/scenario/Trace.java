package io.millrace.conformance.scenario;

import java.util.List;
import java.util.SortedMap;
import org.jspecify.annotations.Nullable;

/**
 * All that one engine showed while it ran a scenario. The stages are the build, each step, and the end; a failure ends
 * them early, and {@code stackTrace} then tells of it without being compared.
 */
public record Trace(List<Stage> stages, @Nullable String stackTrace) {
    /** Has a line if the step dropped a record, in a scenario with an inner foreign-key join. */
    public static final Channel DROPS = new Channel(Kind.EVIDENCE, "drops");

    /** Has a line if a witness saw the peer give a wrong result in the step. */
    public static final Channel FAULTS = new Channel(Kind.EVIDENCE, "faults");

    /** What can differ, with causes before their likely effects. */
    public enum Kind {
        FAILURE,
        DESCRIPTION,
        OBSERVATION,
        REPARTITION,
        OUTPUT,
        CHANGELOG,
        STORE,
        /** Never compared. It tells where a known fault of the peer has struck. */
        EVIDENCE
    }

    /** A topic, a store or a node. Order counts within a channel, and not between channels. */
    public record Channel(Kind kind, String name) implements Comparable<Channel> {
        @Override
        public int compareTo(Channel other) {
            return kind == other.kind ? name.compareTo(other.name) : kind.compareTo(other.kind);
        }
    }

    public record Stage(String label, SortedMap<Channel, List<String>> lines) {}

    public boolean shows(Kind kind) {
        return stages.stream()
                .flatMap(stage -> stage.lines().keySet().stream())
                .anyMatch(channel -> channel.kind() == kind);
    }
}
