package io.millrace.state.memory;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.state.StoreKind;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RadixSortTest {
    private final RowLayout layout = new RowLayout(Rig.spec(Rig.timed(StoreKind.WINDOW, true, 100, 40, false)));

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 31, 32, 5_000})
    void changesComeInTheOrderOfTheirLastWrites(int count) {
        Random random = new Random(count);
        List<PendingWrite> written = new ArrayList<>();
        long write = Integer.MAX_VALUE - 100_000L;
        for (int i = 0; i < count; i++) {
            write += 1 + random.nextInt(1 << random.nextInt(20));
            written.add(new PendingWrite(new Entry(layout, RowLayout.NO_BYTES, i, 0), null));
            written.get(i).lastWrite = write;
        }
        List<PendingWrite> changes = new ArrayList<>(written);
        Collections.shuffle(changes, random);

        RadixSort.byLastWrite(changes);

        assertThat(changes).isEqualTo(written);
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 7, 8, 20, 70})
    void rowsComeInTheOrderOfTheirKeysHoweverLongTheseAgree(int commonBytes) {
        Random random = new Random(commonBytes);
        List<Entry> rows = new ArrayList<>();
        for (int time = 0; time < 5_000; time++) {
            byte[] key = new byte[commonBytes + 2];
            Arrays.fill(key, (byte) 0xF0);
            key[commonBytes] = (byte) random.nextInt(256);
            key[commonBytes + 1] = (byte) (random.nextInt(3) * 127);
            rows.add(new Entry(layout, key, time, 0));
        }
        Collections.shuffle(rows, random);
        List<Entry> expected = rows.stream().sorted(layout.keyOrder).toList();

        RadixSort.byKey(rows, layout.keyOrder);

        assertThat(rows).isEqualTo(expected);
    }
}
