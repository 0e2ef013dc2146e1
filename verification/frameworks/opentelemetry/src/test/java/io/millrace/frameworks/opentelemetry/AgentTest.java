package io.millrace.frameworks.opentelemetry;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.frameworks.Cluster;
import io.millrace.frameworks.Engine;
import io.millrace.frameworks.opentelemetry.Collector.Span;
import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The application runs in a process of its own, with the agent and with no other part of OpenTelemetry. */
class AgentTest {
    private static final List<String> GUARANTEES = List.of("default", "at_least_once", "exactly_once_v2");

    @Test
    void eachOutputDescendsFromItsInputWhereverItHasWaited(@TempDir Path state) throws Exception {
        Engine.requireOnlyMillrace(getClass());
        GUARANTEES.forEach(TracedRecords::send);
        Map<String, List<ConsumerRecord<String, String>>> outputs = new HashMap<>();
        try (var collector = new Collector()) {
            Process application = start(collector, state);
            try {
                GUARANTEES.forEach(id -> outputs.put(id, TracedRecords.receive(id)));
                application.getOutputStream().close();
                assertThat(application.waitFor(Cluster.PATIENCE.toSeconds(), TimeUnit.SECONDS))
                        .isTrue();
            } finally {
                application.destroyForcibly();
            }

            Map<String, Span> byId = collector.spans.stream().collect(Collectors.toMap(Span::id, span -> span));
            for (String id : GUARANTEES) {
                assertThat(outputs.get(id)).allSatisfy(output -> {
                    String[] context = TracedRecords.traceparent(output).split("-", -1);
                    assertThat(context[1]).as(id + " " + output.key()).isEqualTo(output.value());
                    assertThat(ancestry(context[2], byId))
                            .as(id + " " + output.key())
                            .endsWith(id + "-in process");
                });
                assertThat(collector.spans)
                        .filteredOn(span -> span.name().equals(id + "-in process")
                                && span.parent().equals(TracedRecords.SENDER_SPAN))
                        .extracting(Span::trace)
                        .as("one span for each input")
                        .containsExactlyInAnyOrderElementsOf(TracedRecords.TRACES);
            }
            assertThat(collector.spans).anyMatch(span -> span.name().endsWith(" punctuate"));
        }
    }

    private static List<String> ancestry(String id, Map<String, Span> byId) {
        return Stream.iterate(byId.get(id), span -> span != null, span -> byId.get(span.parent()))
                .map(Span::name)
                .toList();
    }

    private static Process start(Collector collector, Path state) throws IOException {
        List<String> jars = List.of(System.getProperty("java.class.path").split(File.pathSeparator));
        String libraries = Path.of("io", "opentelemetry").toString();
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-javaagent:"
                        + jars.stream()
                                .filter(jar -> jar.contains("opentelemetry-javaagent-"))
                                .findFirst()
                                .orElseThrow(),
                "-Dotel.traces.exporter=otlp",
                "-Dotel.exporter.otlp.endpoint=" + collector.endpoint(),
                "-Dotel.exporter.otlp.protocol=http/protobuf",
                "-Dotel.bsp.max.queue.size=100000",
                "-Dotel.metrics.exporter=none",
                "-Dotel.logs.exporter=none",
                "-Dotel.resource.providers.aws.enabled=false",
                "-Dotel.resource.providers.gcp.enabled=false",
                "-Dotel.resource.providers.azure.enabled=false",
                "-cp",
                jars.stream().filter(jar -> !jar.contains(libraries)).collect(Collectors.joining(File.pathSeparator)),
                Routes.class.getName(),
                Cluster.address(),
                state.toString()));
        command.addAll(GUARANTEES);
        ProcessBuilder builder =
                new ProcessBuilder(command).redirectErrorStream(true).redirectOutput(new File("target", "agent.log"));
        // The machine's own settings must not send the spans elsewhere.
        builder.environment().keySet().removeIf(name -> name.startsWith("OTEL_"));
        return builder.start();
    }
}
