package io.millrace.soak;

/** A broken promise: a wrong result, no progress, or a process that stopped without cause. */
final class SoakFailure extends RuntimeException {
    private static final long serialVersionUID = 1;

    SoakFailure(String message) {
        super(message);
    }
}
