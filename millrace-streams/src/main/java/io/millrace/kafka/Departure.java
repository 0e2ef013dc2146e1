package io.millrace.kafka;

/** What becomes of a thread's place in the group when it stops. */
public enum Departure {
    LEAVE_UNLESS_STATIC,
    LEAVE,
    STAY
}
