package io.millrace.soak;

import static io.millrace.soak.Guarantee.AT_LEAST_ONCE;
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
        assertThat(broken("0,1", "2")).containsExactly(EXACTLY_ONCE_V2, AT_LEAST_ONCE);
    }

    @Test
    void findsLostState() {
        assertThat(broken("0", "1", "2")).containsExactly(EXACTLY_ONCE_V2, AT_LEAST_ONCE);
    }

    @Test
    void findsAMissingRow() {
        assertThat(broken()).containsExactly(EXACTLY_ONCE_V2, AT_LEAST_ONCE);
    }

    @Test
    void findsAnEventThatWasNeverSent() {
        assertThat(broken("0", "0,1", "2", "2,3")).containsExactly(EXACTLY_ONCE_V2, AT_LEAST_ONCE);
    }

    @Test
    void onlyAtLeastOnceMayRepeat() {
        assertThat(broken("0", "0,1", "2", "2")).containsExactly(EXACTLY_ONCE_V2);
        assertThat(broken("0", "0,0", "0,0,1", "2")).containsExactly(EXACTLY_ONCE_V2);
    }

    @Test
    void exactlyOnceFindsARowThatOutlivedItsDeletionAndUpdatesOutOfOrder() {
        assertThat(broken("0", "0,1", "0,2")).contains(EXACTLY_ONCE_V2);
        assertThat(broken("0,1", "0", "2")).contains(EXACTLY_ONCE_V2);
    }

    /** The guarantees that these updates of the basket break, beside the right ones of the windows. */
    private static List<Guarantee> broken(String... basket) {
        var output = new ArrayList<>(List.of(
                Update.parse("window/7/0", "0"),
                Update.parse("window/7/10000", "1"),
                Update.parse("window/7/0", "0,2")));
        Stream.of(basket).forEach(ids -> output.add(Update.parse("basket/7", ids)));
        return Stream.of(Guarantee.values())
                .filter(guarantee ->
                        !Audit.violations(guarantee, EVENTS, output).isEmpty())
                .toList();
    }
}
