package io.millrace.state.changelog;

import io.millrace.state.StateChanges;
import java.util.List;
import java.util.function.Consumer;
import org.apache.kafka.clients.producer.ProducerRecord;

/** The sealed records of all stores of a task, and the steps that save the rows of those without a changelog. */
public final class SealedChanges implements StateChanges {
    private final List<SealedRecords> stores;
    private final List<Runnable> preparations;
    private final long bytes;

    public SealedChanges(List<SealedRecords> stores, List<Runnable> preparations) {
        this.preparations = List.copyOf(preparations);
        this.stores = List.copyOf(stores);
        this.bytes = stores.stream().mapToLong(SealedRecords::bytes).sum();
    }

    @Override
    public void forEachPut(Consumer<ProducerRecord<byte[], byte[]>> changelog) {
        stores.forEach(store -> store.forEachPut(changelog));
    }

    @Override
    public void forEachDeletion(Consumer<ProducerRecord<byte[], byte[]>> changelog) {
        stores.forEach(store -> store.forEachDeletion(changelog));
    }

    @Override
    public long oldestPutMs(String topic) {
        return stores.stream()
                .mapToLong(store -> store.oldestPutMs(topic))
                .min()
                .orElse(Long.MAX_VALUE);
    }

    @Override
    public boolean isEmpty() {
        return bytes == 0;
    }

    @Override
    public long bytes() {
        return bytes;
    }

    @Override
    public int largestBytes() {
        return stores.stream().mapToInt(SealedRecords::largestBytes).max().orElse(0);
    }

    @Override
    public void prepare() {
        preparations.forEach(Runnable::run);
    }
}
