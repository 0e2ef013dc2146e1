package io.millrace.frameworks.opentelemetry;

import static org.assertj.core.api.Assertions.assertThat;

import io.millrace.frameworks.Cluster;
import io.opentelemetry.api.GlobalOpenTelemetry;
import io.opentelemetry.api.trace.SpanKind;
import io.opentelemetry.api.trace.propagation.W3CTraceContextPropagator;
import io.opentelemetry.context.propagation.ContextPropagators;
import io.opentelemetry.sdk.OpenTelemetrySdk;
import io.opentelemetry.sdk.common.CompletableResultCode;
import io.opentelemetry.sdk.trace.SdkTracerProvider;
import io.opentelemetry.sdk.trace.data.SpanData;
import io.opentelemetry.sdk.trace.export.SimpleSpanProcessor;
import io.opentelemetry.sdk.trace.export.SpanExporter;
import java.nio.file.Path;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** OpenTelemetry on the class path, without the agent. */
class SdkTest {
    @TempDir
    Path state;

    private record InMemory(List<SpanData> spans) implements SpanExporter {
        @Override
        public CompletableResultCode export(Collection<SpanData> ended) {
            spans.addAll(ended);
            return CompletableResultCode.ofSuccess();
        }

        @Override
        public CompletableResultCode flush() {
            return CompletableResultCode.ofSuccess();
        }

        @Override
        public CompletableResultCode shutdown() {
            return CompletableResultCode.ofSuccess();
        }
    }

    @AfterEach
    void forgetTheSdk() {
        GlobalOpenTelemetry.resetForTest();
    }

    @Test
    void aRegisteredSdkGetsASpanForEachInputAndHeadersStayTheApplications() {
        List<SpanData> spans = new CopyOnWriteArrayList<>();
        OpenTelemetrySdk.builder()
                .setTracerProvider(SdkTracerProvider.builder()
                        .addSpanProcessor(SimpleSpanProcessor.create(new InMemory(spans)))
                        .build())
                .setPropagators(ContextPropagators.create(W3CTraceContextPropagator.getInstance()))
                .buildAndRegisterGlobal();

        assertThat(run("sdk"))
                .allSatisfy(output -> assertThat(TracedRecords.traceparent(output))
                        .as(output.key())
                        .isEqualTo(
                                output.key().equals("cache")
                                        ? ""
                                        : "00-%s-%s-01".formatted(output.value(), TracedRecords.SENDER_SPAN)));
        assertThat(spans)
                .filteredOn(span -> span.getKind() == SpanKind.CONSUMER
                        && span.getParentSpanId().equals(TracedRecords.SENDER_SPAN))
                .allMatch(span -> span.getName().equals("sdk-in process"))
                .extracting(SpanData::getTraceId)
                .containsExactlyInAnyOrderElementsOf(TracedRecords.TRACES);
    }

    @Test
    void theApplicationCanStillRegisterOneAfterItsTasksHaveStarted() {
        run("api");

        assertThat(GlobalOpenTelemetry.isSet()).isFalse();
    }

    private List<ConsumerRecord<String, String>> run(String id) {
        TracedRecords.send(id);
        try (var unused = Routes.start(id, "default", Cluster.address(), state)) {
            return TracedRecords.receive(id);
        }
    }
}
