package io.millrace.state.memory;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.state.StoreShape;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableSet;
import java.util.Random;
import java.util.TreeSet;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SortedIndexTest {
    private final RowLayout layout = new RowLayout(Rig.spec(StoreShape.keyValue(true)));
    private final Random random = new Random(1);

    /** Keys begin with each other, end in zeros, and agree for longer than a rank. */
    private Entry randomEntry() {
        StringBuilder key = new StringBuilder();
        for (int parts = random.nextInt(16); parts > 0; parts--) {
            key.append(List.of("\0", "\377", "a", "a long common part").get(random.nextInt(4)));
        }
        return new Entry(layout, Rig.bytes(key.toString()), 0, 0);
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void agreesWithATreeAsItGrowsAndEmpties(boolean byKeyBytes) {
        SortedIndex<Entry> index = new SortedIndex<>(layout.keyOrder, byKeyBytes, entry -> entry);
        NavigableSet<Entry> model = new TreeSet<>(layout.keyOrder);
        for (int step = 0; step < 50_000; step++) {
            Entry entry = randomEntry();
            if (random.nextInt(10) < (step / 12_500 % 2 == 0 ? 9 : 1)) {
                index.add(entry);
                model.add(entry);
            } else {
                Entry present = model.ceiling(entry);
                Entry gone = step % 100 == 0 || model.isEmpty() ? entry : present != null ? present : model.first();
                index.remove(gone);
                model.remove(gone);
            }
            if (step % 50 == 0) {
                assertSameScan(index, model, random.nextInt(10) == 0 ? null : randomEntry());
            }
        }
    }

    private void assertSameScan(SortedIndex<Entry> index, NavigableSet<Entry> model, Entry start) {
        boolean forward = random.nextBoolean();
        boolean inclusive = random.nextBoolean();
        int limit = start == null ? Integer.MAX_VALUE : 1 + random.nextInt(100);
        List<Entry> found = new ArrayList<>();
        index.scan(start, inclusive, forward, entry -> found.add(entry) && found.size() < limit);
        NavigableSet<Entry> ordered = forward ? model : model.descendingSet();
        List<Entry> expected = new ArrayList<>(start == null ? ordered : ordered.tailSet(start, inclusive));
        assertThat(found).isEqualTo(expected.subList(0, Math.min(limit, expected.size())));
    }
}
