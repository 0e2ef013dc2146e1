package io.millrace.runtime.topics;

import static io.millrace.runtime.topics.RaisedValue.DAY_MS;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.plan.LogHistory;
import io.millrace.state.StoreKind;
import java.util.List;
import org.junit.jupiter.api.Test;

class RaisedValueTest {
    private static final long HOUR_MS = DAY_MS / 24;
    private static final LogHistory HOURS = new LogHistory(StoreKind.WINDOW, HOUR_MS, HOUR_MS + DAY_MS);

    @Test
    void aRaisedValueIsEnoughIsRecognizedAndExceedsAnyThatWasNot() {
        for (StoreKind store : List.of(StoreKind.WINDOW, StoreKind.SESSION, StoreKind.VERSIONED)) {
            for (long retentionMs : List.of(0L, 501L, HOUR_MS, 7 * DAY_MS)) {
                LogHistory history = new LogHistory(store, retentionMs, retentionMs + DAY_MS);
                for (long behindMs = HOUR_MS; behindMs < 20_000 * DAY_MS; behindMs += behindMs / 7) {
                    for (RaisedValue kind : RaisedValue.values()) {
                        long valueMs = kind.covering(history, behindMs);
                        assertThat(RaisedValue.of(valueMs)).contains(kind);
                        assertThat(RaisedValue.covers(valueMs, history, behindMs))
                                .isTrue();
                        assertThat(valueMs - history.spanMs() - behindMs).isBetween(DAY_MS, 2 * DAY_MS + HOUR_MS);
                    }
                }
            }
        }
    }

    @Test
    void anEndlessStoreDoesNotOverflow() {
        LogHistory endless = new LogHistory(StoreKind.SESSION, Long.MAX_VALUE / 2, Long.MAX_VALUE / 2 + DAY_MS);
        assertThat(RaisedValue.FROM_USUAL.covering(endless, 9 * DAY_MS)).isGreaterThan(endless.usualMs());
    }

    @Test
    void operatorsValuesBearNoMark() {
        List.of(-1L, 0L, 4_242L, 30 * DAY_MS, HOURS.usualMs(), Long.MAX_VALUE)
                .forEach(valueMs -> assertThat(RaisedValue.of(valueMs)).isEmpty());
    }

    @Test
    void dataIsOldOnceTheTopicsOwnMarginRunsShort() {
        assertThat(RaisedValue.covers(HOURS.usualMs(), HOURS, 12 * HOUR_MS)).isTrue();
        assertThat(RaisedValue.covers(HOURS.usualMs(), HOURS, 13 * HOUR_MS)).isFalse();
        assertThat(RaisedValue.covers(30 * DAY_MS, HOURS, 29 * DAY_MS)).isTrue();
        assertThat(RaisedValue.covers(30 * DAY_MS, HOURS, 30 * DAY_MS)).isFalse();
        assertThat(RaisedValue.covers(HOUR_MS, HOURS, 60_000)).isTrue();
        assertThat(RaisedValue.covers(HOUR_MS, HOURS, HOUR_MS)).isFalse();
        assertThat(RaisedValue.covers(-1, HOURS, 20_000 * DAY_MS)).isTrue();
    }
}
