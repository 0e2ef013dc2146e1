package io.millrace.testing;

import static io.millrace.testing.Rig.STORE;
import static io.millrace.testing.Rig.TEXT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.kafka.streams.Topology;
import org.apache.kafka.streams.TopologyTestDriver;
import org.apache.kafka.streams.processor.api.ContextualProcessor;
import org.apache.kafka.streams.processor.api.ProcessorContext;
import org.apache.kafka.streams.processor.api.ProcessorSupplier;
import org.apache.kafka.streams.processor.api.Record;
import org.apache.kafka.streams.state.KeyValueStore;
import org.apache.kafka.streams.state.Stores;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What a callback on another thread may do with a processor's context. */
class OtherThreadsTest {
    private final AtomicReference<ProcessorContext<String, String>> context = new AtomicReference<>();
    private TopologyTestDriver driver;
    private KeyValueStore<String, String> store;

    @BeforeEach
    void start(@TempDir Path stateDir) {
        ProcessorSupplier<String, String, String, String> processors = () -> new ContextualProcessor<>() {
            @Override
            public void process(Record<String, String> record) {
                OtherThreadsTest.this.context.set(context());
                store = context().getStateStore(STORE);
                store.put(record.key(), record.value());
                context().forward(record);
            }
        };
        driver = Rig.driver(
                new Topology()
                        .addSource("source", "in")
                        .addProcessor("step", processors, "source")
                        .addSink("sink", "out", "step")
                        .addStateStore(
                                Stores.keyValueStoreBuilder(Stores.persistentKeyValueStore(STORE), TEXT, TEXT), "step"),
                stateDir);
        Rig.input(driver).pipeInput("k", "first");
    }

    @AfterEach
    void stop() {
        driver.close();
    }

    @Test
    void aWriteIsRefused() {
        assertRefused(() -> store.put("k", "late"), "Store store");
        assertRefused(() -> store.delete("k"), "Store store");
        assertThat(store.get("k")).isEqualTo("first");
    }

    @Test
    void aForwardIsRefused() {
        assertRefused(() -> context.get().forward(new Record<>("k", "late", 0)), "Processor step");
        assertThat(Rig.output(driver, "out").readValuesToList()).containsExactly("first");
    }

    @Test
    void aReadIsAnswered() {
        assertThat(CompletableFuture.supplyAsync(() -> store.get("k")).join()).isEqualTo("first");
    }

    @Test
    void theTaskMayMoveToAnotherThread() {
        CompletableFuture.runAsync(() -> Rig.input(driver).pipeInput("k", "second"))
                .join();

        assertThat(Rig.output(driver, "out").readValuesToList()).containsExactly("first", "second");
    }

    private static void assertRefused(Runnable call, String culprit) {
        assertThatThrownBy(() -> CompletableFuture.runAsync(call).join())
                .cause()
                .isInstanceOf(IllegalStateException.class)
                .hasMessageContainingAll(culprit, "punctuator");
    }
}
