package io.millrace.bench.recovery;

import java.util.Locale;

/** What happens to a running application. */
enum Scenario {
    /** The only instance is killed under exactly-once, and restarted on its disk. */
    CRASH,
    /** One of two instances closes. */
    CLOSE,
    /** The same, with a standby of each task. */
    CLOSE_STANDBY,
    /** A second instance starts with an empty disk. */
    JOIN;

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
}
