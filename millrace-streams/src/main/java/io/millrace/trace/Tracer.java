package io.millrace.trace;

import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.kafka.common.header.Headers;
import org.jspecify.annotations.Nullable;

/** Makes spans, and moves their context between the thread and a record's headers. Safe for any thread. */
public final class Tracer {
    /** That of OpenTelemetry's Java agent, if the process runs under it. */
    public static final @Nullable Tracer AGENT;

    private static final @Nullable OpenTelemetryApi APPLICATION_API;

    static {
        boolean wanted = isWanted();
        OpenTelemetryApi agent = wanted ? OpenTelemetryApi.ofAgent() : null;
        AGENT = agent == null ? null : new Tracer(agent, true);
        APPLICATION_API = wanted && agent == null ? OpenTelemetryApi.ofApplication() : null;
    }

    private final OpenTelemetryApi api;
    private final boolean writesHeaders;
    private final Object tracer;
    private final Object propagator;
    private final Object root;

    /** A span that is the thread's current one until it is closed. */
    public final class Span implements AutoCloseable {
        private final Object span;
        private final Object scope;

        private Span(Object builder, Object parent) {
            api.setParent.on(builder, parent);
            span = api.startSpan.on(builder);
            scope = api.makeCurrent.on(api.storeInContext.on(span, parent));
        }

        /** Records no message, since that may hold a record's contents. */
        public void fail() {
            api.setStatus.on(span, api.errorStatus);
        }

        @Override
        public void close() {
            api.closeScope.on(scope);
            api.end.on(span);
        }
    }

    private Tracer(OpenTelemetryApi api, boolean writesHeaders) {
        Object telemetry = api.global.on(null);
        this.api = api;
        this.writesHeaders = writesHeaders;
        this.tracer = api.tracer.on(telemetry, "io.millrace");
        this.propagator = api.propagator.on(api.propagators.on(telemetry));
        this.root = api.rootContext.on(null);
    }

    /** The agent's, or else one on the SDK that the application has registered by now. */
    public static @Nullable Tracer find() {
        return APPLICATION_API != null && APPLICATION_API.hasGlobal() ? new Tracer(APPLICATION_API, false) : AGENT;
    }

    /** The switches of the agent's spans for Kafka Streams. The first that is set decides. */
    private static boolean isWanted() {
        return Stream.of("kafka-streams.enabled", "kafka.enabled", "common.default-enabled")
                .map(name -> "otel.instrumentation." + name)
                .map(name -> System.getProperty(
                        name, System.getenv(name.toUpperCase(Locale.ROOT).replaceAll("[.-]", "_"))))
                .filter(Objects::nonNull)
                .findFirst()
                .map(Boolean::parseBoolean)
                .orElse(true);
    }

    /** Starts the span of an input record, below the one that its headers name. */
    public Span process(String group, String topic, int partition, long offset, Headers headers) {
        Object builder = api.spanBuilder.on(tracer, topic + " process");
        api.setKind.on(builder, api.consumerKind);
        api.setText.on(builder, "messaging.system", "kafka");
        api.setText.on(builder, "messaging.operation", "process");
        api.setText.on(builder, "messaging.destination.name", topic);
        api.setText.on(builder, "messaging.destination.partition.id", Integer.toString(partition));
        api.setText.on(builder, "messaging.kafka.consumer.group", group);
        api.setNumber.on(builder, "messaging.kafka.message.offset", offset);
        return new Span(builder, contextIn(headers));
    }

    /** Starts a trace. */
    public Span begin(String name) {
        return new Span(api.spanBuilder.on(tracer, name), root);
    }

    /**
     * Goes on with the trace of a record that has waited, and links to the span that has released it.
     *
     * @return null if the headers name no trace, or that of {@code current}
     */
    public @Nullable Span resume(String name, Headers headers, @Nullable Span current) {
        Object parent = contextIn(headers);
        Object ids = api.spanContext.on(api.spanOf.on(null, parent));
        Object currentIds = current == null ? null : api.spanContext.on(current.span);
        if (!(boolean) api.isValid.on(ids)
                || (currentIds != null && api.traceId.on(ids).equals(api.traceId.on(currentIds)))) {
            return null;
        }
        Object builder = api.spanBuilder.on(tracer, name);
        if (currentIds != null) {
            api.addLink.on(builder, currentIds);
        }
        return new Span(builder, parent);
    }

    /**
     * Writes the thread's context into the headers of a record that may have to wait. Only under the agent, which
     * overwrites those headers in every output anyway: without it they are the application's own.
     */
    public void mark(Headers headers) {
        if (writesHeaders) {
            api.inject.on(propagator, api.currentContext.on(null), headers, api.headerSetter);
        }
    }

    /** Sends a record that has waited. The agent puts a send into the thread's trace, whatever its headers say. */
    public static void sendWithin(Headers headers, Runnable send) {
        if (AGENT == null) {
            send.run();
        } else {
            AGENT.within(headers, send);
        }
    }

    /** Runs the action in the context that {@link #mark} has written. */
    public void within(Headers headers, Runnable action) {
        Object scope = api.makeCurrent.on(contextIn(headers));
        try {
            action.run();
        } finally {
            api.closeScope.on(scope);
        }
    }

    /** The names of the headers that hold a context. */
    List<String> headerNames() {
        return ((Collection<?>) api.fields.on(propagator))
                .stream().map(String::valueOf).toList();
    }

    private Object contextIn(Headers headers) {
        return api.extract.on(propagator, root, headers, api.headerGetter);
    }
}
