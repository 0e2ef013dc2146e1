package io.millrace.compat;

import java.util.List;
import java.util.function.Supplier;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.Named;
import org.apache.kafka.streams.kstream.Predicate;
import org.apache.kafka.streams.kstream.Produced;
import org.apache.kafka.streams.kstream.TransformerSupplier;
import org.apache.kafka.streams.kstream.ValueTransformerSupplier;
import org.apache.kafka.streams.kstream.ValueTransformerWithKeySupplier;
import org.apache.kafka.streams.processor.Processor;
import org.apache.kafka.streams.processor.ProcessorSupplier;

/**
 * The methods of {@link KStream} that Kafka Streams 4.0 removed.
 *
 * @param <S> see {@link AnyProcessor}
 */
@SuppressWarnings("deprecation")
public interface RemovedFromKStream<K, V, S extends ProcessorSupplier<? super K, ? super V>> {
    /**
     * As the form with a name, under a generated one.
     *
     * @deprecated Use {@link KStream#split()}.
     */
    @Deprecated
    @SuppressWarnings("unchecked")
    default KStream<K, V>[] branch(Predicate<? super K, ? super V>... predicates) {
        return branch(Name.generated(), predicates);
    }

    /**
     * Returns a stream for each predicate. A record goes to the first that accepts it, or to none.
     *
     * @deprecated Use {@link KStream#split(Named)}.
     */
    @Deprecated
    @SuppressWarnings("unchecked")
    default KStream<K, V>[] branch(Named named, Predicate<? super K, ? super V>... predicates) {
        if (predicates.length == 0) {
            throw new IllegalArgumentException("A branch needs one predicate or more.");
        }
        return (KStream<K, V>[]) steps().branchSteps(named, List.of(predicates)).toArray(new KStream<?, ?>[0]);
    }

    /**
     * As the form with options, with this stream's serdes.
     *
     * @deprecated Use {@link KStream#repartition()}.
     */
    @Deprecated
    default KStream<K, V> through(String topic) {
        return through(topic, Produced.with(null, null));
    }

    /**
     * Writes the records to a topic that you have created, and reads them back with the same serdes.
     *
     * @deprecated Use {@link KStream#repartition()}.
     */
    @Deprecated
    default KStream<K, V> through(String topic, Produced<K, V> produced) {
        return steps().topicStep(topic, produced);
    }

    /**
     * As the form with a name, under a generated one.
     *
     * @deprecated Use {@code process} with a processor of the package {@code processor.api}.
     */
    @Deprecated
    default <K1, V1> KStream<K1, V1> transform(
            TransformerSupplier<? super K, ? super V, KeyValue<K1, V1>> supplier, String... stateStoreNames) {
        return transform(supplier, Name.generated(), stateStoreNames);
    }

    /**
     * Sends on the pair that the transformer returns, unless that is null, and whatever it forwards.
     *
     * @deprecated Use {@code process} with a processor of the package {@code processor.api}.
     */
    @Deprecated
    default <K1, V1> KStream<K1, V1> transform(
            TransformerSupplier<? super K, ? super V, KeyValue<K1, V1>> supplier,
            Named named,
            String... stateStoreNames) {
        return steps().rekeyingStep("KSTREAM-TRANSFORM-", named, Transformers.one(supplier), stateStoreNames);
    }

    /**
     * As the form with a name, under a generated one.
     *
     * @deprecated Use {@code process} with a processor of the package {@code processor.api}.
     */
    @Deprecated
    default <K1, V1> KStream<K1, V1> flatTransform(
            TransformerSupplier<? super K, ? super V, Iterable<KeyValue<K1, V1>>> supplier, String... stateStoreNames) {
        return flatTransform(supplier, Name.generated(), stateStoreNames);
    }

    /**
     * Sends on every pair that the transformer returns or forwards.
     *
     * @deprecated Use {@code process} with a processor of the package {@code processor.api}.
     */
    @Deprecated
    default <K1, V1> KStream<K1, V1> flatTransform(
            TransformerSupplier<? super K, ? super V, Iterable<KeyValue<K1, V1>>> supplier,
            Named named,
            String... stateStoreNames) {
        return steps().rekeyingStep("KSTREAM-TRANSFORM-", named, Transformers.many(supplier), stateStoreNames);
    }

    /**
     * As the form with a name, under a generated one.
     *
     * @deprecated Use {@code processValues}.
     */
    @Deprecated
    default <VR> KStream<K, VR> transformValues(
            ValueTransformerSupplier<? super V, ? extends VR> supplier, String... stateStoreNames) {
        return transformValues(supplier, Name.generated(), stateStoreNames);
    }

