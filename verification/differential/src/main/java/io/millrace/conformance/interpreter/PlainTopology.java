package io.millrace.conformance.interpreter;

import io.millrace.conformance.scenario.Node;
import io.millrace.conformance.scenario.Option;
import io.millrace.conformance.scenario.Scenario;
import io.millrace.conformance.scenario.Shape;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.streams.AutoOffsetReset;
import org.apache.kafka.streams.Topology;
import org.apache.kafka.streams.processor.api.ContextualProcessor;
import org.apache.kafka.streams.processor.api.Record;
import org.apache.kafka.streams.state.StoreBuilder;

/** Builds a scenario with the methods of {@link Topology}. */
final class PlainTopology {
    private final Topology topology;
    private final Map<Integer, StoreBuilder<?>> stores = new HashMap<>();

    PlainTopology(Topology topology) {
        this.topology = topology;
    }

    void add(UserCode code) {
        Node node = code.node();
        Scenario scenario = code.scenario();
        String name = node.name();
        String[] parents = node.inputs().stream()
                .map(scenario::node)
                .filter(input -> input.shape() != Shape.STORE)
                .map(Node::name)
                .distinct()
                .toArray(String[]::new);
        switch (node.operator()) {
            case STREAM -> source(code);
            case STORE -> {
                StoreBuilder<?> builder = new StoreFactory(code).builder();
                stores.put(node.id(), builder);
                if (!node.get(Option.PROVIDED)) {
                    topology.addStateStore(builder);
                }
            }
            case GLOBAL_STORE ->
                topology.addGlobalStore(
                        new StoreFactory(code).builder(),
                        name + "-source",
                        code.plainSerde(true),
                        code.plainSerde(false),
                        node.topics().get(0),
                        name,
                        Processors.copyingInto(node));
            case READ_ONLY_STORE ->
                topology.addReadOnlyStateStore(
                        new StoreFactory(code).builder(),
                        name + "-source",
                        code.plainSerde(true),
                        code.plainSerde(false),
                        node.topics().get(0),
                        name,
                        Processors.copyingInto(node));
            case PROCESS -> {
                List<String> children = scenario.nodes().stream()
                        .filter(other -> other.inputs().contains(node.id()))
                        .map(Node::name)
                        .toList();
                Processors processors = new Processors(
                        code, stores.get(node.inputs().get(node.inputs().size() - 1)));
                topology.addProcessor(name, processors.keyed(children), parents);
                for (String store : processors.storesToConnect()) {
                    topology.connectProcessorAndStateStores(name, store);
                }
            }
            case MERGE -> topology.addProcessor(name, PassThrough::new, parents);
            case TO -> topology.addSink(name, Endpoints.outputTopic(code), code.keySerde(), code.valueSerde(), parents);
            case TO_DYNAMIC ->
                topology.addSink(name, Endpoints.dynamicTopic(code), code.keySerde(), code.valueSerde(), parents);
            default -> throw new IllegalArgumentException("A plain topology has no " + node.operator());
        }
    }

    private void source(UserCode code) {
        String name = code.node().name();
        if (code.get(Option.SUBSCRIPTION) == Option.Subscription.PATTERN) {
            topology.addSource(
                    AutoOffsetReset.earliest(),
                    name,
                    code.extractor(),
                    code.keySerde(),
                    code.valueSerde(),
                    Endpoints.pattern(code));
        } else {
            topology.addSource(
                    AutoOffsetReset.earliest(),
                    name,
                    code.extractor(),
                    code.keySerde(),
                    code.valueSerde(),
                    code.node().topics().toArray(String[]::new));
        }
    }

    private static final class PassThrough extends ContextualProcessor<Object, Object, Object, Object> {
        @Override
        public void process(Record<Object, Object> record) {
            context().forward(record);
        }
    }
}
