package io.millrace.conformance.old;

import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.Set;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.Topology;
import org.apache.kafka.streams.kstream.Consumed;
import org.apache.kafka.streams.processor.AbstractProcessor;
import org.apache.kafka.streams.processor.FailOnInvalidTimestamp;
import org.apache.kafka.streams.processor.Processor;
import org.apache.kafka.streams.processor.ProcessorContext;
import org.apache.kafka.streams.processor.ProcessorSupplier;
import org.apache.kafka.streams.processor.To;
import org.apache.kafka.streams.state.KeyValueStore;
import org.apache.kafka.streams.state.StoreBuilder;

/** Old processors that are wired by hand, with a store from their supplier, an old store, and each way to a global one. */
@SuppressWarnings("deprecation")
public final class Processors implements Application {
    private final Journal journal = new Journal();

    @Override
    public List<String> apply(Long seed, Path directory) {
        var builder = new StreamsBuilder();
        var global = Journal.store("global").withLoggingDisabled();
        var text = new StringDeserializer();
        if (seed % 3 == 0) {
            builder.addGlobalStore(global, "rates", Consumed.with(Serdes.String(), Serdes.String()), Updater::new);
        }
        Topology topology = builder.build();
        if (seed % 3 == 1) {
            topology.addGlobalStore(global, "rates", text, text, "rates", "updater", Updater::new);
        } else if (seed % 3 == 2) {
            topology.addGlobalStore(
                    global, "rates", new FailOnInvalidTimestamp(), text, text, "rates", "updater", () -> new Updater());
        }
        topology.addSource("source", "in")
                .addProcessor("router", Router::new, "source")
                .addStateStore(new OldStore.Builder(journal), "router")
                .addSink("left", "left", "router")
                .addProcessor("right", new Supplying(new Steps(journal, "supplied", seed)), "router")
                .addSink("rest", "rest", "right");
        journal.run(topology, Journal.settings(directory), new Random(seed), List.of("in", "in", "rates"));
        return journal.lines;
    }

    private record Supplying(Steps steps) implements ProcessorSupplier<String, String> {
        @Override
        public Processor<String, String> get() {
            return steps.processor();
        }

        @Override
        public Set<StoreBuilder<?>> stores() {
            return Set.of(Journal.store(steps.name()));
        }
    }

    private final class Updater extends AbstractProcessor<String, String> {
        @Override
        public void process(String key, String value) {
            journal.add("global " + key + " from " + context.topic() + " at " + context.timestamp());
            context().<KeyValueStore<String, String>>getStateStore("global").put(key, value);
        }
    }

    private final class Router extends AbstractProcessor<String, String> {
        @Override
        public void init(ProcessorContext context) {
            super.init(context);
            journal.context("starting", context);
        }

        @Override
        public void process(String key, String value) {
            String rate = context.<KeyValueStore<String, String>>getStateStore("global")
                    .get(key);
            context.<OldStore>getStateStore("custom").lookAround();
            var seen = context.<OldStore>getStateStore("custom").inner;
            boolean first = seen.putIfAbsent(Bytes.wrap(new byte[] {(byte) key.hashCode()}), new byte[0]) == null;
            context.forward(key, value + rate, first ? To.all() : To.child(value.length() == 2 ? "left" : "right"));
            journal.call("no such child", () -> {
                context.forward(key, value, To.child("rest"));
                return "done";
            });
        }

        @Override
        public void close() {
            journal.add("closed, and dated " + (context.timestamp() > 0));
        }
    }
}
