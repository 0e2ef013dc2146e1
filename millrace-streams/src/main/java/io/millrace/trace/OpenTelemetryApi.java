package io.millrace.trace;

import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.Headers;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;

/**
 * The calls that Millrace makes on OpenTelemetry's public API. They go by reflection, because the Java agent brings its
 * copy of the API under another package name, and most applications that run under it have no other.
 */
final class OpenTelemetryApi {
    /** One method. A static one has no receiver. */
    record Call(Method method) {
        Object on(@Nullable Object receiver, Object... arguments) {
            try {
                return method.invoke(receiver, arguments);
            } catch (ReflectiveOperationException e) {
                Throwable cause = e instanceof InvocationTargetException ? e.getCause() : e;
                if (cause instanceof Error error) {
                    throw error;
                }
                throw new IllegalStateException("OpenTelemetry failed in " + method.getName() + ".", cause);
            }
        }
    }

    final Call global;
    final Call tracer;
    final Call propagators;
    final Call propagator;
    final Call extract;
    final Call inject;
    final Call fields;
    final Call rootContext;
    final Call currentContext;
    final Call makeCurrent;
    final Call closeScope;
    final Call spanOf;
    final Call spanContext;
    final Call isValid;
    final Call traceId;
    final Call spanBuilder;
    final Call setParent;
    final Call setKind;
    final Call addLink;
    final Call startSpan;
    final Call storeInContext;
    final Call setText;
    final Call setNumber;
    final Call setStatus;
    final Call end;
    final Object consumerKind;
    final Object errorStatus;
    final Object headerGetter;
    final Object headerSetter;

    private final String prefix;
    private final @Nullable ClassLoader loader;

    /** A running agent puts its copy on the boot class path. Its jar alone, on the class path, traces nothing. */
    static @Nullable OpenTelemetryApi ofAgent() {
        return under("io.opentelemetry.javaagent.shaded.io.opentelemetry", null);
    }

    static @Nullable OpenTelemetryApi ofApplication() {
        return under("io.opentelemetry", OpenTelemetryApi.class.getClassLoader());
    }

    /** Returns null if the API is not there, or is too old. */
    private static @Nullable OpenTelemetryApi under(String prefix, @Nullable ClassLoader loader) {
        try {
            return new OpenTelemetryApi(prefix, loader);
        } catch (ReflectiveOperationException | LinkageError e) {
            LoggerFactory.getLogger(OpenTelemetryApi.class).debug("No spans through {}: {}", prefix, e.toString());
            return null;
        }
    }

    private OpenTelemetryApi(String prefix, @Nullable ClassLoader loader) throws ReflectiveOperationException {
        this.loader = loader;
        this.prefix = prefix;
        Class<?> telemetry = type("api.OpenTelemetry");
        Class<?> context = type("context.Context");
        Class<?> textMap = type("context.propagation.TextMapPropagator");
        Class<?> getter = type("context.propagation.TextMapGetter");
        Class<?> setter = type("context.propagation.TextMapSetter");
        Class<?> span = type("api.trace.Span");
        Class<?> ids = type("api.trace.SpanContext");
        Class<?> builder = type("api.trace.SpanBuilder");
        Class<?> kind = type("api.trace.SpanKind");
        Class<?> status = type("api.trace.StatusCode");
        global = call(type("api.GlobalOpenTelemetry"), "get");
        tracer = call(telemetry, "getTracer", String.class);
        propagators = call(telemetry, "getPropagators");
        propagator = call(type("context.propagation.ContextPropagators"), "getTextMapPropagator");
        extract = call(textMap, "extract", context, Object.class, getter);
        inject = call(textMap, "inject", context, Object.class, setter);
        fields = call(textMap, "fields");
        rootContext = call(context, "root");
        currentContext = call(context, "current");
        makeCurrent = call(context, "makeCurrent");
        closeScope = call(type("context.Scope"), "close");
        spanOf = call(span, "fromContext", context);
        spanContext = call(span, "getSpanContext");
        isValid = call(ids, "isValid");
        traceId = call(ids, "getTraceId");
        spanBuilder = call(type("api.trace.Tracer"), "spanBuilder", String.class);
        setParent = call(builder, "setParent", context);
        setKind = call(builder, "setSpanKind", kind);
        addLink = call(builder, "addLink", ids);
        setText = call(builder, "setAttribute", String.class, String.class);
        setNumber = call(builder, "setAttribute", String.class, long.class);
        startSpan = call(builder, "startSpan");
        storeInContext = call(span, "storeInContext", context);
        setStatus = call(span, "setStatus", status);
        end = call(span, "end");
        consumerKind = kind.getField("CONSUMER").get(null);
        errorStatus = status.getField("ERROR").get(null);
        headerGetter = overHeaders(getter);
        headerSetter = overHeaders(setter);
    }

    /**
     * Whether the application has registered an SDK. To ask for one before that would make its own registration fail, so
     * an API that cannot tell counts as having none.
     */
    boolean hasGlobal() {
        try {
            return (boolean) call(type("api.GlobalOpenTelemetry"), "isSet").on(null);
        } catch (ReflectiveOperationException tooOld) {
            return false;
        }
    }

    private Class<?> type(String name) throws ClassNotFoundException {
        return Class.forName(prefix + "." + name, true, loader);
    }

    private static Call call(Class<?> owner, String name, Class<?>... parameters) throws NoSuchMethodException {
        return new Call(owner.getMethod(name, parameters));
    }

    private static Object overHeaders(Class<?> accessor) {
        return Proxy.newProxyInstance(accessor.getClassLoader(), new Class<?>[] {accessor}, OpenTelemetryApi::access);
    }

    private static @Nullable Object access(Object proxy, Method method, Object[] arguments) throws Throwable {
        return switch (method.getName()) {
            case "keys" ->
                Arrays.stream(((Headers) arguments[0]).toArray())
                        .map(Header::key)
                        .toList();
            case "get" -> {
                Header header = ((Headers) arguments[0]).lastHeader((String) arguments[1]);
                yield header == null || header.value() == null
                        ? null
                        : new String(header.value(), StandardCharsets.UTF_8);
            }
            case "set" -> {
                String key = (String) arguments[1];
                ((Headers) arguments[0]).remove(key).add(key, ((String) arguments[2]).getBytes(StandardCharsets.UTF_8));
                yield null;
            }
            case "toString" -> "Kafka headers";
            case "hashCode" -> System.identityHashCode(proxy);
            case "equals" -> proxy == arguments[0];
            default -> InvocationHandler.invokeDefault(proxy, method, arguments);
        };
    }
}
