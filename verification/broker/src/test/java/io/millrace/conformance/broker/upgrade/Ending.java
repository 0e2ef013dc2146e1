package io.millrace.conformance.broker.upgrade;

import java.util.Locale;

/** How the release ran and ended. Each has an application of its own on the captured broker. */
enum Ending {
    CLOSED(false, false),
    CLOSED_EXACTLY_ONCE(false, true),
    /** After its last commit: before it, the release's default would count some records twice. */
    KILLED(true, false),
    /** With a transaction open. */
    KILLED_EXACTLY_ONCE(true, true);

    final boolean killed;
    final boolean exactlyOnce;

    Ending(boolean killed, boolean exactlyOnce) {
        this.killed = killed;
        this.exactlyOnce = exactlyOnce;
    }

    /** None is another's with a dash and more, which would make internal topics look like the other's. */
    String applicationId() {
        return name().toLowerCase(Locale.ROOT).replace("_", "");
    }

    String topic(String name) {
        return applicationId() + "." + name;
    }
}
