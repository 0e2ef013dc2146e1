package io.millrace.runtime.topics;

import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;

/** The controller confirms a topic or a setting before the brokers have heard of it. */
final class Visibility {
    private static final int CHECKS = 200;
    private static final long PAUSE_NANOS = TimeUnit.MILLISECONDS.toNanos(25);

    private Visibility() {}

    /** Returns false if the brokers do not show the change within some seconds. */
    static boolean await(BooleanSupplier visible) {
        for (int check = 0; check < CHECKS; check++) {
            if (visible.getAsBoolean()) {
                return true;
            }
            LockSupport.parkNanos(PAUSE_NANOS);
        }
        return false;
    }
}
