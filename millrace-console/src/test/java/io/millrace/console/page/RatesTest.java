package io.millrace.console.page;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.spi.Counter;
import org.junit.jupiter.api.Test;

class RatesTest {
    private final Fixture app = new Fixture();

    private void read(String task, long records) {
        app.count(task, Counter.Kind.READ, "source", "clicks", records);
    }

    private Amount amountAfter(long seconds) {
        return app.reportAfter(seconds).flows().get(0).records();
    }

    @Test
    void ratesFollowWithinSecondsAndRecentCountsSpanTen() {
        for (int second = 0; second < 60; second++) {
            read("0_0", second < 57 ? 100 : 10);
            app.reportAfter(1);
        }

        assertThat(amountAfter(0)).isEqualTo(new Amount(5_730, 730, 10));
    }

    @Test
    void aTaskThatLeavesOrStartsAgainMakesNoNegativeRate() {
        read("0_0", 1_000);
        read("0_1", 1_000);
        app.reportAfter(0);
        app.forget("0_0");
        app.forget("0_1");
        read("0_1", 40);

        assertThat(amountAfter(4)).isEqualTo(new Amount(40, 40, 10));
    }

    @Test
    void theSparseSnapshotsOfTheHistoryGiveTheFirstLookItsRates() {
        for (int step = 0; step < 60; step++) {
            read("0_0", 100);
            app.reportAfter(10);
        }
        read("0_0", 10);

        assertThat(amountAfter(1)).isEqualTo(new Amount(6_010, 110, 10));
    }
}
