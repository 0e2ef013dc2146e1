package io.millrace.kafka;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LiveKeysTest {
    private static final int KEYS = 50;

    @ParameterizedTest
    @ValueSource(longs = {1, 500, 1 << 20})
    void anyOneKeyThatIsLeftIsFoundWhateverTheBound(long maxBytes) {
        List<Integer> keys = new ArrayList<>(IntStream.range(0, KEYS).boxed().toList());
        Collections.shuffle(keys, new Random(maxBytes));
        for (int left = 0; left <= KEYS; left++) {
            int spared = left;
            LiveKeys live = new LiveKeys(maxBytes);
            boolean found = live.anyAfter(() -> {
                keys.forEach(key -> live.see(new byte[] {key.byteValue()}, true));
                keys.stream()
                        .filter(key -> key != spared)
                        .forEach(key -> live.see(new byte[] {key.byteValue()}, false));
            });
            assertThat(found).as("with key %d spared", spared).isEqualTo(spared < KEYS);
        }
    }
}
