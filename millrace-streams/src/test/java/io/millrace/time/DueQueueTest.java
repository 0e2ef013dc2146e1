package io.millrace.time;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.NavigableMap;
import java.util.Random;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class DueQueueTest {
    private final Random random = new Random(1);

    /** What the owner has, by a text that sorts as the queue must. */
    private final NavigableMap<String, DueKey> rows = new TreeMap<>();

    private long maxBytes = Long.MAX_VALUE;
    private final DueQueue queue = new DueQueue(() -> maxBytes, this::read);
    private int reads;

    private static String text(DueKey due) {
        return (1_000_000_000L + due.timeMs) + new String(due.key, ISO_8859_1);
    }

    private void read(DueKey from) {
        reads++;
        List<DueKey> rest = new ArrayList<>(rows.tailMap(text(from)).values());
        Collections.shuffle(rest, random);
        rest.forEach(due -> queue.add(due.timeMs, due.key));
    }

    private void add(long timeMs, int keyBytes) {
        DueKey due = new DueKey(timeMs, new byte[keyBytes]);
        random.nextBytes(due.key);
        if (rows.putIfAbsent(text(due), due) == null) {
            queue.add(timeMs, due.key);
        }
    }

    private void takeFirst() {
        var first = rows.firstEntry();
        assertThat(queue.firstMs()).isEqualTo(first.getValue().timeMs);
        assertThat(text(queue.remove())).isEqualTo(first.getKey());
        rows.remove(first.getKey());
    }

    @ParameterizedTest
    @CsvSource({"1, 10000000", "5, 10000000", "100000, 10000000", "1, 0", "5, 20000", "100000, 20000"})
    void givesTheKeysByTimeAndThenByUnsignedBytes(int times, long bound) {
        maxBytes = bound;
        for (int step = 0; step < 5_000; step++) {
            if (rows.isEmpty() || random.nextInt(3) > 0) {
                add(step / 500 + random.nextInt(times), random.nextInt(4));
            } else if (random.nextInt(100) == 0) {
                queue.leaveOutFrom(new ArrayList<>(rows.values()).get(random.nextInt(rows.size())));
            } else {
                takeFirst();
            }
        }
        while (!rows.isEmpty()) {
            takeFirst();
        }
        assertThat(queue.firstMs()).isEqualTo(Long.MAX_VALUE);
    }

    @Test
    void keepsMostOfWhatFitsItsBoundAndNoMore() {
        maxBytes = 1_000 * (64 + 36);
        for (int i = 0; i < 5_000; i++) {
            add(random.nextInt(10), 36);
        }
        List<String> kept = queue.drain().stream().map(DueQueueTest::text).toList();

        assertThat(kept).hasSizeBetween(875, 1_000);
        assertThat(kept).isEqualTo(List.copyOf(rows.keySet()).subList(0, kept.size()));
        assertThat(reads).isZero();
    }

    @Test
    void takesAKeyOfTheLargestTime() {
        queue.add(Long.MAX_VALUE, new byte[] {2});
        queue.add(Long.MAX_VALUE, new byte[] {1});

        assertThat(queue.remove().key).containsExactly(1);
        assertThat(queue.remove().key).containsExactly(2);
    }
}
