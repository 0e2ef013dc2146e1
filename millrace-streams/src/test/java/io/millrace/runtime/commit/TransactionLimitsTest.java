package io.millrace.runtime.commit;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TransactionLimitsTest {
    private static final long MB = 1 << 20;

    @ParameterizedTest
    @ValueSource(longs = {100_000, 1_000_000, 50_000_000})
    void theSizeSettlesAtWhatDrainsInAFifthOfTheTimeOut(long bytesPerSecond) {
        TransactionLimits limits = new TransactionLimits(10_000, false);
        for (int commit = 0; commit < 10; commit++) {
            limits.committed(limits.maxBytes(), limits.maxBytes() * 1_000 / bytesPerSecond);
        }
        assertThat(limits.maxBytes()).isBetween(bytesPerSecond * 19 / 10, bytesPerSecond * 21 / 10);
    }

    @Test
    void aQuickSmallCommitProvesNothing() {
        TransactionLimits limits = new TransactionLimits(10_000, false);
        limits.committed(1_000, 0);
        assertThat(limits.maxBytes()).isEqualTo(4 * MB);
        limits.committed(4 * MB, 0);
        assertThat(limits.maxBytes()).isEqualTo(16 * MB);
    }

    @Test
    void oneThatTimedOutGetsLongerUntilCommitsAreQuickAgain() {
        TransactionLimits limits = new TransactionLimits(10_000, false);
        assertThat(limits.failed(4 * MB, 20_000)).isTrue();
        assertThat(limits.timeoutMs(0)).isEqualTo(20_000);
        assertThat(limits.maxBytes()).isLessThan(MB / 2);
        limits.committed(MB / 4, 1_000);
        assertThat(limits.timeoutMs(0)).isEqualTo(10_000);
    }

    @Test
    void aTimeOutThatTheUserOrTheBrokersHaveFixedStays() {
        assertThat(new TransactionLimits(10_000, true).failed(4 * MB, 20_000)).isFalse();
        TransactionLimits limits = new TransactionLimits(10_000, false);
        assertThat(limits.refused()).isFalse();
        limits.failed(4 * MB, 20_000);
        assertThat(limits.refused()).isTrue();
        assertThat(limits.timeoutMs(0)).isEqualTo(10_000);
        assertThat(limits.failed(4 * MB, 20_000)).isFalse();
    }

    @Test
    void changelogsGatherMoreThanIsProvenUntilATransactionIsSlow() {
        TransactionLimits limits = new TransactionLimits(10_000, false);
        assertThat(limits.maxChangelogBytes()).isEqualTo(64 * MB);
        assertThat(limits.timeoutMs(64 * MB)).isEqualTo(90_000);
        limits.committed(64 * MB, 64_000);
        assertThat(limits.maxChangelogBytes()).isEqualTo(2 * MB);
        assertThat(new TransactionLimits(10_000, true).maxChangelogBytes()).isEqualTo(4 * MB);
    }
}
