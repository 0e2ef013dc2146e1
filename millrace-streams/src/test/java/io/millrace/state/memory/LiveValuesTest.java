package io.millrace.state.memory;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.state.LiveRows;
import io.millrace.state.StoreShape;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The heap budget knows of every object that a store keeps. */
class LiveValuesTest {
    private static final int ROWS = 20;

    private Rig rig;
    private long bytesBefore;
    private int writes;

    @BeforeEach
    void open(@TempDir Path directory) {
        bytesBefore = TaskMemory.totalBytes();
        rig = new Rig(directory, Rig.AMPLE);
    }

    @AfterEach
    void close() {
        rig.close();
    }

    @Test
    void largeRowsAmongSmallOnesCountInFull() {
        String large = "x".repeat(100_000);
        LiveRows<String> rows = rows(Rig::bytes, Rig::text);
        for (int round = 0; round < 2; round++) {
            for (int row = 0; row < ROWS; row++) {
                String value = round == 1 && row % 2 == 1 ? large : "small";
                update(rows, row, old -> value);
            }
        }
        assertThat(countedBytes()).isGreaterThan(ROWS / 2L * large.length());
        assertThat(rig.seal().largestBytes()).isBetween(large.length(), large.length() + 100);
    }

    @Test
    void anObjectCountsByItsOwnSizeHoweverFewBytesItBecomes() {
        int elements = 1_000;
        LiveRows<Set<Integer>> rows = rows(set -> new byte[1], bytes -> new TreeSet<>());
        for (int i = 0; i < ROWS * elements; i++) {
            int element = i;
            update(rows, i % ROWS, old -> {
                Set<Integer> set = old == null ? new TreeSet<>() : old;
                set.add(element);
                return set;
            });
        }
        // A node of a tree and a boxed number.
        assertThat(countedBytes()).isGreaterThan((40L + 16) * ROWS * elements);
        assertThat(writes).isLessThan(ROWS * elements / 50);
    }

    @Test
    void anObjectOfUnknownSizeIsNotKept() {
        List<Object> cycle = new ArrayList<>();
        cycle.add(cycle);
        LiveRows<List<Object>> rows = rows(list -> new byte[1], bytes -> cycle);
        for (int i = 0; i < 10; i++) {
            update(rows, 0, old -> cycle);
        }
        assertThat(writes).isEqualTo(10);
    }

    private long countedBytes() {
        return TaskMemory.totalBytes() - bytesBefore;
    }

    private <V> LiveRows<V> rows(Function<V, byte[]> write, Function<byte[], V> read) {
        return Objects.requireNonNull(
                rig.state.openKeyValue(Rig.spec(StoreShape.keyValue(true))).live(new LiveRows.Codec<V>() {
                    @Override
                    public byte[] write(V value) {
                        writes++;
                        return write.apply(value);
                    }

                    @Override
                    public V read(byte[] bytes) {
                        return read.apply(bytes);
                    }

                    @Override
                    public V reread(V value) {
                        return value;
                    }
                }));
    }

    private static <V> void update(LiveRows<V> rows, int row, UnaryOperator<@Nullable V> change) {
        rows.update(Rig.bytes("row" + row), 0, 0, new LiveRows.Update<>() {
            @Override
            public @Nullable V apply(@Nullable V old) {
                return change.apply(old);
            }

            @Override
            public boolean exposes(V result) {
                return false;
            }
        });
    }
}
