package io.millrace.conformance.differential;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.fail;

import io.millrace.conformance.scenario.Feature;
import io.millrace.conformance.scenario.Generator;
import io.millrace.conformance.scenario.Scenario;
import io.millrace.conformance.scenario.Trace;
import java.util.function.Predicate;
import org.junit.jupiter.api.Test;

class DifferentialTest {
    private static final Engine PEER = Engines.peer();
    private static final Engine MILLRACE = Engines.millrace();

    @Test
    void basicTopologiesMatchThePeer() {
        assertNoDifference(Comparison.withPeer(PEER, MILLRACE), "basic", 200, scenario -> true);
    }

    @Test
    void allTopologiesMatchThePeer() {
        assertNoDifference(Comparison.withPeer(PEER, MILLRACE), "full", 400, scenario -> true);
    }

    @Test
    void whatSerdesDoWithTheirArraysChangesNothing() {
        assertNoDifference(Comparison.ofArrays(MILLRACE), "full", 300, scenario -> true);
    }

    @Test
    void spillingStateChangesNothing() {
        assertNoDifference(Comparison.spilling(MILLRACE), "full", 150, scenario -> true);
    }

    @Test
    void restartingAfterEveryRecordChangesNothing() {
        assertNoDifference(
                Comparison.restarting(MILLRACE), "full", 200, scenario -> !scenario.dependsOnUnloggedState());
    }

    private static void assertNoDifference(
            Comparison comparison, String features, int seeds, Predicate<Scenario> applies) {
        Coverage coverage = new Coverage();
        for (long seed = 0; seed < seeds; seed++) {
            Scenario scenario = Generator.generate(seed, Feature.parse(features));
            if (applies.test(scenario)) {
                Trace trace = comparison.a().apply(scenario);
                coverage.add(scenario, trace);
                var finding = comparison.check(scenario, trace);
                if (finding.isPresent()) {
                    fail("Seed %d with features %s:%n%s", seed, features, comparison.shrink(finding.get()));
                }
            }
        }
        // An engine that failed on everything would agree with itself.
        assertThat(coverage.productive()).as(coverage.summary()).isGreaterThan(seeds / 2);
    }
}
