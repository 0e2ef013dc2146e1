package org.apache.kafka.streams.kstream;

import static java.time.Duration.ofMillis;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Random;
import org.apache.kafka.streams.kstream.internals.SessionWindow;
import org.apache.kafka.streams.kstream.internals.TimeWindow;
import org.apache.kafka.streams.kstream.internals.UnlimitedWindow;
import org.junit.jupiter.api.Test;

class WindowsTest {
    @Test
    void timeWindowsAreExactlyThoseThatContainTheTimestamp() {
        var random = new Random(1);
        for (int round = 0; round < 2_000; round++) {
            int sizeMs = 1 + random.nextInt(30);
            int advanceMs = 1 + random.nextInt(sizeMs);
            long timestamp = random.nextInt(200) - 5L;
            Map<Long, TimeWindow> expected = new LinkedHashMap<>();
            for (long startMs = 0; startMs <= timestamp; startMs += advanceMs) {
                if (timestamp < startMs + sizeMs) {
                    expected.put(startMs, new TimeWindow(startMs, startMs + sizeMs));
                }
            }

            var windows = TimeWindows.ofSizeWithNoGrace(ofMillis(sizeMs)).advanceBy(ofMillis(advanceMs));

            assertThat(windows.windowsFor(timestamp))
                    .as("%s at %d", windows, timestamp)
                    .containsExactlyEntriesOf(expected);
        }
    }

    @Test
    void anUnlimitedWindowTakesEverythingFromItsStart() {
        var windows = UnlimitedWindows.of().startOn(Instant.ofEpochMilli(50));

        assertThat(windows.windowsFor(49)).isEmpty();
        assertThat(windows.windowsFor(50)).containsExactly(Map.entry(50L, new UnlimitedWindow(50)));
    }

    @Test
    void onlySessionsIncludeTheirEnd() {
        assertThat(new TimeWindow(0, 10).overlap(new TimeWindow(10, 20))).isFalse();
        assertThat(new TimeWindow(0, 11).overlap(new TimeWindow(10, 20))).isTrue();
        assertThat(new SessionWindow(0, 10).overlap(new SessionWindow(10, 20))).isTrue();
        assertThat(new SessionWindow(0, 9).overlap(new SessionWindow(10, 20))).isFalse();
        assertThat((Window) new TimeWindow(0, 10)).isNotEqualTo(new SessionWindow(0, 10));
    }

    @Test
    void joinWindowsMayLieWhollyOnOneSide() {
        var later =
                JoinWindows.ofTimeDifferenceAndGrace(ofMillis(10), ofMillis(3)).before(ofMillis(-4));

        assertThat(later.size()).isEqualTo(6);
        assertThat(later.gracePeriodMs()).isEqualTo(3);
        assertThatThrownBy(() -> later.after(ofMillis(3))).isInstanceOf(IllegalArgumentException.class);
    }

    @Test
    @SuppressWarnings("deprecation")
    void oldJoinWindowsFillUpADayWithGrace() {
        assertThat(JoinWindows.of(ofMillis(10)).gracePeriodMs()).isEqualTo(86_399_980);
        assertThat(JoinWindows.of(Duration.ofDays(1)).gracePeriodMs()).isZero();
    }

    @Test
    void impossibleDurationsAreRefusedByName() {
        refused(() -> TimeWindows.ofSizeWithNoGrace(null), "size");
        refused(() -> TimeWindows.ofSizeWithNoGrace(Duration.ofNanos(999_999)), "size");
        refused(() -> TimeWindows.ofSizeWithNoGrace(Duration.ofSeconds(Long.MAX_VALUE)), "size");
        refused(() -> TimeWindows.ofSizeAndGrace(ofMillis(1), ofMillis(-1)), "afterWindowEnd");
        refused(() -> TimeWindows.ofSizeWithNoGrace(ofMillis(1)).advanceBy(ofMillis(2)), "advance");
        refused(() -> SessionWindows.ofInactivityGapWithNoGrace(ofMillis(-1)), "inactivityGap");
        refused(() -> SlidingWindows.ofTimeDifferenceWithNoGrace(ofMillis(-1)), "timeDifference");
        refused(() -> JoinWindows.ofTimeDifferenceWithNoGrace(ofMillis(Long.MAX_VALUE)), "overflow");
        refused(() -> UnlimitedWindows.of().startOn(Instant.MAX), "start");
    }

    @Test
    void hashCodesAreThoseThatKafkaStreamsGives() {
        var minute = new TimeWindow(1_700_000_000_000L, 1_700_000_060_000L);
        assertThat(minute.hashCode()).isEqualTo(-1_614_038_036);
        assertThat(new Windowed<>(9, minute).hashCode()).isEqualTo(-1_614_038_027);
        assertThat(new Windowed<>(-9, minute).hashCode()).isEqualTo(-9);
        assertThat(new SessionWindow(7, 1_000).hashCode()).isEqualTo(1_007);
    }

    private static void refused(Runnable call, String cause) {
        assertThatThrownBy(call::run)
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageContaining(cause);
    }
}
