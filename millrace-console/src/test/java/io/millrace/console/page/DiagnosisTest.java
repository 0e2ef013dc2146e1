package io.millrace.console.page;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.console.page.Finding.Kind;
import io.millrace.node.Hold;
import io.millrace.spi.Failure;
import io.millrace.spi.NodeHold;
import io.millrace.spi.OperatorTime;
import io.millrace.spi.TaskStatus.Role;
import java.util.List;
import java.util.Set;
import org.apache.kafka.streams.KafkaStreams.State;
import org.apache.kafka.streams.errors.StreamsException;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class DiagnosisTest {
    private final Fixture app = new Fixture();

    @BeforeEach
    void watch() {
        app.reportAfter(0);
    }

    private List<Finding> findingsAfter(long seconds) {
        return Diagnosis.of(new Group(Fixture.TOPOLOGY, List.of(Group.Instance.of("a:1", app.reportAfter(seconds)))));
    }

    private Finding onlyFinding(Kind kind) {
        List<Finding> findings = findingsAfter(10);
        assertThat(findings).extracting(Finding::kind).containsExactly(kind);
        return findings.get(0);
    }

    @Test
    void saysHowMuchFlows() {
        app.pass(1200, "sink");

        assertThat(onlyFinding(Kind.FLOWING).detail())
                .isEqualTo("1,200 records read and 1,200 records written in the last 10 s.");
    }

    @Test
    void tellsInputThatNeverCameFromInputThatHasStopped() {
        assertThat(onlyFinding(Kind.NO_INPUT).detail())
                .startsWith("Nothing has arrived in clicks since the tasks started.");

        app.pass(5, "sink");
        onlyFinding(Kind.FLOWING);
        assertThat(onlyFinding(Kind.NO_INPUT).detail()).startsWith("Nothing has arrived in clicks in the last 10 s");
    }

    @Test
    void claimsNothingOfRatesAtTheFirstLook() {
        Fixture unwatched = new Fixture();
        unwatched.pass(5, "sink");

        assertThat(Diagnosis.of(
                        new Group(Fixture.TOPOLOGY, List.of(Group.Instance.of("a:1", unwatched.reportAfter(0))))))
                .extracting(Finding::kind)
                .containsExactly(Kind.MEASURING);
    }

    @Test
    void aMissingBrokerExplainsStuckThreadsAndRebalances() {
        app.reachable = false;
        app.silentMs = 40_000;
        app.state = State.REBALANCING;

        onlyFinding(Kind.BROKER_UNREACHABLE);
    }

    @Test
    void namesWhatKeepsAnInstanceFromProcessing() {
        app.state = State.CREATED;
        assertThat(onlyFinding(Kind.STOPPED).headline()).isEqualTo("Not started");

        app.state = State.REBALANCING;
        onlyFinding(Kind.REBALANCING);

        app.loadingGlobals = true;
        assertThat(onlyFinding(Kind.RESTORING).headline()).isEqualTo("Loading global stores");

        app.loadingGlobals = false;
        app.state = State.RUNNING;
        app.silentMs = 40_000;
        assertThat(onlyFinding(Kind.THREAD_STUCK).headline()).isEqualTo("A thread has been stuck for 40 s");
    }

    @Test
    void aPauseExplainsTheLag() {
        app.paused = true;
        app.task("0_0", Role.RUNNING, 50_000L, 0, 0);

        onlyFinding(Kind.PAUSED);
    }

    @Test
    void aRestoreHasItsTimeLeft() {
        app.state = State.REBALANCING;
        app.task("0_0", Role.RESTORING, 9_000L, 1_000, 0);
        assertThat(onlyFinding(Kind.RESTORING).headline()).isEqualTo("Restoring 1 task");

        app.task("0_0", Role.RESTORING, 7_000L, 3_000, 0);
        assertThat(onlyFinding(Kind.RESTORING).headline()).isEqualTo("Restoring 1 task, about 35 s left");
    }

    @Test
    void anErrorNamesItsCauseButQuotesNoForeignMessage() {
        var cause = new NumberFormatException("For input string: card number");
        app.state = State.ERROR;
        app.failure = Failure.of(new StreamsException("Task 0_0 failed", cause), app.nowMs);
        assertThat(onlyFinding(Kind.ERROR).detail())
                .isEqualTo("Task 0_0 failed. The cause is java.lang.NumberFormatException, and the log has the rest.");

        app.failure = Failure.of(new StreamsException(cause), app.nowMs);
        assertThat(onlyFinding(Kind.ERROR).detail()).doesNotContain("card number");
    }

    @Test
    void aReplacedThreadShowsForAMinute() {
        app.failure = Failure.of(new IllegalStateException(), app.nowMs);

        assertThat(onlyFinding(Kind.ERROR).headline()).isEqualTo("A thread of this instance failed 10 s ago");
        assertThat(findingsAfter(51)).extracting(Finding::kind).containsExactly(Kind.NO_INPUT);
    }

    @Test
    void lagCountsOnlyWhenItIsMoreThanTenSecondsOfWork() {
        app.pass(10_000, "sink");
        app.task("0_0", Role.RUNNING, 9_000L, 0, 0);
        onlyFinding(Kind.FLOWING);

        app.pass(10_000, "sink");
        app.task("0_0", Role.RUNNING, 60_000L, 0, 0);
        List<Finding> growing = findingsAfter(10);
        assertThat(growing).extracting(Finding::kind).containsExactly(Kind.LAGGING, Kind.FLOWING);
        assertThat(growing.get(0).detail()).contains("not catching up");

        app.pass(10_000, "sink");
        app.task("0_0", Role.RUNNING, 50_000L, 0, 0);
        assertThat(findingsAfter(10).get(0).detail()).endsWith("catches up in about 50 s.");
    }

    @Test
    void recordsThatWaitUnreadAreNotMissingInput() {
        app.task("0_0", Role.RUNNING, 3L, 0, 0);

        assertThat(onlyFinding(Kind.LAGGING).detail()).contains("Nothing was read in the last 10 s");
    }

    @Test
    void namesTheFilterThatPassesNothingEvenAfterTheInputHasStopped() {
        app.pass(7, "filter");

        Finding finding = onlyFinding(Kind.PASSES_NOTHING);
        assertThat(finding.nodes()).containsExactly("filter");
        assertThat(finding.detail()).startsWith("It has been given 7 records so far");
        assertThat(findingsAfter(10)).extracting(Finding::kind).containsExactly(Kind.PASSES_NOTHING, Kind.NO_INPUT);
    }

    @Test
    void namesTheFilterThatHasStoppedPassing() {
        app.pass(7, "sink");
        onlyFinding(Kind.FLOWING);
        app.pass(3, "filter");

        assertThat(onlyFinding(Kind.PASSES_NOTHING).detail())
                .startsWith("It has been given 3 records in the last 10 s");
    }

    @Test
    void tellsACacheFromASuppressionFromAHeldWatermark() {
        app.task("0_0", Role.RUNNING, 0L, 0, 4096);
        app.pass(7, "count");
        onlyFinding(Kind.CACHED);

        hold(Hold.Cause.WINDOW, 3, 60_000, 120_000);
        app.watermarks = List.of(new OperatorTime("0_0", "count", 60_000, 61_000, "in-2"));
        app.pass(7, "count");
        assertThat(onlyFinding(Kind.HELD).detail())
                .startsWith(
                        "count holds 3 results. The first is due when event time reaches 1970-01-01 00:02:00 UTC, which is 60 s away.");

        app.watermarks = List.of(
                new OperatorTime("0_1", "count", 900_000, 900_000, ""),
                new OperatorTime("0_0", "count", 60_000, 660_000, "in-2"));
        app.pass(7, "count");
        Finding held = onlyFinding(Kind.WATERMARK_HELD);
        assertThat(held.headline()).isEqualTo("Event time is held back by in-2");
        assertThat(held.detail()).contains("10 min behind");
    }

    @Test
    void dropsExplainASilentNode() {
        app.pass(7, "count");
        app.drop(7, "count", "its window has closed");

        assertThat(onlyFinding(Kind.LATE_RECORDS).detail())
                .startsWith("count dropped 7 records so far, each because its window has closed.");
    }

    @Test
    void failuresShowAlthoughOutputFlowsAndRoutineSkipsDoNot() {
        app.pass(100, "sink");
        app.drop(2, "source", "it cannot be deserialized");
        app.drop(2, "count", "its key or value is null");

        assertThat(findingsAfter(10)).extracting(Finding::kind).containsExactly(Kind.FAILED_RECORDS, Kind.FLOWING);
    }

    @Test
    void routineSkipsShowWhenNothingElseIsLeft() {
        app.pass(7, "count");
        app.drop(7, "count", "its key or value is null");

        onlyFinding(Kind.SKIPPED_RECORDS);
    }

    @Test
    void judgesTheGroupAsAWholeAndNamesItsInstances() {
        Fixture other = new Fixture();
        other.reportAfter(0);
        other.pass(5, "sink");
        app.pass(5, "filter");
        app.paused = true;

        List<Finding> findings = Diagnosis.of(new Group(
                Fixture.TOPOLOGY,
                List.of(
                        Group.Instance.of("a:1", app.reportAfter(10)),
                        Group.Instance.of("b:2", other.reportAfter(10)),
                        new Group.Instance("c:3", null, null))));

        assertThat(findings).extracting(Finding::kind).containsExactly(Kind.PAUSED, Kind.INSTANCE_SILENT, Kind.FLOWING);
        assertThat(findings.get(0).detail()).startsWith("pause() has been called on a:1.");
        assertThat(findings.get(1).headline()).isEqualTo("No answer from c:3");
    }

    private void hold(Hold.Cause cause, long count, long clockMs, long firstMs) {
        app.holds = List.of(new NodeHold("0_0", "count", new Hold(cause, count, clockMs, firstMs)));
    }

    @ParameterizedTest
    @EnumSource(
            mode = EnumSource.Mode.EXCLUDE,
            names = {
                "OTHER_INPUT",
                "TABLE",
                "RETRIES",
                "EVENT_TIME_EXPIRY",
                "WALL_CLOCK_EXPIRY",
                "STREAM_TIME_PUNCTUATOR",
                "WALL_CLOCK_PUNCTUATOR"
            })
    void whatANodeHoldsIsNewsOnlyOnceNothingPassesThroughIt(Hold.Cause cause) {
        hold(cause, 2, 5_000, 4_000);
        app.pass(7, "sink");
        onlyFinding(Kind.FLOWING);

        app.pass(7, "count");
        assertThat(onlyFinding(Kind.HELD).nodes()).containsExactly("count");
        assertThat(findingsAfter(10)).extracting(Finding::kind).containsExactly(Kind.HELD, Kind.NO_INPUT);
    }

    @ParameterizedTest
    @EnumSource(mode = EnumSource.Mode.MATCH_ALL, names = ".*_(EXPIRY|PUNCTUATOR)")
    void whatIsOnlyScheduledExplainsASilentNodeButComesAfterMissingInput(Hold.Cause cause) {
        hold(cause, Hold.UNCOUNTED, 5_000, 9_000);
        app.pass(7, "sink");
        onlyFinding(Kind.FLOWING);

        app.pass(7, "count");
        onlyFinding(Kind.SCHEDULED);
        assertThat(findingsAfter(10)).extracting(Finding::kind).containsExactly(Kind.NO_INPUT, Kind.SCHEDULED);
    }

    @Test
    void aLaterRecordIsAdvisedOnlyOnceTheInputHasStopped() {
        hold(Hold.Cause.WINDOW, 2, 5_000, 9_000);
        app.pass(7, "filter");
        assertThat(findingsAfter(10).get(0).detail()).endsWith("with the timestamps of new records.");

        assertThat(findingsAfter(10).get(0).detail()).contains("Send a later one");
    }

    @Test
    void retriesAreNewsOnlyOnceNoCallSucceeds() {
        hold(Hold.Cause.RETRIES, 2, 5_000, 9_000);
        app.pass(7, "sink");
        onlyFinding(Kind.FLOWING);

        app.pass(7, "count");
        onlyFinding(Kind.FAILING_CALLS);
    }

    @Test
    void aCallThatTakesLongIsNamedAlthoughOthersReturn() {
        hold(Hold.Cause.CALLS_IN_FLIGHT, 4, 50_000, 20_000);
        app.pass(7, "sink");

        assertThat(findingsAfter(10).get(0).detail())
                .isEqualTo("count holds 4 records. Its oldest open call was made 30 s ago.");
    }

    @ParameterizedTest
    @EnumSource(names = {"OTHER_INPUT", "TABLE"})
    void aWaitForAnotherInputExplainsTheLagOnlyOfATaskThatReadsNothing(Hold.Cause cause) {
        app.holds = List.of(new NodeHold("0_0", "source", new Hold(cause, 500, -1, 0)));
        app.pass(7, "sink");
        onlyFinding(Kind.FLOWING);

        app.task("0_0", Role.RUNNING, 500L, 0, 0);
        assertThat(onlyFinding(Kind.INPUT_WAITS).detail()).startsWith("It has 500 records queued.");
    }

    @Test
    void aNodeIsNotBlamedBeforeItHasSaidWhatItHolds() {
        app.pass(7, "count");
        app.unanswered = Set.of("count");

        onlyFinding(Kind.MEASURING);
    }

    @Test
    void aNodeIsBlamedOnlyAtTheSecondLook() {
        Suspects suspects = new Suspects();
        app.pass(7, "filter");

        assertThat(suspects.confirmed(findingsAfter(1)))
                .extracting(Finding::kind)
                .containsExactly(Kind.MEASURING);
        assertThat(suspects.confirmed(findingsAfter(1)))
                .extracting(Finding::kind)
                .containsExactly(Kind.PASSES_NOTHING);
    }

    @Test
    void aBurstThatHasBegunToDrainIsNotSaidToGrow() {
        app.task("0_0", Role.RUNNING, 9_000L, 0, 0);
        app.reportAfter(1);
        app.pass(30, "sink");
        app.task("0_0", Role.RUNNING, 8_970L, 0, 0);

        assertThat(findingsAfter(3).get(0).detail()).endsWith("is furthest behind.");
    }

    @Test
    void aCacheIsNamedAfterTheInputHasStopped() {
        app.pass(7, "sink");
        onlyFinding(Kind.FLOWING);
        app.task("0_0", Role.RUNNING, 0L, 0, 4096);

        assertThat(findingsAfter(10)).extracting(Finding::kind).containsExactly(Kind.CACHED, Kind.NO_INPUT);
    }

    @Test
    void aNodeThatIsStillAtItsRecordIsNotSaidToPassNothing() {
        app.pass(1, "filter");
        app.profile =
                new Profile(List.of(), List.of(new Profile.Call("client-StreamThread-1", "filter", 900, "App.java:7")));
        onlyFinding(Kind.MEASURING);

        app.silentMs = 40_000;
        Finding stuck = onlyFinding(Kind.THREAD_STUCK);
        assertThat(stuck.headline()).isEqualTo("A thread has been stuck in filter for 40 s");
        assertThat(stuck.detail()).contains("App.java:7");
    }

    @Test
    void aLagThatWasUnknownAtFirstIsNotTakenToStandStill() {
        app.task("0_0", Role.RUNNING, null, 0, 0);
        app.reportAfter(1);
        app.reportAfter(10);
        app.pass(10, "sink");
        app.task("0_0", Role.RUNNING, 9_000L, 0, 0);
        assertThat(findingsAfter(3).get(0).detail()).endsWith("is furthest behind.");

        app.pass(30, "sink");
        app.task("0_0", Role.RUNNING, 8_970L, 0, 0);
        assertThat(findingsAfter(3).get(0).detail()).endsWith("catches up in about 14 min.");
    }
}
