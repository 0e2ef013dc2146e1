package io.millrace.state.memory;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.management.ThreadMXBean;
import io.millrace.state.StoreShape;
import java.lang.management.ManagementFactory;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class KeyIndexTest {
    /** An in-memory store has no budget, so its table decides whether it fits a heap that was sized for Kafka Streams. */
    @Test
    void growingTakesFewBytesForEachKey() {
        RowLayout layout = new RowLayout(Rig.spec(StoreShape.keyValue(false)));
        List<Entry> entries = IntStream.range(0, 3 << 14)
                .mapToObj(i -> new Entry(layout, Rig.bytes("key" + i), 0, 0))
                .toList();
        entries.forEach(entry -> entry.hash = KeyIndex.hash(entry.key));
        KeyIndex index = new KeyIndex();
        ThreadMXBean threads = ManagementFactory.getPlatformMXBean(ThreadMXBean.class);

        long before = threads.getCurrentThreadAllocatedBytes();
        for (Entry entry : entries) {
            index.add(entry, entry.hash);
        }
        long allocated = threads.getCurrentThreadAllocatedBytes() - before;

        assertThat(allocated / entries.size())
                .as("all tables so far, of which the last is about half")
                .isBetween(1L, 52L);
        assertThat(entries).allMatch(entry -> entry.equals(index.run(entry.key, entry.hash)));
    }
}
