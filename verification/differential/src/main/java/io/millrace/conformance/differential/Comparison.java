package io.millrace.conformance.differential;

import io.millrace.conformance.scenario.Option;
import io.millrace.conformance.scenario.Scenario;
import io.millrace.conformance.scenario.Trace;
import io.millrace.conformance.scenario.Trace.Kind;
import java.util.EnumSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.UnaryOperator;

/** Two ways to run a scenario that must show the same, apart from the {@code ignored} kinds. */
public record Comparison(Function<Scenario, Trace> a, Function<Scenario, Trace> b, Set<Kind> ignored) {
    public static final String RESTART_CONFIG = "millrace.test.restart.after.each.record";

    /** A scenario that shows a difference. */
    public record Finding(Scenario scenario, Difference difference) {
        @Override
        public String toString() {
            return scenario.toString() + difference;
        }
    }

    public static Comparison of(Engine a, Engine b) {
        return new Comparison(a::run, b::run, Set.of());
    }

    /**
     * The peer gets serdes that leave their arrays alone, since others corrupt its state, and null initializers.
     * Its driver commits after each
     * record, so where caches would merge updates between commits, Millrace's must too.
     */
    public static Comparison withPeer(Engine peer, Engine millrace) {
        // The peer lets a window close on results that are still held above it. The simulator checks that Millrace does
        // not.
        Engine unwaiting = millrace.with(Map.of("millrace.watermarks", "false"));
        UnaryOperator<Scenario> comparable = scenario -> scenario.settings().get(Option.CACHE)
                ? scenario.withSettings(scenario.settings().without(Option.RECORDS_PER_COMMIT))
                : scenario;
        return new Comparison(
                scenario ->
                        peer.run(comparable.apply(scenario).withFreshArrays().withNullInitializers()),
                scenario ->
                        (scenario.hasClockBelowHeldResults() ? unwaiting : millrace).run(comparable.apply(scenario)),
                Set.of());
    }

    /** Millrace against itself with serdes that leave their arrays alone. This reaches caches between rare commits. */
    public static Comparison ofArrays(Engine millrace) {
        return new Comparison(scenario -> millrace.run(scenario.withFreshArrays()), millrace::run, Set.of());
    }

    /** Millrace against itself with no room on the heap. Stores go on RocksDB, so that they have somewhere to spill. */
    public static Comparison spilling(Engine millrace) {
        Engine spilling = millrace.with(Map.of("millrace.state.heap.bytes", "1"));
        return new Comparison(
                scenario -> millrace.run(scenario.onRocksDb()),
                scenario -> spilling.run(scenario.onRocksDb()),
                Set.of(Kind.EVIDENCE));
    }

    /**
     * Millrace against itself with a restart from the changelogs after every commit. It holds only for scenarios that
     * do not {@linkplain Scenario#dependsOnUnloggedState() depend on unlogged state}. Changelogs are judged by what is
     * restored from them, because a restart may renumber duplicates.
     */
    public static Comparison restarting(Engine millrace) {
        return of(millrace, millrace.with(Map.of(RESTART_CONFIG, "true")))
                .ignoring(Set.of(Kind.CHANGELOG, Kind.EVIDENCE));
    }

    public Comparison ignoring(Set<Kind> more) {
        Set<Kind> kinds = EnumSet.noneOf(Kind.class);
        kinds.addAll(ignored);
        kinds.addAll(more);
        return new Comparison(a, b, kinds);
    }

    public Optional<Finding> check(Scenario scenario) {
        return check(scenario, a.apply(scenario));
    }

    Optional<Finding> check(Scenario scenario, Trace traceOfA) {
        Trace traceOfB = b.apply(scenario);
        Trace trusted = ignored.contains(Kind.EVIDENCE) ? traceOfA : JoinFaults.before(traceOfA, traceOfB);
        return Difference.first(trusted, traceOfB, ignored)
                .filter(difference -> ignored.contains(Kind.EVIDENCE) || !followsAFault(scenario, difference))
                .map(difference -> new Finding(scenario, difference));
    }

    /** Witnesses change the topology, so they get a run of their own, and only once there is something to explain. */
    private boolean followsAFault(Scenario scenario, Difference difference) {
        Scenario watched = scenario.withSettings(scenario.settings().with(Option.WITNESSES, true));
        for (Trace.Stage stage : a.apply(watched).stages()) {
            if (stage.lines().containsKey(Trace.FAULTS)) {
                return true;
            }
            if (stage.label().equals(difference.stage())) {
                break;
            }
        }
        return false;
    }

    /** The smallest scenario found that still shows a difference of the same category. */
    public Finding shrink(Finding finding) {
        String category = finding.difference().category();
        Scenario smallest = Shrinker.shrink(
                finding.scenario(),
                candidate -> check(candidate)
                        .filter(found -> found.difference().category().equals(category))
                        .isPresent());
        // An engine that is not deterministic may fail to show it once more.
        return check(smallest).orElse(finding);
    }
}
