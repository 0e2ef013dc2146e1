package io.millrace.operator.timer;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.time.DueKey;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ChangedKeysTest {
    private final ChangedKeys changed = new ChangedKeys();

    private static byte[] key(int number) {
        return ("key" + number).getBytes(UTF_8);
    }

    private long doubted(int fromMs, int toMs, int keyOffset) {
        return IntStream.range(fromMs, toMs)
                .filter(timeMs -> changed.mayBeOutOfDate(new DueKey(timeMs, key(timeMs + keyOffset))))
                .count();
    }

    @ParameterizedTest
    @ValueSource(ints = {1_000, 100_000, 400_000})
    void missesNoChangeHoweverManyWaitAndSparesMostOthers(int waiting) {
        int changes = 500_000;
        for (int timeMs = 0; timeMs < changes; timeMs++) {
            changed.add(key(timeMs), timeMs, timeMs - waiting);
        }
        assertThat(doubted(changes - waiting, changes, 0)).isEqualTo(waiting);
        assertThat(doubted(changes - 1_000, changes, changes)).isLessThan(50);
        assertThat(doubted(changes, changes + 1_000, -1_000)).isZero();
    }
}
