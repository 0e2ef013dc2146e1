package io.millrace.bench;

/** A run whose figures cannot be trusted. Its message is shown without a trace. */
public final class BenchException extends RuntimeException {
    private static final long serialVersionUID = 1;

    public BenchException(String message) {
        super(message);
    }
}
