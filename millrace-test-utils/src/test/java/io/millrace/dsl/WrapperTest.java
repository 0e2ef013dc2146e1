package io.millrace.dsl;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.lang.reflect.Proxy;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.TopologyConfig;
import org.apache.kafka.streams.TopologyTestDriver;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.kstream.Named;
import org.apache.kafka.streams.processor.api.FixedKeyProcessorSupplier;
import org.apache.kafka.streams.processor.api.Processor;
import org.apache.kafka.streams.processor.api.ProcessorContext;
import org.apache.kafka.streams.processor.api.ProcessorSupplier;
import org.apache.kafka.streams.processor.api.ProcessorWrapper;
import org.apache.kafka.streams.processor.api.Record;
import org.apache.kafka.streams.processor.api.WrappedFixedKeyProcessorSupplier;
import org.apache.kafka.streams.processor.api.WrappedProcessorSupplier;
import org.apache.kafka.streams.processor.internals.NoOpProcessorWrapper;
import org.apache.kafka.streams.state.KeyValueStore;
import org.apache.kafka.streams.state.StoreBuilder;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class WrapperTest {
    private static final String JOURNAL = "journal";

    @AutoClose
    private final App app = new App();

    @Test
    void aWrapperSeesEveryOperatorAndItsRecords() {
        app.settings.put(StreamsConfig.PROCESSOR_WRAPPER_CLASS_CONFIG, Tracing.class);
        app.settings.put(JOURNAL, (Consumer<String>) app.seen::add);
        StreamsBuilder builder = new StreamsBuilder(new TopologyConfig(new StreamsConfig(app.settings)));
        builder.<String, String>stream("in")
                .mapValues(value -> value + "!", Named.as("map"))
                .groupByKey()
                .reduce(String::concat, Named.as("reduce"), Materialized.as("all"));

        try (TopologyTestDriver driver = new TopologyTestDriver(builder.build(), app.settings)) {
            driver.createInputTopic("in", new StringSerializer(), new StringSerializer())
                    .pipeInput("k", "v");

            assertThat(driver.getKeyValueStore("all").get("k")).isEqualTo("v!");
            assertThat(app.seen).containsExactly("map keeps keys", "reduce got v!");
        }
    }

    @Test
    void aWrapperThatSwapsAnOperatorsStoreIsToldWhatToDo() {
        app.settings.put(StreamsConfig.PROCESSOR_WRAPPER_CLASS_CONFIG, Swapping.class);
        StreamsBuilder builder = new StreamsBuilder(new TopologyConfig(new StreamsConfig(app.settings)));
        builder.<String, String>stream("in").groupByKey().reduce(String::concat, Materialized.as("all"));

        assertThatThrownBy(() -> new TopologyTestDriver(builder.build(), app.settings).close())
                .hasStackTraceContaining("cannot work on store all")
                .hasStackTraceContaining("give the operator a store supplier");
    }

    /** Makes each store builder build a proxy of its store. */
    public static final class Swapping extends NoOpProcessorWrapper {
        @Override
        public <KIn, VIn, KOut, VOut> WrappedProcessorSupplier<KIn, VIn, KOut, VOut> wrapProcessorSupplier(
                String name, ProcessorSupplier<KIn, VIn, KOut, VOut> supplier) {
            return new WrappedProcessorSupplier<>() {
                @Override
                public Set<StoreBuilder<?>> stores() {
                    return Set.of((StoreBuilder<?>) proxy(
                            StoreBuilder.class, supplier.stores().iterator().next()));
                }

                @Override
                public Processor<KIn, VIn, KOut, VOut> get() {
                    return supplier.get();
                }
            };
        }

        private static Object proxy(Class<?> type, Object target) {
            return Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, (proxy, method, arguments) -> {
                Object result = method.invoke(target, arguments);
                return method.getName().equals("build") ? proxy(KeyValueStore.class, result) : result;
            });
        }
    }

    /** Notes what processors are given. */
    public static final class Tracing implements ProcessorWrapper {
        private Consumer<String> journal;

        @Override
        @SuppressWarnings("unchecked")
        public void configure(Map<String, ?> configs) {
            journal = (Consumer<String>) configs.get(JOURNAL);
        }

        @Override
        public <KIn, VIn, KOut, VOut> WrappedProcessorSupplier<KIn, VIn, KOut, VOut> wrapProcessorSupplier(
                String name, ProcessorSupplier<KIn, VIn, KOut, VOut> supplier) {
            return new WrappedProcessorSupplier<>() {
                @Override
                public Set<StoreBuilder<?>> stores() {
                    return supplier.stores();
                }

                @Override
                public Processor<KIn, VIn, KOut, VOut> get() {
                    Processor<KIn, VIn, KOut, VOut> inner = supplier.get();
                    return new Processor<>() {
                        @Override
                        public void init(ProcessorContext<KOut, VOut> context) {
                            inner.init(context);
                        }

                        @Override
                        public void process(Record<KIn, VIn> record) {
                            journal.accept(name + " got " + record.value());
                            inner.process(record);
                        }
                    };
                }
            };
        }

        @Override
        public <K, VIn, VOut> WrappedFixedKeyProcessorSupplier<K, VIn, VOut> wrapFixedKeyProcessorSupplier(
                String name, FixedKeyProcessorSupplier<K, VIn, VOut> supplier) {
            journal.accept(name + " keeps keys");
            return ProcessorWrapper.asWrappedFixedKey(supplier);
        }
    }
}
