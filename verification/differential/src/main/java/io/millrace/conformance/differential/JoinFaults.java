package io.millrace.conformance.differential;

import io.millrace.conformance.scenario.Trace;
import io.millrace.conformance.scenario.Trace.Channel;
import io.millrace.conformance.scenario.Trace.Kind;
import io.millrace.conformance.scenario.Trace.Stage;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;

/**
 * Two faults of the peer's joins that depend on the input, so that no rule about scenarios keeps clear of them. A run is
 * compared up to the step in which one of them strikes.
 */
final class JoinFaults {
    /** A foreign-key response of only the version and the hash, if there is one: the right row does not exist. */
    private static final Pattern NO_RIGHT_ROW = Pattern.compile(" : '(\\\\80|\\\\00(\\\\..|[^\\\\]){16})' @");

    private JoinFaults() {}

    /** The stages of the peer's trace that can be taken to be right. */
    static Trace before(Trace peer, Trace other) {
        for (int i = 0; i < Math.min(peer.stages().size(), other.stages().size()); i++) {
            Stage stage = peer.stages().get(i);
            if (holdsDueRecordsBack(stage, other.stages().get(i)) || dropsADeletion(stage)) {
                return new Trace(peer.stages().subList(0, i), null);
            }
        }
        return peer;
    }

    /**
     * The peer emits an unmatched record of a left or outer join some time after its window has closed, and one without a
     * key never if the join is optimized to a single store.
     */
    private static boolean holdsDueRecordsBack(Stage peer, Stage other) {
        return other.lines().keySet().stream()
                .filter(channel -> channel.kind() == Kind.EVIDENCE && !channel.equals(Trace.DROPS))
                .anyMatch(channel ->
                        lines(peer, channel).size() < lines(other, channel).size());
    }

    /** In an inner foreign-key join, the peer drops an outdated deletion although no newer one may follow. */
    private static boolean dropsADeletion(Stage peer) {
        return peer.lines().containsKey(Trace.DROPS)
                && peer.lines().keySet().stream()
                        .filter(channel ->
                                channel.name().toLowerCase(Locale.ROOT).contains("subscription-response"))
                        .flatMap(channel -> lines(peer, channel).stream())
                        .anyMatch(NO_RIGHT_ROW.asPredicate());
    }

    private static List<String> lines(Stage stage, Channel channel) {
        return stage.lines().getOrDefault(channel, List.of());
    }
}
