package io.millrace.node;

import io.millrace.support.LentHeaders;
import io.millrace.time.ProcessorTime;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.streams.processor.api.FixedKeyProcessor;
import org.apache.kafka.streams.processor.api.FixedKeyProcessorSupplier;
import org.apache.kafka.streams.processor.api.InternalFixedKeyRecordFactory;
import org.apache.kafka.streams.processor.api.Processor;
import org.apache.kafka.streams.processor.api.ProcessorSupplier;
import org.apache.kafka.streams.processor.api.Record;
import org.jspecify.annotations.Nullable;

/** Runs users' processors as operators. Only here does a record become an object. */
public final class UserProcessors {
    private UserProcessors() {}

    public static <KIn, VIn, KOut, VOut> OperatorFactory<KIn, VIn, KOut, VOut> of(
            ProcessorSupplier<KIn, VIn, KOut, VOut> supplier) {
        return (context, out) -> {
            Processor<KIn, VIn, KOut, VOut> processor = supplier.get();

            context.mayCatchFailures();
            processor.init(context);
            return new Adapter<>(context.processorTime(), processor::process, processor::close);
        };
    }

    public static <K, VIn, VOut> OperatorFactory<K, VIn, K, VOut> ofFixedKey(
            FixedKeyProcessorSupplier<K, VIn, VOut> supplier) {
        return (context, out) -> {
            FixedKeyProcessor<K, VIn, VOut> processor = supplier.get();

            context.mayCatchFailures();
            processor.init(context);
            return new Adapter<K, VIn>(
                    context.processorTime(),
                    record -> processor.process(InternalFixedKeyRecordFactory.create(record)),
                    processor::close);
        };
    }

    /** Refuses a supplier that hands out one object: tasks on several threads would share it. */
    public static void requireFreshInstances(Supplier<?> supplier) {
        Objects.requireNonNull(supplier, "processorSupplier must not be null");
        Object first = Objects.requireNonNull(supplier.get(), "processorSupplier returned null from get()");
        if (first == supplier.get()) {
            String name = supplier.getClass().getName();
            throw new IllegalArgumentException(
                    "%s returned the same object twice. Tasks cannot share one, so %s#get() must create it."
                            .formatted(name, name));
        }
    }

    private record Adapter<K, V>(@Nullable ProcessorTime time, Consumer<Record<K, V>> process, Runnable onClose)
            implements Operator<K, V> {
        @Override
        public void accept(@Nullable K key, @Nullable V value, long timestampMs, Headers headers) {
            if (time != null) {
                time.received(timestampMs);
            }
            process.accept(new Record<>(key, value, timestampMs, new LentHeaders(headers)));
        }

        @Override
        public void close() {
            onClose.run();
        }
    }
}
