package io.millrace.dsl;

import io.millrace.node.OperatorFactory;
import io.millrace.operator.Change;
import io.millrace.operator.window.Trigger;
import io.millrace.state.typed.BuiltInSupplier;
import io.millrace.time.Timing;
import java.util.List;
import org.apache.kafka.streams.DslStoreFormat;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.KTable;
import org.apache.kafka.streams.kstream.Named;
import org.apache.kafka.streams.kstream.Windowed;
import org.apache.kafka.streams.state.Stores;

/** Adds a trigger below a windowed aggregation. */
public final class TriggerSteps {
    private static final String PREFIX = "MILLRACE-TRIGGER-";

    private TriggerSteps() {}

    public static <K, V, R> KStream<Windowed<K>, R> earlyThenFinal(
            KTable<Windowed<K>, V> aggregates, long intervalMs, Named named, Trigger.Results<V, R> results) {
        if (!(aggregates instanceof DslTable<Windowed<K>, V> table) || table.node.windowed.isEmpty()) {
            throw new IllegalArgumentException(
                    "A trigger needs the very table that a windowed count, reduce or aggregate returned. Filter or map its results instead.");
        }
        WindowedResults windowed = table.node.windowed.get();
        if (windowed.emitsOnClose()) {
            throw new IllegalArgumentException(
                    "An aggregation that emits on window close has no early results. Remove its emitStrategy: the trigger gives final ones too.");
        }
        windowed.output().feedFinalResults();
        Dsl dsl = table.dsl;
        // With a name it takes no number, so that adding it renames nothing.
        String given = Names.of(named);
        String name = given == null ? dsl.names.next(PREFIX) : given;
        String storeName = name + "-store";
        boolean logged = windowed.store().loggingEnabled();
        if (given == null) {
            dsl.names.unnamedStore(storeName, logged);
        }
        // The store lends its serdes to the operator, which writes rows of its own.
        DslStore store = new DslStore(
                        dsl,
                        storeName,
                        null,
                        (suppliers, format) -> Stores.keyValueStoreBuilder(
                                windowed.store().isPersistent(suppliers, format)
                                        ? BuiltInSupplier.buffer(storeName, DslStoreFormat.PLAIN)
                                        : Stores.inMemoryKeyValueStore(storeName),
                                windowed.keySerde(),
                                table.valueSerde))
                .holding("a trigger's open windows")
                .waitingForTime();
        OperatorFactory<Windowed<K>, Change<V>, Windowed<K>, R> operator =
                (context, out) -> new Trigger<>(context, out, windowed.rule(), intervalMs, storeName, results);
        DslNode node = dsl.operator(
                        name,
                        List.of(table.node),
                        operator.timed(Timing.finalOfAggregates(
                                storeName,
                                windowed.rule().closes(),
                                windowed.rule().holds())))
                .with(DslNode.Trait.CHANGES_VALUES)
                .bringing(logged ? store : store.withLoggingDisabled());
        return new DslStream<>(dsl, node, table.keySerde, null, false);
    }
}
