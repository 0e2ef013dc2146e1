package io.millrace.state.memory;

import static io.millrace.state.memory.Rig.bytes;
import static io.millrace.state.memory.Rig.drain;
import static org.apache.kafka.streams.state.VersionedKeyValueStore.PUT_RETURN_CODE_NOT_PUT;
import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.state.Row;
import io.millrace.state.StateChanges;
import io.millrace.state.StoreKind;
import io.millrace.state.VersionedRows;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Random;
import java.util.TreeMap;
import org.apache.kafka.common.IsolationLevel;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class VersionedModelTest {
    private static final long RETENTION_MS = 100;
    private static final long SEGMENT_MS = 30;

    private record Put(String key, String value, long timestampMs) {}

    private static final class Model {
        final Map<String, NavigableMap<Long, String>> versions = new HashMap<>();
        long clockMs = -1;

        Model(List<Put> puts) {
            puts.forEach(this::put);
        }

        NavigableMap<Long, String> of(String key) {
            return versions.computeIfAbsent(key, unused -> new TreeMap<>());
        }

        long put(Put put) {
            if (put.timestampMs() < clockMs - RETENTION_MS) {
                return PUT_RETURN_CODE_NOT_PUT;
            }
            clockMs = Math.max(clockMs, put.timestampMs());
            of(put.key()).put(put.timestampMs(), put.value());
            return endOf(put.key(), put.timestampMs());
        }

        long endOf(String key, long startMs) {
            return Objects.requireNonNullElse(of(key).higherKey(startMs), -1L);
        }

        String get(String key, long asOfMs) {
            Long startMs = of(key).floorKey(asOfMs);
            boolean hidden = startMs == null || (asOfMs < clockMs - RETENTION_MS && endOf(key, startMs) >= 0);
            return hidden || of(key).get(startMs) == null ? null : show(key, startMs);
        }

        List<String> history(String key, long fromMs, long toMs) {
            long oldestEndMs = Math.max(0, clockMs - RETENTION_MS) / SEGMENT_MS * SEGMENT_MS;
            return of(key).headMap(toMs, true).keySet().stream()
                    .filter(startMs -> of(key).get(startMs) != null)
                    .filter(startMs ->
                            endOf(key, startMs) < 0 || endOf(key, startMs) >= Math.max(fromMs + 1, oldestEndMs))
                    .map(startMs -> show(key, startMs))
                    .toList();
        }

        String show(String key, long startMs) {
            return of(key).get(startMs) + "@" + startMs + "-" + endOf(key, startMs);
        }
    }

    @ParameterizedTest
    @CsvSource({"1, 1000000", "20000, 1000000", "1073741824, 1000000", "2, 0", "6000, 2000"})
    void keepsEveryVersionWithinTheRetention(long heapBytes, long overflowBytes, @TempDir Path directory) {
        Random random = new Random(heapBytes);
        List<Put> puts = new ArrayList<>();
        Model model = new Model(puts);
        Model confirmed = new Model(puts);
        try (Rig rig = new Rig(directory, Rig.settings(heapBytes, Rig.AMPLE, overflowBytes))) {
            VersionedRows store = open(rig);
            StateChanges inFlight = null;
            List<String> sealedContents = List.of();
            int sealedPuts = 0;
            for (int step = 1; step <= 1800; step++) {
                String key = "k" + random.nextInt(random.nextBoolean() ? 3 : 100);
                long timeMs = Math.max(0, step / 4 - random.nextInt(random.nextBoolean() ? 5 : 130));
                int choice = random.nextInt(100);
                if (step % 250 == 0) {
                    if (inFlight != null && random.nextBoolean()) {
                        rig.append(inFlight);
                    }
                    if (step == 1000) {
                        rig.state.wipe();
                    }
                    rig.reopen();
                    inFlight = null;
                    store = open(rig);
                    rig.restore();
                    puts.subList(rig.changelog.size(), puts.size()).clear();
                    model = new Model(puts);
                    confirmed = new Model(puts);
                } else if (choice < 50) {
                    Put put = new Put(key, random.nextInt(4) == 0 ? null : "v" + step, timeMs);
                    puts.add(put);
                    assertThat(store.put(bytes(key), bytes(put.value()), timeMs))
                            .isEqualTo(model.put(put));
                } else if (choice < 85) {
                    compare(store, model, key, timeMs);
                } else if (choice < 95) {
                    compare(store.shared(IsolationLevel.READ_COMMITTED), confirmed, key, timeMs);
                } else if (inFlight == null) {
                    inFlight = rig.seal();
                    sealedContents = Rig.contentsOf(inFlight);
                    sealedPuts = puts.size();
                } else {
                    assertThat(Rig.contentsOf(inFlight)).isEqualTo(sealedContents);
                    if (!((WriteBackRows<?>) store).store.overflow.isUnsealed()) {
                        confirmed = new Model(puts.subList(0, sealedPuts));
                    }
                    rig.confirm(inFlight);
                    inFlight = null;
                }
            }
            if (inFlight != null) {
                rig.confirm(inFlight);
            }
            rig.commit();
            assertThat(rig.changelog)
                    .map(record -> new Put(Rig.text(record.key()), Rig.text(record.value()), record.timestamp()))
                    .isEqualTo(puts);
        }
    }

    private static VersionedRows open(Rig rig) {
        return rig.state.openVersioned(Rig.spec(Rig.timed(StoreKind.VERSIONED, true, RETENTION_MS, SEGMENT_MS, false)));
    }

    private static void compare(VersionedRows store, Model model, String key, long timeMs) {
        assertThat(show(store.get(bytes(key)))).isEqualTo(model.get(key, Long.MAX_VALUE));
        assertThat(show(store.get(bytes(key), timeMs))).isEqualTo(model.get(key, timeMs));
        assertThat(drain(store.history(bytes(key), timeMs - 20, timeMs, true), VersionedModelTest::show))
                .isEqualTo(model.history(key, timeMs - 20, timeMs));
    }

    private static String show(Row row) {
        return row == null ? null : Rig.valueOf(row) + "@" + row.startMs() + "-" + row.endMs();
    }
}
