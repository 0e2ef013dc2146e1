package io.millrace.time;

/** An operator that holds results back until its clock lets them go. */
public interface Holder {
    /** Lets out what is due. Runs between records, whenever the clock has moved without one, and before any store expires a row by the new time. */
    void release();

    /** Nothing that it holds is due by an earlier timestamp. */
    long oldestMs();

    /** How much earlier than the timestamp by which it is due that of a result can be. */
    default long disorderMs() {
        return 0;
    }
}
