package io.millrace.simulation;

/** Unwinds a thread whose process has died. Its disk was copied at that moment, so nothing done on the way out lasts. */
final class Crash extends Error {
    private static final long serialVersionUID = 1L;

    Crash() {
        super("The process has died.", null, false, false);
    }
}
