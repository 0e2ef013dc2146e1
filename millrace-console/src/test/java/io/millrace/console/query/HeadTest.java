package io.millrace.console.query;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

class HeadTest {
    private static final byte[] LARGE = new byte[(int) (Head.MAX_BYTES * 2 / 5)];
    private static final byte[] HUGE = new byte[(int) Head.MAX_BYTES + 1];

    @Test
    void theMergedHeadsOfPartitionsAreABoundedStartOfAllRows() {
        for (int seed = 0; seed < 500; seed++) {
            Random random = new Random(seed);
            int limit = 1 + random.nextInt(12);
            Comparator<Place> order = seed % 2 == 0 ? Place.ASCENDING : Place.DESCENDING;
            List<Stored> all = new ArrayList<>();
            Head merged = new Head(limit, order);
            for (int partition = 0; partition < 4; partition++) {
                List<Stored> rows = new ArrayList<>();
                for (int row = random.nextInt(8); row > 0; row--) {
                    byte[] value = random.nextInt(3) > 0 ? new byte[1] : random.nextInt(5) > 0 ? LARGE : HUGE;
                    Place place = new Place(random.nextInt(3), new byte[] {(byte) random.nextInt(256)}, row, partition);
                    rows.add(new Stored(place, value, null, null, null, List.of()));
                }
                Collections.shuffle(rows, random);
                Head head = new Head(limit, order);
                rows.forEach(head::offer);
                merged.add(head.rows());
                all.addAll(rows);
            }

            all.sort(Comparator.comparing(Stored::place, order));
            int fitting = 0;
            long bytes = 0;
            for (Stored row : all) {
                bytes += row.size();
                if (fitting == limit || (fitting > 0 && bytes > Head.MAX_BYTES)) {
                    break;
                }
                fitting++;
            }
            List<Stored> page = merged.rows().rows();
            // A partition whose next row did not fit may end the page sooner, but never before its first row.
            assertThat(page.size()).as("seed %d", seed).isBetween(Math.min(1, fitting), fitting);
            assertThat(page).as("seed %d", seed).isEqualTo(all.subList(0, page.size()));
            assertThat(merged.rows().more()).as("seed %d", seed).isEqualTo(page.size() < all.size());
        }
    }
}
