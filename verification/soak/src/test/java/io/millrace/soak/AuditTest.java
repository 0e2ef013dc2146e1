package io.millrace.soak;

import static io.millrace.soak.Guarantee.AT_LEAST_ONCE;
import static io.millrace.soak.Guarantee.DEFAULT;
import static io.millrace.soak.Guarantee.EXACTLY_ONCE_V2;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class AuditTest {
    private static final List<Event> EVENTS =
            List.of(new Event(0, 7, false, 0), new Event(1, 7, true, 10_000), new Event(2, 7, false, 9_999));

    @Test
    void acceptsTheUpdatesOfARunWithoutFaults() {
        assertThat(broken("0", "0,1", "2")).isEmpty();
    }

    @Test
    void findsALostUpdateAlthoughTheLastIsRight() {
        assertThat(broken("0,1", "2")).containsExactly(EXACTLY_ONCE_V2, DEFAULT, AT_LEAST_ONCE);
    }

    @Test
    void findsLostState() {
        assertThat(broken("0", "1", "2")).containsExactly(EXACTLY_ONCE_V2, DEFAULT, AT_LEAST_ONCE);
    }

    @Test
    void findsAMissingRow() {
        assertThat(broken()).containsExactly(EXACTLY_ONCE_V2, DEFAULT, AT_LEAST_ONCE);
    }

    @Test
    void findsAnEventThatWasNeverSent() {
        assertThat(broken("0", "0,1", "2", "2,3")).containsExactly(EXACTLY_ONCE_V2, DEFAULT, AT_LEAST_ONCE);
    }

    @Test
    void onlyExactlyOnceRulesOutARepeatedUpdate() {
        assertThat(broken("0", "0,1", "2", "2")).containsExactly(EXACTLY_ONCE_V2);
        assertThat(broken("0", "0,1", "0", "0,1", "2")).containsExactly(EXACTLY_ONCE_V2);
    }

    @Test
    void onlyAtLeastOnceMayDoubleAnEvent() {
        assertThat(broken("0", "0,0", "0,0,1", "2")).containsExactly(EXACTLY_ONCE_V2, DEFAULT);
    }

    @Test
    void findsADoubledEventAlthoughAReplayGaveTheRightUpdatesToo() {
        assertThat(broken("0", "0,0", "0", "0,1", "2")).containsExactly(EXACTLY_ONCE_V2, DEFAULT);
    }

    @Test
    void aFormerOwnersLateRepeatIsCountedAndBreaksOnlyExactlyOnce() {
        assertThat(broken("0", "0,1", "2", "0,1")).containsExactly(EXACTLY_ONCE_V2);
        assertThat(Audit.staleRows(output("0", "0,1", "2", "0,1"))).isEqualTo(1);
        assertThat(Audit.staleRows(output("0", "0,1", "0", "0,1", "2"))).isZero();
    }

    @Test
    void aChangelogMaySkipStates() {
        assertThat(brokenByLog("0", "0,2")).isEmpty();
        assertThat(brokenByLog("0,2")).isEmpty();
    }

    @Test
    void findsAnEventThatIsDoubledOnlyInAChangelog() {
        assertThat(brokenByLog("0,2,2")).containsExactly(EXACTLY_ONCE_V2, DEFAULT);
        assertThat(brokenByLog("0,0", "0,2")).containsExactly(EXACTLY_ONCE_V2, DEFAULT);
    }

    @Test
    void findsAnEventThatIsLostOnlyInAChangelog() {
        assertThat(brokenByLog("2")).containsExactly(EXACTLY_ONCE_V2, DEFAULT);
        assertThat(brokenByLog("0")).containsExactly(EXACTLY_ONCE_V2, DEFAULT);
        assertThat(brokenByLog()).containsExactly(EXACTLY_ONCE_V2, DEFAULT);
    }

    @Test
    void findsAChangelogThatGoesBack() {
        assertThat(brokenByLog("0,2", "0", "0,2")).containsExactly(EXACTLY_ONCE_V2, DEFAULT);
    }

    @Test
    void findsADeletionThatAChangelogLacks() {
        List<Event> events = EVENTS.subList(0, 2);
        List<Update> output = Audit.expected(events);
        var log = new ArrayList<>(List.of(
                Update.parse("window/7/0", "0"), Update.parse("window/7/10000", "1"), Update.parse("basket/7", "0")));
        assertThat(Audit.violations(DEFAULT, events, output, log))
                .containsExactly("basket/7: the changelog ends with [0], but should with []");

        log.add(Update.deletion("basket/7"));
        assertThat(Audit.violations(DEFAULT, events, output, log)).isEmpty();
    }

    @Test
    void exactStateRulesOutARowThatOutlivedItsDeletionAndUpdatesOutOfOrder() {
        assertThat(broken("0", "0,1", "0,2")).contains(EXACTLY_ONCE_V2, DEFAULT);
        assertThat(broken("0,1", "0", "2")).contains(EXACTLY_ONCE_V2, DEFAULT);
    }

    /** The guarantees that these updates of the basket break, when all else is right. */
    private static List<Guarantee> broken(String... basket) {
        return brokenBy(output(basket), changelogs("0,2"));
    }

    /** The guarantees that these writes of the first window break, when all else is right. */
    private static List<Guarantee> brokenByLog(String... window) {
        return brokenBy(Audit.expected(EVENTS), changelogs(window));
    }

    private static List<Update> output(String... basket) {
        var output = new ArrayList<>(List.of(
                Update.parse("window/7/0", "0"),
                Update.parse("window/7/10000", "1"),
                Update.parse("window/7/0", "0,2")));
        Stream.of(basket).forEach(ids -> output.add(Update.parse("basket/7", ids)));
        return output;
    }

    private static List<Update> changelogs(String... window) {
        var writes = new ArrayList<>(List.of(Update.parse("basket/7", "2"), Update.parse("window/7/10000", "1")));
        Stream.of(window).forEach(ids -> writes.add(Update.parse("window/7/0", ids)));
        return writes;
    }

    private static List<Guarantee> brokenBy(List<Update> output, List<Update> changelogs) {
        return Stream.of(Guarantee.values())
                .filter(guarantee ->
                        !Audit.violations(guarantee, EVENTS, output, changelogs).isEmpty())
                .toList();
    }
}
