package io.millrace.conformance.differential;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.millrace.conformance.differential.Comparison.Finding;
import io.millrace.conformance.scenario.Feature;
import io.millrace.conformance.scenario.Generator;
import io.millrace.conformance.scenario.Node;
import io.millrace.conformance.scenario.Operator;
import io.millrace.conformance.scenario.Option;
import io.millrace.conformance.scenario.Option.ArrayUse;
import io.millrace.conformance.scenario.Scenario;
import io.millrace.conformance.scenario.Trace.Kind;
import java.nio.file.Path;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Tests the harness itself, on the peer alone. */
class HarnessTest {
    private static final Engine PEER = Engines.peer();

    @Test
    void twoCopiesOfThePeerAgreeOnScenariosThatMostlyGiveOutput() {
        Comparison comparison = Comparison.of(PEER, Engines.peer());
        Coverage coverage = new Coverage();

        scenarios(Feature.parse("full,-array_serdes"), 100).forEach(scenario -> {
            var trace = PEER.run(scenario);
            coverage.add(scenario, trace);
            assertThat(comparison.check(scenario, trace)).isEmpty();
        });

        assertThat(coverage.built()).isGreaterThanOrEqualTo(93);
        assertThat(coverage.productive()).isGreaterThanOrEqualTo(88);
    }

    @Test
    void everyOperatorIsGenerated() {
        assertThat(operators(Feature.full())).isEqualTo(EnumSet.allOf(Operator.class));
    }

    @Test
    void onlySelectedFeaturesAreGenerated() {
        assertThat(operators(Feature.parse("joins,-stream_joins,-global_joins,-table_joins,-foreign_key_joins")))
                .containsExactlyInAnyOrder(
                        Operator.STREAM, Operator.TABLE, Operator.STREAM_TABLE_JOIN, Operator.TO_STREAM, Operator.TO);
    }

    @Test
    void windowsThatCloseAMillisecondLateAreFoundAndShrunk() {
        Comparison planted = new Comparison(
                PEER::run, scenario -> PEER.run(withOneMoreMsOfGrace(scenario)), Set.of(Kind.CHANGELOG, Kind.STORE));

        Finding found = firstFinding(planted, Feature.parse("stateless,tables,time_windows,disorder"));
        Finding shrunk = planted.shrink(found);

        assertThat(found.scenario().steps()).hasSizeGreaterThan(10);
        assertThat(shrunk.difference().kind()).isEqualTo(found.difference().kind());
        assertThat(shrunk.scenario().steps()).hasSizeBetween(1, 3);
        assertThat(shrunk.scenario().nodes())
                .hasSizeLessThanOrEqualTo(5)
                .extracting(Node::operator)
                .contains(Operator.AGGREGATE);
        assertThat(shrunk.toString()).contains("AGGREGATE(", "step 0: in", "differs in");
    }

    @ParameterizedTest
    @EnumSource(names = {"REUSED", "WRAPPED"})
    void serdesThatShareTheirArraysCorruptAnEngineThatDoesNotCopyThem(ArrayUse use) {
        Comparison planted = new Comparison(
                PEER::run,
                scenario -> PEER.run(scenario.withSettings(scenario.settings().with(Option.VALUE_ARRAYS, use))),
                Set.of());

        assertThat(firstFinding(planted, Feature.parse("aggregates,tables,mutation,session_windows"))
                        .difference()
                        .kind())
                .isIn(Kind.REPARTITION, Kind.OUTPUT, Kind.CHANGELOG, Kind.STORE);
    }

    @Test
    void changelogsAreComparedUnderTheirNames() {
        Comparison planted = Comparison.of(PEER, PEER.with(Map.of("application.id", "other")));

        assertThat(firstFinding(planted, Feature.parse("stream_joins"))
                        .difference()
                        .kind())
                .isEqualTo(Kind.CHANGELOG);
    }

    @Test
    void anEngineThatThrowsIsReportedWithItsStackTrace() {
        Comparison planted = Comparison.of(PEER, PEER.with(Map.of("commit.interval.ms", "soon")));

        Difference difference =
                firstFinding(planted, Feature.parse("stateless")).difference();

        assertThat(difference.kind()).isEqualTo(Kind.FAILURE);
        assertThat(difference.toString()).contains("B threw:", "ConfigException", "commit.interval.ms");
    }

    @Test
    void anEngineNeverBorrowsClassesFromTheClassPathOfTheTests(@TempDir Path empty) {
        assertThatThrownBy(() -> Engine.load(List.of(empty)))
                .hasMessageContaining("No engine with a TopologyTestDriver");
    }

    private static Scenario withOneMoreMsOfGrace(Scenario scenario) {
        return scenario.withNodes(scenario.nodes().stream()
                .map(node -> node.withOptions(node.options().with(Option.GRACE_MS, node.get(Option.GRACE_MS) + 1)))
                .toList());
    }

    private static Finding firstFinding(Comparison comparison, Set<Feature> features) {
        return scenarios(features, 200)
                .map(comparison::check)
                .flatMap(Optional::stream)
                .findFirst()
                .orElseThrow();
    }

    private static Set<Operator> operators(Set<Feature> features) {
        return EnumSet.copyOf(scenarios(features, 2000)
                .flatMap(scenario -> scenario.nodes().stream())
                .map(Node::operator)
                .toList());
    }

    private static Stream<Scenario> scenarios(Set<Feature> features, int count) {
        return LongStream.range(0, count).mapToObj(seed -> Generator.generate(seed, features));
    }
}
