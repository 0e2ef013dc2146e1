package io.millrace.conformance.interpreter;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.millrace.conformance.scenario.Node;
import io.millrace.conformance.scenario.Operator;
import io.millrace.conformance.scenario.Option;
import io.millrace.conformance.scenario.Options;
import io.millrace.conformance.scenario.Scenario;
import io.millrace.conformance.scenario.Step;
import io.millrace.conformance.scenario.Trace;
import io.millrace.conformance.scenario.Trace.Kind;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import org.apache.kafka.common.header.Headers;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.apache.kafka.common.serialization.StringSerializer;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.Topology;
import org.apache.kafka.streams.TopologyConfig;
import org.apache.kafka.streams.TopologyTestDriver;
import org.apache.kafka.streams.errors.LogAndContinueExceptionHandler;
import org.apache.kafka.streams.errors.LogAndContinueProcessingExceptionHandler;
import org.apache.kafka.streams.state.BuiltInDslStoreSuppliers;
import org.apache.kafka.streams.test.TestRecord;

/** One run of one scenario under the test driver. */
final class DriverRun {
    static final String APPLICATION_ID = "app";

    /** Joins can multiply records. Past this many the remaining steps are left out, to keep every seed quick. */
    private static final int MAX_OUTPUTS = 600;

    private final Scenario scenario;
    private final Path directory;
    private final Map<String, String> driverSettings;
    private final Journal journal = new Journal();
    private final Properties properties = new Properties();
    private double drops;

    DriverRun(Scenario scenario, Map<String, String> driverSettings, Path directory) {
        this.scenario = scenario;
        this.directory = directory;
        configure(scenario.settings());
        this.driverSettings = driverSettings;
    }

    private void configure(Options settings) {
        properties.put(Journal.CONFIG, journal);
        // Otherwise the peer looks for unmatched records of outer joins only once a second of the wall clock.
        properties.put("__emit.interval.ms.kstreams.outer.join.spurious.results.fix__", 0L);
        properties.put(TextSerde.SETTINGS_CONFIG, settings);
        properties.put(StreamsConfig.APPLICATION_ID_CONFIG, APPLICATION_ID);
        properties.put(StreamsConfig.BOOTSTRAP_SERVERS_CONFIG, "localhost:9092");
        properties.put(
                StreamsConfig.STATE_DIR_CONFIG, directory.resolve("state").toString());
        properties.put(StreamsConfig.DEFAULT_KEY_SERDE_CLASS_CONFIG, TextSerde.Default.class);
        properties.put(StreamsConfig.DEFAULT_VALUE_SERDE_CLASS_CONFIG, TextSerde.Default.class);
        properties.put(StreamsConfig.TOPOLOGY_OPTIMIZATION_CONFIG, settings.get(Option.OPTIMIZATION));
        if (!settings.get(Option.CACHE)) {
            properties.put(StreamsConfig.STATESTORE_CACHE_MAX_BYTES_CONFIG, "0");
        }
        if (!settings.get(Option.ROCKSDB_BY_DEFAULT)) {
            properties.put(
                    StreamsConfig.DSL_STORE_SUPPLIERS_CLASS_CONFIG,
                    BuiltInDslStoreSuppliers.InMemoryDslStoreSuppliers.class);
        }
        if (settings.get(Option.HEADERS_FORMAT)) {
            properties.put(StreamsConfig.DSL_STORE_FORMAT_CONFIG, StreamsConfig.DSL_STORE_FORMAT_HEADERS);
        }
        if (settings.get(Option.DEAD_LETTERS)) {
            properties.put(StreamsConfig.ERRORS_DEAD_LETTER_QUEUE_TOPIC_NAME_CONFIG, "dead-letters");
        }
        switch (settings.get(Option.HANDLERS)) {
            case DEFAULT -> {}
            case LOG_AND_CONTINUE -> {
                properties.put(
                        StreamsConfig.DESERIALIZATION_EXCEPTION_HANDLER_CLASS_CONFIG,
                        LogAndContinueExceptionHandler.class);
                properties.put(
                        StreamsConfig.PROCESSING_EXCEPTION_HANDLER_CLASS_CONFIG,
                        LogAndContinueProcessingExceptionHandler.class);
            }
            case OBSERVING -> {
                properties.put(StreamsConfig.DESERIALIZATION_EXCEPTION_HANDLER_CLASS_CONFIG, ObservingHandler.class);
                properties.put(StreamsConfig.PROCESSING_EXCEPTION_HANDLER_CLASS_CONFIG, ObservingHandler.class);
                properties.put(StreamsConfig.PRODUCTION_EXCEPTION_HANDLER_CLASS_CONFIG, ObservingHandler.class);
            }
        }
    }

