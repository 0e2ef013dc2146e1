package io.millrace.compat;

import java.util.Set;
import java.util.function.BiConsumer;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.kstream.Transformer;
import org.apache.kafka.streams.kstream.TransformerSupplier;
import org.apache.kafka.streams.kstream.ValueTransformer;
import org.apache.kafka.streams.kstream.ValueTransformerSupplier;
import org.apache.kafka.streams.kstream.ValueTransformerWithKey;
import org.apache.kafka.streams.kstream.ValueTransformerWithKeySupplier;
import org.apache.kafka.streams.processor.ProcessorContext;
import org.apache.kafka.streams.processor.api.ProcessorSupplier;
import org.apache.kafka.streams.state.StoreBuilder;
import org.jspecify.annotations.Nullable;

/** The kinds of transformer, as processors. */
@SuppressWarnings("deprecation")
final class Transformers {
    private Transformers() {}

    static <K, V, KOut, VOut> ProcessorSupplier<K, V, KOut, VOut> one(
            TransformerSupplier<? super K, ? super V, KeyValue<KOut, VOut>> supplier) {
        return ofPairs(supplier, (pair, context) -> context.forward(pair.key, pair.value));
    }

    static <K, V, KOut, VOut> ProcessorSupplier<K, V, KOut, VOut> many(
            TransformerSupplier<? super K, ? super V, Iterable<KeyValue<KOut, VOut>>> supplier) {
        OldProcessor.requireFreshInstances(supplier);
        return ofPairs(supplier, (pairs, context) -> pairs.forEach(pair -> context.forward(pair.key, pair.value)));
    }

    static <K, V, VOut> ProcessorSupplier<K, V, K, VOut> oneValue(
            ValueTransformerWithKeySupplier<? super K, ? super V, ? extends VOut> supplier) {
        return Transformers.<K, V, VOut, VOut>ofValues(supplier, (key, value, context) -> context.send(key, value));
    }

    static <K, V, VOut> ProcessorSupplier<K, V, K, VOut> manyValues(
            ValueTransformerWithKeySupplier<? super K, ? super V, Iterable<VOut>> supplier) {
        return Transformers.<K, V, Iterable<VOut>, VOut>ofValues(supplier, (key, values, context) -> {
            if (values != null) {
                values.forEach(value -> context.send(key, value));
            }
        });
    }

    static <K, V, R> ValueTransformerWithKeySupplier<K, V, R> ignoringKeys(
            ValueTransformerSupplier<? super V, ? extends R> supplier) {
        OldProcessor.requireFreshInstances(supplier::get);
        return new ValueTransformerWithKeySupplier<>() {
            @Override
            public ValueTransformerWithKey<K, V, R> get() {
                return new IgnoringKeys<>(supplier.get());
            }

            @Override
            public @Nullable Set<StoreBuilder<?>> stores() {
                return supplier.stores();
            }
        };
    }

    private static <K, V, R, KOut, VOut> ProcessorSupplier<K, V, KOut, VOut> ofPairs(
            TransformerSupplier<? super K, ? super V, R> supplier, BiConsumer<R, OldContext> send) {
        return OldProcessor.<Transformer<? super K, ? super V, R>, K, V, KOut, VOut>supplier(
                supplier,
                supplier,
                transformer -> new OldProcessor<>(
                        transformer::init,
                        (key, value, context) -> {
                            R result = transformer.transform(key, value);
                            if (result != null) {
                                send.accept(result, context);
                            }
                        },
                        transformer::close,
                        true));
    }

    private static <K, V, R, VOut> ProcessorSupplier<K, V, K, VOut> ofValues(
            ValueTransformerWithKeySupplier<? super K, ? super V, ? extends R> supplier, OldProcessor.Step<K, R> send) {
        OldProcessor.requireFreshInstances(supplier);
        return OldProcessor.<ValueTransformerWithKey<? super K, ? super V, ? extends R>, K, V, K, VOut>supplier(
                supplier,
                supplier,
                transformer -> new OldProcessor<>(
                        transformer::init,
                        (key, value, context) -> send.accept(key, transformer.transform(key, value), context),
                        transformer::close,
                        false));
    }

    private record IgnoringKeys<K, V, R>(ValueTransformer<? super V, ? extends R> inner)
            implements ValueTransformerWithKey<K, V, R> {
        @Override
        public void init(ProcessorContext context) {
            inner.init(context);
        }

        @Override
        public R transform(K key, V value) {
            return inner.transform(value);
        }

        @Override
        public void close() {
            inner.close();
        }
    }
}
