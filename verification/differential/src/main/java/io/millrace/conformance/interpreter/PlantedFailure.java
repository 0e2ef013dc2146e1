package io.millrace.conformance.interpreter;

/** Thrown on purpose by a scenario's functions and serdes. */
final class PlantedFailure extends RuntimeException {
    static final String MESSAGE = "planted failure";
    private static final long serialVersionUID = 1;

    PlantedFailure() {
        super(MESSAGE);
    }
}