    Trace run() {
        List<UserCode> nodes = scenario.nodes().stream()
                .map(node -> new UserCode(scenario, node, journal))
                .toList();
        try {
            journal.begin("the build");
            Topology topology = build(nodes);
            topology.describe().toString().lines().forEach(line -> journal.add(Kind.DESCRIPTION, "describe()", line));
            properties.putAll(driverSettings);
            properties.put(
                    "millrace.test.records.per.commit", scenario.settings().get(Option.RECORDS_PER_COMMIT));
            Instant start = Instant.ofEpochMilli(scenario.settings().get(Option.START_MS));
            try (TopologyTestDriver driver = new TopologyTestDriver(topology, properties, start)) {
                play(driver, new TopicReader(driver, journal, nodes));
                journal.begin("the end");
                journal.startInspecting();
                for (UserCode code : nodes) {
                    new StoreContents(driver, code)
                            .read()
                            .forEach(line -> journal.add(Kind.STORE, code.node().storeName(), line));
                }
            }
            readPrintedFiles();
            return new Trace(journal.stages(), null);
        } catch (IOException | RuntimeException | LinkageError | AssertionError | StackOverflowError failure) {
            journal.add(Kind.FAILURE, "thrown", kindOf(failure));
            StringWriter stackTrace = new StringWriter();
            failure.printStackTrace(new PrintWriter(stackTrace));
            return new Trace(journal.stages(), stackTrace.toString());
        }
    }

    private Topology build(List<UserCode> nodes) {
        boolean configured = scenario.settings().get(Option.TOPOLOGY_CONFIG);
        if (scenario.settings().get(Option.PLAIN_TOPOLOGY)) {
            Topology topology =
                    configured ? new Topology(new TopologyConfig(new StreamsConfig(properties))) : new Topology();
            nodes.forEach(new PlainTopology(topology)::add);
            return topology;
        }
        StreamsBuilder builder = configured
                ? new StreamsBuilder(new TopologyConfig(new StreamsConfig(properties)))
                : new StreamsBuilder();
        DslTopology topology = new DslTopology(builder, directory);
        nodes.forEach(scenario.settings().get(Option.WITNESSES) ? topology::addWithWitnesses : topology::add);
        return scenario.settings().get(Option.OPTIMIZATION).equals(StreamsConfig.NO_OPTIMIZATION)
                ? builder.build()
                : builder.build(properties);
    }

    private void play(TopologyTestDriver driver, TopicReader topics) {
        StringSerializer text = new StringSerializer();
        boolean commitsRarely = scenario.settings().get(Option.RECORDS_PER_COMMIT) > 1;
        for (int i = 0; i < scenario.steps().size() && journal.outputs() < MAX_OUTPUTS; i++) {
            journal.begin("step " + i);
            Step step = scenario.steps().get(i);
            if (step instanceof Step.Send send) {
                Headers headers = new RecordHeaders();
                if (send.header() != null) {
                    headers.add("h", send.header().getBytes(UTF_8));
                }
                driver.createInputTopic(send.topic(), text, text)
                        .pipeInput(new TestRecord<>(send.key(), send.value(), headers, send.timestampMs()));
            } else if (step instanceof Step.AdvanceWallClock advance) {
                driver.advanceWallClockTime(Duration.ofMillis(advance.byMs()));
            }
            topics.read(topic -> !commitsRarely || !TopicReader.isChangelog(topic));
            noteDrops(driver);
        }
        if (commitsRarely) {
            journal.begin("the last commit");
            driver.advanceWallClockTime(Duration.ZERO);
            topics.read(topic -> true);
        }
    }

    private void noteDrops(TopologyTestDriver driver) {
        if (scenario.nodes().stream()
                .anyMatch(node -> node.operator() == Operator.FOREIGN_KEY_JOIN
                        && node.get(Option.JOIN) == Option.JoinKind.INNER)) {
            double before = drops;
            drops = driver.metrics().values().stream()
                    .filter(metric -> metric.metricName().name().equals("dropped-records-total"))
                    .mapToDouble(metric -> (Double) metric.metricValue())
                    .sum();
            if (drops > before) {
                journal.add(Kind.EVIDENCE, Trace.DROPS.name(), "dropped");
            }
        }
    }

    private void readPrintedFiles() throws IOException {
        for (Node node : scenario.nodes()) {
            if (node.operator() == Operator.PRINT) {
                Files.readAllLines(DslTopology.printedFile(directory, node), UTF_8)
                        .forEach(line -> journal.observe(node.name(), line));
            }
        }
    }

    /** The type that a user would catch, and whether the scenario's own failure is behind it. Messages may differ. */
    static String kindOf(Throwable failure) {
        Class<?> type = failure.getClass();
        while (type.getName().contains(".internals.") || type.getName().startsWith("io.millrace.")) {
            type = type.getSuperclass();
        }
        for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
            if (cause instanceof PlantedFailure) {
                return type.getSimpleName() + " from the planted failure";
            }
        }
        return type.getSimpleName();
    }
}
