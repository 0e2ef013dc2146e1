package io.millrace.conformance.differential;

import io.millrace.conformance.scenario.Trace;
import io.millrace.conformance.scenario.Trace.Channel;
import io.millrace.conformance.scenario.Trace.Kind;
import io.millrace.conformance.scenario.Trace.Stage;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The first place where two traces part. {@code thrown} holds the top of each stack trace, if that is a failure. */
public record Difference(String stage, Channel channel, List<String> a, List<String> b, String thrown) {
    private static final int CONTEXT_LINES = 4;
    private static final int FRAMES_PER_CAUSE = 6;

    public static Optional<Difference> first(Trace a, Trace b, Set<Kind> ignored) {
        // Whatever makes one trace shorter, a failure or a flood of output, shows in a stage that both have.
        for (int i = 0; i < Math.min(a.stages().size(), b.stages().size()); i++) {
            Stage stageA = a.stages().get(i);
            Stage stageB = b.stages().get(i);
            SortedSet<Channel> channels = new TreeSet<>(stageA.lines().keySet());
            channels.addAll(stageB.lines().keySet());
            for (Channel channel : channels) {
                List<String> linesA = stageA.lines().getOrDefault(channel, List.of());
                List<String> linesB = stageB.lines().getOrDefault(channel, List.of());
                if (!linesA.equals(linesB) && channel.kind() != Kind.EVIDENCE && !ignored.contains(channel.kind())) {
                    String thrown = channel.kind() != Kind.FAILURE
                            ? ""
                            : top("A", linesA, a.stackTrace()) + top("B", linesB, b.stackTrace());
                    return Optional.of(new Difference(stageA.label(), channel, linesA, linesB, thrown));
                }
            }
        }
        return Optional.empty();
    }

    private static String top(String engine, List<String> failure, @Nullable String stackTrace) {
        if (failure.isEmpty() || stackTrace == null) {
            return "";
        }
        StringBuilder top = new StringBuilder("  " + engine + " threw:\n");
        int frames = 0;
        for (String line : stackTrace.lines().toList()) {
            frames = line.strip().startsWith("at ") ? frames + 1 : 0;
            if (frames <= FRAMES_PER_CAUSE) {
                top.append("    ").append(line).append('\n');
            }
        }
        return top.toString();
    }

    public Kind kind() {
        return channel.kind();
    }

    /** The same for differences that are likely to have one cause. */
    public String category() {
        return kind() == Kind.FAILURE ? "FAILURE A=" + a + " B=" + b : kind().toString();
    }

    @Override
    public String toString() {
        int same = 0;
        while (same < Math.min(a.size(), b.size()) && a.get(same).equals(b.get(same))) {
            same++;
        }
        return "  %s differs in %s at %s, line %d:\n".formatted(kind(), channel.name(), stage, same + 1)
                + excerpt("both", a.subList(Math.max(0, same - CONTEXT_LINES), same), "")
                + excerpt("A", a.subList(same, a.size()), "       A: (nothing)\n")
                + excerpt("B", b.subList(same, b.size()), "       B: (nothing)\n")
                + thrown;
    }

    private static String excerpt(String side, List<String> lines, String ifEmpty) {
        return lines.isEmpty()
                ? ifEmpty
                : lines.stream()
                        .limit(CONTEXT_LINES)
                        .map(line -> "%8s: %s\n".formatted(side, line))
                        .collect(Collectors.joining());
    }
}
