package io.millrace.simulation.flow;

/** A record as it was seen. */
public record Row(String key, String value) {
    @Override
    public String toString() {
        return key + "=" + value;
    }
}