    /**
     * Replaces each value with what the transformer returns, also with null. It cannot forward.
     *
     * @deprecated Use {@code processValues}.
     */
    @Deprecated
    default <VR> KStream<K, VR> transformValues(
            ValueTransformerSupplier<? super V, ? extends VR> supplier, Named named, String... stateStoreNames) {
        return transformValues(Transformers.<K, V, VR>ignoringKeys(supplier), named, stateStoreNames);
    }

    /**
     * As the form with a name, under a generated one.
     *
     * @deprecated Use {@code processValues}.
     */
    @Deprecated
    default <VR> KStream<K, VR> transformValues(
            ValueTransformerWithKeySupplier<? super K, ? super V, ? extends VR> supplier, String... stateStoreNames) {
        return transformValues(supplier, Name.generated(), stateStoreNames);
    }

    /**
     * Replaces each value with what the transformer returns, also with null. It sees the key, and cannot forward.
     *
     * @deprecated Use {@code processValues}.
     */
    @Deprecated
    default <VR> KStream<K, VR> transformValues(
            ValueTransformerWithKeySupplier<? super K, ? super V, ? extends VR> supplier,
            Named named,
            String... stateStoreNames) {
        return steps().valueStep("KSTREAM-TRANSFORMVALUES-", named, Transformers.oneValue(supplier), stateStoreNames);
    }

    /**
     * As the form with a name, under a generated one.
     *
     * @deprecated Use {@code processValues}.
     */
    @Deprecated
    default <VR> KStream<K, VR> flatTransformValues(
            ValueTransformerSupplier<? super V, Iterable<VR>> supplier, String... stateStoreNames) {
        return flatTransformValues(supplier, Name.generated(), stateStoreNames);
    }

    /**
     * Sends on a record for each value that the transformer returns. It cannot forward.
     *
     * @deprecated Use {@code processValues}.
     */
    @Deprecated
    default <VR> KStream<K, VR> flatTransformValues(
            ValueTransformerSupplier<? super V, Iterable<VR>> supplier, Named named, String... stateStoreNames) {
        return flatTransformValues(Transformers.<K, V, Iterable<VR>>ignoringKeys(supplier), named, stateStoreNames);
    }

    /**
     * As the form with a name, under a generated one.
     *
     * @deprecated Use {@code processValues}.
     */
    @Deprecated
    default <VR> KStream<K, VR> flatTransformValues(
            ValueTransformerWithKeySupplier<? super K, ? super V, Iterable<VR>> supplier, String... stateStoreNames) {
        return flatTransformValues(supplier, Name.generated(), stateStoreNames);
    }

    /**
     * Sends on a record for each value that the transformer returns. It sees the key, and cannot forward.
     *
     * @deprecated Use {@code processValues}.
     */
    @Deprecated
    default <VR> KStream<K, VR> flatTransformValues(
            ValueTransformerWithKeySupplier<? super K, ? super V, Iterable<VR>> supplier,
            Named named,
            String... stateStoreNames) {
        return steps().valueStep("KSTREAM-TRANSFORMVALUES-", named, Transformers.manyValues(supplier), stateStoreNames);
    }

    /**
     * As the form with a name, under a generated one.
     *
     * @deprecated Use {@code process} with a processor of the package {@code processor.api}.
     */
    @Deprecated
    default void process(Supplier<? extends AnyProcessor<? super K, ? super V>> supplier, String... stateStoreNames) {
        process(supplier, Name.generated(), stateStoreNames);
    }

    /**
     * Ends the stream in a {@link Processor} of the old API.
     *
     * @deprecated Use {@code process} with a processor of the package {@code processor.api}.
     */
    @Deprecated
    default void process(
            Supplier<? extends AnyProcessor<? super K, ? super V>> supplier, Named named, String... stateStoreNames) {
        OldProcessor.requireFreshInstances(supplier);
        steps().rekeyingStep("KSTREAM-PROCESSOR-", named, OldProcessor.suppliedBy(supplier), stateStoreNames);
    }

    /** @deprecated The signature that compiled callers link against. */
    @Deprecated
    default void process(S supplier, String... stateStoreNames) {
        process(supplier, Name.generated(), stateStoreNames);
    }

    /** @deprecated The signature that compiled callers link against. */
    @Deprecated
    default void process(S supplier, Named named, String... stateStoreNames) {
        process((Supplier<? extends AnyProcessor<? super K, ? super V>>) supplier, named, stateStoreNames);
    }

    @SuppressWarnings("unchecked") // Both are faces of one stream.
    private OldSteps<K, V> steps() {
        if (this instanceof OldSteps<?, ?> steps) {
            return (OldSteps<K, V>) steps;
        }
        throw new UnsupportedOperationException(getClass().getName() + " lacks the methods of Kafka Streams 3.9.");
    }
}
