package io.millrace.state;

/** Is told how long a store's serdes have taken, on the thread that has called them. */
public interface SerdeTimer {
    void wroteKey(long nanos);

    void wroteValue(long nanos);

    void readValue(long nanos);
}
