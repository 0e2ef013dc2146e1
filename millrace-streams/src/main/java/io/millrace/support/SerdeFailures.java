package io.millrace.support;

import java.io.InterruptedIOException;
import java.util.concurrent.TimeoutException;
import java.util.regex.Pattern;
import org.apache.kafka.common.errors.ApiException;

/** Tells what a deserializer's exception says about the bytes that it was given. */
public final class SerdeFailures {
    /** The JDK's network failures, and a service's answer as the clients of schema registries and Spring report it. */
    private static final Pattern REMOTE =
            Pattern.compile("(javax?\\.net|java\\.nio\\.channels)\\..*|.*(RestClient|Http)\\w*Exception.*");

    private SerdeFailures() {}

    /** Whether it says nothing of them, because a service such as a schema registry was away or refused the caller. */
    public static boolean isOutage(Throwable failure) {
        return Causes.of(failure).stream()
                .anyMatch(cause -> cause instanceof ApiException
                        || cause instanceof TimeoutException
                        || cause instanceof InterruptedIOException
                        || cause instanceof InterruptedException
                        || REMOTE.matcher(cause.getClass().getName()).matches());
    }
}
