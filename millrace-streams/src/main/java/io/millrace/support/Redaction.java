package io.millrace.support;

import java.util.Arrays;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.Map;
import java.util.Set;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.errors.SerializationException;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the messages of serdes out of logs, since parsers quote their input. What the application's other code throws is
 * logged whole. Handlers always get the original.
 */
public enum Redaction {
    ON,
    OFF;

    public static final String SETTING = "millrace.log.serde.messages";

    private static final String HIDDEN = "(hidden, unless " + SETTING + "=true)";
    private static final Set<String> SERDE_METHODS = Set.of("serialize", "deserialize");
    /** The task's own exceptions from these have a serde's as their cause, which need not have a stack trace. */
    private static final Set<String> SERDE_REPORTS = Set.of("inSerialization", "inDeserialization");

    public static Redaction configuredBy(Map<String, ?> configs) {
        Object shown = ConfigDef.parseType(SETTING, configs.get(SETTING), ConfigDef.Type.BOOLEAN);
        return Boolean.TRUE.equals(shown) ? OFF : ON;
    }

    /** For an exception from anywhere. Returns it as it is unless a serde had a part in it. */
    public Throwable of(Throwable failure) {
        return this == OFF ? failure : redact(failure, false, Collections.newSetFromMap(new IdentityHashMap<>()));
    }

    /** For an exception that a serde has thrown. */
    public Throwable ofSerde(Throwable failure) {
        return this == OFF ? failure : redact(failure, true, Collections.newSetFromMap(new IdentityHashMap<>()));
    }

    @SuppressWarnings("ReferenceEquality") // An exception that needs no change is returned itself.
    private static Throwable redact(Throwable failure, boolean belowSerde, Set<Throwable> path) {
        if (!path.add(failure)) {
            return new Redacted(failure, "(its own cause)", null);
        }
        StackTraceElement[] frames = failure.getStackTrace();
        boolean hidden = belowSerde
                || failure instanceof SerializationException
                || Arrays.stream(frames).anyMatch(frame -> SERDE_METHODS.contains(frame.getMethodName()));
        boolean reports = frames.length > 0 && SERDE_REPORTS.contains(frames[0].getMethodName());
        Throwable cause = failure.getCause();
        Throwable safeCause = cause == null ? null : redact(cause, hidden || reports, path);
        Throwable[] suppressed = failure.getSuppressed();
        Throwable[] safeSuppressed = Arrays.stream(suppressed)
                .map(other -> redact(other, hidden, path))
                .toArray(Throwable[]::new);
        path.remove(failure);
        if (!hidden && safeCause == cause && Arrays.equals(suppressed, safeSuppressed)) {
            return failure;
        }
        Redacted safe = new Redacted(failure, hidden ? HIDDEN : withoutQuote(failure, cause, safeCause), safeCause);
        Arrays.stream(safeSuppressed).forEach(safe::addSuppressed);
        return safe;
    }

    /** A wrapper often repeats its cause's message. */
    private static @Nullable String withoutQuote(
            Throwable wrapper, @Nullable Throwable cause, @Nullable Throwable safeCause) {
        String message = wrapper.getMessage();
        String quote = cause == null ? null : cause.getMessage();
        return message == null || quote == null || quote.isEmpty() || safeCause == null
                ? message
                : message.replace(quote, String.valueOf(safeCause.getMessage()));
    }
}
