package io.millrace.conformance.differential;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.conformance.scenario.Node;
import io.millrace.conformance.scenario.Operator;
import io.millrace.conformance.scenario.Option;
import io.millrace.conformance.scenario.Options;
import io.millrace.conformance.scenario.Scenario;
import io.millrace.conformance.scenario.Shape;
import io.millrace.conformance.scenario.Step;
import io.millrace.conformance.scenario.Trace;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;

/** Each witness speaks when its fault strikes, and not for input that is next to that. */
class WitnessesTest {
    private static final Engine PEER = Engines.peer();
    private static final Options NONE = Options.NONE;
    private static final Options SESSIONS = NONE.with(Option.WINDOW, Option.WindowKind.SESSION)
            .with(Option.MATERIALIZED, Option.Materialization.NAMED)
            .with(Option.EXTRA_RETENTION_MS, 1_000);

    /** An input such as {@code 1:k@5} goes to the stream of that number, 0 or 1. */
    private static List<String> faults(String inputs, Node... below) {
        List<Node> nodes = new ArrayList<>(List.of(
                new Node(0, Operator.STREAM, Shape.STREAM, List.of(), NONE),
                new Node(1, Operator.STREAM, Shape.STREAM, List.of(), NONE)));
        nodes.addAll(List.of(below));
        List<Step> steps = Arrays.stream(inputs.split(" ", -1))
                .map(input -> input.split("[:@]", -1))
                .<Step>map(parts -> new Step.Send("in" + parts[0], parts[1], "v", Long.parseLong(parts[2]), null))
                .toList();
        Trace trace = PEER.run(new Scenario(NONE.with(Option.WITNESSES, true), nodes, steps).withNullInitializers());
        assertThat(trace.stackTrace()).isNull();
        return trace.stages().stream()
                .flatMap(stage -> stage.lines().getOrDefault(Trace.FAULTS, List.of()).stream())
                .distinct()
                .toList();
    }

    private static Node aggregate(Options options) {
        return new Node(2, Operator.AGGREGATE, Shape.TABLE, List.of(0), options);
    }

    @Test
    void ofAWindowThatLeavesEarly() {
        Node suppress = new Node(3, Operator.SUPPRESS, Shape.TABLE, List.of(2), NONE.with(Option.UNTIL_CLOSED, true));

        assertThat(faults("0:a@0 0:b@10", aggregate(SESSIONS), suppress)).containsExactly("let an open window go");
        assertThat(faults("0:a@0 0:b@9 0:c@11", aggregate(SESSIONS), suppress)).isEmpty();
    }

    @Test
    void ofAClosedSessionThatIsMerged() {
        Node finals = aggregate(SESSIONS.with(Option.EMIT_FINAL, true));

        assertThat(faults("0:a@0 0:b@11 0:a@5", finals)).containsExactly("merged a closed session");
        assertThat(faults("0:a@0 0:b@10 0:a@5", finals)).isEmpty();
        assertThat(faults("0:a@0 0:b@11 0:a@5", aggregate(SESSIONS))).isEmpty();
    }

    @Test
    void ofANullRowWithinGrace() {
        Node join = new Node(
                2,
                Operator.STREAM_JOIN,
                Shape.STREAM,
                List.of(0, 1),
                NONE.with(Option.JOIN, Option.JoinKind.LEFT).with(Option.GRACE_MS, 5));

        assertThat(faults("1:z@115 0:a@100", join)).containsExactly("gave up on a partner within grace");
        assertThat(faults("1:z@116 0:a@100", join)).isEmpty();
        assertThat(faults("1:z@110 0:a@100 1:z@200", join)).isEmpty();
        assertThat(faults("1:a@105 1:z@115 0:a@100", join)).isEmpty();
    }

    @Test
    void ofAPartnerThatIsForgotten() {
        Node join = new Node(2, Operator.STREAM_JOIN, Shape.STREAM, List.of(0, 1), NONE.with(Option.SIZE_MS, 0));

        assertThat(faults("0:a@100 0:z@110 1:a@110", join)).containsExactly("forgot a partner too soon");
        assertThat(faults("0:a@100 0:z@109 1:a@110", join)).isEmpty();
        assertThat(faults("0:a@100 0:z@110 1:b@110", join)).isEmpty();
    }

    @Test
    void ofAFalseOldValue() {
        Options folds = NONE.with(Option.FOLD, Option.Fold.AGGREGATE);
        Node sliding = aggregate(folds.with(Option.WINDOW, Option.WindowKind.SLIDING));
        Node filter = new Node(3, Operator.TABLE_FILTER, Shape.TABLE, List.of(2), NONE);

        assertThat(faults("0:a@20 0:a@25", sliding, filter)).containsExactly("sent a false old value");
        assertThat(faults("0:a@20 0:a@25", sliding)).isEmpty();
        assertThat(faults("0:a@20 0:a@25", aggregate(folds), filter)).isEmpty();
    }
}
