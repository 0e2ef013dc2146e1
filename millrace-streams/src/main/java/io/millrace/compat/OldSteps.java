package io.millrace.compat;

import java.util.List;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.Named;
import org.apache.kafka.streams.kstream.Predicate;
import org.apache.kafka.streams.kstream.Produced;
import org.apache.kafka.streams.processor.api.ProcessorSupplier;

/** What the removed methods of {@link KStream} need from the DSL beyond the public API. */
public interface OldSteps<K, V> {
    /** Adds a processor that may change keys. Only without a name does it take a number, which follows the prefix. */
    <KOut, VOut> KStream<KOut, VOut> rekeyingStep(
            String prefix, Named named, ProcessorSupplier<K, V, KOut, VOut> supplier, String[] stores);

    /** Adds a processor that keeps keys. It takes a number even if it has a name. */
    <VOut> KStream<K, VOut> valueStep(
            String prefix, Named named, ProcessorSupplier<K, V, K, VOut> supplier, String[] stores);

    /** One stream for each predicate. */
    List<KStream<K, V>> branchSteps(Named named, List<Predicate<? super K, ? super V>> predicates);

    /** A sink, and a source of the same topic. */
    KStream<K, V> topicStep(String topic, Produced<K, V> produced);
}
