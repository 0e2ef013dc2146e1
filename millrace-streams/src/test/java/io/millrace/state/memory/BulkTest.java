package io.millrace.state.memory;

import static io.millrace.state.Row.NO_HEADERS;
import static io.millrace.state.memory.Rig.bytes;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.state.KeyValueRows;
import io.millrace.state.NextKeys;
import io.millrace.state.StoreKind;
import io.millrace.state.StoreShape;
import io.millrace.state.WindowRows;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;
import org.apache.kafka.streams.StreamsConfig;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The short cuts that a store takes with many rows or many writes change no result. */
class BulkTest {
    @TempDir
    Path directory;

    @ParameterizedTest
    @ValueSource(longs = {400_000, Rig.AMPLE})
    void expectedKeysAreFoundAsTheyWereWritten(long heapBytes) {
        Random random = new Random(heapBytes);
        Map<String, String> model = new HashMap<>();
        try (Rig rig = new Rig(directory, heapBytes)) {
            KeyValueRows store = rig.state.openKeyValue(Rig.spec(StoreShape.keyValue(true)));
            for (int batch = 0; batch < 600; batch++) {
                List<String> keys = Stream.generate(() -> "key" + random.nextInt(6_000))
                        .limit(NextKeys.MAX)
                        .toList();
                byte[][] expected = keys.stream().map(Rig::bytes).toArray(byte[][]::new);
                rig.expect(0, expected);
                Stream.of(expected).forEach(key -> Arrays.fill(key, (byte) 0));
                for (String key : keys) {
                    assertThat(Rig.valueOf(store.get(bytes(key)))).isEqualTo(model.get(key));
                    String value = random.nextInt(8) == 0 ? null : "%012d".formatted(batch);
                    store.put(bytes(key), bytes(value), 0, NO_HEADERS);
                    model.put(key, value);
                }
                if (rig.state.needsCommit()) {
                    rig.commit();
                }
            }
        }
    }

    @Test
    void rowsThatCameAndWentAreNotKeptForTheNextWrite() {
        try (Rig rig = new Rig(directory, Rig.AMPLE)) {
            KeyValueRows store = rig.state.openKeyValue(Rig.spec(StoreShape.keyValue(true)));
            for (int next = 0; next < 1_000; next++) {
                store.put(bytes("k" + next), bytes("queued"), 0, NO_HEADERS);
                store.put(bytes("k" + (next - 10)), null, 0, NO_HEADERS);
                rig.commit();
            }
            assertThat(((WriteBackKeyValues) store).store.segments.at(0).unwritten)
                    .hasSizeBetween(10, 22);
        }
    }

    @ParameterizedTest
    @CsvSource({"true, false, true", "true, true, false", "false, false, false"})
    void onlyDuplicatesAskForAnEarlyCommitAndNotAgainstAChosenInterval(
            boolean duplicates, boolean intervalIsSet, boolean asks) {
        Map<String, Object> given = intervalIsSet ? Map.of(StreamsConfig.COMMIT_INTERVAL_MS_CONFIG, 30_000) : Map.of();
        StateSettings settings = new StateSettings(Rig.AMPLE, 16L << 20, 0, StateSettings.NO_LIMIT, null, given);
        try (Rig rig = new Rig(directory, settings)) {
            WindowRows store = rig.state.openWindow(Rig.spec(Rig.timed(StoreKind.WINDOW, false, 100, 40, duplicates)));
            byte[] megabyte = new byte[1 << 20];
            for (long written = 0; written < TieredBackend.MAX_UNMERGEABLE_BYTES; written += megabyte.length) {
                assertThat(rig.state.needsCommit()).isFalse();
                store.put(bytes("k" + written), 0, megabyte, 0, NO_HEADERS);
            }
            assertThat(rig.state.needsCommit()).isEqualTo(asks);

            rig.commit();
            assertThat(rig.state.needsCommit()).isFalse();
        }
    }
}
